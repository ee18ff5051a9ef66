//! The text tower.

use std::sync::Mutex;

use super::loader::Loader;
use super::{Tower, Transformer};
use crate::encoder::ops::{Ops, Precision};
use crate::error::{Error, Result};
use crate::store::TensorFile;

pub struct TextTower<O: Ops> {
    body: Transformer<O>,
    vocabulary: Vec<f32>,
    head: O::Linear,
}

impl<O: Ops> TextTower<O> {
    pub fn load(file: &TensorFile, ops: O) -> Result<Self> {
        let (loader, positions) = Loader::new(file, &ops, "text_model")?;
        let (width, name) = (loader.width, "text_model.embeddings.token_embedding.weight");
        let vocabulary = loader.read(name, &[file.shape::<2>(name)?[0], width])?;
        let layers = loader.layers("text_model", |_| [Precision::Fine; 3])?;
        let final_norm = loader.norm("text_model.final_layer_norm")?;
        let head = loader.linear("text_model.head", &[width, width], Precision::Fine)?;
        let checksum = loader.checksum.into_inner();
        let body = Transformer {
            ops,
            width,
            positions,
            layers,
            final_norm,
            checksum,
            spare: Mutex::default(),
        };
        Ok(Self {
            body,
            vocabulary,
            head,
        })
    }
}

impl<O: Ops> Tower<Vec<u32>> for TextTower<O> {
    /// Each phrase is padded to `input_size`. SigLIP uses no mask, and pools the last position.
    fn embed(&self, phrases: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let Transformer {
            ops,
            width,
            positions,
            ..
        } = &self.body;
        if let Some(id) = phrases
            .iter()
            .flatten()
            .find(|&&id| id as usize >= self.vocabulary.len() / width)
        {
            return Err(Error::Mismatch(format!(
                "the tokenizer gave token {id}, which the weights lack"
            )));
        }
        self.body.run(phrases, |phrases, work| {
            let (mut values, shape) = (
                positions.repeat(phrases.len()),
                [phrases.len(), self.body.tokens(), *width],
            );
            for (position, &id) in values.chunks_mut(*width).zip(phrases.iter().flatten()) {
                crate::math::add_scaled(position, 1.0, &self.vocabulary[id as usize * width..]);
            }
            ops.set_stream(&values, shape, &mut work.stream);
            self.body.forward(work);
            self.body.restart(&self.head, shape, work);
        })
    }

    fn input_size(&self) -> usize {
        self.body.tokens()
    }

    fn checksum(&self) -> u32 {
        self.body.checksum
    }
}
