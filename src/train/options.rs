//! The settings of a training run.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::catalog::Pairings;
use crate::error::{Result, require};
use crate::model::{CompatibilityModel, Recipe};
use crate::progress::Cancel;
use crate::ratings::Ratings;

/// Settings for [`train`](crate::train). Start from a recipe's, and change any of them.
///
/// ```
/// let options = sartor::TrainOptions::new(sartor::Recipe::Paper).seed(7).epochs(20);
/// ```
///
/// The serde form leaves out `validation`, `ratings`, `start` and `cancel`. Any other setting that
/// is missing from it takes the default recipe's value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The form of the towers and their inputs.
    pub recipe: Recipe,
    /// All of a run's randomness comes from this.
    pub seed: u64,
    /// The number of latent dimensions that are learned from pairs and outfits.
    pub width: usize,
    /// The most passes over the pairs.
    pub epochs: usize,
    /// Stops after this many epochs with no better validation AUC.
    pub patience: usize,
    /// Pairs in a step.
    pub batch: usize,
    /// Whether every other item of a batch is a negative. If not, a pair has one on each side.
    pub batch_negatives: bool,
    /// Adam's step size.
    pub learning_rate: f32,
    /// Decoupled weight decay on the towers.
    pub weight_decay: f32,
    /// The share of inputs dropped in each step.
    pub dropout: f32,
    /// Prototypes of each kind, for each pair of roles.
    pub prototypes: usize,
    /// mu, the weight of the prototypes' BPR loss. At 0 they do not affect the towers, and are
    /// learned after them.
    pub prototype_weight: f32,
    /// nu, the weight of the factorisation loss.
    pub factorisation_weight: f32,
    /// What to stop early and calibrate on. Without it, part of the training data is split off.
    #[serde(skip)]
    pub validation: Option<Pairings>,
    /// The size of that part.
    pub validation_share: f32,
    /// Trains again on everything, that part included, for as many epochs as were best without it.
    /// The calibration is kept. It doubles the time, and ranks a little better.
    pub refit: bool,
    /// A run is refused if it can use less than this share of the items that its rows list.
    pub least_share_used: f32,
    /// Rated pairs, from which the model learns its [`Aspect`](crate::Aspect)s and its verdicts.
    #[serde(skip)]
    pub ratings: Option<Ratings>,
    /// With ratings, the line for a clash is drawn so that no more than this share of the good
    /// pairs fall below it. A pair that is likelier to go than not is never a clash.
    pub good_pairs_flagged: f32,
    /// A model to fine-tune. Its schema, recipe, width and number of prototypes are kept. So are its
    /// aspects, unless there are ratings.
    #[serde(skip)]
    pub start: Option<CompatibilityModel>,
    /// Stops the run from another thread.
    #[serde(skip)]
    pub cancel: Cancel,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self::new(Recipe::Default)
    }
}

impl TrainOptions {
    /// The settings of a recipe.
    pub fn new(recipe: Recipe) -> Self {
        let default = Self {
            recipe,
            seed: 0,
            width: 64,
            epochs: 60,
            patience: 5,
            batch: 128,
            batch_negatives: true,
            learning_rate: 0.003,
            weight_decay: 0.2,
            dropout: 0.1,
            prototypes: 16,
            prototype_weight: 0.0,
            factorisation_weight: 0.1,
            validation: None,
            validation_share: 0.1,
            refit: false,
            least_share_used: 0.5,
            ratings: None,
            good_pairs_flagged: 0.02,
            start: None,
            cancel: Cancel::new(),
        };
        match recipe {
            Recipe::Default => default,
            Recipe::Paper => Self {
                width: 256,
                epochs: 100,
                patience: 8,
                batch: 64,
                batch_negatives: false,
                learning_rate: 0.001,
                weight_decay: 0.01,
                dropout: 0.0,
                prototypes: 60,
                prototype_weight: 0.2,
                ..default
            },
        }
    }

    /// Settings that adapt a model, such as the built-in one, to a few hundred pairs or more.
    pub fn fine_tuning(model: &CompatibilityModel) -> Self {
        Self {
            start: Some(model.clone()),
            validation_share: 0.2,
            ..Self::new(model.recipe())
        }
    }

    /// Sets [`seed`](Self#structfield.seed).
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets [`width`](Self#structfield.width).
    pub fn width(mut self, width: usize) -> Self {
        self.width = width;
        self
    }

    /// Sets [`epochs`](Self#structfield.epochs).
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.epochs = epochs;
        self
    }

    /// Sets [`patience`](Self#structfield.patience).
    pub fn patience(mut self, patience: usize) -> Self {
        self.patience = patience;
        self
    }

    /// Sets [`batch`](Self#structfield.batch).
    pub fn batch(mut self, batch: usize) -> Self {
        self.batch = batch;
        self
    }

    /// Sets [`batch_negatives`](Self#structfield.batch_negatives).
    pub fn batch_negatives(mut self, batch_negatives: bool) -> Self {
        self.batch_negatives = batch_negatives;
        self
    }

    /// Sets [`learning_rate`](Self#structfield.learning_rate).
    pub fn learning_rate(mut self, learning_rate: f32) -> Self {
        self.learning_rate = learning_rate;
        self
    }

    /// Sets [`weight_decay`](Self#structfield.weight_decay).
    pub fn weight_decay(mut self, weight_decay: f32) -> Self {
        self.weight_decay = weight_decay;
        self
    }

    /// Sets [`dropout`](Self#structfield.dropout).
    pub fn dropout(mut self, dropout: f32) -> Self {
        self.dropout = dropout;
        self
    }

    /// Sets [`prototypes`](Self#structfield.prototypes).
    pub fn prototypes(mut self, prototypes: usize) -> Self {
        self.prototypes = prototypes;
        self
    }

    /// Sets [`prototype_weight`](Self#structfield.prototype_weight).
    pub fn prototype_weight(mut self, prototype_weight: f32) -> Self {
        self.prototype_weight = prototype_weight;
        self
    }

    /// Sets [`factorisation_weight`](Self#structfield.factorisation_weight).
    pub fn factorisation_weight(mut self, factorisation_weight: f32) -> Self {
        self.factorisation_weight = factorisation_weight;
        self
    }

    /// Sets [`validation`](Self#structfield.validation).
    pub fn validation(mut self, validation: Pairings) -> Self {
        self.validation = Some(validation);
        self
    }

    /// Sets [`validation_share`](Self#structfield.validation_share).
    pub fn validation_share(mut self, validation_share: f32) -> Self {
        self.validation_share = validation_share;
        self
    }

    /// Sets [`refit`](Self#structfield.refit).
    pub fn refit(mut self, refit: bool) -> Self {
        self.refit = refit;
        self
    }

    /// Sets [`least_share_used`](Self#structfield.least_share_used).
    pub fn least_share_used(mut self, least_share_used: f32) -> Self {
        self.least_share_used = least_share_used;
        self
    }

    /// Sets [`ratings`](Self#structfield.ratings).
    pub fn ratings(mut self, ratings: Ratings) -> Self {
        self.ratings = Some(ratings);
        self
    }

    /// Sets [`good_pairs_flagged`](Self#structfield.good_pairs_flagged).
    pub fn good_pairs_flagged(mut self, good_pairs_flagged: f32) -> Self {
        self.good_pairs_flagged = good_pairs_flagged;
        self
    }

    /// Sets [`cancel`](Self#structfield.cancel).
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }

    /// Checks every field, and takes what must be kept from `start`.
    pub(super) fn checked(&self) -> Result<Self> {
        check_count("width", self.width, 1..=4096)?;
        check_count("prototypes", self.prototypes, 1..=1024)?;
        check_count("epochs", self.epochs, 1..=100_000)?;
        check_count("patience", self.patience, 1..=100_000)?;
        check_count("batch", self.batch, 2..=4096)?;
        check_fraction("learning_rate", self.learning_rate)?;
        check_fraction("validation_share", self.validation_share)?;
        check_fraction("good_pairs_flagged", self.good_pairs_flagged)?;
        check_weight("weight_decay", self.weight_decay)?;
        check_weight("prototype_weight", self.prototype_weight)?;
        check_weight("factorisation_weight", self.factorisation_weight)?;
        require(
            (0.0..1.0).contains(&self.dropout),
            "dropout",
            "must be at least 0 and below 1",
        )?;
        require(
            !self.refit || self.validation.is_none(),
            "refit",
            "never trains on a validation set that was given",
        )?;
        require(
            (0.0..=1.0).contains(&self.least_share_used),
            "least_share_used",
            "must be from 0 to 1",
        )?;
        require(
            self.ratings.is_none() || self.recipe == Recipe::Default,
            "ratings",
            "the paper's recipe has no place for them",
        )?;
        let mut options = self.clone();
        if let Some(start) = &self.start {
            require(
                start.recipe() == self.recipe,
                "recipe",
                "must be that of the model to start from",
            )?;
            options.width = start.learned().styling_width;
            options.prototypes = start.learned().prototype_count();
        }
        Ok(options)
    }
}

fn check_count(field: &str, count: usize, allowed: RangeInclusive<usize>) -> Result<()> {
    let reason = format!("must be from {} to {}", allowed.start(), allowed.end());
    require(allowed.contains(&count), field, &reason)
}

fn check_fraction(field: &str, value: f32) -> Result<()> {
    let is_fraction = value > 0.0 && value < 1.0;
    require(is_fraction, field, "must be above 0 and below 1")
}

fn check_weight(field: &str, weight: f32) -> Result<()> {
    let is_valid = weight.is_finite() && weight >= 0.0;
    require(is_valid, field, "must be finite and not negative")
}
