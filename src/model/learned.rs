//! Everything that training produces, and where each part is in a latent vector.
//!
//! A latent vector has these parts, in this order:
//!
//! 1. One or more styling blocks, learned from pairs and outfits. A new model has one. Fine-tuning
//!    adds another if some pairs of roles gained from it and others have to stay as they were.
//! 2. The aspects, in a model that was trained on ratings.
//! 3. In such a model, the garment's reach with each role (see [`spread`](super::spread)). The
//!    towers do not give this part, and only items that are searched need it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::aspects::{ASPECT_COUNT, ASPECT_WIDTH, Aspects};
use super::calibration::{Calibration, OutfitCalibration};
use super::counts::Counts;
use super::frequencies::ElementFrequencies;
use super::inputs::Inputs;
use super::prototype::PrototypeMatrices;
use super::spread::Spread;
use super::towers::Towers;
use crate::schema::Schema;

#[derive(Clone, Debug)]
pub struct Learned {
    pub schema: Schema,
    pub inputs: Inputs,
    pub towers: Towers,
    /// The width of one styling block.
    pub styling_width: usize,
    pub aspects: Option<Aspects>,
    /// One for each styling block if there are aspects, and otherwise none.
    pub spreads: Vec<Spread>,
    pub pairs: Vec<RolePair>,
    pub outfit: OutfitCalibration,
    pub frequencies: ElementFrequencies,
    pub counts: Counts,
}

/// What a model learned about two roles that are worn together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RolePair {
    /// The lower first.
    pub roles: [usize; 2],
    /// Which styling block scores them.
    #[serde(default)]
    pub block: usize,
    /// Turns the score that lists are ordered by into log-odds against a random partner.
    pub calibration: Calibration,
    /// In a model without aspects, a pair is a clash if those log-odds are below this.
    #[serde(default = "cautious_clash_log_odds")]
    pub clash_log_odds: f32,
    #[serde(skip)]
    pub prototypes: PrototypeMatrices,
}

/// The line for a model that has no held-out pairs to draw it from, as in format version 1.
///
/// If calibrated log-odds are normally distributed, those of real pairs have a mean of d²/2 and a
/// standard deviation of d, where d says how good the model is. Their fifth percentile is then
/// d²/2 - 1.645 d, which is never below this value.
pub fn cautious_clash_log_odds() -> f32 {
    -1.353
}

impl Learned {
    /// The position of two roles in `pairs`.
    pub fn find_pair(&self, first_role: usize, second_role: usize) -> Option<usize> {
        let roles = [first_role.min(second_role), first_role.max(second_role)];
        self.pairs.iter().position(|pair| pair.roles == roles)
    }

    /// Where a styling block is in a latent vector.
    pub fn styling_range(&self, block: usize) -> Range<usize> {
        block * self.styling_width..(block + 1) * self.styling_width
    }

    /// Where the aspects are in a latent vector. The range is empty if there are none.
    pub fn aspects_range(&self) -> Range<usize> {
        let width = match self.aspects {
            Some(_) => ASPECT_COUNT * ASPECT_WIDTH,
            None => 0,
        };
        self.towers.width - width..self.towers.width
    }

    /// How many styling blocks there are.
    pub fn block_count(&self) -> usize {
        self.aspects_range().start / self.styling_width
    }

    /// How many prototypes of each kind there are for each pair of roles.
    pub fn prototype_count(&self) -> usize {
        self.pairs[0].prototypes.compatible.len() / (2 * self.schema.dimensions())
    }
}
