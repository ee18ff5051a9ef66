//! Fits probabilities on held-out pairs and outfits.

use rand::rngs::ChaCha8Rng;

use crate::metrics::dataset::{Case, Dataset, Pool, Set};
use crate::model::CompatibilityModel;
use crate::model::calibration::{Calibration, Example, OutfitCalibration, logistic};

/// A model that has learned nothing gets this, so that its probabilities all sit near 0.5.
const LEAST_SLOPE: f64 = 1e-3;

/// A slope and an offset at even odds. With few cases they stay near `prior`.
pub fn pairs<'a>(
    cases: impl Iterator<Item = &'a Case>,
    score: impl Fn(u32, u32) -> f32,
    prior: Option<Calibration>,
) -> Calibration {
    let mut examples = Vec::new();
    for Case { anchor, positive, negatives } in cases {
        let example = |other, positive, weight| Example {
            fixed: 0.0,
            features: [score(*anchor, other).into(), 1.0],
            positive,
            weight,
        };
        examples.push(example(*positive, true, 1.0));
        examples.extend(negatives.iter().map(|&negative| example(negative, false, (negatives.len() as f64).recip())));
    }
    // Sigmoid towers score far from zero, so the fit is made around the mean.
    let centre = examples.iter().map(|example| example.features[0]).sum::<f64>() / examples.len().max(1) as f64;
    examples.iter_mut().for_each(|example| example.features[0] -= centre);
    let priors = match prior {
        Some(prior) => [(prior.slope.into(), 100.0), (prior.log_odds(centre as f32).into(), 5.0)],
        None => [(1.0, 1.0), (0.0, 1.0)],
    };
    let [slope, offset] = logistic(&examples, priors);
    let slope = slope.max(LEAST_SLOPE);
    Calibration { slope: slope as f32, offset: (offset - slope * centre) as f32 }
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
        let drawn = members[1..].iter().map(|&member| pool.draw(data, members[0], member, random));
        let Some(drawn) = [Some(members[0])].into_iter().chain(drawn).collect::<Option<Vec<_>>>() else { continue };
        // A basket that cannot be worn as a whole has no score.
        let [Ok(real), Ok(fake)] =
            [members, &drawn].map(|items| model.score_outfit(items.iter().map(|&item| data.garment(item))))
        else {
            continue;
        };
        let further = members.len() as f64 - 2.0;
        for (mean, positive) in [(f64::from(real.value), true), (f64::from(fake.value), false)] {
            examples.push(Example { fixed: mean, features: [further * mean, further], positive, weight: 1.0 });
        }
    }
    let prior = model.learned.outfit;
    let [slope, offset] = logistic(&examples, [(prior.slope.into(), 2.0), (prior.offset.into(), 2.0)]);
    OutfitCalibration { slope: slope.max(0.0) as f32, offset: offset as f32 }
}
