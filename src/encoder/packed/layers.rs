//! Linear layers, with their bias, activation and residual fused in, and LayerNorm.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;

use super::isa::{Block, Isa, Left};
use super::lanes::{gelu, to_bf16};
use super::panels::{Floats, Line, PANEL, Panels, TILE, transpose, zeros};
use super::quantise::{Quantised, quantise};
use crate::encoder::ops::{Activation, NORM_EPSILON};

#[derive(Default)]
pub struct Operand {
    pub bf16: Panels<Line>,
    quantised: Quantised,
}

pub struct Linear {
    steps: Vec<[Line; 2]>,
    bias: Vec<Floats>,
    /// For int8 weights, by output: the scale, and what the inputs' offset of 128 adds to the sum.
    int8: Option<(Vec<Floats>, Vec<[__m512i; 2]>)>,
}

pub type Norm = (Vec<Floats>, Vec<Floats>);

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn set_operand(values: &[f32], rows: usize, out: &mut Operand) {
    out.bf16.fill(values, rows, |values| to_bf16(values));
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn new_linear(weight: &[f32], bias: &[f32], int8: bool) -> Linear {
    let depth = weight.len() / bias.len() / if int8 { 4 } else { 2 };
    let mut steps = zeros(bias.len() / PANEL * depth);
    let (mut rows, mut scales, mut offsets) = (Operand::default(), Vec::new(), Vec::new());
    for (weight, steps) in weight
        .chunks(weight.len() / bias.len() * PANEL)
        .zip(steps.chunks_mut(depth))
    {
        set_operand(weight, PANEL, &mut rows);
        if int8 {
            quantise(&rows.bf16, 0, &mut rows.quantised);
        }
        let panels = if int8 {
            &rows.quantised.bytes
        } else {
            &rows.bf16
        };
        transpose(&panels.cells, panels.stride, PANEL, steps);
        if int8 {
            let add = |sum, step| _mm512_dpbusd_epi32(sum, _mm512_set1_epi8(i8::MIN), step);
            offsets.push(
                steps
                    .iter()
                    .fold([_mm512_setzero_si512(); 2], |[a, b], step| {
                        [add(a, step[0]), add(b, step[1])]
                    }),
            );
            scales.extend(&rows.quantised.scales);
        }
    }
    let int8 = int8.then(|| (bytemuck::pod_collect_to_vec::<f32, _>(&scales), offsets));
    Linear {
        steps,
        bias: bytemuck::pod_collect_to_vec(bias),
        int8,
    }
}

/// Calls `finish` with each row of each output panel, and the cell that it belongs in.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn apply<T: Pod + Send>(
    isa: Isa,
    input: &mut Operand,
    linear: &Linear,
    out: &mut Panels<T>,
    finish: impl Fn(Floats, &mut T) + Sync,
) {
    if linear.int8.is_some() {
        quantise(&input.bf16, 0x80, &mut input.quantised);
    }
    let Quantised {
        bytes,
        scales: row_scales,
        ..
    } = &input.quantised;
    let input = if linear.int8.is_some() {
        bytes
    } else {
        &input.bf16
    };
    let steps = linear.steps.par_chunks(input.panels() * TILE);
    out.cells
        .par_chunks_mut(out.stride)
        .zip(steps)
        .enumerate()
        .for_each(|(panel, (out, steps))| {
            let (multiplier, bias, mut block, mut row) =
                (isa.start(), linear.bias[panel], Block::zeroed(), 0);
            let int8 = linear
                .int8
                .as_ref()
                .map(|(scales, offsets)| (scales[panel], offsets[panel]));
            while row < input.rows {
                let left = Left {
                    cells: &input.cells[row..],
                    stride: input.stride,
                    rows: input.rows - row,
                };
                if let Some((scales, offsets)) = int8 {
                    let done = multiplier.int8(left, row, steps, &mut block);
                    for ((sums, out), &row_scale) in block[..done]
                        .iter()
                        .zip(&mut out[row..])
                        .zip(&row_scales[row..])
                    {
                        let value = |half: usize| {
                            let sum = _mm512_cvtepi32_ps(_mm512_sub_epi32(
                                cast(sums[half]),
                                offsets[half],
                            ));
                            _mm512_fmadd_ps(
                                sum,
                                _mm512_mul_ps(scales[half], _mm512_set1_ps(row_scale)),
                                bias[half],
                            )
                        };
                        finish([value(0), value(1)], out);
                    }
                    row += done;
                } else {
                    let done = multiplier.bf16(left, row, steps, &mut block);
                    for (&sums, out) in block[..done].iter().zip(&mut out[row..]) {
                        finish(add(sums, bias), out);
                    }
                    row += done;
                }
            }
        });
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn add(a: Floats, b: Floats) -> Floats {
    [_mm512_add_ps(a[0], b[0]), _mm512_add_ps(a[1], b[1])]
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn project(
    isa: Isa,
    input: &mut Operand,
    linear: &Linear,
    activation: Activation,
    out: &mut Operand,
) {
    let out = &mut out.bf16;
    out.resize(input.bf16.rows, linear.bias.len());
    match activation {
        Activation::Identity => apply(isa, input, linear, out, |values, out| {
            *out = to_bf16(values)
        }),
        Activation::Gelu => apply(isa, input, linear, out, |[a, b], out| {
            *out = to_bf16([gelu(a), gelu(b)])
        }),
    }
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn accumulate(isa: Isa, input: &mut Operand, linear: &Linear, stream: &mut Panels<Floats>) {
    apply(isa, input, linear, stream, |values, out| {
        *out = add(*out, values)
    });
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn norm(input: &Panels<Floats>, (gain, bias): &Norm, out: &mut Operand) {
    let (out, width) = (&mut out.bf16, (gain.len() * PANEL) as f32);
    out.resize(input.rows, gain.len());
    for row in 0..input.rows {
        let cell = |panel: usize| input.cells[panel * input.stride + row];
        let (mut sums, mut squares) = (Floats::zeroed(), Floats::zeroed());
        for panel in 0..gain.len() {
            let [a, b] = cell(panel);
            sums = add(sums, [a, b]);
            squares = [
                _mm512_fmadd_ps(a, a, squares[0]),
                _mm512_fmadd_ps(b, b, squares[1]),
            ];
        }
        let average = |[a, b]: Floats| _mm512_reduce_add_ps(_mm512_add_ps(a, b)) / width;
        let mean = average(sums);
        let scale = ((average(squares) - mean * mean).max(0.0) + NORM_EPSILON)
            .sqrt()
            .recip();
        for (panel, (gain, bias)) in gain.iter().zip(bias).enumerate() {
            let value = |half: usize| {
                let standard = _mm512_fmsub_ps(
                    cell(panel)[half],
                    _mm512_set1_ps(scale),
                    _mm512_set1_ps(mean * scale),
                );
                _mm512_fmadd_ps(standard, gain[half], bias[half])
            };
            out.cells[panel * out.stride + row] = to_bf16([value(0), value(1)]);
        }
    }
}
