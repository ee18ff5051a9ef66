//! The styling towers while they are trained, and the loss on items.

use std::collections::HashMap;

use burn::tensor::{Device, Gradients, Tensor};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::batches::Batch;
use crate::dataset::Dataset;
use crate::device::{download, upload};
use crate::error::Result;
use crate::math;
use crate::model::Recipe;
use crate::model::inputs::Inputs;
use crate::model::towers::Towers;
use crate::optimiser::Parameter;
use crate::train::TrainOptions;
use crate::train::curves::sigmoid;
use crate::train::losses::{bpr, constant, scores};

/// How much more slowly a role's own weights learn than those that all roles share.
const OWN_RATE: f32 = 0.2;

/// In the default recipe a role's tower is a shared layer plus a small part of its own. That
/// starts from "like goes with like", and lets what is learned on one pair of roles serve the rest.
pub struct Network<'a> {
    data: &'a Dataset<'a>,
    options: &'a TrainOptions,
    pub inputs: &'a Inputs,
    /// `[items, M + 1]`: each item's input, and a 1 for the bias.
    table: Vec<f32>,
    shared: Option<Parameter>,
    /// For each role, `[M + 1, width]`.
    own: Vec<Parameter>,
    /// Each role's weights before fine-tuning, if that is what this is. The parameters are added to
    /// them, so weight decay pulls back to them.
    start: Vec<Tensor<2>>,
    device: &'a Device,
}

/// A layer whose weights are drawn evenly from `-spread` to `spread`. That may be zero.
fn new_layer(
    shape: [usize; 2],
    spread: f32,
    weight_decay: f32,
    device: &Device,
    random: &mut ChaCha8Rng,
) -> Parameter {
    let mut weights = math::random_weights(shape[0] * shape[1], 1.0, random);
    math::scale(&mut weights, spread);
    Parameter::new(upload(weights, shape, device), weight_decay)
}

/// Sets a share of the inputs to zero, and scales the rest up to make up for them. Each row has
/// `dimensions` inputs and then a 1 for the bias, which is left alone.
fn drop_out(rows: &mut [f32], dimensions: usize, share: f32, random: &mut ChaCha8Rng) {
    // A random byte for each input is much cheaper than a random float.
    let mut dice = vec![0u8; rows.len()];
    random.fill(&mut dice[..]);
    let dropped_below = (share * 256.0) as u8;
    let scale = (1.0 - share).recip();
    let width = dimensions + 1;
    for (row, dice) in rows.chunks_mut(width).zip(dice.chunks(width)) {
        for (value, &die) in row[..dimensions].iter_mut().zip(dice) {
            *value *= if die < dropped_below { 0.0 } else { scale };
        }
    }
}

impl<'a> Network<'a> {
    pub fn new(
        data: &'a Dataset,
        inputs: &'a Inputs,
        start: Option<&Towers>,
        options: &'a TrainOptions,
        device: &'a Device,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let dimensions = data.schema.dimensions();
        let shape = [dimensions + 1, options.width];
        let mut table = vec![1.0; data.items.len() * (dimensions + 1)];
        let rows = table.par_chunks_mut(dimensions + 1).zip(&data.items);
        rows.for_each(|(row, item)| row[..dimensions].copy_from_slice(&inputs.of(&item.garment)));

        // Fine-tuning starts from its model exactly, with nothing random added.
        let randomness = if start.is_some() { 0.0 } else { 1.0 };
        let mut shared = None;
        let mut own_spread = 0.5 * randomness;
        let mut own_decay = options.weight_decay;
        if options.recipe == Recipe::Default {
            let spread = randomness * 1.1 / (options.width as f32).sqrt();
            shared = Some(new_layer(
                shape,
                spread,
                options.weight_decay,
                device,
                random,
            ));
            own_spread = 0.0;
            own_decay /= OWN_RATE;
        }
        let mut own = Vec::new();
        for _ in data.schema.roles() {
            own.push(new_layer(shape, own_spread, own_decay, device, random));
        }
        let mut start_weights = Vec::new();
        if let Some(start) = start {
            for role in start.weights.chunks(shape[0] * shape[1]) {
                start_weights.push(upload(role.to_vec(), shape, device).autodiff());
            }
        }
        Self {
            data,
            options,
            inputs,
            table,
            shared,
            own,
            start: start_weights,
            device,
        }
    }

    /// A role's weights, `[M + 1, width]`.
    fn tower(&self, role: usize) -> Tensor<2> {
        let mut weights = self.own[role].tracked();
        if let Some(shared) = &self.shared {
            weights = weights + shared.tracked();
        }
        if let Some(start) = self.start.get(role) {
            weights = weights + start.clone();
        }
        weights
    }

    /// The towers as they stand, in the form that a model holds them in.
    pub fn towers(&self) -> Result<Towers> {
        let roles = (0..self.own.len()).map(|role| self.tower(role).inner());
        Ok(Towers {
            width: self.options.width,
            weights: download(Tensor::cat(roles.collect(), 0))?,
        })
    }

    pub fn step(&mut self, roles: [usize; 2], gradients: &mut Gradients) {
        let mut rate = self.options.learning_rate;
        if let Some(shared) = &mut self.shared {
            shared.step(gradients, rate);
            rate *= OWN_RATE;
        }
        for role in roles {
            self.own[role].step(gradients, rate);
        }
    }

    /// The latent vectors of some inputs of one role. [`Towers::latent`] is the same on plain slices.
    pub fn latents(&self, inputs: Tensor<2>, role: usize) -> Tensor<2> {
        let sums = inputs.matmul(self.tower(role));
        match self.options.recipe {
            Recipe::Default => sums,
            Recipe::Paper => sigmoid(sums),
        }
    }

    /// The latent vectors of some items of one role, with dropout.
    fn encode(&self, items: &[u32], role: usize, random: &mut ChaCha8Rng) -> Tensor<2> {
        let dimensions = self.data.schema.dimensions();
        let mut inputs = Vec::with_capacity(items.len() * (dimensions + 1));
        for &item in items {
            inputs.extend_from_slice(
                &self.table[item as usize * (dimensions + 1)..][..dimensions + 1],
            );
        }
        if self.options.dropout > 0.0 {
            drop_out(&mut inputs, dimensions, self.options.dropout, random);
        }
        self.latents(constant(inputs, items.len(), self.device), role)
    }

    /// The paper's L_item, with one negative on each side of each pair where one was found.
    pub fn sampled_loss(
        &self,
        batch: &Batch,
        negatives: &[Vec<Option<u32>>; 2],
        random: &mut ChaCha8Rng,
    ) -> Tensor<1> {
        let count = batch.examples.len();
        let mut own = Vec::new();
        let mut rivals = Vec::new();
        for side in [0, 1] {
            // The pairs' own items and then their negatives go through the tower together.
            let mut items = batch.items(side);
            for (example, negative) in batch.examples.iter().zip(&negatives[side]) {
                items.push(negative.unwrap_or(example.pair[side]));
            }
            let latents = self.encode(&items, batch.roles[side], random);
            own.push(latents.clone().narrow(0, 0, count));
            rivals.push(latents.narrow(0, count, count));
        }
        let mut weights = Vec::with_capacity(2 * count);
        for (first, second) in negatives[0].iter().zip(&negatives[1]) {
            weights.push(f32::from(first.is_some()) / (2 * count) as f32);
            weights.push(f32::from(second.is_some()) / (2 * count) as f32);
        }
        let with_other_first = scores(rivals[0].clone(), own[1].clone());
        let with_other_second = scores(own[0].clone(), rivals[1].clone());
        bpr(
            scores(own[0].clone(), own[1].clone()),
            Tensor::cat(vec![with_other_first, with_other_second], 1),
            constant(weights, count, self.device),
        )
    }

    /// L_item with every other item of the batch, and every given negative, as a negative.
    pub fn batch_loss(&self, batch: &Batch, random: &mut ChaCha8Rng) -> Tensor<1> {
        let count = batch.examples.len();
        let firsts = batch.items(0);
        let mut seconds = batch.items(1);
        for example in &batch.examples {
            seconds.extend(example.given_negative(random));
        }
        let first = self.encode(&firsts, batch.roles[0], random);
        let second = self.encode(&seconds, batch.roles[1], random);
        let positives = scores(first.clone(), second.clone().narrow(0, 0, count));
        let all = first.matmul(second.transpose());
        let weights = constant(self.negative_weights(&firsts, &seconds), count, self.device);

        // A pair should beat the rest of its column, and the rest of its row. The given negatives
        // have columns with no pair in them.
        let against_other_firsts = bpr(
            positives.clone().transpose(),
            all.clone().narrow(1, 0, count),
            weights.clone().narrow(1, 0, count),
        );
        against_other_firsts + bpr(positives, all, weights)
    }

    /// `[firsts, seconds]`: each negative's weight, which is zero where two are known to go together.
    fn negative_weights(&self, firsts: &[u32], seconds: &[u32]) -> Vec<f32> {
        let weight = ((firsts.len() * self.options.batch) as f32).recip();
        let mut weights = vec![weight; firsts.len() * seconds.len()];
        let mut columns: HashMap<u32, Vec<usize>> = HashMap::new();
        for (column, &second) in seconds.iter().enumerate() {
            columns.entry(second).or_default().push(column);
        }
        for (&first, row) in firsts.iter().zip(weights.chunks_mut(seconds.len())) {
            // Most items have a few partners, but a bestseller has more than a batch has items.
            let partners = &self.data.items[first as usize].partners;
            if partners.len() > seconds.len() {
                for (weight, &second) in row.iter_mut().zip(seconds) {
                    if self.data.goes_with(first, second) {
                        *weight = 0.0;
                    }
                }
                continue;
            }
            for partner in partners.iter().chain([&first]) {
                for &column in columns.get(partner).into_iter().flatten() {
                    row[column] = 0.0;
                }
            }
        }
        weights
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::dataset::UnknownIds;
    use crate::{Catalog, Item, Labels, Pairings, Schema};

    #[test]
    fn a_model_encodes_as_its_network_did() {
        let shirt = Item::new("shirt")
            .with_labels(Labels::new().category("shirt").with("colour", "red|white"));
        let jeans = Item::new("jeans").with_labels(Labels::new().category("jeans"));
        let mut catalog = Catalog::from_items([shirt, jeans]).unwrap();
        let schema = Schema::builtin();
        catalog.describe_labels(&schema).unwrap();
        let mut data = Dataset::new(&catalog, &schema, UnknownIds::Refuse);
        data.add(&Pairings::from_pairs([("shirt", "jeans")]))
            .unwrap();

        for recipe in [Recipe::Default, Recipe::Paper] {
            let options = TrainOptions::new(recipe).dropout(0.0);
            let means = vec![0.1; schema.roles().len() * schema.dimensions()];
            let inputs = Inputs { recipe, means };
            let device = crate::cpu();
            let mut random = ChaCha8Rng::seed_from_u64(0);
            let network = Network::new(&data, &inputs, None, &options, &device, &mut random);
            for item in [0, 1] {
                let on_tensors =
                    download(network.encode(&[item], data.role(item), &mut random)).unwrap();
                let on_slices = network
                    .towers()
                    .unwrap()
                    .latent(&inputs, data.garment(item));
                assert!(math::squared_distance(&on_tensors, &on_slices) < 1e-9);
            }
        }
    }
}
