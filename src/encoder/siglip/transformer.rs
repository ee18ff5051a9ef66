//! The stack of layers that both towers have, and how batches are shared among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;

use crate::encoder::embedding::Embedding;
use crate::encoder::ops::{Activation, Ops, Shape};
use crate::error::Result;

/// Either tower, with its operations hidden.
pub trait Model: Send + Sync {
    /// A checksum of every weight in use.
    fn checksum(&self) -> u32;
}

/// The buffers of one pass. They are kept for the next, so a warm pass allocates next to nothing.
pub struct Buffers<O: Ops> {
    /// The residual stream: the tokens, which each layer adds its result to.
    pub stream: O::Stream,
    /// Copies of the stream after the layers that a caller asked for.
    pub snapshots: Vec<O::Stream>,
    /// An operand that is as wide as the stream.
    pub narrow: O::Operand,
    /// Attention's queries, keys and values.
    pub qkv: O::Operand,
    /// The wide middle of an MLP.
    pub hidden: O::Operand,
}

impl<O: Ops> Default for Buffers<O> {
    fn default() -> Self {
        Self {
            stream: O::Stream::default(),
            snapshots: Vec::new(),
            narrow: O::Operand::default(),
            qkv: O::Operand::default(),
            hidden: O::Operand::default(),
        }
    }
}

pub struct Mlp<O: Ops> {
    pub norm: O::Norm,
    pub up: O::Linear,
    pub down: O::Linear,
}

impl<O: Ops> Mlp<O> {
    pub fn forward(&self, ops: &O, buffers: &mut Buffers<O>) {
        let Buffers {
            stream,
            narrow,
            hidden,
            ..
        } = buffers;
        ops.norm(stream, &self.norm, narrow);
        ops.project(narrow, &self.up, Activation::Gelu, hidden);
        ops.accumulate(hidden, &self.down, stream);
    }
}

pub struct Layer<O: Ops> {
    pub norm: O::Norm,
    pub qkv: O::Linear,
    pub out: O::Linear,
    pub mlp: Mlp<O>,
}

impl<O: Ops> Layer<O> {
    fn forward(&self, ops: &O, width: usize, buffers: &mut Buffers<O>) {
        let Buffers {
            stream,
            narrow,
            qkv,
            ..
        } = buffers;
        ops.norm(stream, &self.norm, narrow);
        ops.project(narrow, &self.qkv, Activation::Identity, qkv);
        ops.attend(qkv, qkv, width, narrow);
        ops.accumulate(narrow, &self.out, stream);
        self.mlp.forward(ops, buffers);
    }
}

pub struct Transformer<O: Ops> {
    pub ops: O,
    pub width: usize,
    /// The position embeddings, `[tokens, width]`.
    pub positions: Vec<f32>,
    pub layers: Vec<Layer<O>>,
    pub final_norm: O::Norm,
    pub checksum: u32,
    pub spare_buffers: Mutex<Vec<Buffers<O>>>,
}

impl<O: Ops> Transformer<O> {
    /// The number of tokens in a sequence.
    pub fn tokens(&self) -> usize {
        self.positions.len() / self.width
    }

    /// Runs every layer on `buffers.stream`, and leaves the normalised result in `buffers.narrow`.
    /// The stream after each number of layers in `snapshot_depths` goes to `buffers.snapshots`.
    pub fn forward(&self, snapshot_depths: &[usize], buffers: &mut Buffers<O>) {
        if buffers.snapshots.len() < snapshot_depths.len() {
            let count = snapshot_depths.len();
            buffers.snapshots.resize_with(count, O::Stream::default);
        }
        for (index, layer) in self.layers.iter().enumerate() {
            layer.forward(&self.ops, self.width, buffers);
            for (depth, snapshot) in snapshot_depths.iter().zip(&mut buffers.snapshots) {
                if *depth.clamp(&1, &self.layers.len()) == index + 1 {
                    self.ops.copy_stream(&buffers.stream, snapshot);
                }
            }
        }
        self.ops
            .norm(&buffers.stream, &self.final_norm, &mut buffers.narrow);
    }

    /// Starts a new stream of `shape` from `buffers.narrow`, through a linear layer.
    pub fn restart(&self, linear: &O::Linear, shape: Shape, buffers: &mut Buffers<O>) {
        let zeros = vec![0.0; shape.tokens * shape.width];
        self.ops.repeat_stream(&zeros, shape, &mut buffers.stream);
        self.ops
            .accumulate(&mut buffers.narrow, linear, &mut buffers.stream);
    }

    /// The last token of each sequence in the stream, as an embedding.
    pub fn embeddings(&self, buffers: &Buffers<O>) -> Result<Vec<Embedding>> {
        let mut embeddings = Vec::new();
        for token in self.ops.last_tokens(&buffers.stream)?.chunks(self.width) {
            embeddings.push(Embedding::new(self.checksum, token.to_vec())?);
        }
        Ok(embeddings)
    }

    /// Runs `pass` on each batch of `inputs`, and joins the results in order.
    ///
    /// Each thread takes whole batches while any are left, which needs no waiting, and then helps
    /// with the operations of the others.
    pub fn run<Input: Sync, Output: Send + Sync>(
        &self,
        inputs: &[Input],
        pass: impl Fn(&[Input], &mut Buffers<O>) -> Result<Vec<Output>> + Sync,
    ) -> Result<Vec<Output>> {
        let batches: Vec<&[Input]> = inputs.chunks(self.ops.batch_size()).collect();
        let results: Vec<OnceLock<_>> = batches.iter().map(|_| OnceLock::new()).collect();
        let next_batch = AtomicUsize::new(0);
        let workers = self.ops.concurrent_passes().min(batches.len());
        (0..workers).into_par_iter().with_max_len(1).for_each(|_| {
            let mut buffers = self.spare_buffers().pop().unwrap_or_default();
            loop {
                let index = next_batch.fetch_add(1, Ordering::Relaxed);
                let Some(batch) = batches.get(index) else {
                    break;
                };
                results[index].get_or_init(|| pass(batch, &mut buffers));
            }
            self.spare_buffers().push(buffers);
        });
        let mut outputs = Vec::with_capacity(inputs.len());
        for result in results {
            outputs.extend(result.into_inner().expect("a worker took each batch")?);
        }
        Ok(outputs)
    }

    fn spare_buffers(&self) -> MutexGuard<'_, Vec<Buffers<O>>> {
        self.spare_buffers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
