//! From pairs, outfits and ratings to a model.
//!
//! Ratings teach the [`aspects`], and pairs and outfits teach the [`styling`]. The two are learned
//! apart, put together in a [`draft`], and then calibrated on pairs that training did not see.

mod aspects;
mod calibrate;
mod curves;
mod data;
mod draft;
mod logistic;
mod losses;
mod options;
mod styling;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use burn::tensor::Device;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Pairings};
use crate::dataset::ItemScores;
use crate::error::Result;
use crate::model::CompatibilityModel;
use crate::model::counts::{Counts, Keys};
use data::TrainingData;
use draft::Draft;
pub use options::TrainOptions;
use styling::{Examples, Run};

/// A report after each epoch.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Epoch {
    /// From 1.
    pub number: usize,
    /// The AUC on the validation pairs.
    pub valid_auc: f64,
}

/// A trained model, and how it came about. It serialises without the model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    #[serde(skip)]
    pub model: CompatibilityModel,
    /// Its AUC on the pairs that chose the epoch, which flatters it a little. It is NaN after
    /// fine-tuning on ratings alone.
    pub valid_auc: f64,
    /// The epoch that was kept. 0 means that fine-tuning found nothing better than its start.
    pub epoch: usize,
    /// Distinct pairs that it was trained on.
    pub pairs: usize,
    /// Rated pairs that it was trained on.
    pub ratings: usize,
    /// Rows that were of unknown or undescribed items, or had no two that are worn together.
    pub skipped: usize,
}

impl std::fmt::Display for Trained {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "trained on {} pairs and {} ratings, with {} rows skipped",
            self.pairs, self.ratings, self.skipped
        )?;
        match self.epoch {
            0 if self.pairs == 0 => write!(f, "; the styling is as it was"),
            0 => write!(
                f,
                "; the styling is as it was, because nothing clearly beat it"
            ),
            epoch => write!(
                f,
                "; epoch {epoch} was kept, with a validation AUC of {:.4}",
                self.valid_auc
            ),
        }
    }
}

/// Trains a model on a described catalogue. The same seed gives the same model on one device.
///
/// With [`TrainOptions::ratings`] it also learns what clashes and why, and `pairings` may be empty.
///
/// ```no_run
/// use sartor::{Catalog, Pairings, TrainOptions};
///
/// let catalog = Catalog::open("products.sartor")?;
/// let pairs = Pairings::read("pairs.csv", &catalog)?;
/// let trained = sartor::train(&catalog, &pairs, &TrainOptions::default(), &sartor::cpu())?;
/// trained.model.save("model.sartor")?;
/// # Ok::<(), sartor::Error>(())
/// ```
pub fn train(
    catalog: &Catalog,
    pairings: &Pairings,
    options: &TrainOptions,
    device: &Device,
) -> Result<Trained> {
    train_with(catalog, pairings, options, device, |_| {
        ControlFlow::Continue(())
    })
}

/// As [`train`], with a callback after each epoch. If it breaks, the result is
/// [`Error::Cancelled`](crate::Error::Cancelled).
pub fn train_with(
    catalog: &Catalog,
    pairings: &Pairings,
    options: &TrainOptions,
    device: &Device,
    mut on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
) -> Result<Trained> {
    let options = &options.checked()?;
    let device = &device.clone().without_autodiff();
    let mut random = ChaCha8Rng::seed_from_u64(options.seed);
    let data = TrainingData::new(catalog, pairings, options, &mut random)?;
    let mut draft = Draft::new(&data.dataset, options);
    if options.ratings.is_some() {
        draft.aspects = Some(aspects::fit(&data, &draft, options, device)?);
    }
    let mut outcome = Outcome::default();
    if !data.training.is_empty() {
        outcome = fit_styling(&data, &mut draft, options, device, random, &mut on_epoch)?;
    }
    Ok(Trained {
        model: draft.model(device),
        valid_auc: outcome.valid_auc.unwrap_or(f64::NAN),
        epoch: outcome.epoch,
        pairs: outcome.pairs,
        ratings: data.rated.len(),
        skipped: data.dataset.skipped,
    })
}

/// How the styling was learned. The fields are those of [`Trained`].
#[derive(Default)]
struct Outcome {
    valid_auc: Option<f64>,
    epoch: usize,
    pairs: usize,
}

/// Learns a styling block, and adds it to the draft with everything else that comes from pairs.
fn fit_styling(
    data: &TrainingData,
    draft: &mut Draft,
    options: &TrainOptions,
    device: &Device,
    mut random: ChaCha8Rng,
    on_epoch: &mut dyn FnMut(&Epoch) -> ControlFlow<()>,
) -> Result<Outcome> {
    let dataset = &data.dataset;
    let examples = Examples::new(dataset, &data.training);
    let validation = data.validation(&examples, options, &mut random)?;
    let inputs = draft.inputs.clone();
    let start = draft.block_to_tune(examples.commonest_roles());
    let mut run = Run {
        data: dataset,
        examples: &examples,
        inputs: &inputs,
        start: start.as_ref(),
        options,
        device,
        random,
    };
    let mut fitted = run.fit(&validation.cases, on_epoch)?;

    // A fine-tuned block scores only those pairs of roles on which it proved itself.
    let mut adopting = examples.role_pairs();
    let block = draft.add_block(fitted.towers.clone());
    if let Some(start) = &options.start {
        let tuned = draft.with_block(block, &adopting).model(device);
        let improved = styling::improved_roles(dataset, &validation.cases, start, &tuned)?;
        adopting.retain(|&[first, second]| {
            improved.contains(&[first, second]) || !start.can_score(first, second)
        });
    }
    *draft = draft.with_block(block, &adopting);
    let valid_auc =
        calibrate::against_random(draft, dataset, &validation.cases, &adopting, device)?;
    let model = draft.model(device);
    draft.outfit = calibrate::outfits(
        &model,
        dataset,
        &data.held_out,
        &validation.pool,
        &mut run.random,
    );

    let scores = ItemScores::new(&model, dataset);
    for pair in &mut draft.pairs {
        if adopting.contains(&pair.roles) {
            pair.prototypes = match fitted.prototypes.remove(&pair.roles) {
                Some(learned_with_the_towers) => learned_with_the_towers,
                None => run.factorise(pair.roles, &scores)?,
            };
        }
    }
    count(draft, &examples, data);

    let epoch = if adopting.is_empty() { 0 } else { fitted.epoch };
    let mut pairs = examples.len();
    if options.refit && epoch > 0 {
        let everything = Examples::new(dataset, &[&data.training[..], &data.held_out[..]].concat());
        let options = options.clone().epochs(epoch);
        let mut run = Run {
            examples: &everything,
            options: &options,
            ..run
        };
        // Nothing is held out now, so the reports repeat the AUC of the first run.
        let refitted = run.fit(&[], &mut |epoch| {
            on_epoch(&Epoch {
                valid_auc,
                ..*epoch
            })
        })?;
        draft.replace_block(block, refitted.towers);
        pairs = everything.len();
    }
    Ok(Outcome {
        valid_auc: Some(valid_auc),
        epoch,
        pairs,
    })
}

/// Counts which elements the garments have, and which categories and colours are worn together.
fn count(draft: &mut Draft, examples: &Examples, data: &TrainingData) {
    let mut keys = Vec::new();
    for item in &data.dataset.items {
        draft.frequencies.count(&item.garment);
        keys.push(Keys::of(&item.garment));
    }
    draft.counts = Counts::default();
    for example in examples.iter() {
        let [first, second] = example.pair;
        draft
            .counts
            .add(keys[first as usize], keys[second as usize]);
    }
}

/// Pairs of roles, each with the lower first.
type RolePairs = BTreeSet<[usize; 2]>;
