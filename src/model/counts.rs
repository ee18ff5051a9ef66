//! How often categories and colours were worn together in training. No score uses this: it is the
//! baseline that every evaluation shows beside a model.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::representation::SemanticRepresentation;
use crate::schema::CATEGORY;

/// The attributes that have a table.
const COUNTED: [&str; 2] = [CATEGORY, "colour"];
/// Added to the counts, so that a combination that was seen once says little.
const SMOOTHING: f32 = 5.0;

/// By one garment's key, how often each key of the other was seen with it.
type Table = BTreeMap<usize, BTreeMap<usize, u32>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    tables: [Table; COUNTED.len()],
}

/// A garment's key in each table: its likeliest element and its role, as one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Keys([Option<usize>; COUNTED.len()]);

impl Keys {
    pub fn of(garment: &SemanticRepresentation) -> Self {
        Self(COUNTED.map(|attribute| {
            let element = garment.segment(attribute)?.likeliest()?;
            Some(element * garment.schema.roles().len() + garment.role)
        }))
    }
}

impl Counts {
    /// Counts one pair.
    pub fn add(&mut self, first: Keys, second: Keys) {
        for (number, table) in self.tables.iter_mut().enumerate() {
            if let (Some(first), Some(second)) = (first.0[number], second.0[number]) {
                *table.entry(first).or_default().entry(second).or_default() += 1;
                *table.entry(second).or_default().entry(first).or_default() += 1;
            }
        }
    }

    /// The pointwise mutual information of two garments' categories, plus that of their colours.
    /// `roles` is the number of roles in their schema.
    pub fn score(&self, first: Keys, second: Keys, roles: usize) -> f32 {
        let mut sum = 0.0;
        for (number, table) in self.tables.iter().enumerate() {
            if let (Some(first), Some(second)) = (first.0[number], second.0[number]) {
                sum += mutual_information(table, first, second, roles).unwrap_or(0.0);
            }
        }
        sum
    }
}

/// The sum of a row's counts for the keys of one role.
fn total_for_role(row: &BTreeMap<usize, u32>, role: usize, roles: usize) -> f32 {
    let mut total = 0.0;
    for (key, &count) in row {
        if key % roles == role {
            total += count as f32;
        }
    }
    total
}

fn mutual_information(table: &Table, first: usize, second: usize, roles: usize) -> Option<f32> {
    let first_role = first % roles;
    let second_role = second % roles;
    let first_row = table.get(&first)?;
    let with_first = total_for_role(first_row, second_role, roles);
    let with_second = total_for_role(table.get(&second)?, first_role, roles);
    let mut pairs = 0.0;
    for (key, row) in table {
        if key % roles == first_role {
            pairs += total_for_role(row, second_role, roles);
        }
    }
    let expected = with_first * with_second / f32::max(pairs, 1.0);
    let seen = first_row.get(&second).copied().unwrap_or(0) as f32;
    Some(((seen + SMOOTHING) / (expected + SMOOTHING)).ln())
}
