//! The few operations that a transformer spends its time in.

use crate::error::Result;

/// SigLIP's LayerNorm epsilon, which its `config.json` leaves out.
pub const NORM_EPSILON: f32 = 1e-6;

/// The width of an attention head, in SigLIP's base and large models.
pub const HEAD_WIDTH: usize = 64;

/// `[sequences, tokens, width]`
pub type Shape = [usize; 3];

/// Whether a layer may trade precision for speed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Fine,
    Coarse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    Identity,
    /// The tanh approximation.
    Gelu,
}

/// Results go into buffers that the caller keeps, so that a warm pass allocates next to nothing.
pub trait Ops: Send + Sync + 'static {
    /// The residual stream, in full precision.
    type Stream: Default + Send;
    /// The input of a matrix product.
    type Operand: Default + Send;
    type Linear: Send + Sync;
    type Norm: Send + Sync;

    /// How many sequences one pass takes. With 1, each thread runs passes of its own.
    fn batch(&self) -> usize {
        1
    }

    /// `weight` is `[outputs, inputs]`.
    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, precision: Precision) -> Self::Linear;
    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Self::Norm;

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Self::Stream);
    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Self::Operand);
    /// The last token of each sequence.
    fn last_tokens(&self, stream: &Self::Stream) -> Result<Vec<f32>>;

    fn norm(&self, input: &Self::Stream, norm: &Self::Norm, out: &mut Self::Operand);
    /// `out = activation(input W + b)`. The input is mutable only to lend its scratch space.
    fn project(
        &self,
        input: &mut Self::Operand,
        linear: &Self::Linear,
        activation: Activation,
        out: &mut Self::Operand,
    );
    /// `stream += input W + b`
    fn accumulate(
        &self,
        input: &mut Self::Operand,
        linear: &Self::Linear,
        stream: &mut Self::Stream,
    );
    /// Attention. The first `width` columns of `queries` are the queries, and the last
    /// `2 * width` columns of `memory` are the keys and then the values.
    fn attend(
        &self,
        queries: &Self::Operand,
        memory: &Self::Operand,
        width: usize,
        out: &mut Self::Operand,
    );
}
