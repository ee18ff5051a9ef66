//! How good a model or a classifier is.

mod attributes;
mod blanks;
pub(crate) mod dataset;
mod ranking;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub use attributes::{AttributeEvaluation, AttributeFigures, evaluate_attributes};
pub use blanks::{BlanksEvaluation, evaluate_blanks};
pub(crate) use ranking::cases_auc;
pub use ranking::{Evaluation, evaluate};

/// 1 if the positive scores higher, and a half for a tie.
pub(crate) fn win(positive: f32, negative: f32) -> f64 {
    match positive.partial_cmp(&negative) {
        Some(std::cmp::Ordering::Greater) => 1.0,
        Some(std::cmp::Ordering::Equal) => 0.5,
        _ => 0.0,
    }
}

/// The chance that the positive is in the first `k`, if ties are broken at random.
fn recall(positive: f32, negatives: &[f32], k: usize) -> f64 {
    let count = |outcome| {
        negatives
            .iter()
            .filter(|&&negative| win(positive, negative) == outcome)
            .count()
    };
    (k.saturating_sub(count(0.0)) as f64 / (count(0.5) + 1) as f64).min(1.0)
}

/// Figures made from sums over independent clusters, each with its 95% bootstrap interval.
fn estimate<const S: usize, const F: usize>(
    clusters: &[[f64; S]],
    figures: impl Fn([f64; S]) -> [f64; F],
) -> [(f64, [f64; 2]); F] {
    const RESAMPLES: usize = 400;
    let add = |sums: [f64; S], cluster: &[f64; S]| std::array::from_fn(|i| sums[i] + cluster[i]);
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut resample = |_| {
        figures(
            clusters
                .iter()
                .map(|_| &clusters[random.random_range(..clusters.len())])
                .fold([0.0; S], add),
        )
    };
    let (resamples, values): (Vec<_>, _) = (
        (0..RESAMPLES).map(&mut resample).collect(),
        figures(clusters.iter().fold([0.0; S], add)),
    );
    std::array::from_fn(|figure| {
        let mut sorted: Vec<_> = resamples.iter().map(|resample| resample[figure]).collect();
        sorted.sort_by(f64::total_cmp);
        (
            values[figure],
            [
                sorted[RESAMPLES / 40],
                sorted[RESAMPLES - 1 - RESAMPLES / 40],
            ],
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_shared() {
        assert_eq!(
            [win(2.0, 1.0), win(1.0, 1.0), win(0.0, 1.0)],
            [1.0, 0.5, 0.0]
        );
        assert_eq!(
            [1, 2, 3].map(|k| recall(1.0, &[2.0, 1.0, 0.0], k)),
            [0.0, 0.5, 1.0]
        );
    }

    #[test]
    fn the_interval_is_about_two_standard_errors() {
        let tosses: Vec<_> = (0..400).map(|toss| [f64::from(toss % 2), 1.0]).collect();
        let [(value, [low, high])] = estimate(&tosses, |[heads, count]| [heads / count]);
        assert_eq!(value, 0.5);
        assert!((high - low - 0.098).abs() < 0.015, "{low} to {high}");
    }
}
