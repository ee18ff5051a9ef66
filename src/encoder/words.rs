//! Phrases to embeddings.

use std::path::PathBuf;

use super::kernel::{AnyOps, with_ops};
use super::siglip::{TextModel, TextTower};
use super::weights::pinned;
use super::{Embedding, Encoder};
use crate::error::{Error, Result};
use crate::progress::Stage;
use crate::store::TensorFile;

/// The token `</s>`, which both ends a phrase and pads it.
const END: u32 = 1;
const PHRASES_PER_REPORT: usize = 64;

/// The text tower and its tokenizer.
pub struct PhraseReader {
    tokenizer: tokenizers::Tokenizer,
    tokenizer_path: PathBuf,
    tower: Box<dyn TextModel>,
}

impl PhraseReader {
    /// The phrase's tokens, cut or padded to the length that the tower takes.
    fn tokens(&self, phrase: &str) -> Result<Vec<u32>> {
        // SigLIP was trained without punctuation, and its tokenizer file removes only some.
        let phrase = phrase.replace(|letter: char| letter.is_ascii_punctuation(), "");
        let mut options = tokenizers::EncodeOptions::default();
        options.add_special_tokens = false;
        let encodings = self.tokenizer.encode(phrase.as_str(), &options).wait();
        let encodings = encodings.map_err(|cause| Error::file(&self.tokenizer_path, cause))?;
        let mut tokens = Vec::new();
        for encoding in encodings.iter() {
            tokens.extend(encoding.ids());
        }
        let length = self.tower.phrase_length();
        tokens.truncate(length - 1);
        tokens.resize(length, END);
        Ok(tokens)
    }
}

impl Encoder {
    /// The embedding of each phrase, in the same space as the photos'. Past 63 tokens a phrase
    /// is cut.
    ///
    /// Unless [`Self::load_words`] or [`Self::embed_query`] has kept the text tower, it is loaded
    /// for this call and freed after it, so give all phrases at once.
    pub fn embed_phrases(&self, phrases: &[impl AsRef<str>]) -> Result<Vec<Embedding>> {
        let temporary;
        let reader = match self.shared.phrase_reader.get() {
            Some(kept) => kept,
            None => {
                temporary = self.load_phrase_reader()?;
                &temporary
            }
        };
        let listener = &self.settings().listener;
        let mut embeddings = Vec::with_capacity(phrases.len());
        for chunk in phrases.chunks(PHRASES_PER_REPORT) {
            embeddings.extend(self.embed_with(reader, chunk)?);
            listener.report(Stage::Phrases, embeddings.len(), phrases.len());
        }
        Ok(embeddings)
    }

    /// The embedding of one phrase, such as a shopper's search. The first call loads the text
    /// tower, which then stays in memory for as long as this encoder or a clone of it does.
    pub fn embed_query(&self, phrase: &str) -> Result<Embedding> {
        let mut embeddings = self.embed_with(self.kept_phrase_reader()?, &[phrase])?;
        Ok(embeddings.remove(0))
    }

    /// Downloads and loads the text tower now and keeps it, so that no query waits for it.
    pub fn load_words(&self) -> Result<()> {
        self.kept_phrase_reader()?;
        Ok(())
    }

    fn kept_phrase_reader(&self) -> Result<&PhraseReader> {
        let slot = &self.shared.phrase_reader;
        slot.get_or_load(|| self.load_phrase_reader())
    }

    fn load_phrase_reader(&self) -> Result<PhraseReader> {
        let tokenizer_path = self.path_of(&pinned::TOKENIZER)?;
        let tokenizer = tokenizers::from_file(&tokenizer_path)
            .map_err(|cause| Error::file(&tokenizer_path, cause))?;
        Ok(PhraseReader {
            tokenizer,
            tokenizer_path,
            tower: self.load_tower(&pinned::TEXT_TOWER, read_text_tower)?,
        })
    }

    fn embed_with(
        &self,
        reader: &PhraseReader,
        phrases: &[impl AsRef<str>],
    ) -> Result<Vec<Embedding>> {
        self.settings().cancel.check()?;
        let mut tokenised = Vec::with_capacity(phrases.len());
        for phrase in phrases {
            tokenised.push(reader.tokens(phrase.as_ref())?);
        }
        self.on_pool(|| reader.tower.embed(&tokenised))
    }
}

fn read_text_tower(file: &TensorFile, ops: AnyOps) -> Result<Box<dyn TextModel>> {
    with_ops!(ops, ops => Ok(Box::new(TextTower::load(file, ops)?)))
}
