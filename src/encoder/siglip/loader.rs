//! Reads a tower's weights strictly, and packs them as they arrive.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use super::transformer::{Layer, Mlp, Transformer};
use crate::encoder::ops::{HEAD_WIDTH, Ops, Precision};
use crate::error::{Error, Result};
use crate::store::TensorFile;

/// The precision of the linear layers in one transformer layer.
#[derive(Clone, Copy)]
pub struct LayerPrecision {
    pub attention: Precision,
    pub mlp_up: Precision,
    pub mlp_down: Precision,
}

impl LayerPrecision {
    pub fn all(precision: Precision) -> Self {
        Self {
            attention: precision,
            mlp_up: precision,
            mlp_down: precision,
        }
    }
}

struct NormWeights {
    gain: Vec<f32>,
    bias: Vec<f32>,
}

impl NormWeights {
    /// Some of a norm's channels come out far larger than others, which makes rounding coarser for
    /// all of them. This moves half of each channel's size, on a logarithmic scale, into the next
    /// layer's `[outputs, inputs]` weights. The product of the two stays as it was.
    fn balance(&mut self, next: &mut [f32]) {
        const LEAST_SIZE: f32 = 1e-3;
        let mut factors = Vec::with_capacity(self.gain.len());
        for (gain, bias) in self.gain.iter_mut().zip(&mut self.bias) {
            let factor = gain.hypot(*bias).max(LEAST_SIZE).sqrt();
            *gain /= factor;
            *bias /= factor;
            factors.push(factor);
        }
        for row in next.chunks_mut(factors.len()) {
            for (weight, factor) in row.iter_mut().zip(&factors) {
                *weight *= factor;
            }
        }
    }
}

pub struct Loader<'a, O> {
    file: &'a TensorFile,
    /// What the names of this tower's tensors start with.
    tower: &'static str,
    pub ops: O,
    pub width: usize,
    pub tokens: usize,
    checksum: AtomicU32,
}

const POSITIONS: &str = "embeddings.position_embedding.weight";

impl<'a, O: Ops> Loader<'a, O> {
    pub fn new(file: &'a TensorFile, ops: O, tower: &'static str) -> Result<Self> {
        let [tokens, width] = file.shape(&format!("{tower}.{POSITIONS}"))?;
        let loader = Self {
            file,
            tower,
            ops,
            width,
            tokens,
            checksum: AtomicU32::new(0),
        };
        loader.check_size(POSITIONS, width)?;
        Ok(loader)
    }

    /// The kernels work on whole attention heads and panels, so other sizes are refused.
    pub fn check_size(&self, name: &str, size: usize) -> Result<()> {
        if size > 0 && size.is_multiple_of(HEAD_WIDTH) {
            return Ok(());
        }
        let name = self.full_name(name);
        let reason = format!("{name} has a size of {size}, not a multiple of {HEAD_WIDTH}");
        Err(Error::file(self.file.path(), reason))
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}.{name}", self.tower)
    }

    pub fn shape<const D: usize>(&self, name: &str) -> Result<[usize; D]> {
        self.file.shape(&self.full_name(name))
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let name = self.full_name(name);
        let (values, checksum) = self.file.read(&name, shape)?;
        if values.is_empty() {
            let reason = format!("tensor {name} is empty");
            return Err(Error::file(self.file.path(), reason));
        }
        // The checksums are added up, because layers load in any order.
        let named_checksum = checksum ^ crc32fast::hash(name.as_bytes());
        self.checksum.fetch_add(named_checksum, Ordering::Relaxed);
        Ok(values)
    }

    fn weight(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.read(&format!("{name}.weight"), shape)
    }

    fn bias(&self, name: &str, outputs: usize) -> Result<Vec<f32>> {
        self.read(&format!("{name}.bias"), &[outputs])
    }

    /// The first dimension of `shape` counts the outputs.
    pub fn linear(&self, name: &str, shape: &[usize], precision: Precision) -> Result<O::Linear> {
        let weight = self.weight(name, shape)?;
        let bias = self.bias(name, shape[0])?;
        Ok(self.ops.new_linear(weight, bias, precision))
    }

    fn read_norm(&self, name: &str) -> Result<NormWeights> {
        Ok(NormWeights {
            gain: self.weight(name, &[self.width])?,
            bias: self.bias(name, self.width)?,
        })
    }

    /// Reads a norm, and balances it with `next`, the weights of the layer that it feeds.
    fn norm_before(&self, name: &str, next: &mut [f32]) -> Result<O::Norm> {
        let mut norm = self.read_norm(name)?;
        norm.balance(next);
        Ok(self.ops.new_norm(norm.gain, norm.bias))
    }

    pub fn mlp(&self, name: &str, norm: &str, precision: LayerPrecision) -> Result<Mlp<O>> {
        let up = format!("{name}.mlp.fc1");
        let down = format!("{name}.mlp.fc2");
        let [hidden] = self.shape(&format!("{up}.bias"))?;
        self.check_size(name, hidden)?;
        let mut up_weight = self.weight(&up, &[hidden, self.width])?;
        let up_bias = self.bias(&up, hidden)?;
        Ok(Mlp {
            norm: self.norm_before(&format!("{name}.{norm}"), &mut up_weight)?,
            up: self.ops.new_linear(up_weight, up_bias, precision.mlp_up),
            down: self.linear(&down, &[self.width, hidden], precision.mlp_down)?,
        })
    }

    fn layer(&self, index: usize, precision: LayerPrecision) -> Result<Layer<O>> {
        let name = format!("encoder.layers.{index}");
        let square = [self.width, self.width];
        // Queries, keys and values come from one product.
        let mut weights = Vec::new();
        let mut biases = Vec::new();
        for part in ["q", "k", "v"] {
            let projection = format!("{name}.self_attn.{part}_proj");
            weights.extend(self.weight(&projection, &square)?);
            biases.extend(self.bias(&projection, self.width)?);
        }
        let out = format!("{name}.self_attn.out_proj");
        Ok(Layer {
            norm: self.norm_before(&format!("{name}.layer_norm1"), &mut weights)?,
            qkv: self.ops.new_linear(weights, biases, precision.attention),
            out: self.linear(&out, &square, precision.attention)?,
            mlp: self.mlp(&name, "layer_norm2", precision)?,
        })
    }

    fn layer_count(&self) -> usize {
        let prefix = self.full_name("encoder.layers.");
        let mut last = 0;
        for name in self.file.names() {
            if let Some(rest) = name.strip_prefix(&prefix)
                && let Some((index, _)) = rest.split_once('.')
                && let Ok(index) = index.parse::<u8>()
            {
                last = last.max(index);
            }
        }
        usize::from(last) + 1
    }

    /// Reads the layers, whose precision depends on their index. This comes last, because the
    /// transformer carries the checksum of everything that has been read.
    pub fn finish(
        self,
        final_norm: &str,
        precision: fn(usize) -> LayerPrecision,
    ) -> Result<Transformer<O>> {
        let positions = self.read(POSITIONS, &[self.tokens, self.width])?;
        let NormWeights { gain, bias } = self.read_norm(final_norm)?;
        let final_norm = self.ops.new_norm(gain, bias);
        let layers = (0..self.layer_count())
            .into_par_iter()
            .map(|index| self.layer(index, precision(index)))
            .collect::<Result<_>>()?;
        Ok(Transformer {
            ops: self.ops,
            width: self.width,
            positions,
            layers,
            final_norm,
            checksum: self.checksum.into_inner(),
            spare_buffers: Mutex::default(),
        })
    }
}
