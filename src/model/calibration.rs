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
        Self { slope: 1.0, offset: 0.0 }
    }
}

impl OutfitCalibration {
    pub fn log_odds(&self, mean: f32, items: usize) -> f32 {
        mean + (items as f32 - 2.0) * (self.slope * mean + self.offset)
    }
}

/// An example for [`logistic`].
pub struct Example {
    /// Log-odds that are there before any fitting.
    pub fixed: f64,
    pub features: [f64; 2],
    pub positive: bool,
    pub weight: f64,
}

/// Two coefficients of a logistic regression, by Newton's method, each under a Gaussian prior of
/// `(mean, precision)`.
pub fn logistic(examples: &[Example], priors: [(f64, f64); 2]) -> [f64; 2] {
    let mut fit = priors.map(|(mean, _)| mean);
    for _ in 0..50 {
        let mut gradient = [0, 1].map(|i| priors[i].1 * (fit[i] - priors[i].0));
        let [mut aa, mut ab, mut bb] = [priors[0].1, 0.0, priors[1].1];
        for &Example { fixed, features: [a, b], positive, weight } in examples {
            let probability = 1.0 / (1.0 + (-fixed - fit[0] * a - fit[1] * b).exp());
            let error = weight * (probability - f64::from(u8::from(positive)));
            gradient = [gradient[0] + error * a, gradient[1] + error * b];
            // The floor keeps a step from overshooting where the curve is flat.
            let curvature = weight * (probability * (1.0 - probability)).max(0.02);
            [aa, ab, bb] = [aa + curvature * a * a, ab + curvature * a * b, bb + curvature * b * b];
        }
        let determinant = aa * bb - ab * ab;
        let step =
            [(bb * gradient[0] - ab * gradient[1]) / determinant, (aa * gradient[1] - ab * gradient[0]) / determinant];
        fit = [fit[0] - step[0], fit[1] - step[1]];
        if step[0].abs() + step[1].abs() < 1e-6 {
            break;
        }
    }
    fit
}
