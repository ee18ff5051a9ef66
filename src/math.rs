//! Arithmetic on plain slices.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rten_simd::SimdOp;

/// Wide enough that the compiler fills the vector registers of any target.
const LANES: usize = 16;

/// The sum of a term for each two values. It is written so that the compiler uses vector
/// instructions, and it adds in the same order on every machine.
fn sum_of_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a_chunks, a_tail) = a.as_chunks::<LANES>();
    let (b_chunks, b_tail) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let mut quarters = [0.0; 4];
    for quarter in sums.as_chunks::<4>().0 {
        for lane in 0..4 {
            quarters[lane] += quarter[lane];
        }
    }
    let tail: f32 = a_tail.iter().zip(b_tail).map(|(&a, &b)| term(a, b)).sum();
    // If the compiler can see this last sum, it narrows the loop above to two lanes.
    let [a, b, c, d] = std::hint::black_box(quarters);
    a + b + c + d + tail
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_of_pairs(a, b, |a, b| a * b)
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_of_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `sum += factor * row`
#[inline(always)]
pub fn add_scaled(sum: &mut [f32], factor: f32, row: &[f32]) {
    for (sum, value) in sum.iter_mut().zip(row) {
        *sum += factor * value;
    }
}

pub fn scale(values: &mut [f32], factor: f32) {
    for value in values {
        *value *= factor;
    }
}

pub fn normalise(values: &mut [f32]) {
    scale(values, dot(values, values).sqrt().recip());
}

pub fn softmax(logits: &mut [f32]) {
    rten_vecmath::Softmax::new_mut(logits).dispatch();
}

pub fn sigmoid(x: f32) -> f32 {
    1.0 / (1.0 + (-x).exp())
}

/// As [`sigmoid`], for sums and differences that would lose too much in `f32`.
pub fn sigmoid_f64(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// The inverse of [`sigmoid`]. It stays finite at 0 and at 1.
pub fn log_odds(probability: f32) -> f32 {
    let probability = probability.clamp(1e-6, 1.0 - 1e-6);
    (probability / (1.0 - probability)).ln()
}

/// The position of the largest value; the first of equals.
pub fn argmax(values: impl IntoIterator<Item = f32>) -> Option<usize> {
    let mut best = None;
    let mut largest = 0.0;
    for (position, value) in values.into_iter().enumerate() {
        if best.is_none() || value > largest {
            best = Some(position);
            largest = value;
        }
    }
    best
}

/// Weights for a new layer, drawn evenly from `-bound` to `bound`, which must be positive.
pub fn random_weights(count: usize, bound: f32, random: &mut ChaCha8Rng) -> Vec<f32> {
    let mut weights = Vec::with_capacity(count);
    for _ in 0..count {
        weights.push(random.random_range(-bound..bound));
    }
    weights
}

/// A digest that stays the same between releases and machines.
pub fn fingerprint(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u64 {
    use sha2::Digest;
    let mut digest = sha2::Sha256::new();
    for part in parts {
        digest.update((part.as_ref().len() as u64).to_le_bytes());
        digest.update(part);
    }
    u64::from_le_bytes(bytemuck::pod_read_unaligned(&digest.finalize()[..8]))
}

/// Adds to `sum` each row times its factor. Each row is as long as `sum`.
pub fn add_product(sum: &mut [f32], factors: &[f32], rows: &[f32]) {
    Product { sum, factors, rows }.dispatch();
}

/// Plain loops, which `dispatch` compiles for the widest vectors that the CPU has.
struct Product<'a> {
    sum: &'a mut [f32],
    factors: &'a [f32],
    rows: &'a [f32],
}

impl Product<'_> {
    /// The results for the `N` columns from `start` on. They stay in registers while every row is
    /// added to them.
    #[inline(always)]
    fn block<const N: usize>(&self, start: usize) -> [f32; N] {
        let width = self.sum.len();
        let mut sums = [0.0; N];
        sums.copy_from_slice(&self.sum[start..][..N]);
        for (row, &factor) in self.factors.iter().enumerate() {
            if factor != 0.0 {
                add_scaled(&mut sums, factor, &self.rows[row * width + start..][..N]);
            }
        }
        sums
    }

    /// Does blocks of `N` columns from `start` on, as far as `end`, and returns where they stop.
    #[inline(always)]
    fn add_blocks<const N: usize>(&mut self, mut start: usize, end: usize) -> usize {
        while start + N <= end {
            let sums = self.block::<N>(start);
            self.sum[start..][..N].copy_from_slice(&sums);
            start += N;
        }
        start
    }
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: rten_simd::Isa>(mut self, _: I) {
        const BLOCK: usize = 2 * LANES;
        let width = self.sum.len();
        if width < BLOCK {
            self.add_blocks::<1>(0, width);
            return;
        }
        // A whole block is faster than a part of one, so the last overlaps the one before it. It
        // is worked out first, while the sums that they share are still unchanged.
        let last = self.block::<BLOCK>(width - BLOCK);
        let done = self.add_blocks::<{ 2 * BLOCK }>(0, width - 1);
        self.add_blocks::<BLOCK>(done, width - 1);
        self.sum[width - BLOCK..].copy_from_slice(&last);
    }
}

#[test]
fn a_product_of_any_width_is_the_plain_sum() {
    let factors = [2.0, 0.0, -1.0];
    for width in 0..140 {
        let rows: Vec<f32> = (0..3 * width).map(|number| number as f32).collect();
        let mut sum = vec![1.0; width];
        add_product(&mut sum, &factors, &rows);
        for column in 0..width {
            assert_eq!(
                sum[column],
                1.0 + 2.0 * rows[column] - rows[2 * width + column]
            );
        }
    }
}
