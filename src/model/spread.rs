//! How the styling vectors of each role are spread, which tells how far an item reaches.
//!
//! Ordered by styling alone, a few items would head most lists. An item's reach is the score that
//! it gets with the garments that suit it best. Lists are ordered by the score less the reach, so
//! an item comes first only where it does better than it usually does.

use crate::math;

/// The reach is this many standard deviations above an item's mean score. On held-out outfits, more
/// spreads the lists further and finds the stylist's own choice less often.
const DEVIATIONS: f32 = 1.5;

#[derive(Clone, Debug)]
pub struct Spread {
    pub width: usize,
    /// `[roles, 1 + width, width]`: each role's mean vector, and then its covariance matrix.
    pub moments: Vec<f32>,
}

impl Spread {
    /// Measures the vectors of each role.
    pub fn measure(width: usize, vectors_by_role: &[Vec<Vec<f32>>]) -> Self {
        let mut moments = Vec::new();
        for vectors in vectors_by_role {
            let weight = (vectors.len() as f32).recip();
            let mut mean = vec![0.0; width];
            for vector in vectors {
                math::add_scaled(&mut mean, weight, vector);
            }
            let mut covariance = vec![0.0; width * width];
            for vector in vectors {
                let mut centred = vector.clone();
                math::add_scaled(&mut centred, -1.0, &mean);
                for (row, value) in covariance.chunks_mut(width).zip(&centred) {
                    math::add_scaled(row, weight * value, &centred);
                }
            }
            moments.extend(mean);
            moments.extend(covariance);
        }
        Self { width, moments }
    }

    /// The mean vector of a role.
    pub fn mean(&self, role: usize) -> &[f32] {
        &self.moments[role * (1 + self.width) * self.width..][..self.width]
    }

    /// The reach of the item that has this styling vector, with the garments of a role.
    pub fn reach(&self, vector: &[f32], role: usize) -> f32 {
        let covariance = &self.moments[(role * (1 + self.width) + 1) * self.width..];
        let mut product = vec![0.0; self.width];
        math::add_product(&mut product, vector, covariance);
        let variance = math::dot(&product, vector).max(0.0);
        math::dot(self.mean(role), vector) + DEVIATIONS * variance.sqrt()
    }
}

#[test]
fn the_reach_is_the_mean_score_plus_its_deviations() {
    let spread = Spread::measure(2, &[vec![], vec![vec![1.0, 4.0], vec![3.0, 4.0]]]);
    // The item scores 6 and 10 with those two.
    assert_eq!(spread.reach(&[2.0, 1.0], 1), 8.0 + DEVIATIONS * 2.0);
    assert_eq!(spread.reach(&[2.0, 1.0], 0), 0.0);
}
