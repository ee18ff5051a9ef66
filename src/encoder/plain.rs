//! The operations as plain Burn tensor code, for any device.

use burn::tensor::activation::gelu_approximate;
use burn::tensor::module::{attention, layer_norm, linear};
use burn::tensor::{DType, Device, Tensor};

use super::ops::{Activation, HEAD_WIDTH, NORM_EPSILON, Ops, Precision, Shape};
use crate::device::{download, is_native, upload};
use crate::error::Result;

pub struct Plain {
    device: Device,
    /// The type of matrix products. The residual stream and its norms stay in `f32`.
    operands: DType,
}

impl Plain {
    pub fn new(device: &Device) -> Self {
        // Flex supports f16 only by widening it, which is slower than f32.
        let half = !is_native(device) && device.supports_dtype(DType::F16);
        Self {
            device: device.clone().without_autodiff(),
            operands: if half { DType::F16 } else { DType::F32 },
        }
    }

    fn operand<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        upload(values, shape, &self.device).cast(self.operands)
    }
}

/// Empty until an operation writes it.
type Buffer = Option<Tensor<3>>;

fn read(buffer: &Buffer) -> Tensor<3> {
    buffer
        .clone()
        .expect("the transformer writes a buffer before it reads it")
}

/// One product over all the tokens of the batch.
fn apply(input: &Buffer, (weight, bias): &(Tensor<2>, Tensor<1>)) -> Tensor<3> {
    let [sequences, tokens, width] = read(input).dims();
    let output = linear(
        read(input).reshape([sequences * tokens, width]),
        weight.clone(),
        Some(bias.clone()),
    );
    output.reshape([sequences, tokens, weight.dims()[1]])
}

impl Ops for Plain {
    type Stream = Buffer;
    type Operand = Buffer;
    type Linear = (Tensor<2>, Tensor<1>);
    type Norm = (Tensor<1>, Tensor<1>);

    fn batch(&self) -> usize {
        32
    }

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, _: Precision) -> Self::Linear {
        let (outputs, inputs) = (bias.len(), weight.len() / bias.len());
        (
            self.operand(weight, [outputs, inputs]).transpose(),
            self.operand(bias, [outputs]),
        )
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Self::Norm {
        let shape = [gain.len()];
        (
            upload(gain, shape, &self.device),
            upload(bias, shape, &self.device),
        )
    }

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Buffer) {
        *out = Some(upload(values.to_vec(), shape, &self.device));
    }

    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Buffer) {
        *out = Some(self.operand(values.to_vec(), shape));
    }

    fn last_tokens(&self, stream: &Buffer) -> Result<Vec<f32>> {
        download(read(stream).narrow(1, read(stream).dims()[1] - 1, 1))
    }

    fn norm(&self, input: &Buffer, (gain, bias): &Self::Norm, out: &mut Buffer) {
        *out = Some(
            layer_norm(
                read(input),
                gain.clone(),
                Some(bias.clone()),
                NORM_EPSILON.into(),
            )
            .cast(self.operands),
        );
    }

    fn project(
        &self,
        input: &mut Buffer,
        linear: &Self::Linear,
        activation: Activation,
        out: &mut Buffer,
    ) {
        let output = apply(input, linear);
        *out = Some(match activation {
            Activation::Identity => output,
            // The cube inside it would overflow f16.
            Activation::Gelu => gelu_approximate(output.cast(DType::F32)).cast(self.operands),
        });
    }

    fn accumulate(&self, input: &mut Buffer, linear: &Self::Linear, stream: &mut Buffer) {
        *stream = stream
            .take()
            .map(|stream| stream + apply(input, linear).cast(DType::F32));
    }

    fn attend(&self, queries: &Buffer, memory: &Buffer, width: usize, out: &mut Buffer) {
        // [sequences, heads, tokens, head width]
        let heads = |buffer: &Buffer, start: usize| {
            let [sequences, tokens, _] = read(buffer).dims();
            read(buffer)
                .narrow(2, start, width)
                .reshape([sequences, tokens, width / HEAD_WIDTH, HEAD_WIDTH])
                .swap_dims(1, 2)
        };
        let ([sequences, tokens, _], end) = (read(queries).dims(), read(memory).dims()[2]);
        let (keys, values) = (heads(memory, end - 2 * width), heads(memory, end - width));
        let attended = attention(
            heads(queries, 0),
            keys,
            values,
            None,
            None,
            Default::default(),
        );
        *out = Some(attended.swap_dims(1, 2).reshape([sequences, tokens, width]));
    }
}
