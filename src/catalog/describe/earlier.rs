//! Taking over what earlier runs saved, and saving in their place.

use std::collections::HashMap;
use std::path::PathBuf;

use super::cache::EmbeddingCache;
use super::journal::Journal;
use super::{DescribeOptions, Described};
use crate::catalog::record::Location;
use crate::catalog::{Catalog, Item};
use crate::error::Result;
use crate::schema::Schema;
use crate::store::{Destination, Output};

/// What a run knows of the file that it saves to. It is empty if nothing is to be saved.
#[derive(Default)]
pub struct EarlierWork {
    pub cache: EmbeddingCache,
    pub journal: Option<Journal>,
    save_to: Option<PathBuf>,
    /// How many of the file's items the catalogue no longer has.
    removed: usize,
}

impl EarlierWork {
    /// Checks and locks the file to save to, and gives the catalogue's items the embeddings and
    /// corrections that they have there.
    pub fn resume(catalog: &mut Catalog, options: &DescribeOptions) -> Result<Self> {
        options.cancel.check()?;
        let mut earlier = Self::default();
        let Some(path) = &options.save_to else {
            return Ok(earlier);
        };
        Output::Catalog.check(path)?;
        earlier.save_to = Some(path.clone());
        let Destination::File(file) = Output::Catalog.destination(path)? else {
            return Ok(earlier);
        };

        earlier.journal = Some(Journal::open(&file, &mut earlier.cache)?);
        if file.metadata().is_ok_and(|file| file.len() > 0) {
            let saved = Catalog::load(&file)?;
            carry_over(&saved, catalog);
            for item in &saved {
                earlier.cache.insert_item(item);
                if item.record.ids().all(|id| catalog.get(id).is_none()) {
                    earlier.removed += 1;
                }
            }
        }
        Ok(earlier)
    }

    /// Saves the described catalogue, if that was asked for, and releases the lock.
    pub fn finish(self, catalog: &Catalog, mut described: Described) -> Result<Described> {
        if let Some(path) = &self.save_to {
            catalog.save(path)?;
        }
        if let Some(journal) = self.journal {
            journal.finish()?;
        }
        described.removed = self.removed;
        Ok(described)
    }
}

fn carry_over(saved: &Catalog, catalog: &mut Catalog) {
    let mut by_photo: HashMap<&Location, &Item> = HashMap::new();
    for item in saved {
        if let Some(photo) = &item.record.photo
            && item.embedding.is_some()
        {
            by_photo.insert(photo, item);
        }
    }
    for item in &mut catalog.items {
        let same_id = saved.get(item.id());
        if let Some(old) = same_id {
            carry_corrections(old, item, saved.schema());
        }
        // An item that was given a new id is still known by where its photo is.
        let same_photo = item
            .record
            .photo
            .as_ref()
            .and_then(|photo| by_photo.get(photo));
        let old = same_id
            .filter(|old| old.embedding.is_some())
            .or(same_photo.copied());
        if let Some(old) = old
            && item.embedding.is_none()
        {
            carry_embedding(old, item);
        }
    }
}

/// A correction that the item has already is the newer one, and wins.
fn carry_corrections(old: &Item, item: &mut Item, schema: Option<&Schema>) {
    let Some(mut corrections) = old.record.corrections.clone() else {
        return;
    };
    if let Some(newer) = item.record.corrections.take() {
        corrections.update(*newer, schema);
    }
    item.record.corrections = Some(corrections);
}

fn carry_embedding(old: &Item, item: &mut Item) {
    let record = &mut item.record;
    // The table may have lost its column of photos, or named it in a way that was not recognised.
    if record.photo.is_none() {
        record.photo = old.record.photo.clone();
        record.borrowed_photo = old.record.borrowed_photo;
    }
    if record.photo == old.record.photo {
        record.photo_changed = old.record.photo_changed;
        record.local_copy = old.record.local_copy.clone();
    } else {
        record.photo_changed = true;
    }
    record.stamp = old.record.stamp;
    item.embedding = old.embedding.clone();
}
