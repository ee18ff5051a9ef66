//! The text tower.

use super::loader::{LayerPrecision, Loader};
use super::transformer::{Buffers, Model, Transformer};
use crate::encoder::embedding::Embedding;
use crate::encoder::ops::{Ops, Precision, Shape};
use crate::error::{Error, Result};
use crate::math;
use crate::store::TensorFile;

/// A text tower, with its operations hidden.
pub trait TextModel: Model {
    /// The number of tokens that every phrase must be padded to.
    fn phrase_length(&self) -> usize;
    fn embed(&self, phrases: &[Vec<u32>]) -> Result<Vec<Embedding>>;
}

pub struct TextTower<O: Ops> {
    /// A vector for each token of the tokenizer.
    vocabulary: Vec<f32>,
    body: Transformer<O>,
    head: O::Linear,
}

impl<O: Ops> TextTower<O> {
    pub fn load(file: &TensorFile, ops: O) -> Result<Self> {
        let loader = Loader::new(file, ops, "text_model")?;
        let width = loader.width;
        let name = "embeddings.token_embedding.weight";
        let [known_tokens, _] = loader.shape(name)?;
        let vocabulary = loader.read(name, &[known_tokens, width])?;
        let head = loader.linear("head", &[width, width], Precision::Fine)?;
        let body = loader.finish("final_layer_norm", |_| LayerPrecision::all(Precision::Fine))?;
        Ok(Self {
            vocabulary,
            body,
            head,
        })
    }

    /// SigLIP does not mask the padding, and takes the last position as the phrase's vector.
    fn embed_batch(
        &self,
        phrases: &[Vec<u32>],
        buffers: &mut Buffers<O>,
    ) -> Result<Vec<Embedding>> {
        let body = &self.body;
        let mut values = body.positions.repeat(phrases.len());
        for (position, &token) in values.chunks_mut(body.width).zip(phrases.iter().flatten()) {
            let Some(vector) = self.vocabulary.chunks(body.width).nth(token as usize) else {
                let message = format!("the tokenizer gave token {token}, which the weights lack");
                return Err(Error::Mismatch(message));
            };
            math::add_scaled(position, 1.0, vector);
        }
        let shape = Shape {
            sequences: phrases.len(),
            tokens: body.tokens(),
            width: body.width,
        };
        body.ops.set_stream(&values, shape, &mut buffers.stream);
        body.forward(&[], buffers);
        body.restart(&self.head, shape, buffers);
        body.embeddings(buffers)
    }
}

impl<O: Ops> Model for TextTower<O> {
    fn checksum(&self) -> u32 {
        self.body.checksum
    }
}

impl<O: Ops> TextModel for TextTower<O> {
    fn phrase_length(&self) -> usize {
        self.body.tokens()
    }

    fn embed(&self, phrases: &[Vec<u32>]) -> Result<Vec<Embedding>> {
        self.body
            .run(phrases, |batch, buffers| self.embed_batch(batch, buffers))
    }
}
