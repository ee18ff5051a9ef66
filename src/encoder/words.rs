//! Phrases to embeddings.

use super::kernel::{AnyOps, with_ops};
use super::siglip::TextTower;
use super::{Embedding, Encoder, hub};
use crate::error::{Error, Result};
use crate::progress::Stage;

/// `</s>`, which both ends a phrase and pads it.
const END: u32 = 1;

impl Encoder {
    /// The embedding of each phrase, in the same space as the photos'. Past 63 tokens a phrase is cut.
    ///
    /// The text tower is loaded for this call and freed after it, so give all phrases at once.
    pub fn embed_phrases(&self, phrases: &[impl AsRef<str>]) -> Result<Vec<Embedding>> {
        let path = self.file(&hub::TOKENIZER)?;
        let tokenizer = tokenizers::from_file(&path).map_err(|cause| Error::file(&path, cause))?;
        let tower = self.tower(
            hub::TEXT_CHECKSUM,
            |file, ops| with_ops!(ops, ops => Ok(Box::new(TextTower::load(file, ops)?))),
        )?;
        let mut options = tokenizers::EncodeOptions::default();
        options.add_special_tokens = false;
        let tokens = |phrase: &str| {
            // SigLIP was trained without punctuation, and its tokenizer file removes only some.
            let phrase = phrase.replace(|c: char| c.is_ascii_punctuation(), "");
            let encodings = tokenizer
                .encode(phrase.as_str(), &options)
                .wait()
                .map_err(|cause| Error::file(&path, cause))?;
            let ids = encodings
                .iter()
                .flat_map(|encoding| encoding.ids())
                .copied();
            let mut ids: Vec<_> = ids.take(tower.input_size() - 1).collect();
            ids.resize(tower.input_size(), END);
            Ok(ids)
        };
        let mut embeddings = Vec::with_capacity(phrases.len());
        for chunk in phrases.chunks(64) {
            let chunk = chunk
                .iter()
                .map(|phrase| tokens(phrase.as_ref()))
                .collect::<Result<Vec<_>>>()?;
            for vector in self.on_pool(|| tower.embed(&chunk))? {
                embeddings.push(Embedding::new(tower.checksum(), vector)?);
            }
            self.0
                .settings
                .listener
                .report(Stage::Phrases, embeddings.len(), phrases.len());
        }
        Ok(embeddings)
    }
}
