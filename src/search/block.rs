//! The first pass of a search, on bytes. The Cauchy-Schwarz inequality bounds its error.

use std::cell::LazyCell;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;

use crate::math;

type Gemm = GemmExecutor<u8, i8, i32>;

/// Each vector is `centre + scale * bytes`, give or take `error`.
#[derive(Clone, Debug)]
pub struct Block {
    centre: Vec<f32>,
    scale: f32,
    /// `[width, vectors]`
    bytes: Vec<i8>,
    /// For each vector, what the queries' offset of 128 adds to its product.
    offsets: Vec<i32>,
    error: f32,
    /// The greatest length of `scale * bytes`.
    length: f32,
}

/// Rounds to multiples of `scale`. Returns the multiples, and the lengths of the error and the result.
fn round(values: &[f32], scale: f32) -> (Vec<f32>, f32, f32) {
    let steps: Vec<_> = values
        .iter()
        .map(|value| (value / scale).round_ties_even())
        .collect();
    let rounded: Vec<_> = steps.iter().map(|step| step * scale).collect();
    (
        steps,
        math::squared_distance(values, &rounded).sqrt(),
        math::dot(&rounded, &rounded).sqrt(),
    )
}

fn scale_for(values: &[f32], steps: f32) -> f32 {
    values
        .iter()
        .fold(1e-20f32, |largest, value| largest.max(value.abs()))
        / steps
}

impl Block {
    pub fn new(latents: &[f32], width: usize) -> Self {
        let (count, mut centre, mut centred) =
            (latents.len() / width, vec![0.0; width], latents.to_vec());
        latents
            .chunks(width)
            .for_each(|latent| math::add_scaled(&mut centre, (count as f32).recip(), latent));
        centred
            .chunks_mut(width)
            .for_each(|latent| math::add_scaled(latent, -1.0, &centre));
        // Without VNNI, pairs of products are summed in 16 bits.
        let scale = scale_for(
            &centred,
            if Gemm::new().may_saturate() {
                63.0
            } else {
                127.0
            },
        );
        let mut block = Self {
            centre,
            scale,
            bytes: vec![0; latents.len()],
            offsets: Vec::new(),
            error: 0.0,
            length: 0.0,
        };
        for (slot, latent) in centred.chunks(width).enumerate() {
            let (steps, error, length) = round(latent, scale);
            steps
                .iter()
                .enumerate()
                .for_each(|(dimension, &step)| block.bytes[dimension * count + slot] = step as i8);
            block.offsets.push(128 * steps.iter().sum::<f32>() as i32);
            (block.error, block.length) = (block.error.max(error), block.length.max(length));
        }
        // Also covers the rounding of `f32` sums.
        block.error += 1e-5 * (block.length + math::dot(&block.centre, &block.centre).sqrt());
        block
    }

    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// The first vector from `start` on that may score above `floor`. `products` are the query's with this block.
    pub fn finder<'a>(
        &'a self,
        query: &'a Query,
        products: &'a [i32],
    ) -> impl Fn(usize, f32) -> Option<usize> {
        let lead = math::dot(query.exact, &self.centre)
            + query.length * self.error
            + query.error * self.length;
        move |start, floor| {
            let threshold = (f64::from(floor) - f64::from(lead))
                / f64::from(query.scale)
                / f64::from(self.scale)
                - 1.0;
            Reaching(&products[start..], &self.offsets[start..], threshold as i32)
                .dispatch()
                .map(|found| start + found)
        }
    }
}

pub struct Query<'a> {
    pub exact: &'a [f32],
    length: f32,
    scale: f32,
    error: f32,
}

/// Queries that are multiplied together.
pub struct Queries<'a> {
    pub each: Vec<Query<'a>>,
    /// `[queries, width]`
    bytes: Vec<u8>,
    gemm: LazyCell<Gemm>,
}

impl<'a> Queries<'a> {
    pub fn new(queries: &'a [Vec<f32>]) -> Self {
        let mut bytes = Vec::new();
        let quantise = |exact: &'a Vec<f32>| {
            let scale = scale_for(exact, 127.0);
            let (steps, error, _) = round(exact, scale);
            bytes.extend(steps.iter().map(|step| (step + 128.0) as u8));
            Query {
                exact,
                length: math::dot(exact, exact).sqrt(),
                scale,
                error,
            }
        };
        Self {
            each: queries.iter().map(quantise).collect(),
            bytes,
            gemm: LazyCell::new(Gemm::new),
        }
    }

    /// Writes `[queries, vectors]`.
    pub fn multiply(&self, block: &Block, products: &mut Vec<i32>) {
        let (queries, width) = (self.each.len(), block.centre.len());
        products.resize(queries * block.len(), 0);
        if queries == 1 {
            return Products(&self.bytes, &block.bytes, products).dispatch();
        }
        let left = GemmInputA::Unpacked(Matrix::from_data([queries, width], &self.bytes[..]));
        let right = GemmInputB::Unpacked(Matrix::from_data([width, block.len()], &block.bytes[..]));
        self.gemm
            .gemm(products, left, right, GemmOptions::default())
            .expect("the shapes agree");
    }
}

/// Finds the first position from which a product, less its offset, reaches a threshold.
struct Reaching<'a>(&'a [i32], &'a [i32], i32);

impl SimdOp for Reaching<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn eval<I: rten_simd::Isa>(self, _: I) -> Option<usize> {
        const RUN: usize = 64;
        let Self(products, offsets, threshold) = self;
        let reaches = |(product, offset): (&i32, &i32)| product - offset >= threshold;
        let mut runs = products
            .as_chunks::<RUN>()
            .0
            .iter()
            .zip(offsets.as_chunks::<RUN>().0);
        let run = runs.position(|(products, offsets)| {
            products
                .iter()
                .zip(offsets)
                .fold(i32::MIN, |most, (a, b)| most.max(a - b))
                >= threshold
        });
        let start = run.unwrap_or(products.len() / RUN) * RUN;
        products[start..]
            .iter()
            .zip(&offsets[start..])
            .position(reaches)
            .map(|position| start + position)
    }
}

/// One query's products with a block. The library's kernel hands so little work to other threads.
struct Products<'a>(&'a [u8], &'a [i8], &'a mut [i32]);

impl SimdOp for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: rten_simd::Isa>(self, _: I) {
        const RUN: usize = 128;
        let (count, Self(query, bytes, products)) = (self.2.len(), self);
        #[inline(always)]
        fn add(sums: &mut [i32], step: u8, row: &[i8]) {
            sums.iter_mut()
                .zip(row)
                .for_each(|(sum, &byte)| *sum += i32::from(i16::from(step) * i16::from(byte)));
        }
        let (runs, tail) = products.as_chunks_mut::<RUN>();
        for (position, run) in runs.iter_mut().enumerate() {
            let mut sums = [0; RUN];
            for (row, &step) in query.iter().enumerate() {
                add(
                    &mut sums,
                    step,
                    &bytes[row * count + position * RUN..][..RUN],
                );
            }
            *run = sums;
        }
        tail.fill(0);
        for (row, &step) in query.iter().enumerate() {
            add(tail, step, &bytes[(row + 1) * count - tail.len()..]);
        }
    }
}
