//! Learns styling from pairs and outfits: which garments people put together, and which not.

mod batches;
mod network;
mod prototypes;
mod run;

use std::collections::BTreeMap;

use super::RolePairs;
use super::calibrate::ENOUGH_TO_VALIDATE;
use crate::dataset::{Case, CaseScores, Dataset, ItemScores};
use crate::error::Result;
use crate::model::CompatibilityModel;
pub use batches::Examples;
pub use run::Run;

/// With fewer validation cases than this, luck could explain any gain, so fine-tuning changes nothing.
const LEAST_CASES: usize = 80;
/// The best of many epochs gains a case or two by luck, so fine-tuning has to gain this many.
const LEAST_GAIN: f64 = 4.0;

/// How fine-tuning did on the validation cases of one pair of roles.
#[derive(Default)]
struct Gain {
    cases: usize,
    /// How many more of them it gets right than its start.
    gained: f64,
}

fn share_won(case: &CaseScores) -> f64 {
    case.wins() / case.negatives.len() as f64
}

/// The pairs of roles that a fine-tuned model ranks better than its start does. There are none
/// unless it is clearly better over all of them together.
pub fn improved_roles(
    data: &Dataset,
    cases: &[Case],
    start: &CompatibilityModel,
    tuned: &CompatibilityModel,
) -> Result<RolePairs> {
    let mut comparable = Vec::new();
    for case in cases {
        let mut others = case.negatives.iter().chain([&case.positive]);
        if others.all(|&other| start.can_score(data.role(case.anchor), data.role(other))) {
            comparable.push(case.clone());
        }
    }
    let before = ItemScores::new(start, data).affinities(&comparable)?;
    let after = ItemScores::new(tuned, data).affinities(&comparable)?;
    let mut gains: BTreeMap<[usize; 2], Gain> = BTreeMap::new();
    for ((case, before), after) in comparable.iter().zip(&before).zip(&after) {
        let roles = data.roles(data.ordered(case.anchor, case.positive));
        let gain = gains.entry(roles).or_default();
        gain.cases += 1;
        gain.gained += share_won(after) - share_won(before);
    }
    let gained: f64 = gains.values().map(|gain| gain.gained).sum();
    if comparable.len() < LEAST_CASES || gained < LEAST_GAIN {
        return Ok(RolePairs::new());
    }
    gains.retain(|_, gain| gain.cases >= ENOUGH_TO_VALIDATE && gain.gained > 0.0);
    Ok(gains.into_keys().collect())
}
