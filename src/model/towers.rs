//! The towers: for each role, one layer from a garment's input to its latent vector.

use std::ops::Range;

use rten_simd::SimdUnaryOp;

use super::inputs::{Inputs, Recipe};
use crate::math::{self, sigmoid_f64};
use crate::representation::{SemanticRepresentation, is_known};

#[derive(Clone, Debug)]
pub struct Towers {
    /// The length of a latent vector.
    pub width: usize,
    /// `[roles, M + 1, width]`. Each role's last row is its bias.
    pub weights: Vec<f32>,
}

/// A latent vector as a sum of parts.
pub struct Shares {
    /// The latent vector of a garment of which nothing but the role is known.
    pub blank: Vec<f32>,
    pub attributes: Vec<Share>,
}

/// What one known attribute adds to a latent vector.
pub struct Share {
    pub attribute: usize,
    pub vector: Vec<f32>,
}

fn activate(recipe: Recipe, sums: &mut [f32]) {
    if recipe == Recipe::Paper {
        rten_vecmath::Sigmoid {}.map_mut(sums);
    }
}

/// The slope of the straight line between two points of the sigmoid.
fn secant_slope(from: f32, to: f32) -> f32 {
    let from = f64::from(from);
    let to = f64::from(to);
    if (to - from).abs() > 1e-6 {
        ((sigmoid_f64(to) - sigmoid_f64(from)) / (to - from)) as f32
    } else {
        (sigmoid_f64(from) * sigmoid_f64(-from)) as f32
    }
}

impl Towers {
    /// Towers whose latent vectors are those of `parts`, one after another.
    pub fn joined(parts: &[Self]) -> Self {
        let rows = parts[0].weights.len() / parts[0].width;
        let mut weights = Vec::new();
        for row in 0..rows {
            for part in parts {
                weights.extend(&part.weights[row * part.width..][..part.width]);
            }
        }
        Self {
            width: weights.len() / rows,
            weights,
        }
    }

    /// Towers that give only these dimensions of the latent vector.
    pub fn part(&self, dimensions: Range<usize>) -> Self {
        let mut weights = Vec::new();
        for row in self.weights.chunks(self.width) {
            weights.extend(&row[dimensions.clone()]);
        }
        Self {
            width: dimensions.len(),
            weights,
        }
    }

    /// The weights for a garment's role, `[M, width]`, and then the bias.
    fn layer(&self, garment: &SemanticRepresentation) -> (&[f32], &[f32]) {
        let size = (garment.values.len() + 1) * self.width;
        self.weights[garment.role * size..][..size].split_at(size - self.width)
    }

    pub fn latent(&self, inputs: &Inputs, garment: &SemanticRepresentation) -> Vec<f32> {
        let (weights, bias) = self.layer(garment);
        let mut latent = bias.to_vec();
        math::add_product(&mut latent, &inputs.of(garment), weights);
        activate(inputs.recipe, &mut latent);
        latent
    }

    /// Splits a garment's latent vector exactly among its attributes.
    pub fn shares(&self, inputs: &Inputs, garment: &SemanticRepresentation) -> Shares {
        let (weights, bias) = self.layer(garment);
        let input = inputs.of(garment);
        let mut attributes = Vec::new();
        let mut sums = bias.to_vec();
        for (attribute, segment) in garment.schema.segments().enumerate() {
            if is_known(&garment.values[segment.clone()]) {
                let mut vector = vec![0.0; self.width];
                let rows = &weights[segment.start * self.width..];
                math::add_product(&mut vector, &input[segment], rows);
                math::add_scaled(&mut sums, 1.0, &vector);
                attributes.push(Share { attribute, vector });
            }
        }
        // A sigmoid is not linear, but scaling every share of a unit by the same slope still makes
        // the shares add up to the unit's whole change.
        if inputs.recipe == Recipe::Paper {
            for unit in 0..self.width {
                let slope = secant_slope(bias[unit], sums[unit]);
                for share in &mut attributes {
                    share.vector[unit] *= slope;
                }
            }
        }
        let mut blank = bias.to_vec();
        activate(inputs.recipe, &mut blank);
        Shares { blank, attributes }
    }
}
