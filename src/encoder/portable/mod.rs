//! The operations for any CPU, on row-major `f32`.
//!
//! Precise layers and attention use `rten-gemm`'s kernels. Coarse layers multiply bytes, where
//! the CPU has instructions for that.

mod attention;
mod bytes;
mod matrix;

use rayon::prelude::*;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use super::ops::{Activation, NORM_EPSILON, Ops, Precision, Shape};
use crate::error::Result;
use crate::simd::{RUN, Simd};
use bytes::ByteWeights;
use matrix::{Tokens, multiply, view};

/// The number of values that one thread takes at a time in an activation.
const VALUES_PER_TASK: usize = 1 << 15;

pub struct Portable {
    /// The instructions that coarse layers multiply bytes with, if they do.
    pub bytes: Option<Simd>,
}

pub struct Linear {
    weights: Weights,
    bias: Vec<f32>,
}

enum Weights {
    Floats(PackedBMatrix<f32>),
    Bytes(ByteWeights),
}

pub struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// Writes `input W + b` to `out`, or adds it to what is there.
    fn apply(&self, input: &Tokens, add: bool, out: &mut [f32]) {
        match &self.weights {
            Weights::Bytes(weights) => weights.apply(input, &self.bias, add, out),
            Weights::Floats(weights) => {
                let options = GemmOptions {
                    beta: f32::from(add),
                    bias: Some(BiasVector::Row(&self.bias)),
                    ..Default::default()
                };
                let left = input.columns(0, input.width);
                multiply(out, left, GemmInputB::Packed(weights), options);
            }
        }
    }
}

impl Ops for Portable {
    type Stream = Tokens;
    type Operand = Tokens;
    type Linear = Linear;
    type Norm = Norm;

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, precision: Precision) -> Linear {
        let inputs = weight.len() / bias.len();
        let may_round = precision == Precision::Coarse && inputs.is_multiple_of(RUN);
        let weights = match self.bytes {
            Some(simd) if may_round => Weights::Bytes(ByteWeights::new(simd, weight, inputs)),
            _ => {
                let by_input = view(&weight, bias.len(), inputs, inputs).transposed();
                Weights::Floats(GemmExecutor::<f32>::new().prepack_b(by_input))
            }
        };
        Linear { weights, bias }
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Norm {
        Norm { gain, bias }
    }

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Tokens) {
        out.resize(shape.tokens, shape.width)
            .copy_from_slice(values);
    }

    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Tokens) {
        self.set_stream(values, shape, out);
    }

    fn copy_stream(&self, stream: &Tokens, out: &mut Tokens) {
        out.resize(stream.count, stream.width)
            .copy_from_slice(&stream.values);
    }

    fn read_sequence(&self, stream: &Tokens, _only_one: usize) -> Result<Vec<f32>> {
        Ok(stream.values.clone())
    }

    fn last_tokens(&self, stream: &Tokens) -> Result<Vec<f32>> {
        Ok(stream.values[stream.values.len() - stream.width..].to_vec())
    }

    fn norm(&self, input: &Tokens, norm: &Norm, out: &mut Tokens) {
        self.copy_stream(input, out);
        for token in out.values.chunks_mut(input.width) {
            let mean = Sum::new(token).dispatch() / token.len() as f32;
            let variance = SumSquareSub::new(token, mean).dispatch() / token.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + NORM_EPSILON).sqrt().recip(),
                element_scale: Some(&norm.gain),
                bias: 0.0,
                element_bias: Some(&norm.bias),
            };
            Normalize::new_mut(token, options).dispatch();
        }
    }

    fn project(
        &self,
        input: &mut Tokens,
        linear: &Linear,
        activation: Activation,
        out: &mut Tokens,
    ) {
        let out = out.resize(input.count, linear.bias.len());
        linear.apply(input, false, out);
        if activation == Activation::Gelu {
            out.par_chunks_mut(VALUES_PER_TASK)
                .for_each(|values| ApproxGelu {}.map_mut(values));
        }
    }

    fn accumulate(&self, input: &mut Tokens, linear: &Linear, stream: &mut Tokens) {
        linear.apply(input, true, &mut stream.values);
    }

    fn attend(&self, queries: &Tokens, memory: &Tokens, width: usize, out: &mut Tokens) {
        attention::attend(queries, memory, width, out);
    }
}
