//! Many items, found by their ids.
//!
//! This file is only the container. `open` fills one from a file, `describe` gives its items
//! their representations, `saved` stores it, and `pairings` says which of its items go together.

mod blanks;
mod describe;
mod folder;
mod ids;
mod import;
mod infer;
mod item;
mod labels;
mod merge;
mod metadata;
mod moved;
mod open;
mod pairings;
mod record;
mod saved;
pub(crate) mod table;

use std::collections::HashMap;

use crate::error::{Error, Result};
use crate::facts::Facts;
use crate::representation::{Labels, SemanticRepresentation};
use crate::schema::Schema;
pub use crate::store::Output;
pub use blanks::Blanks;
pub use describe::*;
pub(crate) use ids::check_id;
pub use import::*;
pub use item::Item;
pub(crate) use metadata::Metadata;
pub(crate) use pairings::{MAX_OUTFIT, truth};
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
    /// Each item's position, under its id and under each of its aliases.
    positions: HashMap<String, usize>,
    /// The schema that every representation in it is written in.
    schema: Option<Schema>,
    import_report: Option<ImportReport>,
}

impl Catalog {
    /// An empty catalogue.
    pub fn new() -> Self {
        Self::default()
    }

    /// A catalogue of these items. An id that is there twice is an error.
    pub fn from_items(items: impl IntoIterator<Item = Item>) -> Result<Self> {
        let items = items.into_iter();
        let (expected, _) = items.size_hint();
        let mut catalog = Self::new();
        catalog.items.reserve(expected);
        catalog.positions.reserve(expected);
        for item in items {
            catalog.insert(item)?;
        }
        Ok(catalog)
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
            .ok_or_else(|| Error::invalid(item.id(), "this item has not been described"))
    }

    /// Whether any item has a photo, or the embedding of one.
    pub fn has_photos(&self) -> bool {
        self.iter()
            .any(|item| item.record.photo.is_some() || item.embedding.is_some())
    }

    /// The schema of its representations, once it has been described.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// How its table was read and what was wrong with it, if it has just been read from one.
    pub fn import_report(&self) -> Option<&ImportReport> {
        self.import_report.as_ref()
    }

    /// Adds an item. If its representation has a role, an attribute or an element that the
    /// catalogue's schema lacks, the schema gains it, and it is unknown for the other items.
    ///
    /// # Errors
    /// Its id or an alias is taken, or other heads made its representation than made the rest.
    pub fn insert(&mut self, mut item: Item) -> Result<()> {
        self.check_ids(&item, None)?;
        let mut schema = self.schema.clone();
        widen_for(&mut schema, &item)?;
        self.adopt_schema(schema)?;
        self.conform(&mut item)?;
        self.items.push(item);
        self.index(self.items.len() - 1);
        Ok(())
    }

    /// Takes an item out. The last item moves into its place.
    pub fn remove(&mut self, id: &str) -> Option<Item> {
        let position = self.position(id)?;
        let item = self.items.swap_remove(position);
        for id in item.record.ids() {
            self.positions.remove(id);
        }
        if position < self.items.len() {
            self.index(position);
        }
        Some(item)
    }

    /// Corrects an item for good. Its representation changes at once, the correction is saved
    /// with it, and it wins over the item's columns and photo whenever that is described again.
    ///
    /// A new colour or pattern makes the details of the old one unknown, such as its shade.
    ///
    /// # Errors
    /// There is no such item, or the catalogue's schema lacks one of the labels.
    pub fn correct(&mut self, id: &str, labels: &Labels) -> Result<()> {
        let position = self.position(id).ok_or_else(|| self.unknown(id))?;
        if let Some(schema) = &self.schema {
            labels.resolve(schema)?;
        }
        self.items[position].correct(labels.clone());
        Ok(())
    }

    pub(crate) fn at(&self, position: usize) -> &Item {
        &self.items[position]
    }

    pub(crate) fn facts_mut(&mut self, position: usize) -> &mut Facts {
        &mut self.items[position].record.facts
    }

    /// Checks that an item's ids are valid, and that no item has them but the one at `twin`.
    fn check_ids(&self, item: &Item, twin: Option<usize>) -> Result<()> {
        for id in item.record.ids() {
            check_id(id)?;
            if self
                .positions
                .get(id)
                .is_some_and(|&owner| Some(owner) != twin)
            {
                let reason = "the catalogue already has another item with this id";
                return Err(Error::invalid(id, reason));
            }
        }
        Ok(())
    }

    /// Makes the ids of the item at `position` find it.
    fn index(&mut self, position: usize) {
        for id in self.items[position].record.ids() {
            self.positions.insert(id.clone(), position);
        }
    }

    /// Moves to a schema from [`widen_for`], which holds all that the present one does.
    fn adopt_schema(&mut self, schema: Option<Schema>) -> Result<()> {
        let Some(schema) = schema else {
            return Ok(());
        };
        if self
            .schema
            .as_ref()
            .is_some_and(|own| own.same_layout(&schema))
        {
            return Ok(());
        }
        for item in &mut self.items {
            rewrite(item, &schema)?;
        }
        self.schema = Some(schema);
        Ok(())
    }

    /// Writes a newcomer's representation in the catalogue's schema.
    fn conform(&self, item: &mut Item) -> Result<()> {
        match &self.schema {
            Some(schema) => rewrite(item, schema),
            None => Ok(()),
        }
    }
}

/// Extends a catalogue's schema until it holds all of an item's representation.
fn widen_for(schema: &mut Option<Schema>, item: &Item) -> Result<()> {
    let Some(garment) = item.representation() else {
        return Ok(());
    };
    let wider = match schema {
        Some(schema) => garment
            .widen(schema)
            .map_err(|cause| Error::invalid(item.id(), cause))?,
        None => Some(garment.schema.clone()),
    };
    if wider.is_some() {
        *schema = wider;
    }
    Ok(())
}

fn rewrite(item: &mut Item, schema: &Schema) -> Result<()> {
    let Some(garment) = &mut item.representation else {
        return Ok(());
    };
    if garment.schema.same_layout(schema) {
        // A deserialised representation brings a copy of the schema, which is many times its size.
        garment.schema = schema.clone();
    } else {
        *garment = garment.rewritten(schema)?;
    }
    Ok(())
}

impl<'a> IntoIterator for &'a Catalog {
    type Item = &'a Item;
    type IntoIter = std::slice::Iter<'a, Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
