//! Fits the finder's network and its gate to encoded examples.

use burn::tensor::activation::{log_sigmoid, log_softmax};
use burn::tensor::{Device, Tensor};
use half::slice::HalfFloatSliceExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::FinderOptions;
use super::examples::Example;
use crate::device::{download, upload};
use crate::error::Result;
use crate::finder::classes::{CLASSES, ROLES};
use crate::finder::network::{CELLS, FEATURES, LAYOUTS, Layout, Matrices, PATCHES, TOKEN_WIDTH};
use crate::math;
use crate::optimiser::Parameter;

const BATCH: usize = 8;
const RATE: f32 = 0.002;
const WARM_UP_STEPS: f32 = 60.0;
const WEIGHT_DECAY: f32 = 0.1;
/// The share of the features that is hidden from the network in each example, so that it cannot
/// learn a few hundred photos by heart.
const DROPOUT: f64 = 0.25;
/// How much the overlap of each role's mask counts beside the classes of single cells.
const OVERLAP_WEIGHT: f32 = 0.5;

/// The mean and the spread of each feature. The network learns much faster from features that
/// have a mean of 0 and a spread of 1.
struct Statistics {
    means: Vec<f32>,
    spreads: Vec<f32>,
}

impl Statistics {
    fn of(examples: &[Example]) -> Self {
        let mut means = vec![0.0; FEATURES];
        let mut spreads = vec![0.0; FEATURES];
        let mut patches = 0.0_f32;
        // About 200 photos are plenty. An odd step meets every one of the six variations.
        for example in examples.iter().step_by((examples.len() / 200 / 6) * 6 + 1) {
            for patch in example.features.to_f32_vec().chunks(FEATURES) {
                for (feature, value) in patch.iter().enumerate() {
                    means[feature] += value;
                    spreads[feature] += value * value;
                }
                patches += 1.0;
            }
        }
        for (mean, spread) in means.iter_mut().zip(&mut spreads) {
            *mean /= patches;
            *spread = (*spread / patches - *mean * *mean).max(1e-4).sqrt();
        }
        Self { means, spreads }
    }

    /// Makes a network that was trained on standardised features read plain ones.
    fn fold_into(&self, weights: &mut Matrices<Vec<f32>>) {
        let width = LAYOUTS.input.shape[1];
        let mut offset = vec![0.0; width];
        for (feature, row) in weights.input.chunks_mut(width).enumerate() {
            math::scale(row, INPUT_SCALE / self.spreads[feature]);
            math::add_scaled(&mut offset, -self.means[feature], row);
        }
        for position in weights.positions.chunks_mut(width) {
            math::add_scaled(position, 1.0, &offset);
        }
    }
}

/// Adam moves every weight by about as much, and the first layer sums thousands of them. Smaller
/// inputs keep its steps in proportion to those of the other layers.
const INPUT_SCALE: f32 = 0.3;

/// Trains the network, and returns its weights.
pub fn network(
    examples: &[Example],
    options: &FinderOptions,
    device: &Device,
) -> Result<Matrices<Vec<f32>>> {
    let mut random = ChaCha8Rng::seed_from_u64(options.seed);
    let statistics = Statistics::of(examples);
    let mut parameters = LAYOUTS.try_map(|layout| Ok(start(layout, &mut random, device)))?;
    let mut order: Vec<&Example> = examples.iter().collect();
    let steps = (options.epochs * examples.len().div_ceil(BATCH)) as f32;
    let mut step = 0.0;
    for _ in 0..options.epochs {
        order.shuffle(&mut random);
        for batch in order.chunks(BATCH) {
            options.cancel.check()?;
            let network = parameters.try_map(|parameter| Ok(parameter.tracked()))?;
            let inputs = inputs(batch, &statistics, &mut random, device);
            let loss = loss(network.forward(inputs), answers(batch, device));
            let mut gradients = loss.backward();
            step += 1.0;
            let rate = RATE * (step / WARM_UP_STEPS).min(1.0) * (1.0 - (step - 1.0) / steps);
            for parameter in parameters.as_mut().into_list() {
                parameter.step(&mut gradients, rate);
            }
        }
    }
    let mut weights = parameters.try_map(|parameter| download(parameter.untracked()))?;
    statistics.fold_into(&mut weights);
    Ok(weights)
}

/// A matrix of small random numbers, scaled so that a layer's output is no larger than its input.
fn start(layout: &Layout, random: &mut ChaCha8Rng, device: &Device) -> Parameter {
    let [rows, columns] = layout.shape;
    let bound = (rows.max(columns) as f32).sqrt().recip();
    let values = math::random_weights(rows * columns, bound, random);
    Parameter::new(upload(values, layout.shape, device), WEIGHT_DECAY)
}

/// The batch's standardised features, with some of each example's left out.
fn inputs(
    batch: &[&Example],
    statistics: &Statistics,
    random: &mut ChaCha8Rng,
    device: &Device,
) -> Tensor<2> {
    let mut values = vec![0.0; batch.len() * PATCHES * FEATURES];
    for (example, values) in batch.iter().zip(values.chunks_mut(PATCHES * FEATURES)) {
        let mut factors = vec![0.0; FEATURES];
        for (factor, spread) in factors.iter_mut().zip(&statistics.spreads) {
            if !random.random_bool(DROPOUT) {
                *factor = INPUT_SCALE / spread / (1.0 - DROPOUT as f32);
            }
        }
        example.features.convert_to_f32_slice(values);
        for patch in values.chunks_mut(FEATURES) {
            for ((value, mean), factor) in patch.iter_mut().zip(&statistics.means).zip(&factors) {
                *value = (*value - mean) * factor;
            }
        }
    }
    upload(values, [batch.len() * PATCHES, FEATURES], device).autodiff()
}

/// `[photos, CLASSES, CELLS]`, with a 1 for each cell's class.
fn answers(batch: &[&Example], device: &Device) -> Tensor<3> {
    let mut values = vec![0.0; batch.len() * CLASSES * CELLS];
    for (example, values) in batch.iter().zip(values.chunks_mut(CLASSES * CELLS)) {
        for (cell, &class) in example.classes.iter().enumerate() {
            values[usize::from(class) * CELLS + cell] = 1.0;
        }
    }
    upload(values, [batch.len(), CLASSES, CELLS], device).autodiff()
}

/// Cross-entropy counts cells, so on its own it would neglect shoes and bags. The Dice overlap
/// counts each role of each photo alike, whatever its size.
fn loss(logits: Tensor<3>, answers: Tensor<3>) -> Tensor<1> {
    // This many cells are added to both sides, so that a role that is rightly absent overlaps fully.
    const SMOOTHING: f32 = 4.0;
    let cells = (logits.dims()[0] * CELLS) as f32;
    let log_probabilities = log_softmax(logits, 1);
    let cross_entropy = -(log_probabilities.clone() * answers.clone()).sum() / cells;
    let found = log_probabilities.narrow(1, 0, ROLES.len()).exp();
    let right = answers.narrow(1, 0, ROLES.len());
    let shared = (found.clone() * right.clone()).sum_dim(2);
    let overlap = (shared * 2.0 + SMOOTHING) / (found.sum_dim(2) + right.sum_dim(2) + SMOOTHING);
    cross_entropy + (-overlap.mean() + 1.0) * OVERLAP_WEIGHT
}

/// A logistic regression from a photo's embedding to whether it shows a person. The last weight is
/// the constant.
pub fn gate(examples: &[Example], device: &Device) -> Result<Vec<f32>> {
    const STEPS: usize = 200;
    const PENALTY: f32 = 1e-4;
    let people = examples
        .iter()
        .filter(|example| example.shows_person)
        .count();
    let mut rows = Vec::new();
    let mut importances = Vec::new();
    for example in examples {
        // A packshot's row is negated, so that every row should get a high score.
        let (sign, alike) = if example.shows_person {
            (1.0, people)
        } else {
            (-1.0, examples.len() - people)
        };
        rows.extend(example.embedding.iter().map(|value| value * sign));
        rows.push(sign);
        importances.push(0.5 / alike as f32);
    }
    let rows = upload(rows, [examples.len(), TOKEN_WIDTH + 1], device).autodiff();
    let importances = upload(importances, [examples.len(), 1], device).autodiff();
    let zeros = upload(vec![0.0; TOKEN_WIDTH + 1], [TOKEN_WIDTH + 1, 1], device);
    let mut weights = Parameter::new(zeros, 0.0);
    for step in 0..STEPS {
        let likelihoods = log_sigmoid(rows.clone().matmul(weights.tracked()));
        let penalty = weights.tracked().square().sum() * PENALTY;
        let loss = penalty - (likelihoods * importances.clone()).sum();
        let rate = 0.1 * (1.0 - step as f32 / STEPS as f32);
        weights.step(&mut loss.backward(), rate);
    }
    download(weights.untracked())
}
