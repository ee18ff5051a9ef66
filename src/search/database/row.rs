//! An item as a row of the table.
//!
//! Each value of each field is stored as a *term*: a 64-bit digest of the field and the value. One
//! indexed array of terms then serves every filter, whatever columns the shop has.

use pgvector::Vector;
use postgres::types::ToSql;
use serde::{Deserialize, Serialize};

use super::{from_json, to_json};
use crate::catalog::Item;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::math;
use crate::model::CompatibilityModel;
use crate::representation::SemanticRepresentation;
use crate::schema::{Schema, fold};
use crate::search::field::{Field, size_name};
use crate::search::ranking::kind_of;
use crate::search::summary::Summary;

/// The table's columns, in the order of [`Row::values`].
pub(super) const COLUMNS: &str =
    "id, role, kind, digest, terms, number_keys, numbers, latent, attributes, embedding, details";

/// Ids sort by their bytes, as they do in memory. A latent vector always stays in its row, since
/// every recommendation reads it.
pub(super) const DEFINITION: &str = r#"
    id text COLLATE "C" PRIMARY KEY,
    role text NOT NULL,
    kind bigint NOT NULL,
    digest bigint NOT NULL,
    terms bigint[] NOT NULL,
    number_keys bigint[] NOT NULL,
    numbers float8[] NOT NULL,
    latent vector NOT NULL,
    attributes vector NOT NULL,
    embedding vector,
    details text NOT NULL"#;

pub(super) struct Row {
    pub id: String,
    role: String,
    kind: i64,
    /// It changes whenever anything else in the row does.
    pub digest: i64,
    terms: Vec<i64>,
    /// The fields that have a number, and in the same order, those numbers.
    number_keys: Vec<i64>,
    numbers: Vec<f64>,
    latent: Vector,
    /// The representation's values, in the model's schema.
    attributes: Vector,
    embedding: Option<Vector>,
    details: String,
}

/// What is needed of an item only when it is the query.
#[derive(Serialize, Deserialize)]
struct Details {
    columns: Vec<(String, String)>,
    facts: Facts,
    /// It is kept only if it has attributes that the model lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    representation: Option<SemanticRepresentation>,
    /// The checksum of the encoder that made its embedding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tower: Option<u32>,
}

impl Row {
    pub fn new(
        item: &Item,
        garment: &SemanticRepresentation,
        model: &CompatibilityModel,
        summary: &Summary,
    ) -> Result<Self> {
        let aligned = garment.aligned(model.schema())?;
        let has_own_attributes = has_more_attributes(&garment.schema, model.schema());
        let columns = item.columns();
        let details = Details {
            columns: columns
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            facts: item.facts().clone(),
            representation: has_own_attributes.then(|| garment.clone()),
            tower: item.embedding().map(|embedding| embedding.tower),
        };
        let mut row = Self {
            id: item.id().into(),
            role: aligned.role().into(),
            kind: kind_of(&aligned).into(),
            digest: 0,
            terms: item
                .aliases()
                .iter()
                .map(|alias| alias_term(alias))
                .collect(),
            number_keys: Vec::new(),
            numbers: Vec::new(),
            latent: model.encode(&aligned).into(),
            attributes: aligned.values.clone().into(),
            embedding: item.embedding().map(|own| own.to_vec().into()),
            details: to_json(&details)?,
        };
        for field in fields(item, garment, summary) {
            let key = key(&field);
            for value in field.values(item) {
                row.terms.push(digest([key.as_str(), &value]));
            }
            if let Some(number) = field.number(item) {
                row.number_keys.push(digest([&key]));
                row.numbers.push(number);
            }
        }
        row.digest = row.content_digest();
        Ok(row)
    }

    /// The latent vector is left out: it follows from the attributes and the model, and its last
    /// bits may differ between machines. A sync with another model writes every row anyway.
    fn content_digest(&self) -> i64 {
        let embedding = self.embedding.as_ref().map_or(&[][..], Vector::as_slice);
        digest([
            self.role.as_bytes(),
            bytemuck::cast_slice(&self.terms),
            bytemuck::cast_slice(&self.number_keys),
            bytemuck::cast_slice(&self.numbers),
            bytemuck::cast_slice(self.attributes.as_slice()),
            bytemuck::cast_slice(embedding),
            self.details.as_bytes(),
        ])
    }

    pub fn values(&self) -> [&(dyn ToSql + Sync); 11] {
        [
            &self.id,
            &self.role,
            &self.kind,
            &self.digest,
            &self.terms,
            &self.number_keys,
            &self.numbers,
            &self.latent,
            &self.attributes,
            &self.embedding,
            &self.details,
        ]
    }
}

/// The columns that [`read_item`] takes.
pub(super) const ITEM_COLUMNS: &str = "id, role, attributes, embedding, details";

/// As much of an item as a query needs. `schema` is the model's.
pub(super) fn read_item(row: &postgres::Row, schema: &Schema) -> Result<Item> {
    let details: Details = from_json(row.try_get("details")?)?;
    let mut item = Item::new(row.try_get::<_, &str>("id")?);
    for (name, value) in details.columns {
        item = item.with_metadata(name, value);
    }
    // A column can set a fact, so the stored facts come after the columns.
    item = item.with_facts(details.facts);
    if let Some(values) = row.try_get::<_, Option<Vector>>("embedding")? {
        let Some(tower) = details.tower else {
            return Err(Error::Database("a row's embedding names no encoder".into()));
        };
        let values = values.as_slice().iter().copied().map(half::f16::from_f32);
        let values = values.collect();
        item.embedding = Some(Embedding {
            tower,
            values,
            cutout: None,
        });
    }
    let garment = match details.representation {
        Some(garment) => garment,
        None => {
            let values: Vector = row.try_get("attributes")?;
            SemanticRepresentation::from_values(schema, row.try_get("role")?, values.into())?
        }
    };
    Ok(item.with_representation(garment))
}

fn has_more_attributes(own: &Schema, model: &Schema) -> bool {
    let mut attributes = own.attributes().iter();
    !own.same_layout(model) && attributes.any(|own| model.find_attribute(&own.name).is_none())
}

/// Every field for which this item may have a value.
fn fields(item: &Item, garment: &SemanticRepresentation, summary: &Summary) -> Vec<Field> {
    let mut fields = vec![
        Field::Price { size: None },
        Field::Size,
        Field::SizeInStock,
        Field::Audience,
        Field::Unavailable,
        Field::Layer,
        Field::HasEmbedding,
    ];
    for attribute in garment.schema.attributes() {
        fields.push(Field::Attribute(attribute.name.clone()));
    }
    for (name, _) in item.columns() {
        let name = name.into();
        fields.push(Field::Column { name, size: None });
    }
    for size in item.facts().sizes.iter().filter_map(size_name) {
        for column in summary.columns.values().filter(|own| own.varies_by_size) {
            fields.push(Field::Column {
                name: column.name.clone(),
                size: Some(size.clone()),
            });
        }
        fields.push(Field::Price { size: Some(size) });
    }
    fields
}

/// A name for a field that stays the same between releases.
fn key(field: &Field) -> String {
    match field {
        Field::Attribute(name) => format!("attribute {}", fold(name)),
        Field::Column { name, size: None } => format!("column {}", fold(name)),
        Field::Column {
            name,
            size: Some(size),
        } => format!("column {} of size {size}", fold(name)),
        Field::Price { size: None } => "price".into(),
        Field::Price { size: Some(size) } => format!("price of size {size}"),
        Field::Size => "size".into(),
        Field::SizeInStock => "size in stock".into(),
        Field::Audience => "audience".into(),
        Field::Unavailable => "unavailable".into(),
        Field::Layer => "layer".into(),
        Field::HasEmbedding => "has embedding".into(),
    }
}

pub(super) fn term(field: &Field, value: &str) -> i64 {
    digest([key(field).as_str(), value])
}

pub(super) fn alias_term(alias: &str) -> i64 {
    digest(["alias", alias])
}

pub(super) fn number_key(field: &Field) -> i64 {
    digest([key(field)])
}

pub(super) fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> i64 {
    math::fingerprint(parts).cast_signed()
}
