//! The operations in bf16 and int8, on AVX-512 and AMX.
//!
//! The crate's `unsafe` is in `isa`, and here, where code compiled for AVX-512 is entered.

mod attention;
#[allow(unsafe_code)]
mod isa;
mod lanes;
mod layers;
mod panels;
mod quantise;

use super::ops::{Activation, Ops, Precision, Shape};
use crate::error::Result;
pub use isa::Isa;
use layers::{Linear, Norm, Operand};
use panels::{Floats, Panels};

pub struct Packed {
    pub isa: Isa,
    /// Whether coarse layers multiply bytes.
    pub int8: bool,
}

// SAFETY, for each block: `self.isa` proves that the CPU has the features that the callee enables.
#[allow(unsafe_code)]
impl Ops for Packed {
    type Stream = Panels<Floats>;
    type Operand = Operand;
    type Linear = Linear;
    type Norm = Norm;

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, precision: Precision) -> Linear {
        let int8 = self.int8
            && precision == Precision::Coarse
            && (weight.len() / bias.len()).is_multiple_of(quantise::RUN);
        unsafe { layers::new_linear(&weight, &bias, int8) }
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Norm {
        (
            bytemuck::pod_collect_to_vec(&gain),
            bytemuck::pod_collect_to_vec(&bias),
        )
    }

    fn set_stream(&self, values: &[f32], [_, tokens, _]: Shape, out: &mut Self::Stream) {
        out.fill(values, tokens, |values| values);
    }

    fn set_operand(&self, values: &[f32], [_, tokens, _]: Shape, out: &mut Operand) {
        unsafe { layers::set_operand(values, tokens, out) }
    }

    fn last_tokens(&self, stream: &Self::Stream) -> Result<Vec<f32>> {
        let last: Vec<_> = stream
            .cells
            .chunks(stream.stride)
            .map(|panel| panel[stream.rows - 1])
            .collect();
        Ok(bytemuck::cast_slice(&last).to_vec())
    }

    fn norm(&self, input: &Self::Stream, norm: &Norm, out: &mut Operand) {
        unsafe { layers::norm(input, norm, out) }
    }

    fn project(
        &self,
        input: &mut Operand,
        linear: &Linear,
        activation: Activation,
        out: &mut Operand,
    ) {
        unsafe { layers::project(self.isa, input, linear, activation, out) }
    }

    fn accumulate(&self, input: &mut Operand, linear: &Linear, stream: &mut Self::Stream) {
        unsafe { layers::accumulate(self.isa, input, linear, stream) }
    }

    fn attend(&self, queries: &Operand, memory: &Operand, width: usize, out: &mut Operand) {
        unsafe { attention::attend(self.isa, &queries.bf16, &memory.bf16, width, &mut out.bf16) }
    }
}
