//! Rows of bf16 to rotated bytes, in the layout that these kernels read.

use std::arch::x86_64::*;

use super::panels::{Floats, Line, Panels};
use crate::simd::{Side, Simd, quantise};

#[derive(Default)]
pub struct Rounded {
    /// A panel holds 64 columns. Their order is scrambled, but alike on both sides of a product.
    pub bytes: Panels<Line>,
    /// For each row, what one unit of its bytes is worth.
    pub steps: Vec<f32>,
    row_values: Vec<Floats>,
    row_bytes: Vec<Line>,
}

impl Rounded {
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn set(&mut self, simd: Simd, side: Side, input: &Panels<Line>) {
        let byte_panels = input.panels() / 2;
        self.bytes.resize(input.rows, byte_panels);
        self.steps.clear();
        self.row_values
            .resize(input.panels(), [_mm512_setzero_ps(); 2]);
        self.row_bytes.resize(byte_panels, _mm512_setzero_si512());
        for row in 0..input.rows {
            for (panel, values) in self.row_values.iter_mut().enumerate() {
                *values = widen(input.cells[panel * input.stride + row]);
            }
            let values: &mut [f32] = bytemuck::cast_slice_mut(&mut self.row_values);
            let bytes = bytemuck::cast_slice_mut(&mut self.row_bytes);
            simd.rotate(values);
            let step = quantise(simd, side, values, values.len(), bytes);
            self.steps.push(step);
            for (panel, &line) in self.row_bytes.iter().enumerate() {
                self.bytes.cells[panel * self.bytes.stride + row] = line;
            }
        }
    }
}

/// The even columns and then the odd ones. A bf16 is the upper half of an `f32`.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn widen(line: Line) -> Floats {
    let even = _mm512_slli_epi32::<16>(line);
    let odd = _mm512_and_si512(line, _mm512_set1_epi32(-1 << 16));
    [_mm512_castsi512_ps(even), _mm512_castsi512_ps(odd)]
}
