//! Linear layers, with their bias, activation and residual fused in.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast, pod_collect_to_vec, zeroed_vec};
use rayon::prelude::*;

use super::isa::{Block, Isa, Left};
use super::lanes::{add, gelu, multiply, multiply_add, splat, to_bf16};
use super::panels::{Floats, Line, PANEL, Panels, Steps, transpose};
use super::rounding::Rounded;
use crate::encoder::ops::Activation;
use crate::simd::{Side, Simd};

/// The input of a product, with room for its bytes.
#[derive(Default)]
pub struct Operand {
    pub bf16: Panels<Line>,
    rounded: Rounded,
}

impl Operand {
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn set(&mut self, values: &[f32], rows: usize) {
        self.bf16.fill(values, rows, |values| to_bf16(values));
    }
}

pub struct Linear {
    /// The weights, one panel of 32 outputs after another.
    weights: Vec<[Line; 2]>,
    bias: Vec<Floats>,
    /// This is present if the weights are bytes and not bf16.
    byte_scales: Option<ByteScales>,
}

/// What turns sums of bytes back into values, for each panel of outputs.
struct ByteScales {
    simd: Simd,
    /// What one unit of an output's weights is worth.
    units: Vec<Floats>,
    /// What the inputs' offset of 128 adds to an output's sum.
    offsets: Vec<[__m512i; 2]>,
}

impl Linear {
    /// `weight` is `[outputs, inputs]`. It is kept as bf16, or rounded to bytes with `bytes`.
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn new(weight: &[f32], bias: &[f32], bytes: Option<Simd>) -> Self {
        let inputs = weight.len() / bias.len();
        let inputs_per_step = if bytes.is_some() { 4 } else { 2 };
        let steps_per_panel = inputs / inputs_per_step;
        let mut weights = zeroed_vec(bias.len() / PANEL * steps_per_panel);
        let mut rows = Operand::default();
        let mut units: Vec<f32> = Vec::new();
        let mut offsets = Vec::new();
        let panels = weight.chunks(inputs * PANEL);
        for (panel, steps) in panels.zip(weights.chunks_mut(steps_per_panel)) {
            rows.set(panel, PANEL);
            let Some(simd) = bytes else {
                transpose(&rows.bf16.cells, rows.bf16.stride, PANEL, steps);
                continue;
            };
            let rounded = &mut rows.rounded;
            rounded.set(simd, Side::Right, &rows.bf16);
            transpose(&rounded.bytes.cells, rounded.bytes.stride, PANEL, steps);
            units.extend(&rounded.steps);
            offsets.push(sums_of_offset(steps, simd.left_offset()));
        }
        Self {
            weights,
            bias: pod_collect_to_vec(bias),
            byte_scales: bytes.map(|simd| ByteScales {
                simd,
                units: pod_collect_to_vec(&units),
                offsets,
            }),
        }
    }

    /// `out = activation(input W + b)`
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn project(
        &self,
        isa: Isa,
        input: &mut Operand,
        activation: Activation,
        out: &mut Panels<Line>,
    ) {
        out.resize(input.bf16.rows, self.bias.len());
        match activation {
            Activation::Identity => self.apply(isa, input, out, |values, cell| {
                *cell = to_bf16(values);
            }),
            Activation::Gelu => self.apply(isa, input, out, |[low, high], cell| {
                *cell = to_bf16([gelu(low), gelu(high)]);
            }),
        }
    }

    /// `stream += input W + b`
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn accumulate(&self, isa: Isa, input: &mut Operand, stream: &mut Panels<Floats>) {
        self.apply(isa, input, stream, |values, cell| {
            *cell = add(*cell, values);
        });
    }

    /// Calls `finish` with each row of each output panel, and the cell that it belongs in.
    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn apply<T: Pod + Send>(
        &self,
        isa: Isa,
        input: &mut Operand,
        out: &mut Panels<T>,
        finish: impl Fn(Floats, &mut T) + Sync,
    ) {
        if let Some(scales) = &self.byte_scales {
            input.rounded.set(scales.simd, Side::Left, &input.bf16);
        }
        let panels = out.cells.par_chunks_mut(out.stride).enumerate();
        panels.for_each(|(panel, cells)| match &self.byte_scales {
            Some(scales) => self.byte_panel(isa, &input.rounded, scales, panel, cells, &finish),
            None => self.bf16_panel(isa, &input.bf16, panel, cells, &finish),
        });
    }

    fn weights_of(&self, panel: usize) -> &Steps {
        let steps = self.weights.len() / self.bias.len();
        &self.weights[panel * steps..][..steps]
    }

    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn bf16_panel<T>(
        &self,
        isa: Isa,
        input: &Panels<Line>,
        panel: usize,
        cells: &mut [T],
        finish: &impl Fn(Floats, &mut T),
    ) {
        let multiplier = isa.start();
        let weights = self.weights_of(panel);
        let bias = self.bias[panel];
        let mut block = Block::zeroed();
        let mut row = 0;
        while row < input.rows {
            let done = multiplier.bf16(Left::from_row(input, row), row, weights, &mut block);
            for (&sums, cell) in block[..done].iter().zip(&mut cells[row..]) {
                finish(add(sums, bias), cell);
            }
            row += done;
        }
    }

    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn byte_panel<T>(
        &self,
        isa: Isa,
        input: &Rounded,
        scales: &ByteScales,
        panel: usize,
        cells: &mut [T],
        finish: &impl Fn(Floats, &mut T),
    ) {
        let multiplier = isa.start();
        let weights = self.weights_of(panel);
        let bias = self.bias[panel];
        let units = scales.units[panel];
        let [low_offset, high_offset] = scales.offsets[panel];
        let mut block = Block::zeroed();
        let mut row = 0;
        while row < input.bytes.rows {
            let left = Left::from_row(&input.bytes, row);
            let done = multiplier.int8(left, row, weights, &mut block);
            for &[low, high] in &block[..done] {
                let sums = [
                    _mm512_cvtepi32_ps(_mm512_sub_epi32(cast(low), low_offset)),
                    _mm512_cvtepi32_ps(_mm512_sub_epi32(cast(high), high_offset)),
                ];
                let unit = multiply(units, splat(input.steps[row]));
                finish(multiply_add(sums, unit, bias), &mut cells[row]);
                row += 1;
            }
        }
    }
}

/// The sums that a panel of byte weights gives for a row that holds only the offset.
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn sums_of_offset(steps: &Steps, offset: u8) -> [__m512i; 2] {
    let offset = _mm512_set1_epi8(offset as i8);
    let mut sums = [_mm512_setzero_si512(); 2];
    for step in steps {
        for half in 0..2 {
            sums[half] = _mm512_dpbusd_epi32(sums[half], offset, step[half]);
        }
    }
    sums
}
