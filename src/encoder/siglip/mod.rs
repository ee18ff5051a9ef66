//! SigLIP's image and text towers, written once over [`Ops`].
//!
//! Sizes come from the tensors' shapes, and names follow the published checkpoint.

mod image;
mod loader;
#[cfg(feature = "words")]
mod text;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::ops::{Activation, Ops};
use crate::error::Result;
pub use image::ImageTower;
#[cfg(feature = "words")]
pub use text::TextTower;

/// Either tower, with its operations hidden.
pub trait Tower<Input>: Send + Sync {
    /// One vector for each input, not yet normalised.
    fn embed(&self, inputs: &[Input]) -> Result<Vec<Vec<f32>>>;
    /// An image's side in pixels, or a phrase's length in tokens.
    fn input_size(&self) -> usize;
    /// A checksum of every weight in use.
    fn checksum(&self) -> u32;
}

/// The buffers of one pass.
struct Work<O: Ops> {
    stream: O::Stream,
    narrow: O::Operand,
    qkv: O::Operand,
    hidden: O::Operand,
}

struct Mlp<O: Ops> {
    norm: O::Norm,
    up: O::Linear,
    down: O::Linear,
}

impl<O: Ops> Mlp<O> {
    fn forward(&self, ops: &O, work: &mut Work<O>) {
        ops.norm(&work.stream, &self.norm, &mut work.narrow);
        ops.project(
            &mut work.narrow,
            &self.up,
            Activation::Gelu,
            &mut work.hidden,
        );
        ops.accumulate(&mut work.hidden, &self.down, &mut work.stream);
    }
}

struct Layer<O: Ops> {
    norm: O::Norm,
    qkv: O::Linear,
    out: O::Linear,
    mlp: Mlp<O>,
}

/// What the towers share.
struct Transformer<O: Ops> {
    ops: O,
    width: usize,
    positions: Vec<f32>,
    layers: Vec<Layer<O>>,
    final_norm: O::Norm,
    checksum: u32,
    spare: Mutex<Vec<Work<O>>>,
}

impl<O: Ops> Transformer<O> {
    fn tokens(&self) -> usize {
        self.positions.len() / self.width
    }

    /// From `work.stream` to `work.narrow`.
    fn forward(&self, work: &mut Work<O>) {
        let ops = &self.ops;
        for layer in &self.layers {
            ops.norm(&work.stream, &layer.norm, &mut work.narrow);
            ops.project(
                &mut work.narrow,
                &layer.qkv,
                Activation::Identity,
                &mut work.qkv,
            );
            ops.attend(&work.qkv, &work.qkv, self.width, &mut work.narrow);
            ops.accumulate(&mut work.narrow, &layer.out, &mut work.stream);
            layer.mlp.forward(ops, work);
        }
        ops.norm(&work.stream, &self.final_norm, &mut work.narrow);
    }

    /// Starts a new stream with `work.narrow`, of `shape`, through a linear layer.
    fn restart(&self, linear: &O::Linear, shape: [usize; 3], work: &mut Work<O>) {
        self.ops
            .set_stream(&vec![0.0; shape.iter().product()], shape, &mut work.stream);
        self.ops
            .accumulate(&mut work.narrow, linear, &mut work.stream);
    }

    /// Runs `pass` on each batch of `inputs`, and collects the last token of its stream.
    ///
    /// Each thread takes whole batches while any are left, which needs no waiting, and then helps
    /// with the others' operations.
    fn run<Input: Sync>(
        &self,
        inputs: &[Input],
        pass: impl Fn(&[Input], &mut Work<O>) + Sync,
    ) -> Result<Vec<Vec<f32>>> {
        let batches: Vec<_> = inputs.chunks(self.ops.batch()).collect();
        let workers = if self.ops.batch() == 1 {
            rayon::current_num_threads().min(batches.len())
        } else {
            1
        };
        let (next, spare) = (AtomicUsize::new(0), || {
            self.spare.lock().unwrap_or_else(PoisonError::into_inner)
        });
        let worker = |_| {
            let fresh = || Work {
                stream: <_>::default(),
                narrow: <_>::default(),
                qkv: <_>::default(),
                hidden: <_>::default(),
            };
            let mut work = spare().pop().unwrap_or_else(fresh);
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let results = indices
                .take_while(|&index| index < batches.len())
                .map(|index| {
                    pass(batches[index], &mut work);
                    (index, self.ops.last_tokens(&work.stream))
                });
            let results: Vec<_> = results.collect();
            spare().push(work);
            results
        };
        let mut results: Vec<_> = (0..workers)
            .into_par_iter()
            .with_max_len(1)
            .flat_map_iter(worker)
            .collect();
        results.sort_by_key(|(index, _)| *index);
        let mut vectors = Vec::with_capacity(inputs.len());
        for (_, batch) in results {
            vectors.extend(batch?.chunks(self.width).map(<[f32]>::to_vec));
        }
        Ok(vectors)
    }
}
