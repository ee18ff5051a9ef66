//! Evens out the dimensions before vectors are rounded to bytes.
//!
//! All the elements of a vector are rounded with one step, so its largest sets the error of the
//! rest. Dividing a dimension of the items by some factor, and multiplying that of the queries by
//! it, changes no score. It can make both sides even, though, which halves the error.

/// The sizes of the items' dimensions are taken from at most about this many items.
const SAMPLE: usize = 256;
/// A dimension counts as at least this share of the largest, so that no factor is extreme.
const LEAST_SHARE: f32 = 0.02;

#[derive(Clone, Debug)]
pub struct Balance {
    /// One for each dimension.
    factors: Vec<f32>,
}

impl Balance {
    /// `queries` are a few of the kind that will be asked. Other queries get the same answers,
    /// only more slowly.
    pub fn new(width: usize, latents: &[f32], queries: &[f32]) -> Self {
        let step = (latents.len() / width).div_ceil(SAMPLE).max(1);
        let mut lowest = vec![f32::INFINITY; width];
        let mut highest = vec![f32::NEG_INFINITY; width];
        for latent in latents.chunks(width).step_by(step) {
            for (dimension, &value) in latent.iter().enumerate() {
                lowest[dimension] = lowest[dimension].min(value);
                highest[dimension] = highest[dimension].max(value);
            }
        }
        let mut squares = vec![0.0; width];
        for query in queries.chunks(width) {
            for (sum, value) in squares.iter_mut().zip(query) {
                *sum += value * value;
            }
        }
        let ranges = highest.iter().zip(lowest).map(|(high, low)| high - low);
        let item_sizes = as_shares(ranges.collect());
        let query_sizes = as_shares(squares.into_iter().map(f32::sqrt).collect());
        let mut factors = Vec::with_capacity(width);
        for (item_size, query_size) in item_sizes.into_iter().zip(query_sizes) {
            factors.push((item_size / query_size).sqrt());
        }
        Self { factors }
    }

    /// The balanced form of some items' vectors, one after another.
    pub fn items(&self, latents: &[f32]) -> Vec<f32> {
        let mut balanced = latents.to_vec();
        for latent in balanced.chunks_mut(self.factors.len()) {
            for (value, factor) in latent.iter_mut().zip(&self.factors) {
                *value /= factor;
            }
        }
        balanced
    }

    /// The balanced form of a query's vector.
    pub fn query(&self, vector: &[f32]) -> Vec<f32> {
        let pairs = vector.iter().zip(&self.factors);
        pairs.map(|(value, factor)| value * factor).collect()
    }
}

/// Each size as a share of the largest. With nothing to go by, they are all alike.
fn as_shares(mut sizes: Vec<f32>) -> Vec<f32> {
    let largest = sizes.iter().copied().fold(0.0, f32::max);
    for size in &mut sizes {
        *size = if largest.is_normal() {
            (*size / largest).max(LEAST_SHARE)
        } else {
            1.0
        };
    }
    sizes
}
