//! Which elements are usual for a kind of garment, so that no one is told to find a denim sweater.

use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::Schema;

/// An element is usual if this share of the garments that are surely something have it.
const SHARE: f32 = 0.02;
/// A category that training saw less often than this goes by its role.
const LEAST_GARMENTS: f32 = 30.0;

/// `[kinds, M]`: how many garments of each role, and then of each category, surely had each element.
#[derive(Clone, Debug)]
pub struct Usual(pub Vec<f32>);

/// The row of a garment's category, if that is sure.
fn category_row(garment: &SemanticRepresentation) -> Option<usize> {
    let categories = garment.segment_at(garment.schema.category()?);
    let likeliest = categories
        .likeliest()
        .filter(|&likeliest| categories.as_slice()[likeliest] >= SURE)?;
    Some(garment.schema.roles().len() + likeliest)
}

impl Usual {
    pub fn shape(schema: &Schema) -> [usize; 2] {
        [
            schema.roles().len()
                + schema
                    .category()
                    .map_or(0, |category| schema.segment(category).len()),
            schema.dimensions(),
        ]
    }

    pub fn empty(schema: &Schema) -> Self {
        Self(vec![0.0; Self::shape(schema).iter().product()])
    }

    pub fn count(&mut self, garment: &SemanticRepresentation) {
        for row in category_row(garment).into_iter().chain([garment.role]) {
            let counts = self.0[row * garment.values.len()..].iter_mut();
            counts
                .zip(&garment.values)
                .for_each(|(count, &value)| *count += f32::from(value >= SURE));
        }
    }

    /// The usual elements of an attribute for a garment like this one.
    pub fn elements(
        &self,
        garment: &SemanticRepresentation,
        attribute: usize,
    ) -> impl Iterator<Item = usize> {
        let counts =
            |row: usize| &self.0[row * garment.values.len()..][garment.schema.segment(attribute)];
        let of_category = category_row(garment)
            .filter(|_| Some(attribute) != garment.schema.category())
            .map(counts);
        let counts = of_category
            .filter(|counts| counts.iter().sum::<f32>() >= LEAST_GARMENTS)
            .unwrap_or(counts(garment.role));
        let least = SHARE * counts.iter().sum::<f32>();
        (0..counts.len()).filter(move |&element| counts[element] > least)
    }
}
