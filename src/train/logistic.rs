//! A logistic regression with a slope and an offset, which is what every calibration fits.

use crate::math;
use crate::model::calibration::Calibration;

const MOST_STEPS: usize = 50;
/// A model that has learned nothing gets this slope, so that its probabilities all sit near 0.5.
const LEAST_SLOPE: f64 = 1e-3;

/// One observation. Its log-odds are taken to be `fixed + slope * x + offset * unit`.
pub struct Observation {
    pub fixed: f64,
    pub x: f64,
    pub unit: f64,
    /// 1 for a yes, 0 for a no, and a half for something between.
    pub outcome: f64,
    pub weight: f64,
}

impl Observation {
    /// A score and its outcome.
    pub fn of(score: f32, outcome: f64, weight: f64) -> Self {
        Self {
            fixed: 0.0,
            x: score.into(),
            unit: 1.0,
            outcome,
            weight,
        }
    }
}

/// What a coefficient is believed to be before any observation, and how firmly.
#[derive(Clone, Copy)]
pub struct Prior {
    pub mean: f64,
    pub precision: f64,
}

impl Prior {
    pub fn new(mean: f32, precision: f64) -> Self {
        Self {
            mean: mean.into(),
            precision,
        }
    }
}

pub struct Line {
    pub slope: f64,
    pub offset: f64,
}

/// The likeliest slope and offset, by Newton's method.
pub fn fit(observations: &[Observation], slope_prior: Prior, offset_prior: Prior) -> Line {
    let mut slope = slope_prior.mean;
    let mut offset = offset_prior.mean;
    for _ in 0..MOST_STEPS {
        let mut slope_gradient = slope_prior.precision * (slope - slope_prior.mean);
        let mut offset_gradient = offset_prior.precision * (offset - offset_prior.mean);
        let mut slope_curvature = slope_prior.precision;
        let mut offset_curvature = offset_prior.precision;
        let mut cross_curvature = 0.0;
        for seen in observations {
            let log_odds = seen.fixed + slope * seen.x + offset * seen.unit;
            let probability = math::sigmoid_f64(log_odds);
            let error = seen.weight * (probability - seen.outcome);
            slope_gradient += error * seen.x;
            offset_gradient += error * seen.unit;
            // The floor keeps a step from overshooting where the sigmoid is flat.
            let curvature = seen.weight * (probability * (1.0 - probability)).max(0.02);
            slope_curvature += curvature * seen.x * seen.x;
            offset_curvature += curvature * seen.unit * seen.unit;
            cross_curvature += curvature * seen.x * seen.unit;
        }
        let determinant = slope_curvature * offset_curvature - cross_curvature * cross_curvature;
        let slope_step =
            (offset_curvature * slope_gradient - cross_curvature * offset_gradient) / determinant;
        let offset_step =
            (slope_curvature * offset_gradient - cross_curvature * slope_gradient) / determinant;
        slope -= slope_step;
        offset -= offset_step;
        if slope_step.abs() + offset_step.abs() < 1e-6 {
            break;
        }
    }
    Line { slope, offset }
}

/// The calibration of some scores. With few of them, it stays near `prior`.
pub fn calibration(mut observations: Vec<Observation>, prior: Option<Calibration>) -> Calibration {
    // Scores may lie far from zero, so the fit is made around their mean.
    let sum: f64 = observations.iter().map(|seen| seen.x).sum();
    let centre = sum / observations.len().max(1) as f64;
    for seen in &mut observations {
        seen.x -= centre;
    }
    let line = match prior {
        Some(prior) => fit(
            &observations,
            Prior::new(prior.slope, 100.0),
            Prior::new(prior.log_odds(centre as f32), 5.0),
        ),
        None => fit(&observations, Prior::new(1.0, 1.0), Prior::new(0.0, 1.0)),
    };
    let slope = line.slope.max(LEAST_SLOPE);
    Calibration {
        slope: slope as f32,
        offset: (line.offset - slope * centre) as f32,
    }
}
