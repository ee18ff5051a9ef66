//! Fits probabilities and the lines between verdicts, on pairs that training did not see.

use burn::tensor::Device;
use rand::rngs::ChaCha8Rng;

use super::RolePairs;
use super::draft::Draft;
use super::logistic::{self, Observation, Prior};
use crate::dataset::{Case, CaseScores, Dataset, ItemScores, NegativePool, Set, auc};
use crate::error::Result;
use crate::model::calibration::{Calibration, OutfitCalibration};
use crate::model::learned::cautious_clash_log_odds;
use crate::model::{CompatibilityModel, Scale, Verdict};

/// Without ratings, a clash is a pair that scores under all but this share of real pairs.
const REAL_PAIRS_FLAGGED: f32 = 0.05;
/// Fewer real pairs than this are too few to find their lowest twentieth.
const ENOUGH_FOR_A_LINE: usize = 100;
/// Fine-tuning leaves a pair of roles as it was unless it has this many validation cases of it.
pub const ENOUGH_TO_VALIDATE: usize = 20;

/// The highest of the values that no more than `share` of them are below.
fn low_quantile(mut values: Vec<f32>, share: f32) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    values.get((share * values.len() as f32) as usize).copied()
}

/// The partner of each case counts as much as all its negatives, which makes the odds even.
fn at_even_odds<'a>(cases: impl IntoIterator<Item = &'a CaseScores>) -> Vec<Observation> {
    let mut observations = Vec::new();
    for case in cases {
        observations.push(Observation::of(case.positive, 1.0, 1.0));
        let weight = 1.0 / case.negatives.len() as f64;
        for &negative in &case.negatives {
            observations.push(Observation::of(negative, 0.0, weight));
        }
    }
    observations
}

/// Calibrates pairs of roles against random partners, and returns the model's AUC on the cases.
///
/// `retrained` are the roles that have a new styling block. Others are calibrated again only if
/// there are enough cases of them.
pub fn against_random(
    draft: &mut Draft,
    data: &Dataset,
    cases: &[Case],
    retrained: &RolePairs,
    device: &Device,
) -> Result<f64> {
    let mut uncalibrated = draft.clone();
    for pair in &mut uncalibrated.pairs {
        pair.calibration = Calibration::IDENTITY;
    }
    let scores = ItemScores::new(&uncalibrated.model(device), data).affinities(cases)?;
    let pooled = logistic::calibration(at_even_odds(&scores), None);

    let mut all_log_odds = Vec::new();
    let mut without_a_line = Vec::new();
    for pair in &mut draft.pairs {
        let mut own = Vec::new();
        for (case, scores) in cases.iter().zip(&scores) {
            if data.roles(data.ordered(case.anchor, case.positive)) == pair.roles {
                own.push(scores);
            }
        }
        if !retrained.contains(&pair.roles) && own.len() < ENOUGH_TO_VALIDATE {
            continue;
        }
        // Roles that are new to the model have no calibration of their own to stay near.
        let prior = if pair.calibration == Calibration::IDENTITY {
            pooled
        } else {
            pair.calibration
        };
        pair.calibration = logistic::calibration(at_even_odds(own.iter().copied()), Some(prior));
        let log_odds: Vec<f32> = own
            .iter()
            .map(|case| pair.calibration.log_odds(case.positive))
            .collect();
        all_log_odds.extend(&log_odds);
        if log_odds.len() >= ENOUGH_FOR_A_LINE {
            pair.clash_log_odds = clash_line(log_odds);
        } else {
            without_a_line.push(pair);
        }
    }
    let shared_line = clash_line(all_log_odds);
    for pair in without_a_line {
        pair.clash_log_odds = shared_line;
    }
    Ok(auc(&scores))
}

/// The log-odds below which a pair is a clash, from those of real pairs. A pair that is likelier to
/// be real than random is never one.
fn clash_line(real: Vec<f32>) -> f32 {
    let highest = if real.len() < ENOUGH_FOR_A_LINE {
        cautious_clash_log_odds()
    } else {
        0.0
    };
    low_quantile(real, REAL_PAIRS_FLAGGED)
        .unwrap_or(highest)
        .min(highest)
}

/// The score of a rated pair, from a model that was not trained on it.
pub struct Judged {
    pub score: f32,
    pub verdict: Verdict,
}

/// The scale that turns scores into the verdicts that the ratings gave.
pub fn against_ratings(pairs: &[Judged], good_pairs_flagged: f32) -> Scale {
    let mut goes = Vec::new();
    let mut is_good = Vec::new();
    let mut good_scores = Vec::new();
    for pair in pairs {
        // A stylist who had to say yes or no to a passable pair might say either.
        let outcome = match pair.verdict {
            Verdict::Clash => 0.0,
            Verdict::Passable => 0.5,
            Verdict::Good => 1.0,
        };
        goes.push(Observation::of(pair.score, outcome, 1.0));
        is_good.push(Observation::of(pair.score, outcome.floor(), 1.0));
        if pair.verdict == Verdict::Good {
            good_scores.push(pair.score);
        }
    }
    let calibration = logistic::calibration(goes, None);
    let even_odds = calibration.score_at(0.0);
    let lowest_good = low_quantile(good_scores, good_pairs_flagged).unwrap_or(even_odds);
    let likely_good = logistic::calibration(is_good, None).score_at(0.0);
    Scale {
        calibration,
        clash_below: lowest_good.min(even_odds),
        good_from: likely_good.max(even_odds),
    }
}

/// Calibrates each outfit of three or more against one whose items, but for the first, are drawn
/// at random. A model with aspects does not use the result.
pub fn outfits(
    model: &CompatibilityModel,
    data: &Dataset,
    sets: &[Set],
    pool: &NegativePool,
    random: &mut ChaCha8Rng,
) -> OutfitCalibration {
    let mut observations = Vec::new();
    for Set { members, .. } in sets {
        if members.len() <= 2 {
            continue;
        }
        let mut drawn = vec![members[0]];
        for &member in &members[1..] {
            drawn.extend(pool.draw(data, members[0], member, random));
        }
        if drawn.len() < members.len() {
            continue;
        }
        let real = model.score_outfit(members.iter().map(|&item| data.garment(item)));
        let fake = model.score_outfit(drawn.iter().map(|&item| data.garment(item)));
        // An order that cannot be worn as a whole has no score.
        let (Ok(real), Ok(fake)) = (real, fake) else {
            continue;
        };
        let further_items = members.len() as f64 - 2.0;
        for (score, outcome) in [(real, 1.0), (fake, 0.0)] {
            let mean = f64::from(score.value);
            observations.push(Observation {
                fixed: mean,
                x: further_items * mean,
                unit: further_items,
                outcome,
                weight: 1.0,
            });
        }
    }
    let prior = model.learned().outfit;
    let line = logistic::fit(
        &observations,
        Prior::new(prior.slope, 2.0),
        Prior::new(prior.offset, 2.0),
    );
    OutfitCalibration {
        slope: line.slope.max(0.0) as f32,
        offset: line.offset as f32,
    }
}
