//! The operations in `f32` on rten's packed kernels, which cover AVX2, AVX-512 and Arm.

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::Matrix;
use rten_vecmath::{ApproxGelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::ops::{Activation, HEAD_WIDTH, NORM_EPSILON, Ops, Precision, Shape};
use crate::error::Result;
use crate::math;

pub struct Portable;

/// One sequence, `[tokens, width]`.
#[derive(Default)]
pub struct Rows {
    values: Vec<f32>,
    tokens: usize,
    width: usize,
    /// Attention's scores and results, head by head.
    scratch: Vec<f32>,
}

impl Rows {
    fn resize(&mut self, tokens: usize, width: usize) -> &mut [f32] {
        (self.tokens, self.width) = (tokens, width);
        self.values.resize(tokens * width, 0.0);
        &mut self.values
    }

    fn columns(&self, start: usize, count: usize) -> Matrix<'_> {
        matrix(&self.values[start..], [self.tokens, count], self.width)
    }
}

fn matrix(values: &[f32], shape: [usize; 2], stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides(shape, values, [stride, 1]).expect("the rows fit their buffer")
}

fn multiply(
    out: &mut [f32],
    left: Matrix,
    right: GemmInputB<f32>,
    options: GemmOptions<f32, f32, f32>,
) {
    GemmExecutor::new()
        .gemm(out, GemmInputA::Unpacked(left), right, options)
        .expect("shapes are checked at load");
}

/// `out = kept * out + input W + b`
fn apply(
    input: &Rows,
    (weight, bias): &(PackedBMatrix<f32>, Vec<f32>),
    kept: f32,
    out: &mut [f32],
) {
    let options = GemmOptions {
        beta: kept,
        bias: Some(BiasVector::Row(bias)),
        ..Default::default()
    };
    multiply(
        out,
        input.columns(0, input.width),
        GemmInputB::Packed(weight),
        options,
    );
}

impl Ops for Portable {
    type Stream = Rows;
    type Operand = Rows;
    type Linear = (PackedBMatrix<f32>, Vec<f32>);
    type Norm = (Vec<f32>, Vec<f32>);

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, _: Precision) -> Self::Linear {
        let inputs = weight.len() / bias.len();
        (
            GemmExecutor::<f32>::new()
                .prepack_b(matrix(&weight, [bias.len(), inputs], inputs).transposed()),
            bias,
        )
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Self::Norm {
        (gain, bias)
    }

    fn set_stream(&self, values: &[f32], [_, tokens, width]: Shape, out: &mut Rows) {
        out.resize(tokens, width).copy_from_slice(values);
    }

    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Rows) {
        self.set_stream(values, shape, out);
    }

    fn last_tokens(&self, stream: &Rows) -> Result<Vec<f32>> {
        Ok(stream.values[stream.values.len() - stream.width..].to_vec())
    }

    fn norm(&self, input: &Rows, (gain, bias): &Self::Norm, out: &mut Rows) {
        self.set_stream(&input.values, [1, input.tokens, input.width], out);
        for row in out.values.chunks_mut(input.width) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(gain),
                bias: 0.0,
                element_bias: Some(bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }

    fn project(
        &self,
        input: &mut Rows,
        linear: &Self::Linear,
        activation: Activation,
        out: &mut Rows,
    ) {
        let out = out.resize(input.tokens, linear.1.len());
        apply(input, linear, 0.0, out);
        if activation == Activation::Gelu {
            out.par_chunks_mut(1 << 15)
                .for_each(|values| ApproxGelu {}.map_mut(values));
        }
    }

    fn accumulate(&self, input: &mut Rows, linear: &Self::Linear, stream: &mut Rows) {
        apply(input, linear, 1.0, &mut stream.values);
    }

    fn attend(&self, queries: &Rows, memory: &Rows, width: usize, out: &mut Rows) {
        let (tokens, keys) = (queries.tokens, memory.tokens);
        let per_head = tokens * (HEAD_WIDTH + keys);
        out.resize(tokens, width);
        out.scratch.resize(width / HEAD_WIDTH * per_head, 0.0);
        out.scratch
            .par_chunks_mut(per_head)
            .enumerate()
            .for_each(|(head, scratch)| {
                let (attended, scores) = scratch.split_at_mut(tokens * HEAD_WIDTH);
                let start = head * HEAD_WIDTH;
                let part = |from_end: usize| {
                    memory.columns(memory.width - from_end * width + start, HEAD_WIDTH)
                };
                let scaled = GemmOptions {
                    alpha: (HEAD_WIDTH as f32).sqrt().recip(),
                    ..Default::default()
                };
                multiply(
                    scores,
                    queries.columns(start, HEAD_WIDTH),
                    GemmInputB::Unpacked(part(2).transposed()),
                    scaled,
                );
                scores.chunks_mut(keys).for_each(math::softmax);
                multiply(
                    attended,
                    matrix(scores, [tokens, keys], keys),
                    GemmInputB::Unpacked(part(1)),
                    Default::default(),
                );
            });
        for (head, scratch) in out.scratch.chunks(per_head).enumerate() {
            for (row, attended) in out.values.chunks_mut(width).zip(scratch.chunks(HEAD_WIDTH)) {
                row[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(attended);
            }
        }
    }
}
