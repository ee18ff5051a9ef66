//! How often each kind of garment has each element, so that no one is told to find a denim sweater.

use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::Schema;

/// An element is common if more than this share of a kind of garment have it.
const COMMON_SHARE: f32 = 0.02;
/// The counts of a category that training saw less often than this say too little, so those of its
/// role are used.
const LEAST_GARMENTS: f32 = 30.0;

#[derive(Clone, Debug)]
pub struct ElementFrequencies {
    /// `[roles + categories, M]`: how many garments of each role, and then of each category, had
    /// each element.
    pub counts: Vec<f32>,
}

/// The row of a garment's category, if that is sure.
fn category_row(garment: &SemanticRepresentation) -> Option<usize> {
    let categories = garment.segment_at(garment.schema.category()?);
    let likeliest = categories.likeliest()?;
    let is_sure = categories.as_slice()[likeliest] >= SURE;
    is_sure.then_some(garment.schema.roles().len() + likeliest)
}

impl ElementFrequencies {
    pub fn shape(schema: &Schema) -> [usize; 2] {
        let categories = match schema.category() {
            Some(category) => schema.segment(category).len(),
            None => 0,
        };
        [schema.roles().len() + categories, schema.dimensions()]
    }

    pub fn empty(schema: &Schema) -> Self {
        let [rows, columns] = Self::shape(schema);
        Self {
            counts: vec![0.0; rows * columns],
        }
    }

    pub fn count(&mut self, garment: &SemanticRepresentation) {
        for row in category_row(garment).into_iter().chain([garment.role]) {
            let counts = &mut self.counts[row * garment.values.len()..];
            for (count, &probability) in counts.iter_mut().zip(&garment.values) {
                if probability >= SURE {
                    *count += 1.0;
                }
            }
        }
    }

    /// The elements of an attribute that are common in garments like this one.
    pub fn common_elements(
        &self,
        garment: &SemanticRepresentation,
        attribute: usize,
    ) -> Vec<usize> {
        let segment = garment.schema.segment(attribute);
        let dimensions = garment.values.len();
        let mut counts = &self.counts[garment.role * dimensions..][segment.clone()];
        if Some(attribute) != garment.schema.category()
            && let Some(row) = category_row(garment)
        {
            let of_category = &self.counts[row * dimensions..][segment];
            if of_category.iter().sum::<f32>() >= LEAST_GARMENTS {
                counts = of_category;
            }
        }
        let least = COMMON_SHARE * counts.iter().sum::<f32>();
        (0..counts.len())
            .filter(|&element| counts[element] > least)
            .collect()
    }
}
