//! Rows of bf16 to bytes, with a scale for each row.
//!
//! A transformer's activations have a few huge channels, which would leave the rest with no bits.
//! So each run of 256 columns is first rotated, by fixed signs and a Walsh-Hadamard transform,
//! which spreads them evenly. Weights get the same rotation, which leaves every product unchanged.

use std::arch::x86_64::*;

use bytemuck::Zeroable;

use super::panels::{Line, PANEL, Panels, zeros};

/// Columns that are rotated together.
pub const RUN: usize = 256;
type Run = [__m512; RUN / 16];

/// Arbitrary sign bits. Without them a row's mean would pile up in one column.
const SIGNS: [[u32; 16]; 16] = {
    let (mut signs, mut state, mut column) = ([[0; 16]; 16], 1u32, 0);
    while column < RUN {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        signs[column / 16][column % 16] = state & 1 << 31;
        column += 1;
    }
    signs
};

#[derive(Default)]
pub struct Quantised {
    /// 64 columns to a panel, in an order of this module's own.
    pub bytes: Panels<Line>,
    pub scales: Vec<f32>,
    row: Vec<Run>,
}

/// `flip` is XORed into every byte: 0 for signed bytes, and 0x80 to add 128.
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn quantise(input: &Panels<Line>, flip: u8, out: &mut Quantised) {
    out.bytes.resize(input.rows, input.panels() / 2);
    out.scales.clear();
    if out.row.len() * RUN != input.panels() * PANEL {
        out.row = zeros(input.panels() * PANEL / RUN);
    }
    for row in 0..input.rows {
        let mut largest = _mm512_set1_ps(1e-20);
        for (panels, run) in input
            .cells
            .chunks(RUN / PANEL * input.stride)
            .zip(&mut out.row)
        {
            *run = rotate(&panels[row..], input.stride);
            for &values in &*run {
                largest = _mm512_range_ps::<0b1011>(largest, values);
            }
        }
        let scale = _mm512_reduce_max_ps(largest) / 127.0;
        // Both sides of a product carry half of the transform's gain of 256.
        out.scales.push(scale / 16.0);
        let round =
            |values| _mm512_cvtps_epi32(_mm512_mul_ps(values, _mm512_set1_ps(scale.recip())));
        let words = |a, b| _mm512_packs_epi32(round(a), round(b));
        for (panel, &[a, b, c, d]) in out.row.as_flattened().as_chunks().0.iter().enumerate() {
            let bytes = _mm512_packs_epi16(words(a, b), words(c, d));
            out.bytes.cells[panel * out.bytes.stride + row] =
                _mm512_xor_si512(bytes, _mm512_set1_epi8(flip as i8));
        }
    }
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn rotate(cells: &[Line], stride: usize) -> Run {
    let mut run = Run::zeroed();
    for panel in 0..RUN / PANEL {
        let line = cells[panel * stride];
        let halves = [
            _mm512_slli_epi32::<16>(line),
            _mm512_and_si512(line, _mm512_set1_epi32(-1 << 16)),
        ];
        for (half, values) in halves.into_iter().enumerate() {
            let signed = _mm512_xor_si512(values, bytemuck::cast(SIGNS[2 * panel + half]));
            run[2 * panel + half] = rotate_lanes(_mm512_castsi512_ps(signed));
        }
    }
    butterflies::<1>(&mut run);
    butterflies::<2>(&mut run);
    butterflies::<4>(&mut run);
    butterflies::<8>(&mut run);
    run
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn butterflies<const SPAN: usize>(run: &mut Run) {
    for pair in 0..8 {
        let first = pair / SPAN * 2 * SPAN + pair % SPAN;
        let (a, b) = (run[first], run[first + SPAN]);
        (run[first], run[first + SPAN]) = (_mm512_add_ps(a, b), _mm512_sub_ps(a, b));
    }
}

/// The four butterflies within a register. `second` marks the lanes that subtract.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn rotate_lanes(x: __m512) -> __m512 {
    let mix = |x, partner, second| {
        _mm512_fmadd_ps(
            x,
            _mm512_mask_blend_ps(second, _mm512_set1_ps(1.0), _mm512_set1_ps(-1.0)),
            partner,
        )
    };
    let x = mix(x, _mm512_permute_ps::<0b1011_0001>(x), 0xaaaa);
    let x = mix(x, _mm512_permute_ps::<0b0100_1110>(x), 0xcccc);
    let x = mix(x, _mm512_shuffle_f32x4::<0b1011_0001>(x, x), 0xf0f0);
    mix(x, _mm512_shuffle_f32x4::<0b0100_1110>(x, x), 0xff00)
}
