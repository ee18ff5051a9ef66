//! The training loop, which both recipes share.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use burn::tensor::Device;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::batches::{Batch, Example, Examples};
use super::network::Network;
use super::prototypes::{Prototypes, Sample};
use super::{Epoch, TrainOptions};
use crate::error::{Error, Result};
use crate::math;
use crate::metrics::cases_auc;
use crate::metrics::dataset::{Case, Dataset, Latents};
use crate::model::towers::Towers;

/// The share of the running average of the weights that each epoch keeps. The average ranks
/// better than any one epoch's weights.
const AVERAGING: f32 = 0.7;
/// Fine-tuning must win this many more validation cases than its start. Some epoch wins one or two
/// by luck, and on fewer than `LEAST_CASES`, any number.
const WINNING_CASES: f64 = 4.0;
const LEAST_CASES: usize = 80;
/// For prototypes that are learned after the towers: steps, their size, and how many negatives
/// the worst one is picked from.
const PROTOTYPE_STEPS: usize = 120;
const PROTOTYPE_RATE: f32 = 0.03;
const WORST_OF: usize = 6;

pub struct Run<'a> {
    pub data: &'a Dataset<'a>,
    pub examples: &'a Examples,
    pub options: &'a TrainOptions,
    pub device: Device,
    pub random: ChaCha8Rng,
}

/// The best epoch's results.
#[derive(Clone)]
pub struct Fitted {
    pub towers: Towers,
    pub epoch: usize,
    pub auc: f64,
    /// Those that were trained with the towers, by roles.
    pub prototypes: BTreeMap<[usize; 2], [Vec<f32>; 2]>,
}

impl<'a> Run<'a> {
    /// Keeps the epoch that is best on `cases`, or with none, the last.
    pub fn fit(
        &mut self,
        cases: &[Case],
        on_epoch: &mut dyn FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Fitted> {
        let (data, options) = (self.data, self.options);
        let mut network = Network::new(data, options, &self.device, &mut self.random);
        let mut joint = BTreeMap::new();
        for roles in self
            .examples
            .role_pairs()
            .into_iter()
            .filter(|_| options.prototype_weight > 0.0)
        {
            let sample = self.sample(&self.examples.of_roles(roles), options.prototypes, None);
            joint.insert(
                roles,
                Prototypes::new(data, &sample, &self.device, &mut self.random),
            );
        }
        let mut judged = vec![false; data.items.len()];
        cases
            .iter()
            .flat_map(|case| case.negatives.iter().chain([&case.anchor, &case.positive]))
            .for_each(|&item| judged[item as usize] = true);
        let judge = |towers: &Towers, epoch, joint: &BTreeMap<_, Prototypes>| {
            let latents = Latents::new(data, towers, |item| judged[item]);
            let prototypes = joint
                .iter()
                .map(|(&roles, prototypes)| Ok((roles, prototypes.finished(roles)?)))
                .collect::<Result<_>>()?;
            Result::<_>::Ok(Fitted {
                towers: towers.clone(),
                epoch,
                auc: cases_auc(cases, |a, b| latents.score(a, b)),
                prototypes,
            })
        };
        let mut average = Towers {
            inputs: network.inputs.clone(),
            width: options.width,
            weights: network.weights()?,
        };
        let mut best = judge(&average, 0, &joint)?;
        let start = options.start.as_ref().map(|_| best.clone());
        for epoch in 1..=options.epochs {
            for batch in self.examples.epoch(options.batch, &mut self.random) {
                self.step(&batch, &mut network, joint.get_mut(&batch.roles))?;
            }
            let weights = network.weights()?;
            if !weights.iter().all(|weight| weight.is_finite()) {
                return Err(Error::invalid(
                    "learning_rate",
                    "training diverged; lower it",
                ));
            }
            // The plain mean at first, so that the random start has no part in it.
            let kept = AVERAGING.min(1.0 - (epoch as f32).recip());
            math::scale(&mut average.weights, kept);
            math::add_scaled(&mut average.weights, 1.0 - kept, &weights);
            let fitted = judge(&average, epoch, &joint)?;
            if on_epoch(&Epoch {
                number: epoch,
                valid_auc: fitted.auc,
            })
            .is_break()
            {
                return Err(Error::Cancelled);
            }
            if cases.is_empty() || fitted.auc > best.auc || epoch == 1 && options.start.is_none() {
                best = fitted;
            } else if epoch - best.epoch >= options.patience {
                break;
            }
        }
        let unbeaten = |start: &Fitted| {
            cases.len() < LEAST_CASES || best.auc < start.auc + WINNING_CASES / cases.len() as f64
        };
        Ok(start
            .filter(|start| !cases.is_empty() && unbeaten(start))
            .unwrap_or(best))
    }

    /// One step on L = L_item + mu L_proto + nu L_nmf.
    fn step(
        &mut self,
        batch: &Batch,
        network: &mut Network,
        prototypes: Option<&mut Prototypes>,
    ) -> Result<()> {
        let options = self.options;
        let negatives = [0, 1].map(|side| {
            let wanted = batch
                .examples
                .iter()
                .filter(|_| !options.batch_negatives || prototypes.is_some());
            wanted
                .map(|example| {
                    self.examples
                        .negative(self.data, example, side, &mut self.random)
                })
                .collect::<Vec<_>>()
        });
        let mut loss = match options.batch_negatives {
            true => network.batch_loss(batch, &mut self.random),
            false => network.sampled_loss(batch, &negatives, &mut self.random),
        };
        if let Some(prototypes) = &prototypes {
            let triplets =
                batch
                    .examples
                    .iter()
                    .zip(&negatives[1])
                    .filter_map(|(example, negative)| {
                        Some((example.pair, [example.pair[0], (*negative)?]))
                    });
            let sample: Sample = <(Vec<_>, Vec<_>)>::into(triplets.unzip());
            if !sample[0].is_empty() {
                loss = loss
                    + prototypes.ranking_loss(&sample, batch.roles, network)?
                        * options.prototype_weight;
                loss = loss + prototypes.factorisation_loss(&sample) * options.factorisation_weight;
            }
        }
        let mut gradients = loss.backward();
        network.step(batch.roles, &mut gradients);
        prototypes
            .into_iter()
            .for_each(|prototypes| prototypes.step(&mut gradients, options.learning_rate));
        Ok(())
    }

    /// Prototypes for towers that are already trained. The incompatible ones are of pairs that
    /// the towers score low, and not of random pairs, most of which do not clash.
    pub fn factorise(&mut self, roles: [usize; 2], latents: &Latents) -> Result<[Vec<f32>; 2]> {
        let examples = self.examples.of_roles(roles);
        let start = self.sample(&examples, self.options.prototypes, Some(latents));
        let mut prototypes = Prototypes::new(self.data, &start, &self.device, &mut self.random);
        for step in 0..PROTOTYPE_STEPS {
            let sample = self.sample(&examples, 64, Some(latents));
            let rate = PROTOTYPE_RATE * (1.0 - step as f32 / PROTOTYPE_STEPS as f32);
            prototypes.step(&mut prototypes.factorisation_loss(&sample).backward(), rate);
        }
        prototypes.finished(roles)
    }

    /// Random pairs, each with a negative pair: the worst of a few if there are `latents` to say.
    fn sample(&mut self, examples: &[&Example], count: usize, latents: Option<&Latents>) -> Sample {
        let chosen: Vec<_> = examples
            .choose_iter(&mut self.random)
            .into_iter()
            .flatten()
            .take(count)
            .collect();
        let triplet = |example: &&Example| {
            let [first, second] = example.pair;
            let drawn = (0..WORST_OF).filter_map(|_| {
                self.examples
                    .pool
                    .draw(self.data, first, second, &mut self.random)
            });
            let score = |item| latents.map_or(0.0, |latents| latents.score(first, item));
            (
                example.pair,
                [
                    first,
                    drawn
                        .min_by(|&a, &b| score(a).total_cmp(&score(b)))
                        .unwrap_or(second),
                ],
            )
        };
        <(Vec<_>, Vec<_>)>::into(chosen.into_iter().map(triplet).unzip())
    }
}
