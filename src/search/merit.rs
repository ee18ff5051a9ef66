//! What makes one completed outfit better than another.
//!
//! An outfit's merit is mostly how well its items suit the garments that it is built around. How
//! well the added items suit each other counts for less, but no two of them may clash.

use super::recommender::Place;
use super::{Recommender, Search};
use crate::model::{Probe, Verdict};

/// The weight of the added items' affinity for each other, against 1 for the given garments.
const MUTUAL_WEIGHT: f32 = 0.4;

/// What a pair loses for its verdict, in log-odds.
pub(super) fn verdict_penalty(verdict: Verdict) -> f32 {
    match verdict {
        Verdict::Good => 0.0,
        Verdict::Passable => 3.0,
        Verdict::Clash => 9.0,
    }
}

/// The sums from which an outfit's merit is worked out.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub items: usize,
    pub own_merit: f32,
    pub mutual_merit: f32,
    pub price: f64,
    /// The wanted roles that were left out.
    pub missing: usize,
}

impl Totals {
    /// These are means, so that outfits of different sizes compare.
    pub fn merit(&self) -> f32 {
        let pairs = self.items * self.items.saturating_sub(1) / 2;
        let own = self.own_merit / self.items.max(1) as f32;
        own + MUTUAL_WEIGHT * self.mutual_merit / pairs.max(1) as f32
    }
}

/// What two added items bring to an outfit together, or `None` if they may not be worn together.
/// `probe` is that of `own`.
pub(super) fn pair_merit(
    within: &Recommender,
    search: &Search,
    own: Place,
    probe: &Probe,
    other: Place,
) -> Option<f32> {
    if !search.allow_any_audience && !within.summary.audiences.is_empty() {
        let item = within.item_at(own.role, own.slot);
        if !within.audiences_agree(item, within.item_at(other.role, other.slot)) {
            return None;
        }
    }
    let latent = within.shelves[other.role].latent(other.slot);
    let verdict = probe.score(latent).verdict;
    let mut is_allowed = verdict != Verdict::Clash || search.allow_clashes;
    let mut merit = probe.affinity.of(latent);
    if let Some(preference) = &search.preference {
        let first = within.garment_at(own.role, own.slot);
        let second = within.garment_at(other.role, other.slot);
        is_allowed = is_allowed || preference.excuses(&within.model, &first, &second);
        merit += preference.pair_term(&first, &second) / MUTUAL_WEIGHT;
    }
    // Only the affinity is to be lightened by the weight, so the rest is divided by it here.
    is_allowed.then_some(merit - verdict_penalty(verdict) / MUTUAL_WEIGHT)
}
