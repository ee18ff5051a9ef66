//! The two sides of a product, as bytes in the layouts that the kernels read.

use super::Simd;
use super::quantise::{Side, quantise};
use super::tile::{CHUNK_STEPS, Line, PANEL, Panel, STEP_DEPTH, STRIP, Sums};

/// The left side: vectors that each have their own step, one after another.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// The length of a row, padded to whole steps of the kernel.
    depth: usize,
    /// What has been added to every byte.
    offset: u8,
    bytes: Vec<u8>,
    steps: Vec<f32>,
}

impl Rows {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.steps.clear();
    }

    /// Rounds a vector and adds it. Every row must have the same length.
    #[inline(always)]
    pub fn push(&mut self, simd: Simd, values: &[f32]) {
        self.depth = values.len().next_multiple_of(STEP_DEPTH);
        self.offset = simd.left_offset();
        let start = self.bytes.len();
        self.bytes.resize(start + self.depth, self.offset);
        let out = &mut self.bytes[start..];
        let step = quantise(simd, Side::Left, values, self.depth, out);
        self.steps.push(step);
    }

    /// For each row, what one unit of its bytes is worth.
    pub fn steps(&self) -> &[f32] {
        &self.steps
    }

    /// The whole numbers of steps that a row was rounded to.
    #[inline(always)]
    pub fn rounded(&self, row: usize) -> impl Iterator<Item = i8> {
        let bytes = &self.bytes[row * self.depth..][..self.depth];
        bytes
            .iter()
            .map(|byte| byte.wrapping_sub(self.offset) as i8)
    }
}

/// The right side: vectors in panels of 32.
///
/// A panel is two strips of 16 vectors. A strip has a [`Line`] for each step of four elements,
/// which holds those four of each of its vectors. So a kernel reads a strip from start to end,
/// and each 32-bit lane of its registers belongs to one vector.
#[derive(Clone, Debug)]
pub struct Columns {
    simd: Simd,
    /// The number of lines in a strip.
    steps: usize,
    /// The number of times that a strip's sums are started.
    chunks: usize,
    lines: Vec<Line>,
    /// For each strip and chunk, what its sums start from. These cancel the left side's offset.
    starts: Vec<Line>,
}

impl Columns {
    /// Packs vectors of `depth` bytes, a multiple of 4, that were rounded for [`Side::Right`].
    pub fn new(simd: Simd, bytes: &[u8], depth: usize) -> Self {
        let steps = depth / STEP_DEPTH;
        let strips = (bytes.len() / depth).next_multiple_of(PANEL) / STRIP;
        let mut lines = vec![Line::ZERO; strips * steps];
        for (column, vector) in bytes.chunks(depth).enumerate() {
            let strip = &mut lines[column / STRIP * steps..][..steps];
            for (line, word) in strip.iter_mut().zip(vector.as_chunks().0) {
                line.words[column % STRIP] = *word;
            }
        }
        let chunk_steps = if simd.has_narrow_sums() {
            CHUNK_STEPS
        } else {
            steps
        };
        let mut starts = Vec::new();
        simd.run(
            #[inline(always)]
            || {
                for strip in lines.chunks(steps) {
                    for chunk in strip.chunks(chunk_steps) {
                        starts.push(start_of_sums(chunk, simd));
                    }
                }
            },
        );
        Self {
            simd,
            steps,
            chunks: steps.div_ceil(chunk_steps),
            lines,
            starts,
        }
    }

    pub fn panels(&self) -> usize {
        self.lines.len() / (2 * self.steps)
    }

    /// Writes the exact products of the vectors of one panel with `out.len()` rows, starting at
    /// `first_row`. Columns past the last vector get zeros.
    #[inline]
    pub fn multiply(&self, panel: usize, rows: &Rows, first_row: usize, out: &mut [Sums]) {
        let line_count = 2 * self.steps;
        let start_count = 2 * self.chunks;
        let panel = Panel {
            lines: &self.lines[panel * line_count..][..line_count],
            starts: &self.starts[panel * start_count..][..start_count],
        };
        let left = &rows.bytes[first_row * rows.depth..][..out.len() * rows.depth];
        self.simd.multiply(left, panel, out);
    }
}

/// The negative of what the left side's offset will add to each sum over these lines.
#[inline(always)]
fn start_of_sums(lines: &[Line], simd: Simd) -> Line {
    let mut totals = [[0i32; STEP_DEPTH]; STRIP];
    for line in lines {
        let bytes = line.words.as_flattened();
        for (total, &byte) in totals.as_flattened_mut().iter_mut().zip(bytes) {
            *total += i32::from(byte as i8);
        }
    }
    let mut start = Line::ZERO;
    for (word, [a, b, c, d]) in start.words.iter_mut().zip(totals) {
        let first_pair = -i32::from(simd.left_offset()) * (a + b);
        let second_pair = -i32::from(simd.left_offset()) * (c + d);
        if simd.has_narrow_sums() {
            // These wrap around as the kernel's sums do, so the final sum comes out right.
            word[..2].copy_from_slice(&(first_pair as i16).to_le_bytes());
            word[2..].copy_from_slice(&(second_pair as i16).to_le_bytes());
        } else {
            *word = (first_pair + second_pair).to_le_bytes();
        }
    }
    start
}
