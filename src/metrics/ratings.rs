//! How well a model's verdicts and reasons agree with ratings.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::statistics::{auc_between, or_dash, share};
use crate::catalog::Catalog;
use crate::dataset::{Dataset, UnknownIds};
use crate::error::{Error, Result};
use crate::model::{CompatibilityModel, Verdict};
use crate::ratings::Ratings;

/// A model's figures on rated pairs. A pair rated 4 or 5 is good, and one rated 1 or 2 a clash.
/// A figure is `None` if there are no pairs of the kind that it is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RatingsEvaluation {
    /// The chance that a good pair scores above a clash.
    pub auc: Option<f64>,
    /// The share of good pairs that the model calls a clash.
    pub good_flagged: Option<f64>,
    /// The share of clashes that it calls a clash.
    pub clashes_caught: Option<f64>,
    /// Of those that were rated with reasons, the share for which its reason is one of them.
    pub right_reason: Option<f64>,
    /// Of the pairs that it calls good, the share that were rated good.
    pub good_when_called_good: Option<f64>,
    /// Pairs that were scored.
    pub pairs: usize,
    /// Rows that could not be: unknown or undescribed items, or roles that the model cannot score.
    pub skipped: usize,
}

/// How many pairs of some kind there are, and how many of them something is true of.
#[derive(Default)]
struct Count {
    all: usize,
    matching: usize,
}

impl Count {
    fn add(&mut self, matches: bool) {
        self.all += 1;
        self.matching += usize::from(matches);
    }

    fn share(&self) -> Option<f64> {
        share(self.matching, self.all)
    }
}

/// Judges a model's verdicts and reasons on rated pairs.
pub fn evaluate_ratings(
    model: &CompatibilityModel,
    catalog: &Catalog,
    ratings: &Ratings,
) -> Result<RatingsEvaluation> {
    let mut data = Dataset::new(catalog, model.schema(), UnknownIds::Skip);
    let mut rated = data.add_ratings(ratings)?;
    rated.retain(|rated| model.can_score(data.role(rated.pair[0]), data.role(rated.pair[1])));
    if rated.is_empty() {
        return Err(Error::Empty(
            "no rating is of two described items of the catalogue that the model can score".into(),
        ));
    }

    let mut good_scores = Vec::new();
    let mut clash_scores = Vec::new();
    let mut good_flagged = Count::default();
    let mut clashes_caught = Count::default();
    let mut right_reason = Count::default();
    let mut called_good = Count::default();
    for rated in &rated {
        let [first, second] = rated.pair.map(|item| data.garment(item));
        let score = model.score(first, second)?;
        let flagged = score.verdict == Verdict::Clash;
        if score.verdict == Verdict::Good {
            called_good.add(rated.rating.verdict() == Verdict::Good);
        }
        match rated.rating.verdict() {
            Verdict::Good => {
                good_scores.push(score.value);
                good_flagged.add(flagged);
            }
            Verdict::Passable => {}
            Verdict::Clash => {
                clash_scores.push(score.value);
                clashes_caught.add(flagged);
                if let Some(reason) = model.clash_reason(first, second)?
                    && !rated.rating.reasons.is_empty()
                {
                    right_reason.add(rated.rating.reasons.contains(&reason));
                }
            }
        }
    }
    Ok(RatingsEvaluation {
        auc: auc_between(&good_scores, &clash_scores),
        good_flagged: good_flagged.share(),
        clashes_caught: clashes_caught.share(),
        right_reason: right_reason.share(),
        good_when_called_good: called_good.share(),
        pairs: rated.len(),
        skipped: ratings.len() - rated.len(),
    })
}

impl fmt::Display for RatingsEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            ("auc", self.auc),
            ("good_flagged", self.good_flagged),
            ("clashes_caught", self.clashes_caught),
            ("right_reason", self.right_reason),
            ("good_when_called_good", self.good_when_called_good),
        ];
        for (name, figure) in figures {
            writeln!(f, "{name:<24}{}", or_dash(figure))?;
        }
        write!(
            f,
            "{} pairs scored, {} rows skipped",
            self.pairs, self.skipped
        )
    }
}
