//! The settings of a training run.

use crate::catalog::Pairings;
use crate::error::{Result, require};
use crate::model::{CompatibilityModel, Recipe};

/// Settings for [`train`](crate::train). Start from a recipe's, and change any field.
///
/// ```
/// let mut options = sartor::TrainOptions::new(sartor::Recipe::Paper);
/// options.seed = 7;
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The form of the towers and their inputs.
    pub recipe: Recipe,
    /// All of a run's randomness comes from this.
    pub seed: u64,
    /// The size of the latent space.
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
    pub validation: Option<Pairings>,
    /// The size of that part.
    pub validation_share: f32,
    /// Trains again on everything, that part included, for as many epochs as were best without it.
    /// The calibration is kept. It doubles the time, and ranks a little better.
    pub refit: bool,
    /// A model to fine-tune. Its schema, recipe, width and number of prototypes are kept.
    pub start: Option<CompatibilityModel>,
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
            start: None,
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

    /// Checks every field, and takes what must be kept from `start`.
    pub(super) fn checked(&self) -> Result<Self> {
        for (field, value, most) in [
            ("width", self.width, 4096),
            ("prototypes", self.prototypes, 1024),
            ("epochs", self.epochs, 100_000),
            ("patience", self.patience, 100_000),
        ] {
            require(
                (1..=most).contains(&value),
                field,
                &format!("must be from 1 to {most}"),
            )?;
        }
        require(
            (2..=4096).contains(&self.batch),
            "batch",
            "must be from 2 to 4096",
        )?;
        for (field, value) in [
            ("learning_rate", self.learning_rate),
            ("validation_share", self.validation_share),
        ] {
            require(
                value > 0.0 && value < 1.0,
                field,
                "must be above 0 and below 1",
            )?;
        }
        require(
            (0.0..1.0).contains(&self.dropout),
            "dropout",
            "must be at least 0 and below 1",
        )?;
        for (field, value) in [
            ("weight_decay", self.weight_decay),
            ("prototype_weight", self.prototype_weight),
            ("factorisation_weight", self.factorisation_weight),
        ] {
            require(
                value.is_finite() && value >= 0.0,
                field,
                "must be finite and not negative",
            )?;
        }
        require(
            !self.refit || self.validation.is_none(),
            "refit",
            "never trains on a validation set that was given",
        )?;
        let mut options = self.clone();
        if let Some(start) = &self.start {
            require(
                start.recipe() == self.recipe,
                "recipe",
                "must be that of the model to start from",
            )?;
            (options.width, options.prototypes) =
                (start.learned.towers.width, start.learned.prototype_count());
        }
        Ok(options)
    }
}
