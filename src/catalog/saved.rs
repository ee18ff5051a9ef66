//! A described catalogue on disk.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use half::f16;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::record::Record;
use super::{Catalog, Item, ids, moved};
use crate::encoder::Embedding;
use crate::error::Result;
use crate::photo::Cutout;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

const KIND: &str = "catalogue";
const EMBEDDINGS: &str = "embeddings";
const REPRESENTATIONS: &str = "representations";

#[derive(Serialize, Deserialize)]
struct Document<'a> {
    schema: Option<Schema>,
    items: Vec<Entry<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    record: Cow<'a, Record>,
    /// This is there if the item has a row in the array of embeddings.
    embedding: Option<EmbeddingEntry>,
    /// Its role, if it has a row in the array of representations.
    role: Option<usize>,
}

/// Version 1 wrote this as a list, which serde reads into the fields in their order.
#[derive(Serialize, Deserialize)]
struct EmbeddingEntry {
    tower: u32,
    width: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cutout: Option<Box<Cutout>>,
}

pub fn save(catalog: &Catalog, path: &Path) -> Result<()> {
    let mut entries = Vec::with_capacity(catalog.len());
    let mut embeddings = Vec::new();
    let mut representations = Vec::new();
    for item in catalog {
        let mut entry = Entry {
            record: Cow::Borrowed(&item.record),
            embedding: None,
            role: None,
        };
        if let Some(embedding) = item.embedding() {
            entry.embedding = Some(EmbeddingEntry {
                tower: embedding.tower,
                width: embedding.values.len() as u16,
                cutout: embedding.cutout.clone(),
            });
            embeddings.push(&*embedding.values);
        }
        if let Some(garment) = item.representation() {
            entry.role = Some(garment.role);
            representations.push(garment.as_slice());
        }
        entries.push(entry);
    }
    let document = Document {
        schema: catalog.schema.clone(),
        items: entries,
    };
    let arrays = [
        Array::new(REPRESENTATIONS, representations),
        Array::new(EMBEDDINGS, embeddings),
    ];
    store::save(path, KIND, &document, &arrays)
}

pub fn load(path: &Path) -> Result<Catalog> {
    let saved = Saved::open(path, KIND)?;
    let document: Document = saved.document()?;
    let embeddings = read_embeddings(&saved, &document.items)?;
    let representations = read_representations(&saved, &document)?;

    let mut items: Vec<Item> = Vec::with_capacity(document.items.len());
    let arrays = embeddings.into_iter().zip(representations);
    for (entry, (embedding, representation)) in document.items.into_iter().zip(arrays) {
        items.push(Item {
            record: entry.record.into_owned(),
            embedding,
            representation,
        });
    }
    let mut column_names = HashSet::new();
    for item in &mut items {
        item.record.metadata.compact(Some(&mut column_names));
    }
    if saved.version() == 1 {
        items.par_iter_mut().for_each(upgrade_from_version_1);
    }
    moved::find_photos(&mut items, path);
    Catalog::from_items(items).map_err(|cause| saved.damaged(cause))
}

/// Version 1 had no facts, and allowed control characters in ids.
fn upgrade_from_version_1(item: &mut Item) {
    // With no embedding and no labels, a representation can only have been made elsewhere.
    let was_built_by_hand = item.record.labels.as_ref().is_some_and(Vec::is_empty);
    item.record.representation_supplied =
        was_built_by_hand && item.embedding.is_none() && item.representation.is_some();

    let record = &mut item.record;
    record.read_facts();
    record.id = ids::escaped(&record.id).into_owned();
    for alias in &mut record.aliases {
        *alias = ids::escaped(alias).into_owned();
    }
}

/// Each entry's embedding, if it has one.
fn read_embeddings(saved: &Saved, entries: &[Entry]) -> Result<Vec<Option<Embedding>>> {
    let mut total = 0;
    for embedding in entries.iter().flat_map(|entry| &entry.embedding) {
        total += usize::from(embedding.width);
    }
    let values: Vec<f16> = saved.array(EMBEDDINGS, &[total])?;

    let mut embeddings = Vec::with_capacity(entries.len());
    let mut start = 0;
    for entry in entries {
        let Some(embedding) = &entry.embedding else {
            embeddings.push(None);
            continue;
        };
        let end = start + usize::from(embedding.width);
        embeddings.push(Some(Embedding {
            tower: embedding.tower,
            values: values[start..end].into(),
            cutout: embedding.cutout.clone(),
        }));
        start = end;
    }
    Ok(embeddings)
}

/// Each entry's representation, if it has one.
fn read_representations(
    saved: &Saved,
    document: &Document,
) -> Result<Vec<Option<SemanticRepresentation>>> {
    let entries = &document.items;
    let count = entries.iter().filter(|entry| entry.role.is_some()).count();
    let width = document.schema.as_ref().map_or(1, Schema::dimensions);
    let values: Vec<f32> = saved.array(REPRESENTATIONS, &[count, width])?;

    let mut representations = Vec::with_capacity(entries.len());
    let mut start = 0;
    for entry in entries {
        let Some(role) = entry.role else {
            representations.push(None);
            continue;
        };
        let schema = match &document.schema {
            Some(schema) if role < schema.roles().len() => schema,
            _ => return Err(saved.damaged("an item's role is not in its schema")),
        };
        let row = values[start..start + width].to_vec();
        let garment = SemanticRepresentation::checked(schema, role, row);
        representations.push(Some(garment.map_err(|cause| saved.damaged(cause))?));
        start += width;
    }
    Ok(representations)
}
