//! The memory layouts that the AVX-512 and AMX kernels work on.

use std::arch::x86_64::{__m512, __m512i};

use bytemuck::{Pod, cast_mut, cast_ref};

/// Columns in a panel of `f32` or bf16.
pub const PANEL: usize = 32;
/// Rows that the AVX-512 kernel multiplies at once: 28 of its 32 registers accumulate.
pub const VECTOR_ROWS: usize = 14;
/// Rows in an AMX tile, and 32-bit words in a [`Line`].
pub const TILE: usize = 16;

/// A cache line: 32 bf16 or 64 bytes.
pub type Line = __m512i;
/// 32 `f32`, or 32 `i32` while they are summed.
pub type Floats = [__m512; 2];

/// A matrix cut into panels of columns, each stored row by row: `[panel][row]`.
///
/// A product writes one panel at a time, so threads own disjoint slices, and a kernel finds its
/// rows at constant offsets. Rows are padded for the kernels; no result depends on the padding.
pub struct Panels<T> {
    pub cells: Vec<T>,
    pub rows: usize,
    /// Cells from one panel to the next.
    pub stride: usize,
}

impl<T> Default for Panels<T> {
    fn default() -> Self {
        Self {
            cells: Vec::new(),
            rows: 0,
            stride: 1,
        }
    }
}

impl<T: Pod> Panels<T> {
    pub fn resize(&mut self, rows: usize, panels: usize) {
        // An odd stride spreads one row's panels over all the cache's sets.
        self.stride = rows
            .next_multiple_of(VECTOR_ROWS)
            .max(rows.next_multiple_of(TILE))
            | 1;
        self.rows = rows;
        self.cells.resize(panels * self.stride, T::zeroed());
    }

    pub fn panels(&self) -> usize {
        self.cells.len() / self.stride
    }

    /// The cells of `count` panels.
    pub fn span(&self, first: usize, count: usize) -> &[T] {
        &self.cells[first * self.stride..][..count * self.stride]
    }

    /// Takes row-major values, whose width is a multiple of [`PANEL`].
    pub fn fill(&mut self, values: &[f32], rows: usize, convert: impl Fn(Floats) -> T) {
        let panels = values.len() / rows / PANEL;
        self.resize(rows, panels);
        for (row, values) in values.as_chunks::<PANEL>().0.chunks(panels).enumerate() {
            for (panel, &values) in values.iter().enumerate() {
                self.cells[panel * self.stride + row] = convert(bytemuck::cast(values));
            }
        }
    }
}

impl Panels<Floats> {
    pub fn append_row(&self, row: usize, out: &mut Vec<f32>) {
        for panel in self.cells.chunks(self.stride) {
            out.extend(cast_ref::<Floats, [f32; PANEL]>(&panel[row]));
        }
    }
}

/// The right side of a product: for each panel of 32 outputs and each step of depth, a 32-bit
/// word (two bf16 or four bytes) for each output. AVX-512 and AMX both read this layout.
pub type Steps = [[Line; 2]];

/// Makes `rows` rows of panels into the outputs of [`Steps`]. `out` must start as zeros.
pub fn transpose(cells: &[Line], stride: usize, rows: usize, out: &mut Steps) {
    let depth = cells.len() / stride * TILE;
    for (first, out) in (0..rows).step_by(PANEL).zip(out.chunks_mut(depth)) {
        for (panel, out) in cells.chunks(stride).zip(out.as_chunks_mut::<TILE>().0) {
            let out: &mut [[u32; PANEL]; TILE] = cast_mut(out);
            for (output, line) in panel[first..rows.min(first + PANEL)].iter().enumerate() {
                let words: &[u32; TILE] = cast_ref(line);
                for step in 0..TILE {
                    out[step][output] = words[step];
                }
            }
        }
    }
}
