//! Negatives, and the cases that a ranking is judged on.

use std::collections::{BTreeMap, HashMap};

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{Dataset, Pair, Set};

/// How many negatives are drawn for each side of a pair that comes with none.
const DRAWN: usize = 10;
/// How often a draw is repeated when it gives a known partner.
const ATTEMPTS: usize = 8;

/// An item, a partner that goes with it, and others that should score lower.
#[derive(Clone)]
pub struct Case {
    pub anchor: u32,
    pub positive: u32,
    pub negatives: Vec<u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Kind {
    anchor_role: usize,
    role: usize,
    /// `None` stands for all groups together.
    group: Option<u32>,
}

/// Items to draw negatives from. Each is there as often as it is in a pair, so that being popular
/// does not tell a partner from a negative.
#[derive(Default)]
pub struct NegativePool(HashMap<Kind, Vec<u32>>);

/// Where negatives for an anchor and its partner are: the partner's own group, and then any.
fn kinds(data: &Dataset, anchor: u32, partner: u32) -> [Kind; 2] {
    [Some(data.items[partner as usize].group), None].map(|group| Kind {
        anchor_role: data.role(anchor),
        role: data.role(partner),
        group,
    })
}

impl NegativePool {
    pub fn new(data: &Dataset, sets: &[Set]) -> Self {
        let mut pool = Self::default();
        pool.extend(data, sets);
        pool
    }

    pub fn extend(&mut self, data: &Dataset, sets: &[Set]) {
        for set in sets {
            for [first, second] in data.pairs(&set.members) {
                for (anchor, partner) in [(first, second), (second, first)] {
                    for kind in kinds(data, anchor, partner) {
                        self.0.entry(kind).or_default().push(partner);
                    }
                }
            }
        }
    }

    /// An item to stand in for `positive` that `anchor` is not known to go with.
    pub fn draw(
        &self,
        data: &Dataset,
        anchor: u32,
        positive: u32,
        random: &mut ChaCha8Rng,
    ) -> Option<u32> {
        for kind in kinds(data, anchor, positive) {
            let Some(items) = self.0.get(&kind) else {
                continue;
            };
            for _ in 0..ATTEMPTS {
                let item = items[random.random_range(..items.len())];
                if !data.goes_with(anchor, item) {
                    return Some(item);
                }
            }
        }
        None
    }

    /// The cases of those pairs that `keep` accepts, in the order of their anchors. A triplet is
    /// taken as it is. Any other pair makes a case from each side, with drawn negatives.
    pub fn cases(
        &self,
        data: &Dataset,
        sets: &[Set],
        keep: impl Fn(Pair) -> bool,
        random: &mut ChaCha8Rng,
    ) -> Vec<Case> {
        let mut negatives_by_pair: BTreeMap<(u32, u32), Vec<u32>> = BTreeMap::new();
        for set in sets {
            for [first, second] in data.pairs(&set.members) {
                if !keep([first, second]) {
                    continue;
                }
                if let Some(negative) = set.negative {
                    let pair = (set.members[0], set.members[1]);
                    negatives_by_pair.entry(pair).or_default().push(negative);
                    continue;
                }
                for (anchor, positive) in [(first, second), (second, first)] {
                    let negatives = negatives_by_pair.entry((anchor, positive)).or_default();
                    if negatives.is_empty() {
                        for _ in 0..DRAWN {
                            negatives.extend(self.draw(data, anchor, positive, random));
                        }
                    }
                }
            }
        }
        let mut cases = Vec::new();
        for ((anchor, positive), negatives) in negatives_by_pair {
            if !negatives.is_empty() {
                cases.push(Case {
                    anchor,
                    positive,
                    negatives,
                });
            }
        }
        cases
    }
}
