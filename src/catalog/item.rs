//! One entry of a catalogue.

use std::path::Path;

use super::record::{Location, Record};
use crate::encoder::Embedding;
use crate::representation::{Labels, SemanticRepresentation};

/// A product in one colour, or a garment in a wardrobe.
///
/// ```
/// use sartor::{Item, Labels};
///
/// let item = Item::new("A-17")
///     .with_photo("a17.jpg")
///     .with_labels(Labels::new().role("top"))
///     .with_metadata("stock", "yes");
/// assert_eq!(item.metadata("Stock"), Some("yes"));
/// ```
#[derive(Clone, Debug)]
pub struct Item {
    pub(crate) record: Record,
    pub(crate) embedding: Option<Embedding>,
    pub(crate) representation: Option<SemanticRepresentation>,
}

impl From<Record> for Item {
    fn from(record: Record) -> Self {
        Self {
            record,
            embedding: None,
            representation: None,
        }
    }
}

impl Item {
    /// An item with only an id.
    pub fn new(id: impl AsRef<str>) -> Self {
        Self::from(Record {
            id: super::table::id(id.as_ref()).into(),
            labels: Some(Vec::new()),
            ..Record::default()
        })
    }

    /// Gives it a photo, for [`Catalog::describe`](crate::Catalog::describe) to read. It keeps
    /// the embedding of an earlier photo until this one has been read.
    pub fn with_photo(mut self, path: impl AsRef<Path>) -> Self {
        self.record.photo_changed = self.embedding.is_some() && self.record.photo.is_some();
        self.record.photo = Some(Location::path(path.as_ref()));
        self.record.local_copy = None;
        self.record.borrowed_photo = false;
        self
    }

    /// Gives it the embedding of its photo, made elsewhere. Describing then needs no photo.
    pub fn with_embedding(mut self, embedding: Embedding) -> Self {
        self.embedding = Some(embedding);
        self.record.stamp = None;
        self.record.photo_changed = false;
        self
    }

    /// Gives it labels, which win over the photo.
    ///
    /// On an item that has been described, or that comes from a table, they are a correction, as
    /// from [`Catalog::correct`](crate::Catalog::correct). Its other labels then stay.
    pub fn with_labels(mut self, labels: Labels) -> Self {
        let from_table = self.record.labels.is_none();
        if from_table || self.representation.is_some() {
            self.correct(labels);
        } else {
            self.record.role = labels.role;
            self.record.labels = Some(labels.values);
        }
        self
    }

    /// Gives it a value to filter on. `a|b` is both. A value such as `price`, `stock` or `gender`
    /// is also read into its [`facts`](Self::facts).
    pub fn with_metadata(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let name = name.into();
        self.record.metadata.set(&name, &value.into());
        self.record.note_fact(&name);
        self
    }

    /// Puts it in a group, such as a season or a department. Training draws negatives within one.
    pub fn with_group(mut self, group: impl Into<String>) -> Self {
        self.record.group = Some(group.into());
        self
    }

    /// Gives it a representation that was made elsewhere.
    ///
    /// If that is its own, changed with [`SemanticRepresentation::set`], the changes are kept as
    /// a correction, so describing it again does not undo them.
    pub fn with_representation(mut self, representation: SemanticRepresentation) -> Self {
        match &self.representation {
            Some(earlier) => self.correct(representation.labels_set_since(earlier)),
            None => self.record.representation_supplied = true,
        }
        self.representation = Some(representation);
        self
    }

    /// Records a correction, and applies it to the representation if there is one.
    pub(crate) fn correct(&mut self, labels: Labels) {
        if labels.is_empty() {
            return;
        }
        let corrections = self.record.corrections.get_or_insert_default();
        let Some(garment) = &mut self.representation else {
            corrections.update(labels, None);
            return;
        };
        // A label that the schema lacks is reported when the item is next described.
        garment.correct(&labels.resolve_known(&garment.schema, |_, _| ()));
        corrections.update(labels, Some(&garment.schema));
    }

    /// Its id.
    pub fn id(&self) -> &str {
        &self.record.id
    }

    /// Other ids that find it, such as the SKUs of its sizes.
    pub fn aliases(&self) -> &[String] {
        &self.record.aliases
    }

    /// The product's name.
    pub fn title(&self) -> Option<&str> {
        self.record.title.as_deref()
    }

    /// Its group.
    pub fn group(&self) -> Option<&str> {
        self.record.group.as_deref()
    }

    /// Its photo, if that is a file or was found in an image folder.
    pub fn photo(&self) -> Option<&Path> {
        self.record.photo_file()
    }

    /// Its photo's address, if the source gave a URL.
    pub fn photo_url(&self) -> Option<&str> {
        match &self.record.photo {
            Some(Location::Url(url)) => Some(url),
            _ => None,
        }
    }

    /// The value of a column, in any case or spacing. Where sizes differ in it, it is `a|b`.
    pub fn metadata(&self, name: &str) -> Option<&str> {
        self.record.metadata.get(name)
    }

    /// The name and the value of each column that it keeps.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.record.metadata.iter()
    }

    /// The corrections that have been made to it.
    pub fn corrections(&self) -> Option<&Labels> {
        self.record.corrections.as_deref()
    }

    /// The embedding of its photo, once it has been described.
    pub fn embedding(&self) -> Option<&Embedding> {
        self.embedding.as_ref()
    }

    /// Its attributes, once it has been described.
    pub fn representation(&self) -> Option<&SemanticRepresentation> {
        self.representation.as_ref()
    }
}
