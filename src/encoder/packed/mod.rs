//! The operations in bf16 and bytes, for CPUs that have AVX-512 with bf16, and for AMX.
//!
//! Everything between two products stays in bf16 and in the layout that the next product reads,
//! which is what makes this faster than `portable` on these CPUs. The `unsafe` is in `isa`, and
//! here, where code compiled for AVX-512 is entered.

mod attention;
#[allow(unsafe_code)]
mod isa;
mod lanes;
mod linear;
mod norm;
mod panels;
mod rounding;

use super::ops::{Activation, Ops, Precision, Shape};
use crate::error::Result;
use crate::simd::{RUN, Simd};
pub use isa::Isa;
use linear::{Linear, Operand};
use norm::Norm;
use panels::{Floats, PANEL, Panels};

pub struct Packed {
    pub isa: Isa,
    /// The instructions that coarse layers are rounded to bytes with, if they are.
    pub bytes: Option<Simd>,
}

// SAFETY, for each block: `self.isa` proves that the CPU has the features that the callee enables.
#[allow(unsafe_code)]
impl Ops for Packed {
    type Stream = Panels<Floats>;
    type Operand = Operand;
    type Linear = Linear;
    type Norm = Norm;

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, precision: Precision) -> Linear {
        let inputs = weight.len() / bias.len();
        let may_round = precision == Precision::Coarse && inputs.is_multiple_of(RUN);
        let bytes = self.bytes.filter(|_| may_round);
        unsafe { Linear::new(&weight, &bias, bytes) }
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Norm {
        Norm::new(&gain, &bias)
    }

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Self::Stream) {
        out.fill(values, shape.tokens, |values| values);
    }

    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Operand) {
        unsafe { out.set(values, shape.tokens) }
    }

    fn copy_stream(&self, stream: &Self::Stream, out: &mut Self::Stream) {
        out.resize(stream.rows, stream.panels());
        out.cells.copy_from_slice(&stream.cells);
    }

    fn read_sequence(&self, stream: &Self::Stream, _only_one: usize) -> Result<Vec<f32>> {
        let mut values = Vec::with_capacity(stream.rows * stream.panels() * PANEL);
        for row in 0..stream.rows {
            stream.append_row(row, &mut values);
        }
        Ok(values)
    }

    fn last_tokens(&self, stream: &Self::Stream) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        stream.append_row(stream.rows - 1, &mut values);
        Ok(values)
    }

    fn norm(&self, input: &Self::Stream, norm: &Norm, out: &mut Operand) {
        unsafe { norm.apply(input, &mut out.bf16) }
    }

    fn project(
        &self,
        input: &mut Operand,
        linear: &Linear,
        activation: Activation,
        out: &mut Operand,
    ) {
        unsafe { linear.project(self.isa, input, activation, &mut out.bf16) }
    }

    fn accumulate(&self, input: &mut Operand, linear: &Linear, stream: &mut Self::Stream) {
        unsafe { linear.accumulate(self.isa, input, stream) }
    }

    fn attend(&self, queries: &Operand, memory: &Operand, width: usize, out: &mut Operand) {
        unsafe { attention::attend(self.isa, &queries.bf16, &memory.bf16, width, &mut out.bf16) }
    }
}
