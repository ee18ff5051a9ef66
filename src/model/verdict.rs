//! Whether a pair goes: its score as a probability and as a verdict.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use crate::math;

/// What a stylist would say of a pair or an outfit. Verdicts compare from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Something should change. Only a clash has a reason and advice.
    Clash,
    /// It can be worn, though nothing recommends it.
    Passable,
    /// It plainly goes.
    Good,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Clash => "clash",
            Self::Passable => "passable",
            Self::Good => "good",
        })
    }
}

/// How well two garments go together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The compatibility score, s_ij in the paper.
    #[serde(rename = "score")]
    pub value: f32,
    /// The chance that a stylist who had to say yes or no would say that they go together.
    ///
    /// A model that was trained without ratings cannot know that. It gives the chance that
    /// someone put the two together, against even odds that one is a random partner.
    pub probability: f32,
    /// Whether they go.
    pub verdict: Verdict,
}

impl Score {
    /// The probability as log-odds, which can be added up and averaged over pairs.
    pub(crate) fn log_odds(&self) -> f32 {
        math::log_odds(self.probability)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, probability {:.2}", self.verdict, self.probability)
    }
}

/// Turns s_ij into a [`Score`], for one pair of roles.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Scale {
    pub calibration: Calibration,
    /// A pair whose s_ij is below this is a clash.
    pub clash_below: f32,
    /// A pair whose s_ij reaches this is good.
    pub good_from: f32,
}

impl Scale {
    /// The scale of a model that was trained without ratings. A pair is good if it is likelier to
    /// be someone's choice than random, and a clash if its log-odds are below `clash_log_odds`.
    pub fn against_random(calibration: Calibration, clash_log_odds: f32) -> Self {
        Self {
            calibration,
            clash_below: calibration.score_at(clash_log_odds),
            good_from: calibration.score_at(0.0),
        }
    }

    pub fn score(&self, value: f32) -> Score {
        let verdict = if value < self.clash_below {
            Verdict::Clash
        } else if value < self.good_from {
            Verdict::Passable
        } else {
            Verdict::Good
        };
        Score {
            value,
            probability: math::sigmoid(self.calibration.log_odds(value)),
            verdict,
        }
    }
}
