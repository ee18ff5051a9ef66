//! Exact top k by inner product.
//!
//! A scan is bound by memory, so a first pass multiplies bytes, and whatever might be in the top k
//! is scored again in `f32`.

use rayon::prelude::*;

use super::block::{Block, Queries};
use crate::math;

/// Vectors that share a scale, and that a change quantises again.
const BLOCK: usize = 1024;
/// Queries that are multiplied at once, so that their products stay in cache.
const QUERIES: usize = 96;
/// Less work than this, in vectors times queries, is not worth a second thread.
const PARALLEL_WORK: usize = 1 << 16;

/// A score and the slot that has it.
pub type Hit = (f32, usize);

/// The latent vectors of one role's items.
#[derive(Clone, Debug)]
pub struct Shelf {
    width: usize,
    latents: Vec<f32>,
    blocks: Vec<Block>,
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
        self.hits
            .sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.hits.truncate(self.k);
        self.floor = self
            .hits
            .get(self.k - 1)
            .map_or(f32::NEG_INFINITY, |hit| hit.0);
    }
}

impl Shelf {
    pub fn new(width: usize, latents: Vec<f32>) -> Self {
        let blocks = latents
            .par_chunks(BLOCK * width)
            .map(|latents| Block::new(latents, width))
            .collect();
        Self {
            width,
            latents,
            blocks,
        }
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
        self.latents
            .copy_within(last * self.width.., slot * self.width);
        self.latents.truncate(last * self.width);
        self.refresh(last);
        self.refresh(slot);
    }

    fn refresh(&mut self, slot: usize) {
        let position = slot / BLOCK;
        let block = self
            .latents
            .chunks(BLOCK * self.width)
            .nth(position)
            .map(|latents| Block::new(latents, self.width));
        self.blocks
            .splice(position..self.blocks.len().min(position + 1), block);
    }

    /// For each query, the `k` best slots that `accept(query, slot)` allows.
    pub fn top(
        &self,
        queries: &[Vec<f32>],
        k: usize,
        accept: impl Fn(usize, usize) -> bool + Sync,
    ) -> Vec<Vec<Hit>> {
        if k.min(self.len()) == 0 {
            return vec![Vec::new(); queries.len()];
        }
        let threads = if self.len() * queries.len() < PARALLEL_WORK {
            1
        } else {
            rayon::current_num_threads()
        };
        // Many queries are shared out among the threads, and otherwise the blocks are.
        let groups =
            queries
                .len()
                .div_ceil(QUERIES)
                .next_multiple_of(if queries.len() >= 8 * threads {
                    threads
                } else {
                    1
                });
        let (group, span) = (
            queries.len().div_ceil(groups.max(1)).max(1),
            self.blocks.len().div_ceil(threads.div_ceil(groups.max(1))),
        );
        let search = |(number, queries): (usize, &[Vec<f32>])| {
            let accept = |query, slot| accept(number * group + query, slot);
            let scan = |(part, blocks)| {
                self.scan(part * span, blocks, queries, k.min(self.len()), &accept)
            };
            let mut parts: Vec<_> = self.blocks.par_chunks(span).enumerate().map(scan).collect();
            let mut all = parts.pop().unwrap_or_default();
            for (query, best) in all.iter_mut().enumerate() {
                best.hits
                    .extend(parts.iter().flat_map(|part| &part[query].hits));
                best.settle();
            }
            all.into_iter().map(|best| best.hits)
        };
        queries
            .par_chunks(group)
            .enumerate()
            .flat_map_iter(search)
            .collect()
    }

    fn scan(
        &self,
        first_block: usize,
        blocks: &[Block],
        queries: &[Vec<f32>],
        k: usize,
        accept: &impl Fn(usize, usize) -> bool,
    ) -> Vec<Best> {
        let mut all = vec![
            Best {
                hits: Vec::new(),
                k,
                floor: f32::NEG_INFINITY
            };
            queries.len()
        ];
        let (queries, mut products) = (Queries::new(queries), Vec::new());
        for (block, first) in blocks.iter().zip((first_block * BLOCK..).step_by(BLOCK)) {
            queries.multiply(block, &mut products);
            for (number, (query, best)) in queries.each.iter().zip(&mut all).enumerate() {
                let (find, mut next) = (
                    block.finder(query, &products[number * block.len()..][..block.len()]),
                    0,
                );
                while let Some(found) = find(next, best.floor) {
                    let slot = first + found;
                    let score = math::dot(query.exact, self.latent(slot));
                    // Slots rise through a scan, so a later tie cannot win.
                    if score > best.floor && accept(number, slot) {
                        best.offer((score, slot));
                    }
                    next = found + 1;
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
