//! The part of a shelf that a scan works on at one time.

use super::balance::Balance;
use super::peaks::PANELS_PER_BLOCK;
use super::request::Request;
use crate::search::block::Block;
use crate::simd::{PANEL, Rows, Sums};

/// Consecutive blocks, and the exact vectors that they stand for. Its panels are numbered from 0.
pub struct Stretch<'a> {
    pub blocks: &'a [Block],
    pub balance: &'a Balance,
    pub first_slot: usize,
    /// The number of its vectors.
    pub count: usize,
    pub width: usize,
    /// These start at `first_slot`.
    pub latents: &'a [f32],
}

impl Stretch<'_> {
    #[inline(always)]
    pub fn panels(&self) -> usize {
        self.count.div_ceil(PANEL)
    }

    pub fn latent(&self, slot: usize) -> &[f32] {
        &self.latents[(slot - self.first_slot) * self.width..][..self.width]
    }

    /// Writes the products of a panel with `out.len()` rows, starting at `first_row`.
    #[inline(always)]
    pub fn multiply(&self, panel: usize, rows: &Rows, first_row: usize, out: &mut [Sums]) {
        let columns = &self.blocks[panel / PANELS_PER_BLOCK].columns;
        columns.multiply(panel % PANELS_PER_BLOCK, rows, first_row, out);
    }

    /// A bit for each vector of a panel that the request may have.
    #[inline(always)]
    pub fn allowed_in(&self, panel: usize, request: &Request) -> u32 {
        let slot = self.first_slot + panel * PANEL;
        let word = request.allowed.get(slot / 64).copied().unwrap_or(0);
        // The last panel is padded with vectors that do not exist.
        let existing = u32::MAX >> (PANEL - PANEL.min(self.count - panel * PANEL));
        (word >> (slot % 64)) as u32 & existing
    }
}
