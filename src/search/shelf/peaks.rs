//! The first step of a scan: the greatest product of each request with each panel of vectors.
//!
//! This is where nearly all the multiplying is done, so it does nothing else.

use super::request::Request;
use super::{BLOCK, Stretch};
use crate::simd::{PANEL, Rows, Simd, Sums};

pub const PANELS_PER_BLOCK: usize = BLOCK / PANEL;

/// The peak of a panel in which a request may have no vector.
const NO_PEAK: i32 = i32::MIN;

/// The peaks of one request in one block.
pub type BlockPeaks = [i32; PANELS_PER_BLOCK];

/// The peaks of several requests in a stretch.
#[derive(Default)]
pub struct Peaks {
    blocks: usize,
    /// All the blocks of the first request, then all those of the second, and so on.
    peaks: Vec<BlockPeaks>,
    sums: Vec<Sums>,
}

impl Peaks {
    /// `rows` are the requests' vectors as bytes.
    pub fn find(&mut self, simd: Simd, stretch: &Stretch, requests: &[Request], rows: &Rows) {
        self.blocks = stretch.blocks.len();
        self.peaks.clear();
        self.peaks
            .resize(requests.len() * self.blocks, [NO_PEAK; PANELS_PER_BLOCK]);
        self.sums.resize(requests.len(), [0; PANEL]);
        simd.run(
            #[inline(always)]
            || {
                for panel in 0..stretch.panels() {
                    self.find_in_panel(stretch, panel, requests, rows);
                }
            },
        );
    }

    /// The peaks of the request of this number, block by block.
    pub fn of(&self, number: usize) -> &[BlockPeaks] {
        &self.peaks[number * self.blocks..][..self.blocks]
    }

    #[inline(always)]
    fn find_in_panel(
        &mut self,
        stretch: &Stretch,
        panel: usize,
        requests: &[Request],
        rows: &Rows,
    ) {
        let mut each = requests.iter();
        if each.all(|request| stretch.allowed_in(panel, request) == 0) {
            return;
        }
        stretch.multiply(panel, rows, 0, &mut self.sums);
        let block = panel / PANELS_PER_BLOCK;
        // Requests mostly share their allowed slots, so a mask is seldom made twice for a panel.
        let mut mask = Mask::ALL;
        for (number, (request, sums)) in requests.iter().zip(&self.sums).enumerate() {
            let allowed = stretch.allowed_in(panel, request);
            if allowed != mask.bits {
                mask = Mask::new(allowed);
            }
            let peaks = &mut self.peaks[number * self.blocks + block];
            peaks[panel % PANELS_PER_BLOCK] = mask.greatest(sums);
        }
    }
}

/// The allowed columns of a panel, in a form that lets the compiler use vector instructions.
struct Mask {
    bits: u32,
    /// For each column, the most that its sum may count as.
    limits: Sums,
}

impl Mask {
    const ALL: Self = Self {
        bits: u32::MAX,
        limits: [i32::MAX; PANEL],
    };

    #[inline(always)]
    fn new(bits: u32) -> Self {
        let mut limits = [NO_PEAK; PANEL];
        for (column, limit) in limits.iter_mut().enumerate() {
            // One less than the lowest `i32` is the highest.
            *limit = limit.wrapping_sub((bits >> column & 1) as i32);
        }
        Self { bits, limits }
    }

    /// The greatest of the allowed sums.
    #[inline(always)]
    fn greatest(&self, sums: &Sums) -> i32 {
        let mut peak = NO_PEAK;
        for (&sum, &limit) in sums.iter().zip(&self.limits) {
            peak = peak.max(sum.min(limit));
        }
        peak
    }
}
