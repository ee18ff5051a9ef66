//! The first pass of a search, on bytes.
//!
//! Rounding makes a product of bytes differ from the true score. The Cauchy-Schwarz inequality
//! bounds that difference, so the pass can tell for certain which vectors cannot be wanted.

use crate::math;
use crate::simd::{Columns, Rows, Side, Simd, quantise};

/// Consecutive vectors of a shelf, each held as `centre + step * bytes`.
#[derive(Clone, Debug)]
pub struct Block {
    pub columns: Columns,
    centre: Vec<f32>,
    step: f32,
    /// The greatest distance between a vector and its rounded form.
    error: f32,
    /// The greatest length of `step * bytes`.
    length: f32,
}

impl Block {
    pub fn new(simd: Simd, latents: &[f32], width: usize) -> Self {
        simd.run(
            #[inline(always)]
            || Self::round(simd, latents, width),
        )
    }

    #[inline(always)]
    fn round(simd: Simd, latents: &[f32], width: usize) -> Self {
        // Vectors have much in common, and rounding only what differs is more precise.
        let count = latents.len() / width;
        let mut centre = vec![0.0; width];
        for latent in latents.chunks(width) {
            math::add_scaled(&mut centre, (count as f32).recip(), latent);
        }
        let depth = width.next_multiple_of(4);
        let mut centred = vec![0.0; count * depth];
        for (padded, latent) in centred.chunks_mut(depth).zip(latents.chunks(width)) {
            padded[..width].copy_from_slice(latent);
            math::add_scaled(padded, -1.0, &centre);
        }
        let mut bytes = vec![0; centred.len()];
        let step = quantise(simd, Side::Right, &centred, depth, &mut bytes);

        let mut squared_error: f32 = 0.0;
        let mut squared_length: f32 = 0.0;
        let mut rounded = vec![0.0; depth];
        for (exact, bytes) in centred.chunks(depth).zip(bytes.chunks(depth)) {
            for (value, &byte) in rounded.iter_mut().zip(bytes) {
                *value = step * f32::from(byte as i8);
            }
            squared_error = squared_error.max(math::squared_distance(exact, &rounded));
            squared_length = squared_length.max(math::dot(&rounded, &rounded));
        }
        let length = squared_length.sqrt();
        // The true score is a sum in `f32`, which has a small error of its own.
        let float_error = 1e-5 * (length + math::dot(&centre, &centre).sqrt());
        Self {
            columns: Columns::new(simd, &bytes, depth),
            centre,
            step,
            error: squared_error.sqrt() + float_error,
            length,
        }
    }

    /// How the products of query `number` with this block relate to its true scores.
    pub fn estimate(&self, queries: &RoundedQueries, number: usize) -> Estimate {
        let query = &queries.each[number];
        let unit = f64::from(queries.rows.steps()[number]) * f64::from(self.step);
        Estimate {
            base: math::dot(&query.exact, &self.centre).into(),
            unit,
            margin: (query.length * self.error + query.error * self.length).into(),
        }
    }
}

/// A true score is within `margin` of `base + product * unit`.
#[derive(Clone, Copy)]
pub struct Estimate {
    base: f64,
    unit: f64,
    margin: f64,
}

impl Estimate {
    /// Every vector that scores at least `score` has a product greater than this.
    pub fn product_below(&self, score: f32) -> i32 {
        let product = (f64::from(score) - self.base - self.margin) / self.unit;
        (product - 2.0) as i32
    }

    /// No vector that has this product scores more than this.
    pub fn ceiling(&self, product: i32) -> f32 {
        let score = self.base + self.margin + (f64::from(product) + 2.0) * self.unit;
        (score as f32).next_up()
    }
}

/// Query vectors as bytes, to be multiplied together.
pub struct RoundedQueries {
    pub rows: Rows,
    each: Vec<RoundedQuery>,
}

struct RoundedQuery {
    exact: Vec<f32>,
    length: f32,
    /// Its distance from its rounded form.
    error: f32,
}

impl RoundedQueries {
    /// The queries are numbered in this order, from 0.
    pub fn new(simd: Simd, vectors: impl IntoIterator<Item = Vec<f32>>) -> Self {
        let mut rows = Rows::default();
        let mut each = Vec::new();
        let mut rounded = Vec::new();
        for (number, exact) in vectors.into_iter().enumerate() {
            simd.run(
                #[inline(always)]
                || {
                    rows.push(simd, &exact);
                    let step = rows.steps()[number];
                    let steps = rows.rounded(number).take(exact.len());
                    rounded.clear();
                    rounded.extend(steps.map(|steps| step * f32::from(steps)));
                },
            );
            each.push(RoundedQuery {
                length: math::dot(&exact, &exact).sqrt(),
                error: math::squared_distance(&exact, &rounded).sqrt(),
                exact,
            });
        }
        Self { rows, each }
    }
}
