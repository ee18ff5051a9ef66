//! What a search needs from a model: one garment as linear functions of its partners' vectors.

use super::{CompatibilityModel, Scale, Score};
use crate::error::Result;
use crate::math;
use crate::representation::SemanticRepresentation;

/// A number that depends linearly on an item's latent vector.
#[derive(Clone, Debug)]
pub(crate) struct Linear {
    pub vector: Vec<f32>,
    pub constant: f32,
}

impl Linear {
    /// The value for the item that has this latent vector.
    pub fn of(&self, latent: &[f32]) -> f32 {
        math::dot(&self.vector, latent) + self.constant
    }
}

/// One garment, made ready to be compared with many items of one role.
#[derive(Clone, Debug)]
pub(crate) struct Probe {
    /// Gives s_ij, which says whether an item goes with the garment.
    pub compatibility: Linear,
    /// Gives how well an item suits this garment especially, which is what lists are ordered by.
    /// It is roughly in log-odds, so it can be added up over the garments of an outfit.
    pub affinity: Linear,
    /// Turns s_ij into a probability and a verdict.
    pub scale: Scale,
}

impl Probe {
    /// The score of the garment with the item that has this latent vector.
    pub fn score(&self, latent: &[f32]) -> Score {
        self.scale.score(self.compatibility.of(latent))
    }
}

impl CompatibilityModel {
    /// The length of an item's latent vector.
    pub(crate) fn width(&self) -> usize {
        let reaches = if self.has_aspects() {
            self.schema().roles().len()
        } else {
            0
        };
        self.learned.towers.width + reaches
    }

    /// Whether it can score garments of these two roles together.
    pub(crate) fn can_score(&self, first_role: usize, second_role: usize) -> bool {
        self.learned.find_pair(first_role, second_role).is_some()
    }

    /// The latent vector of an item that is to be searched. It must be in the model's schema.
    pub(crate) fn encode(&self, garment: &SemanticRepresentation) -> Vec<f32> {
        let learned = &*self.learned;
        let mut latent = self.encode_query(garment);
        if !self.has_aspects() {
            return latent;
        }
        for role in 0..self.schema().roles().len() {
            let mut reach = 0.0;
            if let Some(position) = learned.find_pair(role, garment.role) {
                let block = learned.pairs[position].block;
                reach = learned.spreads[block].reach(&latent[learned.styling_range(block)], role);
            }
            latent.push(reach);
        }
        latent
    }

    /// The start of a garment's latent vector, which is all that [`probe`](Self::probe) needs of a
    /// query. It is cheaper than [`encode`](Self::encode).
    pub(crate) fn encode_query(&self, garment: &SemanticRepresentation) -> Vec<f32> {
        self.learned.towers.latent(&self.learned.inputs, garment)
    }

    /// The score of two garments, each given as its role and its latent vector.
    pub(crate) fn score_latents(&self, roles: [usize; 2], latents: [&[f32]; 2]) -> Result<Score> {
        Ok(self
            .scorer(roles[0], roles[1])?
            .score(latents[0], latents[1]))
    }

    /// Prepares the garment that has this role and latent vector for items of `target_role`.
    pub(crate) fn probe(&self, role: usize, latent: &[f32], target_role: usize) -> Result<Probe> {
        let position = self.pair_position(role, target_role)?;
        let scorer = &self.scorers[position];
        let mut compatibility = scorer.compatibility.given(latent);
        compatibility.vector.resize(self.width(), 0.0);

        let mut affinity = scorer.order.given(latent);
        affinity.vector.resize(self.width(), 0.0);
        if self.has_aspects() {
            // This subtracts the item's reach with the query's role.
            affinity.vector[self.learned.towers.width + role] = -1.0;
        }
        let calibration = self.learned.pairs[position].calibration;
        math::scale(&mut affinity.vector, calibration.slope);
        affinity.constant = calibration.log_odds(affinity.constant);
        Ok(Probe {
            compatibility,
            affinity,
            scale: scorer.scale,
        })
    }
}
