//! From scores to probabilities.

use serde::{Deserialize, Serialize};

/// Turns the scores of one pair of roles into log-odds against a random partner.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Calibration {
    /// Always positive, so that probabilities rank as scores do.
    pub slope: f32,
    pub offset: f32,
}

impl Calibration {
    pub fn log_odds(&self, score: f32) -> f32 {
        self.slope * score + self.offset
    }
}

/// Turns the mean log-odds of an outfit's pairs into the outfit's own. Each item beyond two adds
/// `slope` to the weight of that mean and `offset` to the result.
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
