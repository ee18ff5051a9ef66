//! From scores to probabilities.

use serde::{Deserialize, Serialize};

/// A straight line from scores to log-odds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Always positive, so that probabilities rank as scores do.
    pub slope: f32,
    pub offset: f32,
}

impl Calibration {
    /// Takes a score for log-odds as it is.
    pub const IDENTITY: Self = Self {
        slope: 1.0,
        offset: 0.0,
    };

    pub fn log_odds(&self, score: f32) -> f32 {
        self.slope * score + self.offset
    }

    /// The score that has these log-odds.
    pub fn score_at(&self, log_odds: f32) -> f32 {
        (log_odds - self.offset) / self.slope
    }
}

/// In a model without aspects, turns the mean log-odds of an outfit's pairs into its own.
/// Each item beyond two adds `slope` to the weight of that mean and `offset` to the result.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OutfitCalibration {
    pub slope: f32,
    pub offset: f32,
}

impl Default for OutfitCalibration {
    /// As if each further item brought one independent pair.
    fn default() -> Self {
        Self {
            slope: 1.0,
            offset: 0.0,
        }
    }
}

impl OutfitCalibration {
    pub fn log_odds(&self, mean: f32, items: usize) -> f32 {
        mean + (items as f32 - 2.0) * (self.slope * mean + self.offset)
    }
}
