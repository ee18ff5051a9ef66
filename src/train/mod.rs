//! From pairs, triplets or outfits to a model.

mod batches;
mod calibrate;
mod curves;
mod losses;
mod network;
mod options;
mod prototypes;
mod run;

use std::collections::HashSet;
use std::ops::ControlFlow;

use burn::tensor::Device;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use crate::catalog::{Catalog, Pairings};
use crate::error::{Error, Result};
use crate::metrics::dataset::{Case, Dataset, Latents, Pool};
use crate::model::counts::Counts;
use crate::model::usual::Usual;
use crate::model::{CompatibilityModel, Learned, RolePair};
use batches::Examples;
pub use options::TrainOptions;
use run::{Fitted, Run};

/// A report after each epoch.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Epoch {
    /// From 1.
    pub number: usize,
    /// The AUC on the validation pairs.
    pub valid_auc: f64,
}

/// A trained model, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: CompatibilityModel,
    /// Its AUC on the pairs that chose the epoch, which flatters it a little.
    pub valid_auc: f64,
    /// The epoch that was kept. 0 means that fine-tuning found nothing better than its start.
    pub epoch: usize,
    /// Distinct pairs that it was trained on.
    pub pairs: usize,
    /// Rows that were of unknown or undescribed items, or had no two that are worn together.
    pub skipped: usize,
}

/// Trains a model on a described catalogue. The same seed gives the same model on one device.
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

/// As [`train`], with a callback after each epoch. If it breaks, the result is [`Error::Cancelled`].
pub fn train_with(
    catalog: &Catalog,
    pairings: &Pairings,
    options: &TrainOptions,
    device: &Device,
    mut on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
) -> Result<Trained> {
    let (options, mut random) = (&options.checked()?, ChaCha8Rng::seed_from_u64(options.seed));
    let schema = options
        .start
        .as_ref()
        .map(CompatibilityModel::schema)
        .or(catalog.schema());
    let mut data = Dataset::new(
        catalog,
        schema.ok_or_else(|| Error::Empty("the catalogue has not been described".into()))?,
    );
    let sets = data.add(pairings, true)?;
    let (sets, held) = match &options.validation {
        Some(validation) => (sets, data.add(validation, true)?),
        None => batches::split(sets, options.validation_share, &mut random),
    };
    let examples = Examples::new(&data, &sets);
    let (seen, roles): (HashSet<_>, _) = (
        examples.iter().map(|example| example.pair).collect(),
        examples.role_pairs(),
    );
    // Negatives come from the held-out pairs, as unseen as the positives, if there are enough.
    let pool = Pool::new(
        &data,
        held.iter().chain(sets.iter().filter(|_| held.len() < 100)),
    );
    let unseen = |pair: [u32; 2]| {
        (options.validation.is_some() || !seen.contains(&pair))
            && roles.contains(&pair.map(|item| data.role(item)))
    };
    let cases = data.cases(&held, unseen, &pool, &mut random);
    if cases.is_empty() {
        return Err(Error::Empty(format!(
            "{} pairs are too few to hold some out with negatives; give more, or a validation set",
            seen.len()
        )));
    }
    let mut run = Run {
        data: &data,
        examples: &examples,
        options,
        device: device.clone().without_autodiff(),
        random,
    };
    let fitted = run.fit(&cases, &mut on_epoch)?;
    let (valid_auc, epoch) = (fitted.auc, fitted.epoch);
    let model = CompatibilityModel::new(assemble(&mut run, fitted, &cases)?, device);
    let outfit = calibrate::outfits(&model, &data, &held, &pool, &mut run.random);
    let mut learned = Learned {
        outfit,
        ..std::sync::Arc::unwrap_or_clone(model.learned)
    };
    if options.refit && epoch > 0 {
        let (examples, options) = (
            Examples::new(&data, &Vec::from_iter(sets.into_iter().chain(held))),
            TrainOptions {
                epochs: epoch,
                ..options.clone()
            },
        );
        let mut run = Run {
            examples: &examples,
            options: &options,
            ..run
        };
        learned.towers = run
            .fit(&[], &mut |epoch| {
                on_epoch(&Epoch {
                    valid_auc,
                    ..*epoch
                })
            })?
            .towers;
    }
    Ok(Trained {
        model: CompatibilityModel::new(learned, device),
        valid_auc,
        epoch,
        pairs: seen.len(),
        skipped: data.skipped,
    })
}

/// Adds to the towers what else a model holds. What fine-tuning did not see is kept from its start.
fn assemble(
    run: &mut Run,
    Fitted {
        towers,
        mut prototypes,
        ..
    }: Fitted,
    cases: &[Case],
) -> Result<Learned> {
    let (data, start) = (run.data, run.options.start.as_ref());
    let latents = Latents::new(data, &towers, |_| true);
    let score = |first, second| latents.score(first, second);
    let pooled = calibrate::pairs(cases.iter(), score, None);
    let mut pairs = Vec::new();
    for roles in run.examples.role_pairs() {
        let of_roles = |case: &&Case| {
            [[case.anchor, case.positive], [case.positive, case.anchor]]
                .iter()
                .any(|pair| pair.map(|item| data.role(item)) == roles)
        };
        let old = start.and_then(|start| start.find_pair(roles[0], roles[1]));
        let calibration = calibrate::pairs(
            cases.iter().filter(of_roles),
            score,
            Some(old.map_or(pooled, |old| old.calibration)),
        );
        let prototypes = prototypes
            .remove(&roles)
            .map_or_else(|| run.factorise(roles, &latents), Ok)?;
        pairs.push(RolePair {
            roles,
            calibration,
            prototypes,
        });
    }
    let mut usual = start.map_or_else(
        || Usual::empty(data.schema),
        |start| start.learned.usual.clone(),
    );
    data.items
        .iter()
        .for_each(|item| usual.count(&item.garment));
    if let Some(start) = start.map(|start| &start.learned) {
        let trained = run.examples.role_pairs();
        pairs.extend(
            start
                .pairs
                .iter()
                .filter(|pair| !trained.contains(&pair.roles))
                .cloned(),
        );
    }
    let items: Vec<_> = data
        .items
        .iter()
        .map(|item| (item.id, &*item.garment))
        .collect();
    let counts = Counts::new(
        &items,
        run.examples
            .iter()
            .map(|example| example.pair.map(|item| item as usize)),
    );
    let outfit = start.map(|start| start.learned.outfit).unwrap_or_default();
    Ok(Learned {
        schema: data.schema.clone(),
        towers,
        usual,
        pairs,
        outfit,
        counts,
    })
}
