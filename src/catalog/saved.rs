//! A described catalogue on disk.

use std::borrow::Cow;
use std::path::Path;

use half::f16;
use serde::{Deserialize, Serialize};

use super::item::Record;
use super::{Catalog, Item};
use crate::encoder::Embedding;
use crate::error::Result;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};

const KIND: &str = "catalogue";

#[derive(Serialize, Deserialize)]
struct Document<'a> {
    schema: Option<Schema>,
    items: Vec<Entry<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    record: Cow<'a, Record>,
    /// The tower and the width, if it has a row in `embeddings`.
    embedding: Option<(u32, u16)>,
    /// Its role, if it has a row in `representations`.
    role: Option<usize>,
}

pub fn save(catalog: &Catalog, path: &Path) -> Result<()> {
    let entries = catalog.iter().map(|item| Entry {
        record: Cow::Borrowed(&item.record),
        embedding: item
            .embedding()
            .map(|embedding| (embedding.tower, embedding.values.len() as u16)),
        role: item.representation().map(|garment| garment.role),
    });
    let arrays = [
        Array::new(
            "representations",
            catalog
                .iter()
                .filter_map(Item::representation)
                .map(SemanticRepresentation::as_slice),
        ),
        Array::new(
            "embeddings",
            catalog
                .iter()
                .filter_map(Item::embedding)
                .map(|embedding| &*embedding.values),
        ),
    ];
    store::save(
        path,
        KIND,
        &Document {
            schema: catalog.schema.clone(),
            items: entries.collect(),
        },
        &arrays,
    )
}

pub fn load(path: &Path) -> Result<Catalog> {
    let saved = Saved::open(path, KIND)?;
    let Document {
        schema,
        items: entries,
    } = saved.document()?;
    let embeddings = || {
        let total = entries
            .iter()
            .filter_map(|entry| entry.embedding)
            .map(|(_, width)| usize::from(width))
            .sum();
        let values: Vec<f16> = saved.array("embeddings", &[total])?;
        let mut rest = &values[..];
        let mut next = |(tower, width): (u32, u16)| {
            Some(Embedding {
                tower,
                values: rest.split_off(..width.into())?.into(),
            })
        };
        Result::<Vec<_>>::Ok(
            entries
                .iter()
                .map(|entry| entry.embedding.and_then(&mut next))
                .collect(),
        )
    };
    let representations = || {
        let (count, width) = (
            entries.iter().filter(|entry| entry.role.is_some()).count(),
            schema.as_ref().map_or(1, Schema::dimensions),
        );
        let values: Vec<f32> = saved.array("representations", &[count, width])?;
        let mut rows = values.chunks(width);
        let mut next = |role| match schema
            .as_ref()
            .filter(|schema| role < schema.roles().len())
            .zip(rows.next())
        {
            Some((schema, row)) => SemanticRepresentation::checked(schema, role, row.to_vec())
                .map_err(|cause| saved.damaged(cause)),
            None => Err(saved.damaged("an item's role is not in its schema")),
        };
        entries
            .iter()
            .map(|entry| entry.role.map(&mut next).transpose())
            .collect::<Result<Vec<_>>>()
    };
    let (embeddings, representations) = rayon::join(embeddings, representations);
    let item = |((entry, embedding), representation): ((Entry, _), _)| Item {
        record: entry.record.into_owned(),
        embedding,
        representation,
    };
    Catalog::from_items(
        entries
            .into_iter()
            .zip(embeddings?)
            .zip(representations?)
            .map(item),
    )
    .map_err(|cause| saved.damaged(cause))
}
