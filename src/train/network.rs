//! The towers while they are trained, and the loss on items.

use burn::tensor::{Device, Gradients, Tensor};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::batches::Batch;
use super::curves::sigmoid;
use super::losses::{bpr, scores};
use super::options::TrainOptions;
use crate::device::{download, upload};
use crate::error::Result;
use crate::math;
use crate::metrics::dataset::Dataset;
use crate::model::Recipe;
use crate::model::towers::Inputs;
use crate::optimiser::Parameter;

/// How much more slowly a role's own weights learn than those that all roles share.
const OWN_RATE: f32 = 0.2;

/// In the default recipe a role's tower is a shared layer plus a small part of its own. That
/// starts from "like goes with like", and lets what is learned on one pair of roles serve the rest.
pub struct Network<'a> {
    data: &'a Dataset<'a>,
    options: &'a TrainOptions,
    pub inputs: Inputs,
    /// `[items, M + 1]`: each item's input, and a 1 for the bias.
    table: Vec<f32>,
    shared: Option<Parameter>,
    /// For each role, `[M + 1, width]`.
    own: Vec<Parameter>,
    /// The weights being fine-tuned. The parameters are added to them, so decay pulls back to them.
    start: Option<Vec<Tensor<2>>>,
    device: Device,
}

/// Each role's mean softened vector, `[roles, M]`.
fn role_means(data: &Dataset) -> Vec<f32> {
    let (roles, dimensions) = (data.schema.roles().len(), data.schema.dimensions());
    let (mut sums, mut counts) = (vec![0.0; roles * dimensions], vec![0usize; roles]);
    for item in &data.items {
        math::add_scaled(
            &mut sums[item.garment.role * dimensions..],
            1.0,
            &Inputs::softened(data.schema, &item.garment.values),
        );
        counts[item.garment.role] += 1;
    }
    sums.chunks_mut(dimensions)
        .zip(counts)
        .for_each(|(sum, count)| math::scale(sum, (count.max(1) as f32).recip()));
    sums
}

impl<'a> Network<'a> {
    pub fn new(
        data: &'a Dataset,
        options: &'a TrainOptions,
        device: &Device,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let (schema, recipe, start) = (
            data.schema,
            options.recipe,
            options.start.as_ref().map(|model| &model.learned.towers),
        );
        let inputs = start
            .map(|towers| towers.inputs.clone())
            .unwrap_or_else(|| Inputs {
                recipe,
                means: role_means(data),
            });
        let shape = [schema.dimensions() + 1, options.width];
        let mut table = vec![1.0; data.items.len() * shape[0]];
        table
            .par_chunks_mut(shape[0])
            .zip(&data.items)
            .for_each(|(row, item)| {
                row[..shape[0] - 1].copy_from_slice(&item.garment.values);
                inputs.transform(schema, item.garment.role, row);
            });
        let mut parameter = |spread: f32, decay: f32| {
            let spread = if start.is_some() { 0.0 } else { spread };
            let values = (0..shape[0] * shape[1])
                .map(|_| spread * random.random_range(-1.0..1.0))
                .collect();
            Parameter::new(upload(values, shape, device), decay)
        };
        let shared = (recipe == Recipe::Default)
            .then(|| parameter(1.1 / (options.width as f32).sqrt(), options.weight_decay));
        let (spread, decay) = if shared.is_some() {
            (0.0, options.weight_decay / OWN_RATE)
        } else {
            (0.5, options.weight_decay)
        };
        let own = schema
            .roles()
            .iter()
            .map(|_| parameter(spread, decay))
            .collect();
        let start = start.map(|towers| {
            towers
                .weights
                .chunks(shape[0] * shape[1])
                .map(|role| upload(role.to_vec(), shape, device).autodiff())
                .collect()
        });
        Self {
            data,
            options,
            inputs,
            table,
            shared,
            own,
            start,
            device: device.clone(),
        }
    }

    /// A role's weights, `[M + 1, width]`.
    pub fn tower(&self, role: usize) -> Tensor<2> {
        let more = self
            .shared
            .iter()
            .map(Parameter::tracked)
            .chain(self.start.iter().map(|start| start[role].clone()));
        more.fold(self.own[role].tracked(), |sum, part| sum + part)
    }

    /// Every role's weights, as [`Towers`](crate::model::towers::Towers) holds them.
    pub fn weights(&self) -> Result<Vec<f32>> {
        download(Tensor::cat(
            (0..self.own.len())
                .map(|role| self.tower(role).inner())
                .collect(),
            0,
        ))
    }

    pub fn step(&mut self, roles: [usize; 2], gradients: &mut Gradients) {
        let rate = self.options.learning_rate;
        self.shared
            .iter_mut()
            .for_each(|shared| shared.step(gradients, rate));
        roles.into_iter().for_each(|role| {
            self.own[role].step(
                gradients,
                if self.shared.is_some() {
                    rate * OWN_RATE
                } else {
                    rate
                },
            )
        });
    }

    pub fn constant(&self, values: Vec<f32>, rows: usize) -> Tensor<2> {
        let shape = [rows, values.len() / rows];
        upload(values, shape, &self.device).autodiff()
    }

    pub fn latents(&self, inputs: Tensor<2>, tower: Tensor<2>) -> Tensor<2> {
        let sums = inputs.matmul(tower);
        if self.options.recipe == Recipe::Paper {
            sigmoid(sums)
        } else {
            sums
        }
    }

    fn encode(&self, items: &[u32], tower: Tensor<2>, random: &mut ChaCha8Rng) -> Tensor<2> {
        let (width, dropout) = (self.data.schema.dimensions() + 1, self.options.dropout);
        let mut inputs = Vec::with_capacity(items.len() * width);
        items.iter().for_each(|&item| {
            inputs.extend_from_slice(&self.table[item as usize * width..][..width])
        });
        if dropout > 0.0 {
            let (mut dice, threshold, kept) = (
                vec![0u8; inputs.len()],
                (dropout * 256.0) as u8,
                (1.0 - dropout).recip(),
            );
            random.fill(&mut dice[..]);
            for (row, dice) in inputs.chunks_mut(width).zip(dice.chunks(width)) {
                row[..width - 1]
                    .iter_mut()
                    .zip(dice)
                    .for_each(|(value, &die)| *value *= if die < threshold { 0.0 } else { kept });
            }
        }
        self.latents(self.constant(inputs, items.len()), tower)
    }

    /// L_item with one negative on each side of each pair, where one was found.
    pub fn sampled_loss(
        &self,
        batch: &Batch,
        negatives: &[Vec<Option<u32>>; 2],
        random: &mut ChaCha8Rng,
    ) -> Tensor<1> {
        let count = batch.examples.len();
        // For each side, the pairs' own items and then the negatives.
        let [left, right] = [0, 1].map(|side| {
            let own = || batch.examples.iter().map(|example| example.pair[side]);
            let items: Vec<_> = own()
                .chain(
                    own()
                        .zip(&negatives[side])
                        .map(|(own, negative)| negative.unwrap_or(own)),
                )
                .collect();
            let latents = self.encode(&items, self.tower(batch.roles[side]), random);
            [0, count].map(|first| latents.clone().narrow(0, first, count))
        });
        let rivals = vec![
            scores(left[1].clone(), right[0].clone()),
            scores(left[0].clone(), right[1].clone()),
        ];
        let weights = (0..count).flat_map(|row| {
            [0, 1].map(|side| f32::from(negatives[side][row].is_some()) / (2 * count) as f32)
        });
        bpr(
            scores(left[0].clone(), right[0].clone()),
            Tensor::cat(rivals, 1),
            self.constant(weights.collect(), count),
        )
    }

    /// L_item with every other item of the batch, and every given negative, as a negative.
    pub fn batch_loss(&self, batch: &Batch, random: &mut ChaCha8Rng) -> Tensor<1> {
        let count = batch.examples.len();
        let [lefts, mut rights] = [0, 1].map(|side| {
            batch
                .examples
                .iter()
                .map(|example| example.pair[side])
                .collect::<Vec<_>>()
        });
        rights.extend(
            batch
                .examples
                .iter()
                .filter_map(|example| example.given(random)),
        );
        let left = self.encode(&lefts, self.tower(batch.roles[0]), random);
        let right = self.encode(&rights, self.tower(batch.roles[1]), random);
        let positives = scores(left.clone(), right.clone().narrow(0, 0, count));
        let (all, weights) = (
            left.matmul(right.transpose()),
            self.constant(self.negative_weights(&lefts, &rights), count),
        );
        let paired = |matrix: &Tensor<2>| matrix.clone().narrow(1, 0, count);
        bpr(
            positives.clone().transpose(),
            paired(&all),
            paired(&weights),
        ) + bpr(positives, all, weights)
    }

    /// `[lefts, rights]`: zero where the two are known to go together.
    fn negative_weights(&self, lefts: &[u32], rights: &[u32]) -> Vec<f32> {
        let mut weights =
            vec![((lefts.len() * self.options.batch) as f32).recip(); lefts.len() * rights.len()];
        let mut columns: Vec<_> = rights.iter().copied().zip(0..).collect();
        columns.sort_unstable();
        for (&left, row) in lefts.iter().zip(weights.chunks_mut(rights.len())) {
            let partners = &self.data.items[left as usize].partners;
            if partners.len() > rights.len() {
                row.iter_mut()
                    .zip(rights)
                    .filter(|(_, right)| self.data.goes_with(left, **right))
                    .for_each(|(weight, _)| *weight = 0.0);
                continue;
            }
            for &partner in partners.iter().chain([&left]) {
                let first = columns.partition_point(|&(item, _)| item < partner);
                columns[first..]
                    .iter()
                    .take_while(|(item, _)| *item == partner)
                    .for_each(|&(_, column): &(u32, usize)| row[column] = 0.0);
            }
        }
        weights
    }
}
