//! The pairs to train on, and the batches of an epoch.

use std::collections::BTreeMap;

use rand::rngs::ChaCha8Rng;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::dataset::{Dataset, NegativePool, Pair, Set};
use crate::train::RolePairs;

/// Small data is passed over until an epoch has this many steps, so that `patience` means the same.
const LEAST_STEPS: usize = 20;
/// A pair counts at most this often, however many outfits or orders it is in, so that bestsellers
/// do not take over.
const MOST_REPEATS: usize = 2;

/// One distinct pair.
pub struct Example {
    pub pair: Pair,
    /// The items that triplets gave in place of its second item.
    negatives: Vec<u32>,
    repeats: usize,
}

impl Example {
    /// One of the negatives that were given for it, if any were.
    pub fn given_negative(&self, random: &mut ChaCha8Rng) -> Option<u32> {
        self.negatives.choose(random).copied()
    }
}

/// Pairs of the same two roles and the same group, so that each is a fair negative for the others.
pub struct Batch<'a> {
    pub roles: [usize; 2],
    pub examples: Vec<&'a Example>,
}

impl Batch<'_> {
    /// The first item (side 0) or the second (side 1) of each pair.
    pub fn items(&self, side: usize) -> Vec<u32> {
        let examples = self.examples.iter();
        examples.map(|example| example.pair[side]).collect()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Bucket {
    roles: [usize; 2],
    /// The group of the second item.
    group: u32,
}

pub struct Examples {
    buckets: BTreeMap<Bucket, Vec<Example>>,
    pub pool: NegativePool,
}

impl Examples {
    pub fn new(data: &Dataset, sets: &[Set]) -> Self {
        let mut distinct: BTreeMap<Pair, Example> = BTreeMap::new();
        for set in sets {
            for pair in data.pairs(&set.members) {
                let example = distinct.entry(pair).or_insert(Example {
                    pair,
                    negatives: Vec::new(),
                    repeats: 0,
                });
                let Some(negative) = set.negative else {
                    example.repeats = MOST_REPEATS.min(example.repeats + 1);
                    continue;
                };
                // Triplets repeat a pair only to give it more negatives.
                example.repeats = 1;
                if data.role(negative) == data.role(pair[1]) && !data.goes_with(pair[0], negative) {
                    example.negatives.push(negative);
                }
            }
        }
        let mut buckets: BTreeMap<Bucket, Vec<Example>> = BTreeMap::new();
        for (pair, example) in distinct {
            let bucket = Bucket {
                roles: data.roles(pair),
                group: data.items[pair[1] as usize].group,
            };
            buckets.entry(bucket).or_default().push(example);
        }
        Self {
            buckets,
            pool: NegativePool::new(data, sets),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Example> {
        self.buckets.values().flatten()
    }

    pub fn len(&self) -> usize {
        self.buckets.values().map(Vec::len).sum()
    }

    pub fn of_roles(&self, roles: [usize; 2]) -> Vec<&Example> {
        let mut found = Vec::new();
        for (bucket, examples) in &self.buckets {
            if bucket.roles == roles {
                found.extend(examples);
            }
        }
        found
    }

    pub fn role_pairs(&self) -> RolePairs {
        self.buckets.keys().map(|bucket| bucket.roles).collect()
    }

    /// The two roles that have the most pairs.
    pub fn commonest_roles(&self) -> [usize; 2] {
        let commonest = self
            .role_pairs()
            .into_iter()
            .max_by_key(|&roles| self.of_roles(roles).len());
        commonest.unwrap_or_default()
    }

    /// The batches of one epoch, in a random order. None has more than `size` pairs.
    pub fn epoch(&self, size: usize, random: &mut ChaCha8Rng) -> Vec<Batch<'_>> {
        let mut batches = Vec::new();
        while batches.len() < LEAST_STEPS {
            for (bucket, examples) in &self.buckets {
                let mut order = Vec::new();
                for example in examples {
                    order.extend(std::iter::repeat_n(example, example.repeats));
                }
                order.shuffle(random);
                let even_size = order.len().div_ceil(order.len().div_ceil(size));
                for examples in order.chunks(even_size) {
                    batches.push(Batch {
                        roles: bucket.roles,
                        examples: examples.to_vec(),
                    });
                }
            }
        }
        batches.shuffle(random);
        batches
    }

    /// For each pair of a batch, an item to stand in for its first item (side 0) or its second
    /// (side 1). A negative that was given comes before one that is drawn.
    pub fn negatives(
        &self,
        data: &Dataset,
        batch: &Batch,
        side: usize,
        random: &mut ChaCha8Rng,
    ) -> Vec<Option<u32>> {
        let mut negatives = Vec::with_capacity(batch.examples.len());
        for example in &batch.examples {
            let given = if side == 1 {
                example.given_negative(random)
            } else {
                None
            };
            let anchor = example.pair[1 - side];
            let partner = example.pair[side];
            negatives.push(given.or_else(|| self.pool.draw(data, anchor, partner, random)));
        }
        negatives
    }
}
