//! The exact top k by inner product.
//!
//! A scan is bound by memory and by multiplication, so its first step works on bytes, which are
//! a quarter of the size (`peaks`). Whatever those cannot rule out is scored again in `f32` (`scan`).

mod balance;
mod peaks;
mod request;
mod scan;
mod stretch;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

use super::block::{Block, RoundedQueries};
use super::pool;
use crate::simd::Simd;
use balance::Balance;
use peaks::Peaks;
use request::Leaders;
pub use request::{Cap, Gate, Ranked, Request};
use scan::{Lookup, Scan};
use stretch::Stretch;

/// This many queries are enough to show [`Shelf::new`] what queries are like.
pub const QUERY_SAMPLE: usize = 32;
/// The vectors that are rounded together, and that a change to one of them rounds again.
const BLOCK: usize = 1024;
/// The blocks whose peaks are found before any vector is scored exactly. They should fit in cache.
const BLOCKS_PER_STRETCH: usize = 16;
/// The requests that are multiplied at once, so that their bytes and sums stay in cache.
const REQUESTS_PER_SCAN: usize = 64;
/// With fewer requests than this for each thread, the threads share out the blocks instead.
const REQUESTS_PER_THREAD: usize = 8;
/// Fewer multiplications than this are not worth waking another thread for.
const PARALLEL_WORK: usize = 1 << 23;

/// Vectors of one length, such as the latent vectors of one role's items. Each has a slot.
#[derive(Clone, Debug)]
pub struct Shelf {
    simd: Simd,
    width: usize,
    latents: Vec<f32>,
    balance: Balance,
    /// These hold the balanced vectors.
    blocks: Vec<Block>,
}

impl Shelf {
    /// `queries` are a few vectors like those that will be asked for. They affect only the speed.
    pub fn new(width: usize, latents: Vec<f32>, queries: &[f32]) -> Self {
        Self::with_simd(Simd::best(), width, latents, queries)
    }

    fn with_simd(simd: Simd, width: usize, latents: Vec<f32>, queries: &[f32]) -> Self {
        let balance = Balance::new(width, &latents, queries);
        let blocks = pool::install(|| {
            latents
                .par_chunks(BLOCK * width)
                .map(|latents| Block::new(simd, &balance.items(latents), width))
                .collect()
        });
        Self {
            simd,
            width,
            latents,
            balance,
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
        self.refresh_block_of(self.len() - 1);
    }

    /// Removes a vector. The last one moves into its slot.
    pub fn swap_remove(&mut self, slot: usize) {
        let last = self.len() - 1;
        self.latents
            .copy_within(last * self.width.., slot * self.width);
        self.latents.truncate(last * self.width);
        self.refresh_block_of(last);
        if slot / BLOCK != last / BLOCK {
            self.refresh_block_of(slot);
        }
    }

    fn latents_of_block(&self, number: usize) -> Option<&[f32]> {
        self.latents.chunks(BLOCK * self.width).nth(number)
    }

    fn refresh_block_of(&mut self, slot: usize) {
        let number = slot / BLOCK;
        let Some(latents) = self.latents_of_block(number) else {
            self.blocks.truncate(number);
            return;
        };
        let block = Block::new(self.simd, &self.balance.items(latents), self.width);
        match self.blocks.get_mut(number) {
            Some(stale) => *stale = block,
            None => self.blocks.push(block),
        }
    }

    /// Answers each request, best slot first.
    ///
    /// `accept(number, slot)` has the last word on whether the request of that number may have a
    /// slot. It is asked only about slots that would otherwise enter the list.
    pub fn search(
        &self,
        requests: &[Request],
        accept: impl Fn(usize, usize) -> bool + Sync,
    ) -> Vec<Vec<Ranked>> {
        let work = self.latents.len().saturating_mul(requests.len());
        if work < PARALLEL_WORK {
            return self.scan(requests, 0, 0..self.blocks.len(), &accept);
        }
        pool::install(|| {
            let threads = rayon::current_num_threads();
            if requests.len() >= REQUESTS_PER_THREAD * threads {
                self.share_requests(requests, threads, &accept)
            } else {
                self.share_blocks(requests, threads, &accept)
            }
        })
    }

    fn share_requests(
        &self,
        requests: &[Request],
        threads: usize,
        accept: &(impl Fn(usize, usize) -> bool + Sync),
    ) -> Vec<Vec<Ranked>> {
        let scans = requests.len().div_ceil(REQUESTS_PER_SCAN);
        let per_scan = requests.len().div_ceil(scans.next_multiple_of(threads));
        let groups = requests.par_chunks(per_scan).enumerate();
        groups
            .flat_map_iter(|(group, requests)| {
                self.scan(requests, group * per_scan, 0..self.blocks.len(), accept)
            })
            .collect()
    }

    fn share_blocks(
        &self,
        requests: &[Request],
        threads: usize,
        accept: &(impl Fn(usize, usize) -> bool + Sync),
    ) -> Vec<Vec<Ranked>> {
        let blocks = self.blocks.len();
        let parts: Vec<Vec<Vec<Ranked>>> = (0..threads)
            .into_par_iter()
            .map(|part| {
                let share = blocks * part / threads..blocks * (part + 1) / threads;
                self.scan(requests, 0, share, accept)
            })
            .collect();
        let mut lists = Vec::with_capacity(requests.len());
        for (number, request) in requests.iter().enumerate() {
            let mut leaders = Leaders::new(request);
            for part in &parts {
                for &candidate in &part[number] {
                    leaders.offer(candidate);
                }
            }
            lists.push(leaders.finish());
        }
        lists
    }

    /// Answers from some blocks, on this thread. `accept` numbers the requests from `first_number`.
    fn scan(
        &self,
        requests: &[Request],
        first_number: usize,
        blocks: Range<usize>,
        accept: &impl Fn(usize, usize) -> bool,
    ) -> Vec<Vec<Ranked>> {
        let vectors = requests.iter().map(|own| self.balance.query(own.vector));
        let queries = RoundedQueries::new(self.simd, vectors);
        let mut scan = Scan::new(self.simd, &queries, |number, slot| {
            accept(first_number + number, slot)
        });
        let mut lookups = Vec::with_capacity(requests.len());
        for (number, request) in requests.iter().enumerate() {
            lookups.push(Lookup::new(number, request));
        }
        let mut peaks = Peaks::default();
        for first in blocks.clone().step_by(BLOCKS_PER_STRETCH) {
            let stretch = self.stretch(first..blocks.end.min(first + BLOCKS_PER_STRETCH));
            peaks.find(self.simd, &stretch, requests, &queries.rows);
            for (number, lookup) in lookups.iter_mut().enumerate() {
                scan.visit(&stretch, peaks.of(number), lookup);
            }
        }
        lookups.into_iter().map(Lookup::finish).collect()
    }

    fn stretch(&self, blocks: Range<usize>) -> Stretch<'_> {
        let first_slot = blocks.start * BLOCK;
        Stretch {
            balance: &self.balance,
            first_slot,
            count: self.len().min(blocks.end * BLOCK) - first_slot,
            width: self.width,
            latents: &self.latents[first_slot * self.width..],
            blocks: &self.blocks[blocks],
        }
    }
}
