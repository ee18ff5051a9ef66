//! Embeddings that need not be made again.

use std::collections::HashMap;

use crate::catalog::Item;
use crate::encoder::Embedding;

/// Embeddings by the content of their photos. A photo of a person has one for each garment.
#[derive(Default)]
pub struct EmbeddingCache {
    by_content: HashMap<u64, Vec<Embedding>>,
}

impl EmbeddingCache {
    pub fn insert(&mut self, content: u64, embedding: Embedding) {
        let known = self.by_content.entry(content).or_default();
        if !known.contains(&embedding) {
            known.push(embedding);
        }
    }

    /// Remembers an item's embedding, if it is known which photo that was made from.
    pub fn insert_item(&mut self, item: &Item) {
        if let Some(stamp) = item.record.stamp
            && let Some(embedding) = item.embedding()
        {
            self.insert(stamp.content, embedding.clone());
        }
    }

    /// Whether the photo with this content has been encoded in any way.
    pub fn has(&self, content: u64) -> bool {
        self.by_content.contains_key(&content)
    }

    /// What this tower made of the photo with this content, for a garment of this role.
    pub fn get(&self, content: u64, tower: u32, role: Option<&str>) -> Option<&Embedding> {
        let known = self.by_content.get(&content)?;
        known
            .iter()
            .find(|embedding| is_usable(embedding, tower, role))
    }
}

/// Whether an embedding is what this tower would make of its photo, for a garment of this role.
pub fn is_usable(embedding: &Embedding, tower: u32, role: Option<&str>) -> bool {
    embedding.tower == tower && embedding.serves(role)
}
