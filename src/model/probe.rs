//! What a search needs from a model: one garment as linear functions of its partners' vectors.

use super::{CompatibilityModel, OutfitScore, Scale, Score, Verdict};
use crate::error::Result;
use crate::math;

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
    /// The length of a latent vector.
    pub(crate) fn width(&self) -> usize {
        self.learned.towers.width
    }

    /// Whether it can score garments of these two roles together.
    pub(crate) fn can_score(&self, first_role: usize, second_role: usize) -> bool {
        self.find_pair(first_role, second_role).is_some()
    }

    /// Prepares the garment that has this role and latent vector for items of `target_role`.
    pub(crate) fn probe(&self, role: usize, latent: &[f32], target_role: usize) -> Result<Probe> {
        let scale = self.role_pair(role, target_role)?.scale();
        let mut weighted = latent.to_vec();
        math::scale(&mut weighted, scale.calibration.slope);
        Ok(Probe {
            compatibility: Linear {
                vector: latent.to_vec(),
                constant: 0.0,
            },
            affinity: Linear {
                vector: weighted,
                constant: scale.calibration.offset,
            },
            scale,
        })
    }

    /// The score of an outfit of `garments` garments, from the scores of all its pairs.
    pub(crate) fn combine(&self, pairs: &[Score], garments: usize) -> OutfitScore {
        let total: f32 = pairs.iter().map(Score::log_odds).sum();
        let mut score = self.outfit_score(total / pairs.len() as f32, garments);
        if pairs.iter().any(|pair| pair.verdict == Verdict::Clash) {
            score.verdict = Verdict::Clash;
        }
        score
    }
}
