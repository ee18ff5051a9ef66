//! The training loop, which both recipes share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;

use burn::tensor::Device;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use super::batches::{Batch, Example, Examples};
use super::network::Network;
use super::prototypes::{Prototypes, Sample};
use crate::dataset::{Case, CaseScores, Dataset, ItemScores, auc};
use crate::error::{Error, Result};
use crate::math;
use crate::model::inputs::Inputs;
use crate::model::prototype::PrototypeMatrices;
use crate::model::towers::Towers;
use crate::train::{Epoch, TrainOptions};

/// The share of the running average of the weights that each epoch keeps. The average ranks
/// better than any one epoch's weights.
const AVERAGING: f32 = 0.7;
// These three are for prototypes that are learned after the towers.
const PROTOTYPE_STEPS: usize = 120;
const PROTOTYPE_BATCH: usize = 64;
const PROTOTYPE_RATE: f32 = 0.03;
/// Most random pairs do not clash, so an incompatible pair is the worst of this many.
const WORST_OF: usize = 6;

pub struct Run<'a> {
    pub data: &'a Dataset<'a>,
    pub examples: &'a Examples,
    pub inputs: &'a Inputs,
    /// The towers to fine-tune.
    pub start: Option<&'a Towers>,
    pub options: &'a TrainOptions,
    pub device: &'a Device,
    pub random: ChaCha8Rng,
}

/// What the epoch that was kept had learned.
pub struct Fitted {
    pub towers: Towers,
    pub epoch: usize,
    /// Those that were trained together with the towers, by their roles.
    pub prototypes: BTreeMap<[usize; 2], PrototypeMatrices>,
}

impl<'a> Run<'a> {
    /// Keeps the epoch that is best on `cases`, or with no cases, the last.
    pub fn fit(
        &mut self,
        cases: &[Case],
        on_epoch: &mut dyn FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Fitted> {
        let options = self.options;
        let mut network = Network::new(
            self.data,
            self.inputs,
            self.start,
            options,
            self.device,
            &mut self.random,
        );
        let mut prototypes = BTreeMap::new();
        if options.prototype_weight > 0.0 {
            for roles in self.examples.role_pairs() {
                let sample =
                    self.sample(&self.examples.of_roles(roles), options.prototypes, None)?;
                prototypes.insert(
                    roles,
                    Prototypes::new(self.data, &sample, self.device, &mut self.random),
                );
            }
        }
        let mut judged_items = BTreeSet::new();
        for case in cases {
            judged_items.extend([case.anchor, case.positive]);
            judged_items.extend(&case.negatives);
        }

        let mut average = network.towers()?;
        let mut best = Fitted {
            towers: average.clone(),
            epoch: 0,
            prototypes: BTreeMap::new(),
        };
        let mut best_auc = f64::NEG_INFINITY;
        for epoch in 1..=options.epochs {
            for batch in self.examples.epoch(options.batch, &mut self.random) {
                options.cancel.check()?;
                self.step(&batch, &mut network, prototypes.get_mut(&batch.roles))?;
            }
            let weights = network.towers()?.weights;
            if !weights.iter().all(|weight| weight.is_finite()) {
                return Err(Error::invalid(
                    "learning_rate",
                    "training diverged; lower it",
                ));
            }
            // The first epochs take a plain mean, so that the random start has no part in it.
            let kept = AVERAGING.min(1.0 - (epoch as f32).recip());
            math::scale(&mut average.weights, kept);
            math::add_scaled(&mut average.weights, 1.0 - kept, &weights);

            let valid_auc = self.auc(&average, cases, &judged_items);
            let report = Epoch {
                number: epoch,
                valid_auc,
            };
            if on_epoch(&report).is_break() {
                return Err(Error::Cancelled);
            }
            if cases.is_empty() || valid_auc > best_auc {
                best_auc = valid_auc;
                best.epoch = epoch;
                best.towers = average.clone();
                for (&roles, prototypes) in &prototypes {
                    best.prototypes.insert(roles, prototypes.finished()?);
                }
            } else if epoch - best.epoch >= options.patience {
                break;
            }
        }
        Ok(best)
    }

    /// The AUC of some towers on the cases. `items` are all the items of those cases.
    fn auc(&self, towers: &Towers, cases: &[Case], items: &BTreeSet<u32>) -> f64 {
        let latents: HashMap<u32, Vec<f32>> = items
            .par_iter()
            .map(|&item| (item, towers.latent(self.inputs, self.data.garment(item))))
            .collect();
        auc(&CaseScores::of_all(cases, |anchor, other| {
            math::dot(&latents[&anchor], &latents[&other])
        }))
    }

    /// One step on the paper's loss, L = L_item + mu L_proto + nu L_nmf.
    fn step(
        &mut self,
        batch: &Batch,
        network: &mut Network,
        prototypes: Option<&mut Prototypes>,
    ) -> Result<()> {
        let options = self.options;
        let mut negatives = [Vec::new(), Vec::new()];
        if !options.batch_negatives || prototypes.is_some() {
            negatives = [0, 1].map(|side| {
                self.examples
                    .negatives(self.data, batch, side, &mut self.random)
            });
        }
        let mut loss = if options.batch_negatives {
            network.batch_loss(batch, &mut self.random)
        } else {
            network.sampled_loss(batch, &negatives, &mut self.random)
        };
        if let Some(prototypes) = &prototypes {
            let mut sample = Sample::default();
            for (example, negative) in batch.examples.iter().zip(&negatives[1]) {
                if let Some(negative) = *negative {
                    sample.positives.push(example.pair);
                    sample.negatives.push([example.pair[0], negative]);
                }
            }
            if !sample.positives.is_empty() {
                loss = loss + prototypes.ranking_loss(&sample, network)? * options.prototype_weight;
                loss = loss + prototypes.factorisation_loss(&sample) * options.factorisation_weight;
            }
        }
        let mut gradients = loss.backward();
        network.step(batch.roles, &mut gradients);
        if let Some(prototypes) = prototypes {
            prototypes.step(&mut gradients, options.learning_rate);
        }
        Ok(())
    }

    /// Prototypes for a model that is already trained, and whose scores say which pairs are poor.
    pub fn factorise(
        &mut self,
        roles: [usize; 2],
        scores: &ItemScores,
    ) -> Result<PrototypeMatrices> {
        let examples = self.examples.of_roles(roles);
        let start = self.sample(&examples, self.options.prototypes, Some(scores))?;
        let mut prototypes = Prototypes::new(self.data, &start, self.device, &mut self.random);
        for step in 0..PROTOTYPE_STEPS {
            self.options.cancel.check()?;
            let sample = self.sample(&examples, PROTOTYPE_BATCH, Some(scores))?;
            let rate = PROTOTYPE_RATE * (1.0 - step as f32 / PROTOTYPE_STEPS as f32);
            prototypes.step(&mut prototypes.factorisation_loss(&sample).backward(), rate);
        }
        prototypes.finished()
    }

    /// Random pairs, each with a negative pair. With `scores`, that is the worst of a few.
    fn sample(
        &mut self,
        examples: &[&Example],
        count: usize,
        scores: Option<&ItemScores>,
    ) -> Result<Sample> {
        let pool = &self.examples.pool;
        let mut sample = Sample::default();
        for _ in 0..count {
            let [first, second] = examples[self.random.random_range(..examples.len())].pair;
            // An item that goes with everything has no negative, and then its own pair stands in.
            let mut worst = second;
            let mut lowest = f32::INFINITY;
            for _ in 0..WORST_OF {
                let Some(drawn) = pool.draw(self.data, first, second, &mut self.random) else {
                    continue;
                };
                let score = match scores {
                    Some(scores) => scores.score([first, drawn])?.value,
                    None => 0.0,
                };
                if score < lowest {
                    worst = drawn;
                    lowest = score;
                }
            }
            sample.positives.push([first, second]);
            sample.negatives.push([first, worst]);
        }
        Ok(sample)
    }
}
