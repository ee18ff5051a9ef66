//! Counts from the training pairs, which give the baselines that every evaluation shows.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::representation::SemanticRepresentation;
use crate::schema::CATEGORY;

/// By one garment's key, how often each key of the other was seen with it.
type Table = BTreeMap<usize, BTreeMap<usize, u32>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// How many pairs each item is in, by a checksum of its id. No score uses this.
    items: BTreeMap<u32, u32>,
    /// For category and for colour.
    tables: [Table; 2],
}

/// The likeliest category and colour, each as one number together with the role.
fn keys(garment: &SemanticRepresentation) -> [Option<usize>; 2] {
    [CATEGORY, "colour"].map(|name| {
        Some(garment.segment(name)?.likeliest()? * garment.schema.roles().len() + garment.role)
    })
}

impl Counts {
    /// Takes the items' ids and representations, and pairs of positions among them.
    pub fn new(
        items: &[(&str, &SemanticRepresentation)],
        pairs: impl Iterator<Item = [usize; 2]>,
    ) -> Self {
        let (mut counts, mut uses) = (Self::default(), vec![0; items.len()]);
        let keys: Vec<_> = items.iter().map(|(_, garment)| keys(garment)).collect();
        for [first, second] in pairs {
            for (own, other) in [(first, second), (second, first)] {
                uses[own] += 1;
                for (table, pair) in counts
                    .tables
                    .iter_mut()
                    .zip(keys[own].into_iter().zip(keys[other]))
                {
                    if let (Some(own), Some(other)) = pair {
                        *table.entry(own).or_default().entry(other).or_default() += 1;
                    }
                }
            }
        }
        counts.items = items
            .iter()
            .zip(uses)
            .map(|((id, _), uses)| (crc32fast::hash(id.as_bytes()), uses))
            .collect();
        counts
    }

    pub fn popularity(&self, id: &str) -> f32 {
        self.items
            .get(&crc32fast::hash(id.as_bytes()))
            .map_or(0.0, |&count| count as f32)
    }

    /// Scores two items by the smoothed pointwise mutual information of their categories, plus
    /// that of their colours.
    pub fn table_scores<'a>(
        &self,
        garment: impl Fn(u32) -> &'a SemanticRepresentation,
    ) -> impl FnMut(u32, u32) -> f32 {
        let (mut known_keys, mut known_terms) = (HashMap::new(), HashMap::new());
        move |first, second| {
            let [own, other] = [first, second].map(|item| {
                *known_keys
                    .entry(item)
                    .or_insert_with(|| keys(garment(item)))
            });
            let roles = garment(first).schema.roles().len();
            let term = |table: usize| {
                let pair = (own[table]?, other[table]?);
                *known_terms
                    .entry((table, pair))
                    .or_insert_with(|| information(&self.tables[table], pair, roles))
            };
            (0..self.tables.len()).filter_map(term).sum()
        }
    }
}

fn information(table: &Table, (own, other): (usize, usize), roles: usize) -> Option<f32> {
    const SMOOTHING: f32 = 5.0;
    let same_role = |a: usize, b: usize| a % roles == b % roles;
    let sum = |row: &BTreeMap<usize, u32>, like| {
        row.iter()
            .filter(|(key, _)| same_role(**key, like))
            .map(|(_, &n)| n as f32)
            .sum::<f32>()
    };
    let total: f32 = table
        .iter()
        .filter(|(key, _)| same_role(**key, own))
        .map(|(_, row)| sum(row, other))
        .sum();
    let expected = sum(table.get(&own)?, other) * sum(table.get(&other)?, own) / total.max(1.0);
    let seen = table[&own].get(&other).map_or(0.0, |&count| count as f32);
    Some(((seen + SMOOTHING) / (expected + SMOOTHING)).ln())
}
