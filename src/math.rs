//! Arithmetic on plain slices.

use rten_simd::SimdOp;

/// Wide enough that the compiler fills the vector registers of any target.
const LANES: usize = 16;

fn fold_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_tail), (b, b_tail)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    let tail: f32 = a_tail.iter().zip(b_tail).map(|(&a, &b)| term(a, b)).sum();
    let quarters: [f32; 4] =
        std::array::from_fn(|i| sums[i] + sums[i + 4] + sums[i + 8] + sums[i + 12]);
    quarters.iter().sum::<f32>() + tail
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    fold_pairs(a, b, |a, b| a * b)
}

pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    fold_pairs(a, b, |a, b| (a - b) * (a - b))
}

/// `sum += factor * row`
#[inline(always)]
pub fn add_scaled(sum: &mut [f32], factor: f32, row: &[f32]) {
    sum.iter_mut()
        .zip(row)
        .for_each(|(sum, value)| *sum += factor * value);
}

pub fn scale(values: &mut [f32], factor: f32) {
    values.iter_mut().for_each(|value| *value *= factor);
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

/// The inverse of [`sigmoid`]. It stays finite at 0 and at 1.
pub fn log_odds(probability: f32) -> f32 {
    let probability = probability.clamp(1e-6, 1.0 - 1e-6);
    (probability / (1.0 - probability)).ln()
}

/// The position of the largest value; the first of equals.
pub fn argmax(values: impl IntoIterator<Item = f32>) -> Option<usize> {
    let best = values
        .into_iter()
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map(|(position, _)| position)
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

/// `sum += factors . rows`, where each row is as long as `sum`.
pub fn add_product(sum: &mut [f32], factors: &[f32], rows: &[f32]) {
    struct Product<'a>(&'a mut [f32], &'a [f32], &'a [f32]);
    impl SimdOp for Product<'_> {
        type Output = ();

        /// Plain loops, which dispatch compiles for the widest vectors that the CPU has.
        #[inline(always)]
        fn eval<I: rten_simd::Isa>(self, _: I) {
            const BLOCK: usize = 4 * LANES;
            let (width, Product(sum, factors, rows)) = (self.0.len(), self);
            let (blocks, tail) = sum.as_chunks_mut::<BLOCK>();
            for (position, block) in blocks.iter_mut().enumerate() {
                let mut held = *block;
                for (row, &factor) in factors
                    .iter()
                    .enumerate()
                    .filter(|(_, factor)| **factor != 0.0)
                {
                    add_scaled(
                        &mut held,
                        factor,
                        &rows[row * width + position * BLOCK..][..BLOCK],
                    );
                }
                *block = held;
            }
            if !tail.is_empty() {
                let start = width - tail.len();
                factors.iter().enumerate().for_each(|(row, &factor)| {
                    add_scaled(tail, factor, &rows[row * width + start..])
                });
            }
        }
    }
    Product(sum, factors, rows).dispatch();
}
