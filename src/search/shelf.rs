//! Exact top k by inner product.
//!
//! A scan is bound by memory, so a first pass multiplies bytes. Its error is bounded by the
//! Cauchy-Schwarz inequality, and whatever might be in the top k is scored again in `f32`.

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;

use crate::math;

/// Vectors that share a scale, and that a change quantises again.
const BLOCK: usize = 1024;
/// Queries that are multiplied at once, so that their products stay in cache.
const QUERIES: usize = 96;
/// Less work than this, in vectors times queries, is not worth a second thread.
const PARALLEL_WORK: usize = 1 << 16;

type Gemm = GemmExecutor<u8, i8, i32>;

/// A score and the slot that has it.
pub type Hit = (f32, usize);

/// The latent vectors of one role's items.
#[derive(Clone, Debug)]
pub struct Shelf {
    width: usize,
    latents: Vec<f32>,
    blocks: Vec<Block>,
}

/// Each vector is `centre + scale * bytes`, give or take `error`.
#[derive(Clone, Debug)]
struct Block {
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
    let steps: Vec<_> = values.iter().map(|value| (value / scale).round_ties_even()).collect();
    let rounded: Vec<_> = steps.iter().map(|step| step * scale).collect();
    (steps, math::squared_distance(values, &rounded).sqrt(), math::dot(&rounded, &rounded).sqrt())
}

fn scale_for(values: &[f32], steps: f32) -> f32 {
    values.iter().fold(1e-20f32, |largest, value| largest.max(value.abs())) / steps
}

impl Block {
    fn new(latents: &[f32], width: usize) -> Self {
        let (count, mut centre, mut centred) = (latents.len() / width, vec![0.0; width], latents.to_vec());
        latents.chunks(width).for_each(|latent| math::add_scaled(&mut centre, (count as f32).recip(), latent));
        centred.chunks_mut(width).for_each(|latent| math::add_scaled(latent, -1.0, &centre));
        // Without VNNI, pairs of products are summed in 16 bits.
        let scale = scale_for(&centred, if Gemm::new().may_saturate() { 63.0 } else { 127.0 });
        let mut block =
            Self { centre, scale, bytes: vec![0; latents.len()], offsets: Vec::new(), error: 0.0, length: 0.0 };
        for (slot, latent) in centred.chunks(width).enumerate() {
            let (steps, error, length) = round(latent, scale);
            steps.iter().enumerate().for_each(|(dimension, &step)| block.bytes[dimension * count + slot] = step as i8);
            block.offsets.push(128 * steps.iter().sum::<f32>() as i32);
            (block.error, block.length) = (block.error.max(error), block.length.max(length));
        }
        // Also covers the rounding of `f32` sums.
        block.error += 1e-5 * (block.length + math::dot(&block.centre, &block.centre).sqrt());
        block
    }
}

struct Query<'a> {
    exact: &'a [f32],
    length: f32,
    scale: f32,
    error: f32,
}

/// The best so far, best first. Of equal scores the lower slot wins.
#[derive(Clone)]
struct Best {
    hits: Vec<Hit>,
    k: usize,
    floor: f32,
}

impl Best {
    fn offer(&mut self, hit: Hit) {
        self.hits.push(hit);
        if self.hits.len() >= self.k + self.k.div_ceil(4) {
            self.settle();
        }
    }

    fn settle(&mut self) {
        self.hits.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.hits.truncate(self.k);
        self.floor = self.hits.get(self.k - 1).map_or(f32::NEG_INFINITY, |hit| hit.0);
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
        let mut runs = products.as_chunks::<RUN>().0.iter().zip(offsets.as_chunks::<RUN>().0);
        let run = runs.position(|(products, offsets)| {
            products.iter().zip(offsets).fold(i32::MIN, |most, (a, b)| most.max(a - b)) >= threshold
        });
        let start = run.unwrap_or(products.len() / RUN) * RUN;
        products[start..].iter().zip(&offsets[start..]).position(reaches).map(|position| start + position)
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
            sums.iter_mut().zip(row).for_each(|(sum, &byte)| *sum += i32::from(i16::from(step) * i16::from(byte)));
        }
        let (runs, tail) = products.as_chunks_mut::<RUN>();
        for (position, run) in runs.iter_mut().enumerate() {
            let mut sums = [0; RUN];
            for (row, &step) in query.iter().enumerate() {
                add(&mut sums, step, &bytes[row * count + position * RUN..][..RUN]);
            }
            *run = sums;
        }
        tail.fill(0);
        for (row, &step) in query.iter().enumerate() {
            add(tail, step, &bytes[(row + 1) * count - tail.len()..]);
        }
    }
}

impl Shelf {
    pub fn new(width: usize, latents: Vec<f32>) -> Self {
        let blocks = latents.par_chunks(BLOCK * width).map(|latents| Block::new(latents, width)).collect();
        Self { width, latents, blocks }
    }

    pub fn len(&self) -> usize {
        self.latents.len() / self.width
    }

    pub fn latent(&self, slot: usize) -> &[f32] {
        &self.latents[slot * self.width..][..self.width]
    }

    pub fn push(&mut self, latent: &[f32]) {
        self.latents.extend(latent);
        self.refresh(self.len() - 1);
    }

    /// The last vector moves into the slot.
    pub fn swap_remove(&mut self, slot: usize) {
        let last = self.len() - 1;
        self.latents.copy_within(last * self.width.., slot * self.width);
        self.latents.truncate(last * self.width);
        self.refresh(last);
        self.refresh(slot);
    }

    fn refresh(&mut self, slot: usize) {
        let position = slot / BLOCK;
        let block =
            self.latents.chunks(BLOCK * self.width).nth(position).map(|latents| Block::new(latents, self.width));
        self.blocks.splice(position..self.blocks.len().min(position + 1), block);
    }

    /// For each query, the `k` best slots that `accept(query, slot)` allows.
    pub fn top(&self, queries: &[Vec<f32>], k: usize, accept: impl Fn(usize, usize) -> bool + Sync) -> Vec<Vec<Hit>> {
        if k.min(self.len()) == 0 {
            return vec![Vec::new(); queries.len()];
        }
        let threads = if self.len() * queries.len() < PARALLEL_WORK { 1 } else { rayon::current_num_threads() };
        // Many queries are shared out among the threads, and otherwise the blocks are.
        let groups =
            queries.len().div_ceil(QUERIES).next_multiple_of(if queries.len() >= 8 * threads { threads } else { 1 });
        let (group, span) =
            (queries.len().div_ceil(groups.max(1)).max(1), self.blocks.len().div_ceil(threads.div_ceil(groups.max(1))));
        let search = |(number, queries): (usize, &[Vec<f32>])| {
            let accept = |query, slot| accept(number * group + query, slot);
            let scan = |(part, blocks)| self.scan(part * span, blocks, queries, k.min(self.len()), &accept);
            let mut parts: Vec<_> = self.blocks.par_chunks(span).enumerate().map(scan).collect();
            let mut all = parts.pop().unwrap_or_default();
            for (query, best) in all.iter_mut().enumerate() {
                best.hits.extend(parts.iter().flat_map(|part| &part[query].hits));
                best.settle();
            }
            all.into_iter().map(|best| best.hits)
        };
        queries.par_chunks(group).enumerate().flat_map_iter(search).collect()
    }

    fn scan(
        &self,
        first_block: usize,
        blocks: &[Block],
        queries: &[Vec<f32>],
        k: usize,
        accept: &impl Fn(usize, usize) -> bool,
    ) -> Vec<Best> {
        let mut bytes = Vec::with_capacity(queries.len() * self.width);
        let mut quantise = |exact| {
            let scale = scale_for(exact, 127.0);
            let (steps, error, _) = round(exact, scale);
            bytes.extend(steps.iter().map(|step| (step + 128.0) as u8));
            Query { exact, length: math::dot(exact, exact).sqrt(), scale, error }
        };
        let queries: Vec<_> = queries.iter().map(|query| quantise(query)).collect();
        let mut all = vec![Best { hits: Vec::new(), k, floor: f32::NEG_INFINITY }; queries.len()];
        let (gemm, mut products) = (std::cell::LazyCell::new(Gemm::new), Vec::new());
        for (block, first) in blocks.iter().zip((first_block * BLOCK..).step_by(BLOCK)) {
            let count = block.offsets.len();
            products.resize(queries.len() * count, 0);
            if queries.len() == 1 {
                Products(&bytes, &block.bytes, &mut products).dispatch();
            } else {
                let left = GemmInputA::Unpacked(Matrix::from_data([queries.len(), self.width], &bytes[..]));
                let right = GemmInputB::Unpacked(Matrix::from_data([self.width, count], &block.bytes[..]));
                gemm.gemm(&mut products, left, right, GemmOptions::default()).expect("the shapes agree");
            }
            for (number, ((query, best), products)) in
                queries.iter().zip(&mut all).zip(products.chunks(count)).enumerate()
            {
                let lead =
                    math::dot(query.exact, &block.centre) + query.length * block.error + query.error * block.length;
                let threshold = |floor: f32| {
                    ((f64::from(floor) - f64::from(lead)) / f64::from(query.scale) / f64::from(block.scale) - 1.0)
                        as i32
                };
                let mut next = 0;
                while let Some(found) =
                    Reaching(&products[next..], &block.offsets[next..], threshold(best.floor)).dispatch()
                {
                    let slot = first + next + found;
                    let score = math::dot(query.exact, self.latent(slot));
                    // Slots rise through a scan, so a later tie cannot win.
                    if score > best.floor && accept(number, slot) {
                        best.offer((score, slot));
                    }
                    next += found + 1;
                }
            }
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 40, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_equals_a_plain_scan(seed: u64, count in 2..3000usize, width in 1..70usize, queries in prop_oneof![0..3usize, 0..120usize], k in 0..40usize, shift in 0..2u8, ties: bool) {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            let mut value = || random.random_range(-2.0..2.0f32).powi(3) + 9.0 * f32::from(shift);
            let mut vector = || (0..width).map(|_| if ties { value().round() } else { value() }).collect::<Vec<_>>();
            let mut shelf = Shelf::new(width, (0..count).flat_map(|_| vector()).collect());
            shelf.swap_remove(count / 3);
            shelf.push(&vector());
            shelf.swap_remove(count - 1);
            let queries: Vec<_> = (0..queries).map(|_| vector()).collect();
            let accept = |query: usize, slot: usize| !(query + slot).is_multiple_of(3);
            let found = shelf.top(&queries, k, accept);
            prop_assert_eq!(found.len(), queries.len());
            for (number, (query, found)) in queries.iter().zip(found).enumerate() {
                let mut all: Vec<_> = (0..count - 1).filter(|&slot| accept(number, slot)).map(|slot| (math::dot(query, shelf.latent(slot)), slot)).collect();
                all.sort_by(|a, b| b.0.total_cmp(&a.0));
                all.truncate(k);
                prop_assert_eq!(found, all);
            }
        }
    }
}
