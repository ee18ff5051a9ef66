//! Learns the five aspects from rated pairs.

mod hiding;
mod network;

use burn::tensor::Device;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::TrainOptions;
use super::calibrate::{self, Judged};
use super::data::TrainingData;
use super::draft::{Draft, FittedAspects};
use crate::dataset::{Dataset, RatedPair};
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::model::aspects::{Aspects, constants_row};
use crate::model::scorer::aspect_terms;
use hiding::Views;
use network::{Network, Weights};

const BATCH: usize = 128;
const EPOCHS: usize = 40;
/// A few ratings are passed over until there have been this many steps.
const LEAST_STEPS: usize = 200;
/// The lines between verdicts are drawn on scores from models that each left out one of this many
/// parts of the ratings.
const FOLDS: usize = 3;
/// It takes this many good pairs, and as many clashes, to draw those lines.
const LEAST_OF_EACH: usize = 15;

struct Run<'a> {
    data: &'a Dataset<'a>,
    draft: &'a Draft<'a>,
    views: Views<'a>,
    options: &'a TrainOptions,
    device: &'a Device,
    random: ChaCha8Rng,
}

fn count_with_verdict(rated: &[RatedPair], verdict: Verdict) -> usize {
    let verdicts = rated.iter().map(|pair| pair.rating.verdict());
    verdicts.filter(|&own| own == verdict).count()
}

/// Fits the aspects, starting from those of the draft if it has any.
pub fn fit(
    data: &TrainingData,
    draft: &Draft,
    options: &TrainOptions,
    device: &Device,
) -> Result<FittedAspects> {
    let good = count_with_verdict(&data.rated, Verdict::Good);
    let clashes = count_with_verdict(&data.rated, Verdict::Clash);
    if good.min(clashes) < LEAST_OF_EACH {
        return Err(Error::Empty(format!(
            "the ratings have {good} good pairs and {clashes} clashes whose items are described \
             and worn together, and it takes at least {LEAST_OF_EACH} of each to learn from them"
        )));
    }
    let mut run = Run {
        data: &data.dataset,
        draft,
        views: Views::new(&data.dataset, &draft.inputs, &data.rated),
        options,
        device,
        random: ChaCha8Rng::seed_from_u64(options.seed),
    };

    let mut shuffled: Vec<&RatedPair> = data.rated.iter().collect();
    shuffled.shuffle(&mut run.random);
    let mut judged = Vec::new();
    for fold in 0..FOLDS {
        let left_out = shuffled.len() * fold / FOLDS..shuffled.len() * (fold + 1) / FOLDS;
        let others = [&shuffled[..left_out.start], &shuffled[left_out.end..]].concat();
        let weights = run.train(others)?;
        for rated in &shuffled[left_out] {
            judged.push(Judged {
                score: run.score(&weights, rated),
                verdict: rated.rating.verdict(),
            });
        }
    }
    let weights = run.train(shuffled)?;
    Ok(FittedAspects {
        towers: weights.towers,
        aspects: Aspects {
            constants: weights.constants,
            scale: calibrate::against_ratings(&judged, options.good_pairs_flagged),
        },
    })
}

impl Run<'_> {
    fn train(&mut self, mut rated: Vec<&RatedPair>) -> Result<Weights> {
        let start = self.draft.aspects.as_ref();
        let mut network = Network::new(self.data, start, &rated, self.device, &mut self.random);
        let steps_in_epoch = rated.len().div_ceil(BATCH);
        let epochs = EPOCHS.max(LEAST_STEPS / steps_in_epoch);
        for epoch in 0..epochs {
            self.options.cancel.check()?;
            // The pace is full for the first half, and then falls evenly.
            let pace = (2.0 * (1.0 - epoch as f32 / epochs as f32)).min(1.0);
            rated.shuffle(&mut self.random);
            for batch in rated.chunks(rated.len().div_ceil(steps_in_epoch)) {
                let inputs = self.views.inputs(batch, &mut self.random);
                network.step(batch, inputs, pace);
            }
        }
        network.weights()
    }

    /// The sum of a pair's aspects, with nothing hidden.
    fn score(&self, weights: &Weights, rated: &RatedPair) -> f32 {
        let [first, second] = rated.pair.map(|item| {
            weights
                .towers
                .latent(&self.draft.inputs, self.data.garment(item))
        });
        let [first_role, second_role] = self.data.roles(rated.pair);
        let constants = weights.constants[constants_row(self.data.schema, first_role, second_role)];
        let terms = aspect_terms(weights.towers.width, 0, &constants);
        terms.iter().map(|term| term.of(&first, &second)).sum()
    }
}
