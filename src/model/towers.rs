//! From a representation to its latent vector, on plain slices.

use serde::{Deserialize, Serialize};

use crate::math;
use crate::representation::is_known;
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

/// Turns f_i into the towers' input, one attribute at a time, so that a score splits by attribute.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub recipe: Recipe,
    /// `[roles, M]`: each role's mean softened vector.
    pub means: Vec<f32>,
}

impl Inputs {
    /// Heads are sure of one element, and their runners-up say much about the garment. A fourth
    /// root brings those out, and leaves a label as it is.
    fn soften(segment: &mut [f32]) {
        segment
            .iter_mut()
            .for_each(|value| *value = value.sqrt().sqrt());
        math::normalise(segment);
    }

    /// All of f_i softened, which is what `means` is the mean of.
    pub fn softened(schema: &Schema, values: &[f32]) -> Vec<f32> {
        let mut softened = values.to_vec();
        schema
            .segments()
            .filter(|segment| is_known(&values[segment.clone()]))
            .for_each(|segment| Self::soften(&mut softened[segment]));
        softened
    }

    /// Transforms a known segment in place. `start` is where it is among the M dimensions.
    pub fn transform_segment(
        &self,
        schema: &Schema,
        role: usize,
        start: usize,
        segment: &mut [f32],
    ) {
        if self.recipe == Recipe::Default {
            Self::soften(segment);
            math::add_scaled(
                segment,
                -1.0,
                &self.means[role * schema.dimensions() + start..],
            );
            // Evens out the lengths, so that a label does not outshout what a photo says.
            math::scale(segment, 0.5 / (math::dot(segment, segment) + 0.25).sqrt());
        }
    }

    /// Transforms all of f_i in place. Segments that are not known stay zero.
    pub fn transform(&self, schema: &Schema, role: usize, values: &mut [f32]) {
        for segment in schema.segments() {
            if is_known(&values[segment.clone()]) {
                self.transform_segment(schema, role, segment.start, &mut values[segment]);
            }
        }
    }
}

/// One layer for each role, all into the same latent space.
#[derive(Clone, Debug)]
pub struct Towers {
    pub inputs: Inputs,
    pub width: usize,
    /// `[roles, M + 1, width]`. Each role's last row is its bias.
    pub weights: Vec<f32>,
}

impl Towers {
    fn rows(&self, schema: &Schema, role: usize, first: usize) -> &[f32] {
        &self.weights[(role * (schema.dimensions() + 1) + first) * self.width..]
    }

    pub fn bias(&self, schema: &Schema, role: usize) -> &[f32] {
        &self.rows(schema, role, schema.dimensions())[..self.width]
    }

    /// Adds to `sum` what the inputs from dimension `start` on bring, before the activation.
    pub fn add_inputs(
        &self,
        schema: &Schema,
        role: usize,
        start: usize,
        inputs: &[f32],
        sum: &mut [f32],
    ) {
        math::add_product(sum, inputs, self.rows(schema, role, start));
    }

    pub fn activate(&self, sum: &mut [f32]) {
        if self.inputs.recipe == Recipe::Paper {
            rten_simd::SimdUnaryOp::map_mut(&rten_vecmath::Sigmoid {}, sum);
        }
    }

    pub fn latent(&self, schema: &Schema, role: usize, values: &[f32]) -> Vec<f32> {
        let (mut inputs, mut latent) = (values.to_vec(), self.bias(schema, role).to_vec());
        self.inputs.transform(schema, role, &mut inputs);
        self.add_inputs(schema, role, 0, &inputs, &mut latent);
        self.activate(&mut latent);
        latent
    }

    /// What one attribute's probabilities bring, before the activation.
    pub fn part(
        &self,
        schema: &Schema,
        role: usize,
        attribute: usize,
        segment: &[f32],
    ) -> Vec<f32> {
        let (start, mut inputs, mut part) = (
            schema.segment(attribute).start,
            segment.to_vec(),
            vec![0.0; self.width],
        );
        self.inputs
            .transform_segment(schema, role, start, &mut inputs);
        self.add_inputs(schema, role, start, &inputs, &mut part);
        part
    }

    /// `[roles, M, width]`: the part of each element as a label.
    pub fn elements(&self, schema: &Schema) -> Vec<f32> {
        let mut parts = Vec::new();
        for role in 0..schema.roles().len() {
            for (attribute, segment) in schema.segments().enumerate() {
                let label = |element| {
                    Vec::from_iter(segment.clone().map(|other| f32::from(other == element)))
                };
                parts.extend(
                    segment
                        .clone()
                        .flat_map(|element| self.part(schema, role, attribute, &label(element))),
                );
            }
        }
        parts
    }

    /// The part of each known attribute, and their sum with the bias.
    pub fn parts(
        &self,
        schema: &Schema,
        role: usize,
        values: &[f32],
    ) -> (Vec<(usize, Vec<f32>)>, Vec<f32>) {
        let known = schema
            .segments()
            .map(|segment| &values[segment])
            .enumerate()
            .filter(|(_, segment)| is_known(segment));
        let parts: Vec<_> = known
            .map(|(attribute, segment)| (attribute, self.part(schema, role, attribute, segment)))
            .collect();
        let mut sum = self.bias(schema, role).to_vec();
        parts
            .iter()
            .for_each(|(_, part)| math::add_scaled(&mut sum, 1.0, part));
        (parts, sum)
    }

    /// The latent vector as that of a garment of which nothing is known, and a share for each
    /// known attribute. A sigmoid unit's change is shared out by its secant slope, which is exact.
    pub fn shares(
        &self,
        schema: &Schema,
        role: usize,
        values: &[f32],
    ) -> (Vec<f32>, Vec<(usize, Vec<f32>)>) {
        let ((mut parts, sum), bias) = (self.parts(schema, role, values), self.bias(schema, role));
        if self.inputs.recipe == Recipe::Paper {
            let sigmoid = |x: f32| 1.0 / (1.0 + f64::from(-x).exp());
            for (unit, (&from, &to)) in bias.iter().zip(&sum).enumerate() {
                let slope = match f64::from(to) - f64::from(from) {
                    step if step.abs() > 1e-6 => (sigmoid(to) - sigmoid(from)) / step,
                    _ => sigmoid(from) * sigmoid(-from),
                };
                parts
                    .iter_mut()
                    .for_each(|(_, part)| part[unit] *= slope as f32);
            }
        }
        let mut blank = bias.to_vec();
        self.activate(&mut blank);
        (blank, parts)
    }
}
