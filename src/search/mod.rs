//! Ranking a catalogue: recommendations, replacements and whole outfits.

mod block;
mod complete;
mod options;
mod pool;
mod recommend;
mod shelf;
mod suggest;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use crate::catalog::{Catalog, Item};
use crate::error::{Error, Result};
use crate::model::{CompatibilityModel, Score};
use crate::representation::SemanticRepresentation;
use crate::schema::fold;
pub use complete::Completion;
use options::Filter;
pub use options::{Query, Search};
use shelf::Shelf;
pub use suggest::Suggestions;

/// An item that was found, and its score with the query. It serialises as `id`, `score` and `probability`.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Found<'a, S = Score> {
    /// The item.
    #[serde(rename = "id", serialize_with = "id")]
    pub item: &'a Item,
    /// The score of the pair or outfit that it makes.
    #[serde(flatten)]
    pub score: S,
}

fn id<S: serde::Serializer>(item: &&Item, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(item.id())
}

/// A described catalogue, made ready to search with a model.
///
/// Queries take `&self`, so any number of threads can share one. To add and remove items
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
    model: CompatibilityModel,
    /// Its representations are in the model's schema.
    catalog: Catalog,
    /// By role.
    shelves: Vec<Shelf>,
    /// By role and slot, the item's position in the catalogue.
    positions: Vec<Vec<usize>>,
    /// The names of the metadata, by their folded form.
    columns: BTreeMap<String, String>,
}

impl Recommender {
    /// Indexes a catalogue's described items.
    ///
    /// # Errors
    /// It has none, or the model was not made for their representations.
    pub fn new(model: &CompatibilityModel, catalog: Catalog) -> Result<Self> {
        let catalog = catalog.aligned(model.schema())?;
        let mut positions = vec![Vec::new(); model.schema().roles().len()];
        for (position, item) in catalog.iter().enumerate() {
            item.representation()
                .into_iter()
                .for_each(|garment| positions[garment.role].push(position));
        }
        if positions.iter().all(Vec::is_empty) {
            return Err(Error::Empty("the catalogue has no described items".into()));
        }
        let shelf = |positions: &Vec<usize>| {
            let garments = positions
                .par_iter()
                .filter_map(|&position| catalog.at(position).representation());
            Shelf::new(
                model.learned.towers.width,
                garments
                    .flat_map_iter(|garment| model.encode(garment))
                    .collect(),
            )
        };
        let names: std::collections::BTreeSet<_> = catalog
            .iter()
            .flat_map(|item| &item.record.metadata)
            .map(|(name, _)| name)
            .collect();
        let columns = names
            .into_iter()
            .map(|name| (fold(name), name.clone()))
            .collect();
        Ok(Self {
            model: model.clone(),
            shelves: positions.iter().map(shelf).collect(),
            positions,
            columns,
            catalog,
        })
    }

    /// Its catalogue.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// Adds a described item, with no rebuild.
    pub fn insert(&mut self, item: Item) -> Result<()> {
        let garment = item
            .representation()
            .ok_or_else(|| Error::invalid(item.id(), "this item has not been described"))?;
        let garment = garment.aligned(self.model.schema())?;
        let (role, latent) = (garment.role, self.model.encode(&garment));
        let columns: Vec<_> = item
            .record
            .metadata
            .iter()
            .map(|(name, _)| (fold(name), name.clone()))
            .collect();
        self.catalog.insert(item)?;
        self.columns.extend(columns);
        self.shelves[role].push(&latent);
        self.positions[role].push(self.catalog.len() - 1);
        Ok(())
    }

    /// Takes an item out, with no rebuild.
    pub fn remove(&mut self, id: &str) -> Option<Item> {
        let position = self.catalog.position(id)?;
        if let Some((role, slot)) = self.place(position) {
            self.shelves[role].swap_remove(slot);
            self.positions[role].swap_remove(slot);
        }
        // The catalogue moves its last item into the gap.
        if let Some((role, slot)) = self.place(self.catalog.len() - 1) {
            self.positions[role][slot] = position;
        }
        self.catalog.remove(id)
    }

    /// Writes each item's latent vector for a vector database, as JSON lines with `id`, `role`,
    /// `model` (its fingerprint) and `vector`.
    pub fn export_vectors(&self, path: impl AsRef<Path>) -> Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            id: &'a str,
            role: &'a str,
            model: &'a str,
            vector: &'a [f32],
        }
        let model = &self.model.fingerprint();
        crate::store::write_atomically(path.as_ref(), |out| {
            for (role, shelf) in self.shelves.iter().enumerate() {
                for slot in 0..shelf.len() {
                    let (item, garment) = self.item(role, slot);
                    serde_json::to_writer(
                        &mut *out,
                        &Line {
                            id: item.id(),
                            role: garment.role(),
                            model,
                            vector: shelf.latent(slot),
                        },
                    )?;
                    out.write_all(b"\n")?;
                }
            }
            Ok(())
        })
    }

    /// The role and slot of a catalogue position.
    fn place(&self, position: usize) -> Option<(usize, usize)> {
        let role = self.catalog.at(position).representation()?.role;
        Some((
            role,
            self.positions[role]
                .iter()
                .rposition(|&own| own == position)?,
        ))
    }

    fn item(&self, role: usize, slot: usize) -> (&Item, &SemanticRepresentation) {
        let item = self.catalog.at(self.positions[role][slot]);
        (
            item,
            item.representation()
                .expect("only described items are on shelves"),
        )
    }

    fn allows(&self, filter: &Filter, role: usize, slot: usize) -> bool {
        let (item, garment) = self.item(role, slot);
        filter.allows(item, garment)
    }

    /// A query in the model's schema.
    fn garment<'a>(&'a self, query: Query<'a>) -> Result<Cow<'a, SemanticRepresentation>> {
        match query {
            Query::Id(id) => self.catalog.representation(id).map(Cow::Borrowed),
            Query::Garment(garment) => garment.aligned(self.model.schema()),
        }
    }
}

impl std::fmt::Debug for Recommender {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recommender")
            .field("items", &self.catalog.len())
            .finish_non_exhaustive()
    }
}
