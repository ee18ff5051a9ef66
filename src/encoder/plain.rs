//! The operations as plain Burn tensor code, for any device.

use burn::tensor::activation::gelu_approximate;
use burn::tensor::module::{attention, layer_norm, linear};
use burn::tensor::{DType, Device, Tensor, TensorData};
use half::f16;
use rayon::prelude::*;

use super::ops::{Activation, HEAD_WIDTH, NORM_EPSILON, Ops, Precision, Shape, scale_level};
use crate::device::{download, is_native, upload};
use crate::error::Result;

pub struct Plain {
    device: Device,
    /// The type of matrix products. The residual stream and its norms stay in `f32`.
    operand_type: DType,
}

pub struct Linear {
    /// This is `[inputs, outputs]`.
    weight: Tensor<2>,
    bias: Tensor<1>,
}

pub struct Norm {
    gain: Tensor<1>,
    bias: Tensor<1>,
}

/// A batch as `[sequences, tokens, width]`. It is empty until an operation writes it.
type Buffer = Option<Tensor<3>>;

fn read(buffer: &Buffer) -> Tensor<3> {
    buffer
        .clone()
        .expect("the transformer writes a buffer before it reads it")
}

fn dimensions(shape: Shape) -> [usize; 3] {
    [shape.sequences, shape.tokens, shape.width]
}

impl Plain {
    pub fn new(device: &Device) -> Self {
        // Flex supports f16 only by widening it, which is slower than f32.
        let half = !is_native(device) && device.supports_dtype(DType::F16);
        Self {
            device: device.clone().without_autodiff(),
            operand_type: if half { DType::F16 } else { DType::F32 },
        }
    }

    fn operand<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        upload(values, shape, &self.device).cast(self.operand_type)
    }
}

impl Linear {
    /// One product over all the tokens of the batch.
    fn apply(&self, input: Tensor<3>) -> Tensor<3> {
        let [sequences, tokens, width] = input.dims();
        let [outputs] = self.bias.dims();
        let rows = input.reshape([sequences * tokens, width]);
        let output = linear(rows, self.weight.clone(), Some(self.bias.clone()));
        output.reshape([sequences, tokens, outputs])
    }
}

/// The `width` columns from `first` on, as `[sequences, heads, tokens, head width]`.
fn split_heads(tensor: Tensor<3>, first: usize, width: usize) -> Tensor<4> {
    let [sequences, tokens, _] = tensor.dims();
    tensor
        .narrow(2, first, width)
        .reshape([sequences, tokens, width / HEAD_WIDTH, HEAD_WIDTH])
        .swap_dims(1, 2)
}

impl Ops for Plain {
    type Stream = Buffer;
    type Operand = Buffer;
    type Linear = Linear;
    type Norm = Norm;

    fn batch_size(&self) -> usize {
        32
    }

    fn concurrent_passes(&self) -> usize {
        1
    }

    fn new_linear(&self, weight: Vec<f32>, bias: Vec<f32>, _: Precision) -> Linear {
        let outputs = bias.len();
        let inputs = weight.len() / outputs;
        Linear {
            weight: self.operand(weight, [outputs, inputs]).transpose(),
            bias: self.operand(bias, [outputs]),
        }
    }

    fn new_norm(&self, gain: Vec<f32>, bias: Vec<f32>) -> Norm {
        let shape = [gain.len()];
        Norm {
            gain: upload(gain, shape, &self.device),
            bias: upload(bias, shape, &self.device),
        }
    }

    fn set_stream(&self, values: &[f32], shape: Shape, out: &mut Buffer) {
        *out = Some(upload(values.to_vec(), dimensions(shape), &self.device));
    }

    fn set_operand(&self, values: &[f32], shape: Shape, out: &mut Buffer) {
        *out = Some(self.operand(values.to_vec(), dimensions(shape)));
    }

    /// The values are sent once, and repeated on the device.
    fn repeat_stream(&self, values: &[f32], shape: Shape, out: &mut Buffer) {
        let once = upload(
            values.to_vec(),
            [1, shape.tokens, shape.width],
            &self.device,
        );
        *out = Some(once.repeat_dim(0, shape.sequences));
    }

    /// Sending `f16` halves the transfer, which would otherwise hold a fast GPU up.
    fn set_pixels(&self, levels: Vec<u8>, shape: Shape, out: &mut Buffer) {
        if self.operand_type != DType::F16 {
            let values = levels.into_iter().map(scale_level).collect();
            *out = Some(self.operand(values, dimensions(shape)));
            return;
        }
        let table: [f16; 256] =
            std::array::from_fn(|level| f16::from_f32(scale_level(level as u8)));
        let values = levels.par_iter().map(|&level| table[usize::from(level)]);
        let data = TensorData::new(values.collect(), dimensions(shape));
        *out = Some(Tensor::from_data(data, (&self.device, DType::F16)));
    }

    fn copy_stream(&self, stream: &Buffer, out: &mut Buffer) {
        out.clone_from(stream);
    }

    fn read_sequence(&self, stream: &Buffer, sequence: usize) -> Result<Vec<f32>> {
        download(read(stream).narrow(0, sequence, 1))
    }

    fn last_tokens(&self, stream: &Buffer) -> Result<Vec<f32>> {
        let stream = read(stream);
        let [_, tokens, _] = stream.dims();
        download(stream.narrow(1, tokens - 1, 1))
    }

    fn norm(&self, input: &Buffer, norm: &Norm, out: &mut Buffer) {
        let gain = norm.gain.clone();
        let bias = Some(norm.bias.clone());
        let normalised = layer_norm(read(input), gain, bias, NORM_EPSILON.into());
        *out = Some(normalised.cast(self.operand_type));
    }

    fn project(
        &self,
        input: &mut Buffer,
        linear: &Linear,
        activation: Activation,
        out: &mut Buffer,
    ) {
        let mut output = linear.apply(read(input));
        if activation == Activation::Gelu {
            // The cube inside it would overflow f16.
            output = gelu_approximate(output.cast(DType::F32)).cast(self.operand_type);
        }
        *out = Some(output);
    }

    fn accumulate(&self, input: &mut Buffer, linear: &Linear, stream: &mut Buffer) {
        let update = linear.apply(read(input)).cast(DType::F32);
        *stream = stream.take().map(|stream| stream + update);
    }

    fn attend(&self, queries: &Buffer, memory: &Buffer, width: usize, out: &mut Buffer) {
        let [sequences, tokens, _] = read(queries).dims();
        let [_, _, memory_width] = read(memory).dims();
        let attended = attention(
            split_heads(read(queries), 0, width),
            split_heads(read(memory), memory_width - 2 * width, width),
            split_heads(read(memory), memory_width - width, width),
            None,
            None,
            Default::default(),
        );
        *out = Some(attended.swap_dims(1, 2).reshape([sequences, tokens, width]));
    }
}
