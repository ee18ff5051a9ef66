//! The few operations that a transformer spends its time in.

use crate::error::Result;

/// SigLIP's LayerNorm epsilon, which its `config.json` leaves out.
pub const NORM_EPSILON: f32 = 1e-6;

/// The width of an attention head, in SigLIP's base and large models.
pub const HEAD_WIDTH: usize = 64;

/// A colour level as the image tower takes it, between -1 and 1.
pub fn scale_level(level: u8) -> f32 {
    f32::from(level) / 127.5 - 1.0
}

/// The size of a batch. A sequence is the tokens of one image or phrase.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub sequences: usize,
    pub tokens: usize,
    /// The length of a token.
    pub width: usize,
}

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

    /// How many sequences one pass takes.
    fn batch_size(&self) -> usize {
        1
    }

    /// How many passes are worth running at once. On a CPU, each thread runs its own.
    fn concurrent_passes(&self) -> usize {
        rayon::current_num_threads()
    }

    /// `weight` is `[outputs, inputs]`.
    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, precision: Precision) -> Self::Linear;
    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Self::Norm;

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Self::Stream);
    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Self::Operand);

    /// Gives every sequence of the stream the same `values`.
    fn repeat_stream(&self, values: &[f32], shape: Shape, out: &mut Self::Stream) {
        self.set_stream(&values.repeat(shape.sequences), shape, out);
    }

    /// Makes an operand of colour levels, with [`scale_level`].
    fn set_pixels(&self, levels: Vec<u8>, shape: Shape, out: &mut Self::Operand) {
        let values: Vec<f32> = levels.into_iter().map(scale_level).collect();
        self.set_operand(&values, shape, out);
    }

    fn copy_stream(&self, stream: &Self::Stream, out: &mut Self::Stream);
    /// All the tokens of one sequence, as `[tokens, width]`.
    fn read_sequence(&self, stream: &Self::Stream, sequence: usize) -> Result<Vec<f32>>;
    /// The last token of each sequence.
    fn last_tokens(&self, stream: &Self::Stream) -> Result<Vec<f32>>;

    /// LayerNorm.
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
