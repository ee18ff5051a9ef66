//! The split into training and validation, and the batches of an epoch.

use std::collections::{BTreeMap, BTreeSet};

use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::metrics::dataset::{Dataset, Pair, Pool, Set};

/// Small data is passed over until an epoch has this many steps, so that `patience` means the same.
const LEAST_STEPS: usize = 20;
/// How often a pair that is in many outfits or orders counts, so that bestsellers do not take over.
const MOST_REPEATS: usize = 2;

/// Holds out the sets of a share of their first items, so that validation is on garments that
/// training has not seen. Returns the training sets and then the others.
pub fn split(sets: Vec<Set>, share: f32, random: &mut ChaCha8Rng) -> (Vec<Set>, Vec<Set>) {
    let mut sizes: BTreeMap<u32, usize> = BTreeMap::new();
    sets.iter()
        .for_each(|set| *sizes.entry(set.members[0]).or_default() += 1);
    let mut anchors = Vec::from_iter(sizes);
    anchors.shuffle(random);
    let (mut held, mut wanted) = (BTreeSet::new(), share * sets.len() as f32);
    // At least one stays for training.
    for (anchor, size) in anchors.into_iter().skip(1) {
        if wanted > 0.0 {
            held.insert(anchor);
            wanted -= size as f32;
        }
    }
    sets.into_iter()
        .partition(|set| !held.contains(&set.members[0]))
}

pub struct Example {
    pub pair: Pair,
    /// Given stand-ins for its second item.
    negatives: Vec<u32>,
    repeats: usize,
}

/// Pairs of the same two roles and the same group.
pub struct Batch<'a> {
    pub roles: [usize; 2],
    pub examples: Vec<&'a Example>,
}

pub struct Examples {
    /// By roles, and by the group of the second item.
    buckets: BTreeMap<([usize; 2], u32), Vec<Example>>,
    pub pool: Pool,
}

impl Examples {
    pub fn new(data: &Dataset, sets: &[Set]) -> Self {
        let mut all: BTreeMap<Pair, Example> = BTreeMap::new();
        for set in sets {
            for pair in data.pairs(&set.members) {
                let example = all.entry(pair).or_insert(Example {
                    pair,
                    negatives: Vec::new(),
                    repeats: 0,
                });
                // Triplets repeat a pair only to give it more negatives.
                example.repeats = if set.negative.is_some() {
                    1
                } else {
                    MOST_REPEATS.min(example.repeats + 1)
                };
                let usable = |&negative: &u32| {
                    data.role(negative) == data.role(pair[1]) && !data.goes_with(pair[0], negative)
                };
                example.negatives.extend(set.negative.filter(usable));
            }
        }
        let mut buckets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (pair, example) in all {
            buckets
                .entry((
                    pair.map(|item| data.role(item)),
                    data.items[pair[1] as usize].group,
                ))
                .or_default()
                .push(example);
        }
        Self {
            buckets,
            pool: Pool::new(data, sets),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Example> {
        self.buckets.values().flatten()
    }

    pub fn of_roles(&self, roles: [usize; 2]) -> Vec<&Example> {
        self.buckets
            .range((roles, 0)..=(roles, u32::MAX))
            .flat_map(|(_, examples)| examples)
            .collect()
    }

    pub fn role_pairs(&self) -> BTreeSet<[usize; 2]> {
        self.buckets.keys().map(|(roles, _)| *roles).collect()
    }

    pub fn epoch(&self, size: usize, random: &mut ChaCha8Rng) -> Vec<Batch<'_>> {
        let mut batches = Vec::new();
        while batches.len() < LEAST_STEPS {
            for ((roles, _), examples) in &self.buckets {
                let mut order: Vec<_> = examples
                    .iter()
                    .flat_map(|example| std::iter::repeat_n(example, example.repeats))
                    .collect();
                order.shuffle(random);
                let even = order.len().div_ceil(order.len().div_ceil(size));
                batches.extend(order.chunks(even).map(|examples| Batch {
                    roles: *roles,
                    examples: examples.to_vec(),
                }));
            }
        }
        batches.shuffle(random);
        batches
    }

    /// An item to stand in for one side of a pair: a given negative if there is one, or else a drawn one.
    pub fn negative(
        &self,
        data: &Dataset,
        example: &Example,
        side: usize,
        random: &mut ChaCha8Rng,
    ) -> Option<u32> {
        let given = example.given(random).filter(|_| side == 1);
        given.or_else(|| {
            self.pool
                .draw(data, example.pair[1 - side], example.pair[side], random)
        })
    }
}

impl Example {
    pub fn given(&self, random: &mut ChaCha8Rng) -> Option<u32> {
        self.negatives.choose(random).copied()
    }
}
