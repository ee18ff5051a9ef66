//! A catalogue that is kept ready to search, while its items and their stock change.

use std::borrow::Cow;
use std::fmt;

use rayon::prelude::*;

use super::clause::Subject;
use super::index::{Index, Items};
use super::ranking::kind_of;
use super::shelf::{QUERY_SAMPLE, Shelf};
use super::similar::Lookalikes;
use super::summary::{Summary, role_in};
use super::{Query, pool};
use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};
use crate::facts::{Facts, Stock};
use crate::model::CompatibilityModel;
use crate::representation::SemanticRepresentation;

/// Where a described item is kept: each role has a shelf, and each of its items a slot there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub role: usize,
    pub slot: usize,
}

/// What is kept about the items of one role, beside their vectors.
#[derive(Clone, Default)]
pub(super) struct Rack {
    /// For each slot, the item's position in the catalogue.
    positions: Vec<usize>,
    /// For each slot, the item's [`kind_of`].
    pub kinds: Vec<u32>,
    pub index: Index,
    pub lookalikes: Lookalikes,
}

/// A described catalogue and a model, made ready to search.
///
/// Queries take `&self`, so any number of threads can share one. To change items or their stock
/// meanwhile, put it in an `RwLock`.
///
/// ```no_run
/// use sartor::{Catalog, CompatibilityModel, Recommender, Search};
///
/// let model = CompatibilityModel::pretrained(&sartor::cpu())?;
/// let shop = Recommender::new(&model, Catalog::open("products.sartor")?)?;
/// for found in shop.recommend("linen-shirt/white", &Search::best(5).having("colour", "navy"))? {
///     println!("{}: {}", found.item.id(), found.score);
/// }
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone)]
pub struct Recommender {
    pub(super) model: CompatibilityModel,
    /// It is as the caller gave it, so it may have attributes that the model lacks.
    pub(super) catalog: Catalog,
    pub(super) summary: Summary,
    /// The latent vectors of each role's items.
    pub(crate) shelves: Vec<Shelf>,
    pub(super) racks: Vec<Rack>,
    /// For each position in the catalogue, where that item is. An undescribed one is nowhere.
    places: Vec<Option<Place>>,
}

impl Recommender {
    /// Indexes a catalogue's described items.
    ///
    /// # Errors
    /// It has none, or the model was not made for their representations.
    pub fn new(model: &CompatibilityModel, catalog: Catalog) -> Result<Self> {
        let roles = model.schema().roles().len();
        let mut recommender = Self {
            model: model.clone(),
            summary: Summary::of(&catalog, model)?,
            shelves: Vec::new(),
            racks: vec![Rack::default(); roles],
            places: vec![None; catalog.len()],
            catalog,
        };
        recommender.place_items()?;
        for role in 0..roles {
            pool::install(|| recommender.fill_shelf(role))?;
        }
        Ok(recommender)
    }

    /// Reads a shop's export, a folder of photos or a saved catalogue, describes the items that
    /// need it, and indexes them. Photos are encoded on every call unless the catalogue was saved,
    /// so save a large one first.
    #[cfg(any(feature = "flex", feature = "ndarray"))]
    pub fn open(path: impl AsRef<std::path::Path>, model: &CompatibilityModel) -> Result<Self> {
        Self::new(model, Catalog::open_described(path, model)?)
    }

    /// Gives out slots in the order of the ids. Of two equal items the lower slot wins, so the
    /// order of the catalogue's rows does not affect any result.
    fn place_items(&mut self) -> Result<()> {
        let mut by_id: Vec<usize> = (0..self.catalog.len()).collect();
        let catalog = &self.catalog;
        pool::install(|| by_id.par_sort_unstable_by_key(|&position| catalog.at(position).id()));
        for position in by_id {
            let item = self.catalog.at(position);
            let Some(garment) = item.representation() else {
                continue;
            };
            let role = role_in(self.model.schema(), garment)?;
            let slot = self.racks[role].positions.len();
            self.racks[role].positions.push(position);
            self.places[position] = Some(Place { role, slot });
        }
        Ok(())
    }

    fn fill_shelf(&mut self, role: usize) -> Result<()> {
        let width = self.model.width();
        let count = self.racks[role].positions.len();
        let mut latents = vec![0.0; count * width];
        let kinds = latents
            .par_chunks_mut(width)
            .enumerate()
            .map(|(slot, latent)| {
                let garment = self.item(role, slot).1.aligned(self.model.schema())?;
                latent.copy_from_slice(&self.model.encode(&garment));
                Ok(kind_of(&garment))
            });
        self.racks[role].kinds = kinds.collect::<Result<_>>()?;
        let queries = self.typical_queries(role, &latents);
        self.shelves.push(Shelf::new(width, latents, &queries));
        Ok(())
    }

    /// Vectors like those that a role's shelf will be searched with. The catalogue may have no
    /// garments of other roles, so some of the shelf's own stand in for them.
    fn typical_queries(&self, role: usize, latents: &[f32]) -> Vec<f32> {
        let width = self.model.width();
        let step = (latents.len() / width).div_ceil(QUERY_SAMPLE).max(1);
        let mut queries = Vec::new();
        for latent in latents.chunks(width).step_by(step) {
            for other_role in 0..self.racks.len() {
                if let Ok(probe) = self.model.probe(other_role, latent, role) {
                    queries.extend(probe.affinity.vector);
                }
            }
        }
        queries
    }

    /// Its catalogue.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Its model.
    pub fn model(&self) -> &CompatibilityModel {
        &self.model
    }

    /// Adds a described item, with no rebuild.
    ///
    /// # Errors
    /// It has not been described, its id is taken, or the model was not made for it.
    pub fn insert(&mut self, item: Item) -> Result<()> {
        let garment = Subject::of_item(&item)?.garment;
        let garment = garment.aligned(self.model.schema())?.into_owned();
        let role = garment.role;
        let latent = self.model.encode(&garment);
        let kind = kind_of(&garment);
        self.catalog.insert(item)?;

        let position = self.catalog.len() - 1;
        let item = self.catalog.at(position);
        let rack = &mut self.racks[role];
        let slot = rack.positions.len();
        rack.positions.push(position);
        rack.kinds.push(kind);
        rack.index.add(slot, item);
        self.shelves[role].push(&latent);
        self.places.push(Some(Place { role, slot }));
        self.summary.add(item, role);
        rack.lookalikes.push(item, &garment, &self.summary);
        if let Some(schema) = self.catalog.schema() {
            self.summary.schema = schema.clone();
        }
        Ok(())
    }

    /// Adds a described item, in place of the one with its id if there is one, and returns that.
    ///
    /// # Errors
    /// As [`insert`](Self::insert). The old item then stays.
    pub fn upsert(&mut self, item: Item) -> Result<Option<Item>> {
        let same_id = self.catalog.get(item.id());
        let old = match same_id {
            Some(old) if old.id() == item.id() => self.remove(item.id()),
            _ => None,
        };
        let Err(error) = self.insert(item) else {
            return Ok(old);
        };
        match old {
            Some(old) if old.representation().is_some() => self.insert(old)?,
            Some(old) => {
                self.catalog.insert(old)?;
                self.places.push(None);
            }
            None => {}
        }
        Err(error)
    }

    /// Takes an item out, with no rebuild.
    pub fn remove(&mut self, id: &str) -> Option<Item> {
        let position = self.catalog.position(id)?;
        if let Some(place) = self.places[position] {
            self.vacate(place);
        }
        // The catalogue moves its last item into the gap.
        self.places.swap_remove(position);
        if let Some(Some(moved)) = self.places.get(position) {
            self.racks[moved.role].positions[moved.slot] = position;
        }
        self.catalog.remove(id)
    }

    /// Empties a slot, and moves the shelf's last item into it.
    fn vacate(&mut self, place: Place) {
        let Place { role, slot } = place;
        let rack = &mut self.racks[role];
        let item = self.catalog.at(rack.positions[slot]);
        self.summary.remove(item, role);
        rack.index.remove(slot, item);
        rack.positions.swap_remove(slot);
        rack.kinds.swap_remove(slot);
        rack.lookalikes.swap_remove(slot);
        self.shelves[role].swap_remove(slot);
        if let Some(&moved) = rack.positions.get(slot) {
            let old_slot = rack.positions.len();
            rack.index.remove(old_slot, self.catalog.at(moved));
            rack.index.add(slot, self.catalog.at(moved));
            self.places[moved] = Some(place);
        }
    }

    /// Changes an item's prices, stock, status or audience. The next query sees the change.
    ///
    /// # Errors
    /// There is no such item.
    pub fn set_facts(&mut self, id: &str, facts: Facts) -> Result<()> {
        let position = self.position(id)?;
        let place = self.places[position];
        if let Some(Place { role, slot }) = place {
            self.racks[role]
                .index
                .remove(slot, self.catalog.at(position));
            self.summary.remove(self.catalog.at(position), role);
        }
        *self.catalog.facts_mut(position) = facts;
        if let Some(Place { role, slot }) = place {
            self.racks[role].index.add(slot, self.catalog.at(position));
            self.summary.add(self.catalog.at(position), role);
        }
        Ok(())
    }

    /// Sets the stock of one size of an item. With no size named, an item's id stands for all its
    /// sizes, and the SKU of one size stands for that size.
    ///
    /// # Errors
    /// There is no such item, or it has no such size.
    pub fn set_stock(&mut self, id: &str, size: Option<&str>, stock: Stock) -> Result<()> {
        let item = self.catalog.at(self.position(id)?);
        let mut facts = item.facts().clone();
        let mut skus = facts.sizes.iter().filter_map(|size| size.sku.as_deref());
        let is_sku = item.id() != id && skus.any(|sku| sku == id);
        match size.or(is_sku.then_some(id)) {
            None => facts.set_stock(stock),
            Some(size) => {
                if !facts.set_size_stock(size, stock) {
                    let known = facts.sizes.iter().filter_map(|size| size.name.as_deref());
                    return Err(Error::unknown("size", size, known));
                }
            }
        }
        self.set_facts(id, facts)
    }

    fn position(&self, id: &str) -> Result<usize> {
        let position = self.catalog.position(id);
        position.ok_or_else(|| self.catalog.unknown(id))
    }

    /// Whether two items are for audiences that can be worn together.
    pub(crate) fn audiences_agree(&self, first: &Item, second: &Item) -> bool {
        let first = first.facts().audience;
        self.summary.audiences_agree(first, second.facts().audience)
    }

    pub(crate) fn item_at(&self, role: usize, slot: usize) -> &Item {
        self.catalog.at(self.racks[role].positions[slot])
    }

    /// The item in a slot, with its representation in the catalogue's schema.
    pub(super) fn item(&self, role: usize, slot: usize) -> (&Item, &SemanticRepresentation) {
        let item = self.item_at(role, slot);
        let garment = item.representation();
        (item, garment.expect("only described items are on shelves"))
    }

    /// The representation of the item in a slot, in the model's schema.
    pub(crate) fn garment_at(&self, role: usize, slot: usize) -> Cow<'_, SemanticRepresentation> {
        let aligned = self.item(role, slot).1.aligned(self.model.schema());
        aligned.expect("it was aligned once before, when it was put on its shelf")
    }

    pub(super) fn items_of(&self, role: usize) -> RoleItems<'_> {
        RoleItems { within: self, role }
    }

    /// A query in the model's schema.
    pub(crate) fn garment<'a>(
        &'a self,
        query: Query<'a>,
    ) -> Result<Cow<'a, SemanticRepresentation>> {
        let garment = match query {
            Query::Id(id) => self.catalog.representation(id)?,
            Query::Garment(garment) => garment,
        };
        garment.aligned(self.model.schema())
    }

    /// Looks a query up, or encodes it if it is not an item.
    pub(super) fn resolve<'a>(&'a self, query: Query<'a>) -> Result<Resolved<'a>> {
        match query {
            Query::Id(id) => match self.places[self.position(id)?] {
                Some(place) => Ok(self.resolve_place(place)),
                None => Err(Error::invalid(id, "this item has not been described")),
            },
            Query::Garment(garment) => {
                let aligned = garment.aligned(self.model.schema())?;
                Ok(Resolved {
                    subject: Subject::of_garment(garment),
                    role: aligned.role,
                    latent: self.model.encode_query(&aligned).into(),
                    place: None,
                })
            }
        }
    }

    pub(super) fn resolve_place(&self, place: Place) -> Resolved<'_> {
        let (item, garment) = self.item(place.role, place.slot);
        Resolved {
            subject: Subject {
                garment,
                item: Some(item),
            },
            role: place.role,
            latent: self.shelves[place.role].latent(place.slot).into(),
            place: Some(place),
        }
    }

    /// Where the item at a position of the catalogue is kept.
    pub(super) fn place_at(&self, position: usize) -> Option<Place> {
        self.places[position]
    }
}

/// A query with what a search needs to know about it.
#[derive(Clone)]
pub(super) struct Resolved<'a> {
    pub subject: Subject<'a>,
    /// Its role, as the model numbers them.
    pub role: usize,
    pub latent: Cow<'a, [f32]>,
    /// Where it is kept, if it is an item of the catalogue.
    pub place: Option<Place>,
}

pub(super) struct RoleItems<'a> {
    within: &'a Recommender,
    role: usize,
}

impl Items for RoleItems<'_> {
    fn count(&self) -> usize {
        self.within.racks[self.role].positions.len()
    }

    fn item(&self, slot: usize) -> &Item {
        self.within.item_at(self.role, slot)
    }
}

impl fmt::Debug for Recommender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recommender")
            .field("items", &self.catalog.len())
            .finish_non_exhaustive()
    }
}
