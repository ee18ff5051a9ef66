//! Turns a representation, f_i, into the input of the towers.

use serde::{Deserialize, Serialize};

use crate::math;
use crate::representation::{SemanticRepresentation, is_known};
use crate::schema::Schema;

/// How a model is built and trained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Recipe {
    /// Linear towers on softened, centred attributes, with every other item of a batch as a negative.
    #[default]
    Default,
    /// PAICM as published: sigmoid towers on f_i, one negative for each pair, and the joint loss.
    Paper,
}

/// Each attribute is transformed on its own, which is what lets a score be split by attribute.
///
/// The default recipe subtracts the role's mean. An unknown attribute stays all zeros, so the
/// model treats it as that of an average garment.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub recipe: Recipe,
    /// Each role's mean softened vector, `[roles, M]`.
    pub means: Vec<f32>,
}

/// A head is usually sure of one element, yet its runners-up say much about the garment. Taking
/// the fourth root brings those out, and leaves a label as it is.
fn soften(segment: &mut [f32]) {
    for value in segment.iter_mut() {
        *value = value.sqrt().sqrt();
    }
    math::normalise(segment);
}

impl Inputs {
    /// Measures the means on the garments that a model is about to be trained on.
    pub fn measure<'a>(
        recipe: Recipe,
        schema: &Schema,
        garments: impl Iterator<Item = &'a SemanticRepresentation>,
    ) -> Self {
        let dimensions = schema.dimensions();
        let mut means = vec![0.0; schema.roles().len() * dimensions];
        let mut counts = vec![0usize; schema.roles().len()];
        for garment in garments {
            let mut softened = garment.values.clone();
            for segment in schema.segments() {
                if is_known(&softened[segment.clone()]) {
                    soften(&mut softened[segment]);
                }
            }
            math::add_scaled(&mut means[garment.role * dimensions..], 1.0, &softened);
            counts[garment.role] += 1;
        }
        for (sum, count) in means.chunks_mut(dimensions).zip(counts) {
            math::scale(sum, (count.max(1) as f32).recip());
        }
        Self { recipe, means }
    }

    /// The input for a garment.
    pub fn of(&self, garment: &SemanticRepresentation) -> Vec<f32> {
        let mut values = garment.values.clone();
        self.transform(&garment.schema, garment.role, &mut values);
        values
    }

    /// Transforms the values of a garment of this role in place.
    pub fn transform(&self, schema: &Schema, role: usize, values: &mut [f32]) {
        if self.recipe == Recipe::Paper {
            return;
        }
        let means = &self.means[role * schema.dimensions()..];
        for range in schema.segments() {
            let segment = &mut values[range.clone()];
            if !is_known(segment) {
                continue;
            }
            soften(segment);
            math::add_scaled(segment, -1.0, &means[range]);
            // Evening out the lengths keeps a label from outweighing what a photo says.
            let squared_length = math::dot(segment, segment);
            math::scale(segment, 0.5 / (squared_length + 0.25).sqrt());
        }
    }
}
