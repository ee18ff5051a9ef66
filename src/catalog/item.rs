//! One entry of a catalogue.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Metadata;
use crate::encoder::Embedding;
use crate::facts::Facts;
use crate::representation::{Labels, SemanticRepresentation};
use crate::schema::fold;

/// A product in one colour, or a garment in a wardrobe.
///
/// ```
/// use sartor::{Item, Labels};
///
/// let item = Item::new("A-17").with_photo("a17.jpg").with_labels(Labels::new().role("top")).with_metadata("stock", "yes");
/// assert_eq!(item.metadata("Stock"), Some("yes"));
/// ```
#[derive(Clone, Debug)]
pub struct Item {
    pub(crate) record: Record,
    pub(crate) embedding: Option<Embedding>,
    pub(crate) representation: Option<SemanticRepresentation>,
}

/// What the catalogue's source says about an item.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub aliases: Vec<String>,
    pub role: Option<String>,
    pub group: Option<String>,
    pub photo: Option<Location>,
    /// `None` where no columns were named as labels: then metadata is a label if it has the name
    /// of an attribute in the schema that is in use.
    pub labels: Option<Vec<(String, String)>>,
    pub metadata: Vec<(String, String)>,
    /// Its price, availability and audience.
    #[serde(default)]
    pub facts: Facts,
    /// The product's name.
    #[serde(default)]
    pub title: Option<String>,
    /// Whether its photo is of another look of the product, and so shows another colour.
    #[serde(default)]
    pub borrowed_photo: bool,
    /// The photo that the embedding was made from.
    pub stamp: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Path(PathBuf),
    Url(String),
}

impl Location {
    /// Absolute, so that a saved catalogue finds its photos from any working directory.
    pub fn path(path: &Path) -> Self {
        Self::Path(std::path::absolute(path).unwrap_or_else(|_| path.into()))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Url(url) => url.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The fingerprint of the file's bytes, or of a URL that was fetched.
    pub content: u64,
    /// The fingerprint of its size and time of change, which spares reading it again.
    pub file: Option<u64>,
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
        Record {
            id: super::table::id(id.as_ref()).into(),
            labels: Some(Vec::new()),
            ..Record::default()
        }
        .into()
    }

    /// Gives it a photo, for [`Catalog::describe`](crate::Catalog::describe) to read.
    pub fn with_photo(mut self, path: impl AsRef<Path>) -> Self {
        (self.record.photo, self.record.stamp, self.embedding) =
            (Some(Location::path(path.as_ref())), None, None);
        self
    }

    /// Gives it labels, which win over the photo.
    pub fn with_labels(mut self, labels: Labels) -> Self {
        (self.record.role, self.record.labels) = (labels.role, Some(labels.values));
        self
    }

    /// Gives it a value to filter on. `a|b` is both.
    pub fn with_metadata(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        let name = name.into();
        self.record
            .metadata
            .retain(|(old, _)| fold(old) != fold(&name));
        self.record.metadata.push((name, value.into()));
        self
    }

    /// Puts it in a group, such as a season or a department. Training draws negatives within one.
    pub fn with_group(mut self, group: impl Into<String>) -> Self {
        self.record.group = Some(group.into());
        self
    }

    /// Gives it a representation that was made elsewhere.
    pub fn with_representation(self, representation: SemanticRepresentation) -> Self {
        Self {
            representation: Some(representation),
            ..self
        }
    }

    /// Gives it the embedding of its photo, made elsewhere. Describing then needs no photo.
    pub fn with_embedding(mut self, embedding: Embedding) -> Self {
        self.embedding = Some(embedding);
        self.record.stamp = None;
        self
    }

    /// The product's name.
    pub fn title(&self) -> Option<&str> {
        self.record.title.as_deref()
    }

    /// The name and the value of each column that it keeps.
    pub fn columns(&self) -> impl Iterator<Item = (&str, &str)> {
        self.record
            .metadata
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Its id.
    pub fn id(&self) -> &str {
        &self.record.id
    }

    /// Other ids that find it, such as the SKUs of its sizes.
    pub fn aliases(&self) -> &[String] {
        &self.record.aliases
    }

    /// Its group.
    pub fn group(&self) -> Option<&str> {
        self.record.group.as_deref()
    }

    /// Its photo, if that is a file.
    pub fn photo(&self) -> Option<&Path> {
        match &self.record.photo {
            Some(Location::Path(path)) => Some(path),
            _ => None,
        }
    }

    /// The value of a column, in any case or spacing. Where sizes differ in it, it is `a|b`.
    pub fn metadata(&self, name: &str) -> Option<&str> {
        let columns = || self.record.metadata.iter();
        let found = columns()
            .find(|(own, _)| own == name)
            .or_else(|| columns().find(|(own, _)| fold(own) == fold(name)));
        found.map(|(_, value)| value.as_str())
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

impl Record {
    pub fn set_metadata(&mut self, metadata: Metadata) {
        self.metadata = metadata
            .iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect();
    }

    /// Whether both say the same of one item, wherever each machine keeps the photo.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let same_photo = self
            .stamp
            .zip(other.stamp)
            .is_none_or(|(own, other)| own.content == other.content);
        same_photo
            && *self
                == Self {
                    photo: self.photo.clone(),
                    stamp: self.stamp,
                    ..other.clone()
                }
    }
}
