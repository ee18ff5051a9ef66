//! The gates of a scan's requests, tested on bytes.

use std::ops::Range;

use super::request::Gate;
use crate::search::block::{Block, RoundedQueries};
use crate::simd::{PANEL, Simd, Sums};

/// Each list has an entry for each gate.
#[derive(Default)]
pub struct Gates<'a> {
    vectors: RoundedQueries<'a>,
    ranges: Vec<Range<f32>>,
    /// In the current block, a vector that passes has a product above the first of these, and
    /// not above the second.
    low_bounds: Vec<i32>,
    high_bounds: Vec<i32>,
    /// The products with the panel that was last tested, and which of them exceed each bound.
    sums: Vec<Sums>,
    high_enough: Vec<u32>,
    too_high: Vec<u32>,
}

impl<'a> Gates<'a> {
    /// Adds a gate, and returns its number.
    pub fn push(&mut self, simd: Simd, gate: &Gate<'a>) -> usize {
        self.ranges.push(gate.range.clone());
        self.sums.push([0; PANEL]);
        self.high_enough.push(0);
        self.too_high.push(0);
        self.vectors.push(simd, gate.vector)
    }

    pub fn count(&self) -> usize {
        self.ranges.len()
    }

    /// Works out the bounds for the next block.
    pub fn enter(&mut self, block: &Block) {
        self.low_bounds.clear();
        self.high_bounds.clear();
        for (number, range) in self.ranges.iter().enumerate() {
            let estimate = block.estimate(&self.vectors, number);
            self.low_bounds.push(estimate.product_below(range.start));
            self.high_bounds.push(estimate.product_above(range.end));
        }
    }

    /// Multiplies these gates by a panel of the current block.
    pub fn test(&mut self, simd: Simd, block: &Block, panel: usize, gates: Range<usize>) {
        if gates.is_empty() {
            return;
        }
        let first = gates.start;
        let sums = &mut self.sums[gates];
        block
            .columns
            .multiply(panel, &self.vectors.rows, first, sums);
        simd.mark_greater(
            sums,
            &self.low_bounds[first..],
            &mut self.high_enough[first..],
        );
        simd.mark_greater(
            sums,
            &self.high_bounds[first..],
            &mut self.too_high[first..],
        );
    }

    /// A bit for each vector of the tested panel that may pass this gate.
    pub fn may_pass(&self, gate: usize) -> u32 {
        self.high_enough[gate] & !self.too_high[gate]
    }
}
