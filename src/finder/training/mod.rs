//! Trains a [`GarmentFinder`].

mod examples;
mod learn;
mod masked;
mod views;

use std::path::PathBuf;

use half::vec::HalfFloatVecExt;
use serde::{Deserialize, Serialize};

use super::GarmentFinder;
use crate::encoder::Encoder;
use crate::error::{Result, require};
use crate::progress::Cancel;
pub use masked::{MaskedGarment, MaskedPhoto};

/// Settings for [`GarmentFinder::train`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct FinderOptions {
    epochs: usize,
    seed: u64,
    #[serde(skip)]
    cancel: Cancel,
}

impl Default for FinderOptions {
    fn default() -> Self {
        Self {
            epochs: 12,
            seed: 0,
            cancel: Cancel::new(),
        }
    }
}

impl FinderOptions {
    /// The settings that the built-in finder was trained with.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many times the network sees each view of each photo.
    pub fn epochs(mut self, epochs: usize) -> Self {
        self.epochs = epochs;
        self
    }

    /// Decides the views, the starting weights and the order of the examples.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Lets another thread stop the training.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }
}

impl GarmentFinder {
    /// Trains a finder on photos of people, and on packshots, in which it learns to find nothing.
    ///
    /// Each person's photo is encoded in six variations, which take 5.4 MB of memory together.
    pub fn train(
        encoder: &Encoder,
        people: &[MaskedPhoto],
        packshots: &[PathBuf],
        options: &FinderOptions,
    ) -> Result<Self> {
        require(!people.is_empty(), "people", "there must be at least one")?;
        require(
            !packshots.is_empty(),
            "packshots",
            "there must be at least one",
        )?;
        require(
            (1..=1000).contains(&options.epochs),
            "epochs",
            "must be from 1 to 1000",
        )?;
        let examples = examples::encode(encoder, people, packshots, options.seed, &options.cancel)?;
        let device = encoder.device().clone().without_autodiff();
        let weights = learn::network(&examples, options, &device)?;
        let weights = weights.try_map(|matrix| Ok(Vec::from_f32_slice(matrix)))?;
        let gate = learn::gate(&examples, &device)?;
        Self::new(encoder.checksum()?, weights, gate, &device)
    }
}
