//! What a catalogue's source says about an item, which is also how the item is stored.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Metadata;
use crate::facts::Facts;
use crate::math::fingerprint;
use crate::representation::Labels;

/// All of an item but its embedding and its representation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub aliases: Vec<String>,
    pub role: Option<String>,
    pub group: Option<String>,
    /// Where the source says that its photo is.
    pub photo: Option<Location>,
    /// `None` where no columns were named as labels: then metadata is a label if it has the name
    /// of an attribute in the schema that is in use.
    pub labels: Option<Vec<(String, String)>>,
    pub metadata: Metadata,
    /// Its price, availability and audience.
    #[serde(default)]
    pub facts: Facts,
    /// The product's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Whether its photo is of another look of the product, and so shows another colour.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub borrowed_photo: bool,
    /// Labels that were given after it was read. They win over its columns and its photo.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corrections: Option<Box<Labels>>,
    /// The file in an image folder that stands in for `photo`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local_copy: Option<PathBuf>,
    /// The photo that the embedding was made from. An embedding made elsewhere has none.
    pub stamp: Option<Stamp>,
    /// Whether `photo` has been changed since the embedding was made.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub photo_changed: bool,
    /// Whether its representation was made elsewhere, so that its labels cannot make it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub representation_supplied: bool,
}

impl Record {
    /// Gives it finished metadata, with no spare room.
    pub fn set_metadata(&mut self, mut metadata: Metadata) {
        metadata.compact(None);
        self.metadata = metadata;
    }

    /// Every id that finds the item: its own, and then its aliases.
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.aliases)
    }

    /// The file to read its photo from, if there is one.
    pub fn photo_file(&self) -> Option<&Path> {
        match (&self.local_copy, &self.photo) {
            (Some(path), _) | (None, Some(Location::Path(path))) => Some(path),
            _ => None,
        }
    }
}

/// Where a photo is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    Path(PathBuf),
    Url(String),
}

impl Location {
    /// It is made absolute, so that a saved catalogue finds its photos from any working directory.
    pub fn path(path: &Path) -> Self {
        Self::Path(std::path::absolute(path).unwrap_or_else(|_| path.into()))
    }

    /// What messages call the photo.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.display().to_string(),
            Self::Url(url) => url.clone(),
        }
    }
}

/// What identifies the photo that an embedding was made from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The fingerprint of the file's bytes, or of a URL that was fetched.
    pub content: u64,
    /// The fingerprint of the file's size and time of change, which spares reading it again.
    pub file: Option<u64>,
}

impl Stamp {
    /// A URL that has been fetched is taken not to change, so its text stands for its content.
    pub fn of_url(url: &str) -> Self {
        Self {
            content: fingerprint([url]),
            file: None,
        }
    }

    /// Reads a photo's file, and stamps it.
    pub fn read(path: &Path) -> crate::Result<(Self, Vec<u8>)> {
        // If the file changes between these two steps, the next run sees that it has.
        let file = Self::size_and_time(path);
        let bytes = crate::photo::read(path)?;
        let content = fingerprint([&bytes]);
        Ok((Self { content, file }, bytes))
    }

    /// The value of [`file`](Self::file) for the file that is now at `path`.
    pub fn size_and_time(path: &Path) -> Option<u64> {
        let file = path.metadata().ok()?;
        let changed = file.modified().ok()?;
        let nanoseconds = changed
            .duration_since(std::time::UNIX_EPOCH)
            .ok()?
            .as_nanos();
        Some(fingerprint([
            nanoseconds.to_le_bytes(),
            u128::from(file.len()).to_le_bytes(),
        ]))
    }
}
