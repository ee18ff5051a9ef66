//! Trains the occasion network.
//!
//! A garment that is described by words has only a few attributes, each of them certain. So that
//! the network can read those too, it is often shown a photographed garment in that form.

use burn::tensor::activation::{log_sigmoid, relu};
use burn::tensor::{Device, Tensor};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::network::{HIDDEN, Inputs, WIDTH, input};
use super::{OUTPUTS, OccasionModel, Suitability};
use crate::device::{download, upload};
use crate::error::{Error, Result};
use crate::math;
use crate::optimiser::Parameter;
use crate::representation::SemanticRepresentation;

// These were chosen by cross-validation within the training labels.
const STEPS: usize = 800;
const BATCH: usize = 256;
const RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.4;
/// The share of garments that are shown as words would describe them.
const AS_WORDS: f64 = 0.4;
/// The chance that any one attribute of a photographed garment is hidden.
const HIDDEN_IN_PHOTO: f64 = 0.1;

impl OccasionModel {
    /// Trains a model on garments whose [suitability is known](Suitability::known).
    ///
    /// # Errors
    /// There are no examples, or they do not all have the attributes of the first.
    pub fn fit<'a>(
        examples: impl IntoIterator<Item = (&'a SemanticRepresentation, Suitability)>,
        device: &Device,
    ) -> Result<Self> {
        let examples: Vec<_> = examples.into_iter().collect();
        let Some((first_garment, _)) = examples.first() else {
            return Err(Error::Empty("there are no garments to learn from".into()));
        };
        let schema = first_garment.schema();
        let mut garments = Vec::new();
        for (garment, _) in &examples {
            garments.push(garment.aligned(schema)?);
        }

        let inputs = Inputs::of(schema);
        let device = &device.clone().without_autodiff();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut first = new_layer([inputs.count(), WIDTH], &mut random, device);
        let mut second = new_layer([HIDDEN, OUTPUTS], &mut random, device);
        for step in 0..STEPS {
            let mut values = Vec::new();
            let mut answers = Vec::new();
            for _ in 0..BATCH {
                let number = random.random_range(0..examples.len());
                values.extend(view(&garments[number], &mut random));
                answers.extend(examples[number].1.to_outputs());
            }
            let values = upload(values, [BATCH, inputs.count()], device).autodiff();
            let answers = upload(answers, [BATCH, OUTPUTS], device).autodiff();
            let logits = logits(values, first.tracked(), second.tracked());
            // This is the cross-entropy, since log(1 - sigmoid(x)) = log(sigmoid(x)) - x.
            let loss = (logits.clone() - logits.clone() * answers - log_sigmoid(logits)).mean();
            let mut gradients = loss.backward();
            let rate = RATE * (1.0 - step as f32 / STEPS as f32);
            first.step(&mut gradients, rate);
            second.step(&mut gradients, rate);
        }
        let first = download(first.untracked())?;
        let second = download(second.untracked())?;
        Ok(Self::new(inputs, first, second))
    }
}

/// The network in Burn. [`OccasionModel::suitability`] computes the same for one garment.
fn logits(values: Tensor<2>, first: Tensor<2>, second: Tensor<2>) -> Tensor<2> {
    let units = values.matmul(first);
    let direct = units.clone().narrow(1, 0, OUTPUTS);
    direct + relu(units.narrow(1, OUTPUTS, HIDDEN)).matmul(second)
}

fn new_layer(shape: [usize; 2], random: &mut ChaCha8Rng, device: &Device) -> Parameter {
    let values = math::random_weights(shape[0] * shape[1], 0.1, random);
    Parameter::new(upload(values, shape, device), WEIGHT_DECAY)
}

/// The network's inputs for a garment of which everything is known.
fn full_view(garment: &SemanticRepresentation) -> Vec<f32> {
    let mut values = vec![0.0; garment.schema().roles().len()];
    values[garment.role] = 1.0;
    values.extend(garment.as_slice().iter().copied().map(input));
    values
}

/// The network's inputs for a garment, with some of its attributes hidden at random.
fn view(garment: &SemanticRepresentation, random: &mut ChaCha8Rng) -> Vec<f32> {
    let schema = garment.schema();
    let as_words = random.random_bool(AS_WORDS);
    // Representations that were stored before the optional attributes existed lack them all.
    let lacks_optional = random.random_bool(0.4);
    let detail = random.random_range(0.0..0.5);

    let mut values = full_view(garment);
    for (position, attribute) in schema.attributes().iter().enumerate() {
        let segment = &mut values[schema.roles().len()..][schema.segment(position)];
        let chance_shown = if !as_words {
            f64::from(!(attribute.optional && lacks_optional)) * (1.0 - HIDDEN_IN_PHOTO)
        } else if Some(position) == schema.category() {
            0.9
        } else if attribute.name == "colour" {
            0.7
        } else {
            detail
        };
        if !random.random_bool(chance_shown) {
            segment.fill(0.0);
        } else if as_words && let Some(likeliest) = math::argmax(segment.iter().copied()) {
            // Nobody would put into words what the photo leaves in doubt.
            let is_told = segment[likeliest] >= input(0.4);
            segment.fill(0.0);
            segment[likeliest] = input(f32::from(is_told));
        }
    }
    values
}

#[cfg(all(test, feature = "flex"))]
mod tests {
    use super::*;
    use crate::{Labels, Schema};

    #[test]
    fn the_network_gives_the_same_in_burn_and_by_hand() {
        let schema = Schema::builtin();
        let labels = Labels::new().category("shirt").with("colour", "navy|white");
        let garment = SemanticRepresentation::from_labels(&schema, &labels).unwrap();
        let inputs = Inputs::of(&schema);
        let device = crate::cpu();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let first = new_layer([inputs.count(), WIDTH], &mut random, &device).untracked();
        let second = new_layer([HIDDEN, OUTPUTS], &mut random, &device).untracked();

        let values = upload(full_view(&garment), [1, inputs.count()], &device);
        let in_burn = download(logits(values, first.clone(), second.clone())).unwrap();
        let model = OccasionModel::new(inputs, download(first).unwrap(), download(second).unwrap());
        let by_hand = model.suitability(&garment).to_outputs();
        for (logit, probability) in in_burn.into_iter().zip(by_hand) {
            assert!((math::sigmoid(logit) - probability).abs() < 1e-5);
        }
    }
}
