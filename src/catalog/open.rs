//! Where a catalogue comes from: a table, a folder of photos, or a saved file.

use std::path::Path;

use super::{Catalog, Columns, folder, import, infer, saved};
use crate::error::Result;
use crate::schema::Schema;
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
            Self::load(path)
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

    /// A schema whose attributes are the catalogue's label columns, and whose elements are the
    /// labels in them.
    pub fn infer_schema(&self) -> Result<Schema> {
        infer::schema(self.iter())
    }
}
