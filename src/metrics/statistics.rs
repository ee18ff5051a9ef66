//! The arithmetic that several evaluations share.

use indexmap::IndexMap;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::dataset::CaseScores;

const RESAMPLES: usize = 400;

/// Figures by their names.
pub type Figures = IndexMap<String, f64>;

/// Sums over some of the data, from which figures are made.
pub trait Tally: Default {
    fn add(&mut self, other: &Self);
    fn figures(&self) -> Figures;
}

/// The figures of all the parts together.
pub fn figures<T: Tally>(parts: &[T]) -> Figures {
    let mut total = T::default();
    for part in parts {
        total.add(part);
    }
    total.figures()
}

/// The 95% interval of each figure, from resampling parts that are independent of each other.
pub fn intervals<T: Tally>(parts: &[T]) -> IndexMap<String, [f64; 2]> {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut resampled: IndexMap<String, Vec<f64>> = IndexMap::new();
    for _ in 0..RESAMPLES {
        let mut total = T::default();
        for _ in parts {
            total.add(&parts[random.random_range(..parts.len())]);
        }
        for (name, value) in total.figures() {
            resampled.entry(name).or_default().push(value);
        }
    }
    let tail = RESAMPLES / 40;
    let mut intervals = IndexMap::new();
    for (name, mut values) in resampled {
        values.sort_by(f64::total_cmp);
        intervals.insert(name, [values[tail], values[RESAMPLES - 1 - tail]]);
    }
    intervals
}

/// One figure's interval. It is NaN if a caller has taken that figure out.
pub fn interval_of(intervals: &IndexMap<String, [f64; 2]>, name: &str) -> [f64; 2] {
    intervals.get(name).copied().unwrap_or([f64::NAN; 2])
}

/// The chance that the positive is among the first `k`, if ties are broken at random.
pub fn recall(case: &CaseScores, k: usize) -> f64 {
    let mut ahead = 0;
    let mut tied = 0;
    for &negative in &case.negatives {
        ahead += usize::from(negative > case.positive);
        tied += usize::from(negative == case.positive);
    }
    (k.saturating_sub(ahead) as f64 / (tied + 1) as f64).min(1.0)
}

/// The chance that a positive scores above a negative, if there are both. A tie counts half.
pub fn auc_between(positives: &[f32], negatives: &[f32]) -> Option<f64> {
    let mut negatives = negatives.to_vec();
    negatives.sort_by(f32::total_cmp);
    let mut doubled_wins = 0;
    for &positive in positives {
        doubled_wins += negatives.partition_point(|&negative| negative < positive);
        doubled_wins += negatives.partition_point(|&negative| negative <= positive);
    }
    share(doubled_wins, 2 * positives.len() * negatives.len())
}

/// A part of a whole, unless the whole is nothing.
pub fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

/// A figure for a table, or a dash where there is none.
pub fn or_dash(figure: impl Into<Option<f64>>) -> String {
    match figure.into() {
        Some(figure) if !figure.is_nan() => format!("{figure:.3}"),
        _ => "-".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_are_shared() {
        let case = CaseScores {
            positive: 1.0,
            negatives: vec![2.0, 1.0, 0.0],
        };
        assert_eq!(case.wins(), 1.5);
        assert_eq!([1, 2, 3].map(|k| recall(&case, k)), [0.0, 0.5, 1.0]);
        assert_eq!(auc_between(&[0.9, 0.5], &[0.5, 0.1]), Some(3.5 / 4.0));
        assert_eq!(auc_between(&[0.9], &[]), None);
    }

    #[derive(Default)]
    struct Tosses {
        heads: f64,
        count: f64,
    }

    impl Tally for Tosses {
        fn add(&mut self, other: &Self) {
            self.heads += other.heads;
            self.count += other.count;
        }

        fn figures(&self) -> Figures {
            Figures::from([("heads".into(), self.heads / self.count)])
        }
    }

    #[test]
    fn the_interval_is_about_two_standard_errors() {
        let mut tosses = Vec::new();
        for toss in 0..400 {
            let heads = f64::from(toss % 2);
            tosses.push(Tosses { heads, count: 1.0 });
        }
        assert_eq!(figures(&tosses)["heads"], 0.5);
        let [low, high] = intervals(&tosses)["heads"];
        assert!((high - low - 0.098).abs() < 0.015, "{low} to {high}");
    }
}
