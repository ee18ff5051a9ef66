//! Reads a tower's weights strictly, and packs them as they arrive.

use std::sync::atomic::{AtomicU32, Ordering};

use rayon::prelude::*;

use super::{Layer, Mlp};
use crate::encoder::ops::{HEAD_WIDTH, Ops, Precision};
use crate::error::{Error, Result};
use crate::store::TensorFile;

pub(super) struct Loader<'a, O> {
    file: &'a TensorFile,
    ops: &'a O,
    pub width: usize,
    pub checksum: AtomicU32,
}

impl<'a, O: Ops> Loader<'a, O> {
    /// Also reads the position embeddings, `[tokens, width]`.
    pub fn new(file: &'a TensorFile, ops: &'a O, tower: &str) -> Result<(Self, Vec<f32>)> {
        let name = format!("{tower}.embeddings.position_embedding.weight");
        let [tokens, width] = file.shape(&name)?;
        let loader = Self {
            file,
            ops,
            width,
            checksum: AtomicU32::new(0),
        };
        let positions = loader.read(&name, &[tokens, loader.size(&name, width)?])?;
        Ok((loader, positions))
    }

    /// The kernels work on whole attention heads and panels.
    pub fn size(&self, name: &str, size: usize) -> Result<usize> {
        match size > 0 && size.is_multiple_of(HEAD_WIDTH) {
            true => Ok(size),
            false => Err(Error::file(
                self.file.path(),
                format!("{name} has a size of {size}, not a multiple of {HEAD_WIDTH}"),
            )),
        }
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let (values, checksum) = self.file.read(name, shape)?;
        if values.is_empty() {
            return Err(Error::file(
                self.file.path(),
                format!("tensor {name} is empty"),
            ));
        }
        // A sum, because layers load in any order.
        self.checksum.fetch_add(
            checksum ^ crc32fast::hash(name.as_bytes()),
            Ordering::Relaxed,
        );
        Ok(values)
    }

    fn weight_and_bias(&self, name: &str, shape: &[usize]) -> Result<(Vec<f32>, Vec<f32>)> {
        Ok((
            self.read(&format!("{name}.weight"), shape)?,
            self.read(&format!("{name}.bias"), &shape[..1])?,
        ))
    }

    pub fn linear(&self, name: &str, shape: &[usize], precision: Precision) -> Result<O::Linear> {
        let (weight, bias) = self.weight_and_bias(name, shape)?;
        Ok(self.ops.new_linear(weight, bias, precision))
    }

    pub fn norm(&self, name: &str) -> Result<O::Norm> {
        let (gain, bias) = self.weight_and_bias(name, &[self.width])?;
        Ok(self.ops.new_norm(gain, bias))
    }

    pub fn mlp(&self, name: &str, norm: &str, [up, down]: [Precision; 2]) -> Result<Mlp<O>> {
        let [hidden] = self.file.shape(&format!("{name}.mlp.fc1.bias"))?;
        Ok(Mlp {
            norm: self.norm(&format!("{name}.{norm}"))?,
            up: self.linear(
                &format!("{name}.mlp.fc1"),
                &[self.size(name, hidden)?, self.width],
                up,
            )?,
            down: self.linear(&format!("{name}.mlp.fc2"), &[self.width, hidden], down)?,
        })
    }

    /// `precision` gives, for a layer's index, that of its attention and of its MLP's two halves.
    pub fn layers(
        &self,
        tower: &str,
        precision: impl Fn(usize) -> [Precision; 3] + Sync,
    ) -> Result<Vec<Layer<O>>> {
        let (prefix, square) = (format!("{tower}.encoder.layers."), [self.width; 2]);
        let index = |name: &String| {
            name.strip_prefix(&prefix)?
                .split('.')
                .next()?
                .parse::<u8>()
                .ok()
        };
        let last = self
            .file
            .names()
            .iter()
            .filter_map(index)
            .max()
            .unwrap_or(0);
        let layer = |index: u8| {
            let (name, [attention, up, down]) =
                (format!("{prefix}{index}"), precision(index.into()));
            let (mut weights, mut biases) = (Vec::new(), Vec::new());
            for part in ["q", "k", "v"] {
                let (weight, bias) =
                    self.weight_and_bias(&format!("{name}.self_attn.{part}_proj"), &square)?;
                weights.extend(weight);
                biases.extend(bias);
            }
            Ok(Layer {
                norm: self.norm(&format!("{name}.layer_norm1"))?,
                qkv: self.ops.new_linear(weights, biases, attention),
                out: self.linear(&format!("{name}.self_attn.out_proj"), &square, attention)?,
                mlp: self.mlp(&name, "layer_norm2", [up, down])?,
            })
        };
        (0..=last).into_par_iter().map(layer).collect()
    }
}
