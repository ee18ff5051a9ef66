//! Fits probabilities on held-out pairs and outfits.

use rand::rngs::ChaCha8Rng;

use crate::metrics::dataset::{Case, Dataset, Pool, Set};
use crate::model::CompatibilityModel;
use crate::model::calibration::{Calibration, OutfitCalibration};

/// A model that has learned nothing gets this, so that its probabilities all sit near 0.5.
const LEAST_SLOPE: f64 = 1e-3;

/// A slope and an offset at even odds. With few cases they stay near `prior`.
pub fn pairs<'a>(
    cases: impl Iterator<Item = &'a Case>,
    score: impl Fn(u32, u32) -> f32,
    prior: Option<Calibration>,
) -> Calibration {
    let mut examples = Vec::new();
    for Case {
        anchor,
        positive,
        negatives,
    } in cases
    {
        let example = |other, positive, weight| Example {
            fixed: 0.0,
            features: [score(*anchor, other).into(), 1.0],
            positive,
            weight,
        };
        examples.push(example(*positive, true, 1.0));
        examples.extend(
            negatives
                .iter()
                .map(|&negative| example(negative, false, (negatives.len() as f64).recip())),
        );
    }
    // Sigmoid towers score far from zero, so the fit is made around the mean.
    let centre = examples
        .iter()
        .map(|example| example.features[0])
        .sum::<f64>()
        / examples.len().max(1) as f64;
    examples
        .iter_mut()
        .for_each(|example| example.features[0] -= centre);
    let priors = match prior {
        Some(prior) => [
            (prior.slope.into(), 100.0),
            (prior.log_odds(centre as f32).into(), 5.0),
        ],
        None => [(1.0, 1.0), (0.0, 1.0)],
    };
    let [slope, offset] = logistic(&examples, priors);
    let slope = slope.max(LEAST_SLOPE);
    Calibration {
        slope: slope as f32,
        offset: (offset - slope * centre) as f32,
    }
}

/// Each outfit of three or more against one whose items, but for the first, are drawn at random.
pub fn outfits(
    model: &CompatibilityModel,
    data: &Dataset,
    sets: &[Set],
    pool: &Pool,
    random: &mut ChaCha8Rng,
) -> OutfitCalibration {
    let mut examples = Vec::new();
    for Set { members, .. } in sets.iter().filter(|set| set.members.len() > 2) {
        let drawn = members[1..]
            .iter()
            .map(|&member| pool.draw(data, members[0], member, random));
        let Some(drawn) = [Some(members[0])]
            .into_iter()
            .chain(drawn)
            .collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        // A basket that cannot be worn as a whole has no score.
        let [Ok(real), Ok(fake)] = [members, &drawn]
            .map(|items| model.score_outfit(items.iter().map(|&item| data.garment(item))))
        else {
            continue;
        };
        let further = members.len() as f64 - 2.0;
        for (mean, positive) in [
            (f64::from(real.value), true),
            (f64::from(fake.value), false),
        ] {
            examples.push(Example {
                fixed: mean,
                features: [further * mean, further],
                positive,
                weight: 1.0,
            });
        }
    }
    let prior = model.learned.outfit;
    let [slope, offset] = logistic(
        &examples,
        [(prior.slope.into(), 2.0), (prior.offset.into(), 2.0)],
    );
    OutfitCalibration {
        slope: slope.max(0.0) as f32,
        offset: offset as f32,
    }
}

/// An example for [`logistic`].
struct Example {
    /// Log-odds that are there before any fitting.
    fixed: f64,
    features: [f64; 2],
    positive: bool,
    weight: f64,
}

/// Two coefficients of a logistic regression, by Newton's method, each under a Gaussian prior of
/// `(mean, precision)`.
fn logistic(examples: &[Example], priors: [(f64, f64); 2]) -> [f64; 2] {
    let mut fit = priors.map(|(mean, _)| mean);
    for _ in 0..50 {
        let mut gradient = [0, 1].map(|i| priors[i].1 * (fit[i] - priors[i].0));
        let [mut aa, mut ab, mut bb] = [priors[0].1, 0.0, priors[1].1];
        for &Example {
            fixed,
            features: [a, b],
            positive,
            weight,
        } in examples
        {
            let probability = 1.0 / (1.0 + (-fixed - fit[0] * a - fit[1] * b).exp());
            let error = weight * (probability - f64::from(u8::from(positive)));
            gradient = [gradient[0] + error * a, gradient[1] + error * b];
            // The floor keeps a step from overshooting where the curve is flat.
            let curvature = weight * (probability * (1.0 - probability)).max(0.02);
            [aa, ab, bb] = [
                aa + curvature * a * a,
                ab + curvature * a * b,
                bb + curvature * b * b,
            ];
        }
        let determinant = aa * bb - ab * ab;
        let step = [
            (bb * gradient[0] - ab * gradient[1]) / determinant,
            (aa * gradient[1] - ab * gradient[0]) / determinant,
        ];
        fit = [fit[0] - step[0], fit[1] - step[1]];
        if step[0].abs() + step[1].abs() < 1e-6 {
            break;
        }
    }
    fit
}
