//! Many items: read from a table or a folder, described, saved and merged.

mod blanks;
mod describe;
mod folder;
mod import;
mod infer;
mod item;
mod journal;
mod labels;
mod metadata;
mod pairings;
mod saved;
pub(crate) mod table;

use std::collections::HashMap;
use std::path::Path;

use crate::error::{Error, Result, require};
use crate::facts::Facts;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
pub use crate::store::Output;
use crate::store::Saved;
pub use blanks::Blanks;
pub use describe::{DescribeOptions, Described, UnknownLabel};
pub use import::*;
pub use item::Item;
pub(crate) use metadata::Metadata;
pub(crate) use pairings::MAX_OUTFIT;
pub use pairings::{PairingOptions, Pairings};

/// A shop's products or a person's wardrobe.
///
/// ```no_run
/// use sartor::{AttributeClassifier, Catalog};
///
/// let mut catalog = Catalog::open("products.csv")?;
/// let described = catalog.describe(&AttributeClassifier::pretrained(&sartor::cpu())?)?;
/// for (id, why) in &described.skipped {
///     eprintln!("{id}: {why}");
/// }
/// catalog.save("products.sartor")?;
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    items: Vec<Item>,
    /// By id and by alias.
    positions: HashMap<String, usize>,
    /// That of every representation in it.
    schema: Option<Schema>,
}

impl Catalog {
    /// An empty catalogue.
    pub fn new() -> Self {
        Self::default()
    }

    /// A catalogue of these items. An id that is there twice is an error.
    pub fn from_items(items: impl IntoIterator<Item = Item>) -> Result<Self> {
        let (mut catalog, mut items) = (Self::new(), items.into_iter());
        catalog.positions.reserve(items.size_hint().0);
        items.try_for_each(|item| catalog.insert(item))?;
        Ok(catalog)
    }

    /// Reads a table (CSV or TSV), a folder of photos, or a saved catalogue.
    ///
    /// In a folder, an item's id is its photo's path there, without the extension.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Columns::default())
    }

    /// As [`open`](Self::open), with a table's columns named.
    pub fn open_with(path: impl AsRef<Path>, columns: &Columns) -> Result<Self> {
        match path.as_ref() {
            path if path.is_dir() => folder::read(path),
            path if Saved::is_container(path) => Self::load(path),
            path => import::read_table(path, columns),
        }
    }

    /// Reads files of `id, label` rows, one for each attribute, as the paper's authors
    /// distribute them. [`Pairings::assign_roles`] then gives the items their roles.
    pub fn from_label_files(files: &[(&str, &Path)]) -> Result<Self> {
        import::read_label_files(files)
    }

    /// Reads a catalogue from [`save`](Self::save).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        saved::load(path.as_ref())
    }

    /// Saves the items with their embeddings and representations. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        saved::save(self, path.as_ref())
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The items.
    pub fn iter(&self) -> std::slice::Iter<'_, Item> {
        self.items.iter()
    }

    /// An item by its id or an alias.
    pub fn get(&self, id: &str) -> Option<&Item> {
        self.position(id).map(|position| &self.items[position])
    }

    /// An item's representation, by its id or an alias.
    ///
    /// # Errors
    /// There is no such item, or it has not been described.
    pub fn representation(&self, id: &str) -> Result<&SemanticRepresentation> {
        let item = self.get(id).ok_or_else(|| self.unknown(id))?;
        item.representation()
            .ok_or_else(|| Error::invalid(id, "this item has not been described"))
    }

    /// Whether any item has a photo.
    pub fn has_photos(&self) -> bool {
        self.iter().any(|item| item.record.photo.is_some())
    }

    /// The schema of its representations, once it has been described.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// A schema whose attributes are the catalogue's label columns, and whose elements are the
    /// labels in them.
    pub fn infer_schema(&self) -> Result<Schema> {
        infer::schema(self.iter())
    }

    /// Adds an item.
    ///
    /// # Errors
    /// Its id or an alias is taken, or other heads made its representation than made the rest.
    pub fn insert(&mut self, mut item: Item) -> Result<()> {
        self.admit(&mut item)?;
        if self.schema.is_none() {
            self.schema = item.representation().map(|garment| garment.schema.clone());
        }
        self.positions
            .extend(names(&item).map(|name| (name.clone(), self.items.len())));
        self.items.push(item);
        Ok(())
    }

    /// Checks that an item can be added, and writes its representation in the catalogue's schema.
    fn admit(&self, item: &mut Item) -> Result<()> {
        for name in names(item) {
            check_id(name)?;
        }
        if let Some(taken) = names(item).find(|name| self.positions.contains_key(*name)) {
            return Err(Error::invalid(
                taken,
                "the catalogue already has another item with this id",
            ));
        }
        if let Some((garment, schema)) = item.representation.as_mut().zip(self.schema())
            && !garment.schema.same_layout(schema)
        {
            *garment = garment
                .aligned(schema)
                .map_err(|cause| Error::invalid(&item.record.id, cause))?
                .into_owned();
        }
        Ok(())
    }

    /// Takes an item out. The last item moves into its place.
    pub fn remove(&mut self, id: &str) -> Option<Item> {
        let position = self.position(id)?;
        let item = self.items.swap_remove(position);
        names(&item).for_each(|name| _ = self.positions.remove(name));
        self.positions.extend(
            self.items
                .get(position)
                .into_iter()
                .flat_map(names)
                .map(|name| (name.clone(), position)),
        );
        Some(item)
    }

    /// Adds another catalogue's items, such as one described on another machine. An item that is
    /// in both with the same labels, metadata and photo is kept once.
    ///
    /// # Errors
    /// As [`insert`](Self::insert). The catalogue is then unchanged.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        let (mut new, mut better) = (Vec::new(), Vec::new());
        for mut item in other.items {
            match self
                .get(item.id())
                .filter(|own| own.record.agrees_with(&item.record))
            {
                Some(own) if own.representation.is_some() || item.representation.is_none() => {}
                Some(_) => better.push(item),
                None => self.admit(&mut item).map(|()| new.push(item))?,
            }
        }
        for (garment, schema) in better
            .iter()
            .filter_map(Item::representation)
            .zip(self.schema.iter().cycle())
        {
            garment.aligned(schema)?;
        }
        better.iter().for_each(|item| _ = self.remove(item.id()));
        better
            .into_iter()
            .chain(new)
            .try_for_each(|item| self.insert(item))
    }

    /// With every representation written in `schema`.
    pub(crate) fn aligned(mut self, schema: &Schema) -> Result<Self> {
        for garment in self
            .items
            .iter_mut()
            .filter_map(|item| item.representation.as_mut())
        {
            if !garment.schema.same_layout(schema) {
                *garment = garment.aligned(schema)?.into_owned();
            }
        }
        Ok(Self {
            schema: Some(schema.clone()),
            ..self
        })
    }

    pub(crate) fn position(&self, id: &str) -> Option<usize> {
        self.positions.get(table::id(id)).copied()
    }

    pub(crate) fn at(&self, position: usize) -> &Item {
        &self.items[position]
    }

    pub(crate) fn facts_mut(&mut self, position: usize) -> &mut Facts {
        &mut self.items[position].record.facts
    }

    pub(crate) fn unknown(&self, id: &str) -> Error {
        // Spreadsheets drop leading zeros.
        let bare = |id: &'_ str| table::id(id).trim_start_matches('0').to_lowercase();
        Error::unknown(
            "item",
            id,
            self.iter()
                .map(Item::id)
                .filter(|own| bare(own) == bare(id)),
        )
    }
}

/// Ids are printed, and a control character in one could rewrite what a terminal shows.
pub(crate) fn check_id(id: &str) -> Result<()> {
    require(!id.is_empty(), "id", "it is empty")?;
    if id.contains(char::is_control) {
        return Err(Error::invalid(
            "id",
            format!("{id:?} has a control character in it"),
        ));
    }
    Ok(())
}

fn names(item: &Item) -> impl Iterator<Item = &String> {
    item.record.aliases.iter().chain([&item.record.id])
}

impl<'a> IntoIterator for &'a Catalog {
    type Item = &'a Item;
    type IntoIter = std::slice::Iter<'a, Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
