//! A catalogue and its files: opening a table, a folder or a saved file, and saving.

use std::collections::HashSet;
use std::path::Path;

use super::{Catalog, Columns, folder, import, infer, saved};
use crate::error::Result;
use crate::schema::{Schema, fold};
use crate::store::Saved;

impl Catalog {
    /// Reads a table or a shop's export, a folder of photos, or a saved catalogue.
    ///
    /// In a folder, an item's id is its photo's path there, without the extension.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Columns::default())
    }

    /// As [`open`](Self::open), with a table's columns named.
    pub fn open_with(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            folder::read(path)
        } else if Saved::is_container(path) {
            let mut catalog = Self::load(path)?;
            if let Some(kept) = &columns.keep {
                catalog.keep_columns(kept);
            }
            Ok(catalog)
        } else {
            import::read_table(path, columns)
        }
    }

    /// Reads files of `id, label` rows, one for each attribute, as the paper's authors
    /// distribute them. [`Pairings::assign_roles`](crate::Pairings::assign_roles) then gives the
    /// items their roles.
    pub fn from_label_files(files: &[(&str, &Path)]) -> Result<Self> {
        import::read_label_files(files)
    }

    /// Reads a catalogue from [`save`](Self::save). If it was moved together with its photos,
    /// they are found in their new place.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        saved::load(path.as_ref())
    }

    /// Saves the items with their embeddings and representations. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        saved::save(self, path.as_ref())
    }

    /// Drops every column but these and those that describe the garment, as before a saved
    /// catalogue is shared. Ids, photos, facts and representations stay.
    pub fn keep_columns(&mut self, columns: impl IntoIterator<Item = impl AsRef<str>>) {
        let asked: HashSet<String> = columns
            .into_iter()
            .map(|name| fold(name.as_ref()))
            .collect();
        let mut names = HashSet::new();
        for item in self.iter() {
            names.extend(item.columns().map(|(name, _)| name));
        }
        let mut kept = HashSet::new();
        for name in names {
            let is_attribute = self
                .schema()
                .is_some_and(|schema| schema.attribute(name).is_some());
            if asked.contains(&fold(name)) || is_attribute || import::describes_garment(name) {
                kept.insert(name.to_string());
            }
        }
        for item in &mut self.items {
            item.record.metadata.retain(|name, _| kept.contains(name));
            for size in &mut item.record.facts.sizes {
                size.metadata.retain(|(name, _)| kept.contains(name));
            }
        }
    }

    /// A schema whose attributes are the catalogue's label columns, and whose elements are the
    /// labels in them.
    pub fn infer_schema(&self) -> Result<Schema> {
        infer::schema(self.iter())
    }
}
