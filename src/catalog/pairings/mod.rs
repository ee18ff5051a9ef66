//! Which items go together: what models are trained on and judged by.
//!
//! To read a table, `headers` says what each column's name means, and `layout` decides from that
//! and from the cells what kind of table it is. `rows` then reads one with a row for each pair or
//! outfit, and `orders` one with a row for each member.

mod headers;
mod layout;
mod names;
mod options;
mod orders;
mod roles;
mod rows;
mod sample;

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexSet;

use super::Catalog;
use super::table::Table;
use crate::error::{Error, Result};
pub(crate) use headers::truth;
use layout::Layout;
pub use options::PairingOptions;

/// An outfit's pairs grow with the square of its size.
pub const MAX_OUTFIT: usize = 200;

/// Items that go together, by id: pairs, triplets with a negative, or whole outfits and baskets.
#[derive(Clone, Debug, Default)]
pub struct Pairings {
    ids: IndexSet<String>,
    /// The members of each pair or outfit, as positions in `ids`.
    pub(crate) sets: Vec<Vec<u32>>,
    /// The first sets may be triplets. For each, this is what does not go with its first member.
    pub(crate) negatives: Vec<u32>,
    /// The role that an id's column suggests, for an item of which nothing else is known.
    column_roles: HashMap<u32, &'static str>,
    skipped: usize,
    bad: usize,
    cancelled: usize,
}

impl Pairings {
    /// Pairs that go together.
    pub fn from_pairs(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut pairings = Self::default();
        for (top, bottom) in pairs {
            pairings.push_set([top.as_ref(), bottom.as_ref()]);
            pairings.suggest_role(top.as_ref(), roles::FIRST);
            pairings.suggest_role(bottom.as_ref(), roles::SECOND);
        }
        pairings
    }

    /// Each is a top, a bottom that goes with it, and a bottom that does not.
    pub fn from_triplets(triplets: impl IntoIterator<Item = [impl AsRef<str>; 3]>) -> Self {
        let mut pairings = Self::default();
        for [top, bottom, negative] in triplets {
            pairings.push_triplet(top.as_ref(), bottom.as_ref(), negative.as_ref());
            pairings.suggest_role(top.as_ref(), roles::FIRST);
            pairings.suggest_role(bottom.as_ref(), roles::SECOND);
            pairings.suggest_role(negative.as_ref(), roles::SECOND);
        }
        pairings
    }

    /// Outfits or baskets. Only those of their pairs that can be worn together are used.
    pub fn from_outfits(
        outfits: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
    ) -> Self {
        let mut pairings = Self::default();
        for outfit in outfits {
            pairings.push_set(outfit);
        }
        pairings
    }

    /// Reads a table with a row for each pair, triplet or outfit, or with a row for each member
    /// of an outfit or order. The headers say what the columns are.
    ///
    /// A row with a label of 0 is never a good pair. Orders that were cancelled, voided or
    /// refunded are left out, and an order's lines find their products by SKU or by name.
    ///
    /// # Errors
    /// [`Error::Row`] for an id that the catalogue lacks, or for columns whose meaning is unclear.
    pub fn read(path: impl AsRef<Path>, catalog: &Catalog) -> Result<Self> {
        Self::read_with(path, catalog, &PairingOptions::new())
    }

    /// As [`read`](Self::read), with columns named or unknown ids skipped.
    pub fn read_with(
        path: impl AsRef<Path>,
        catalog: &Catalog,
        options: &PairingOptions,
    ) -> Result<Self> {
        let mut expected = headers::COMMON.to_vec();
        expected.extend(options.named_columns());
        let table = Table::read(path.as_ref(), &expected)?;
        let pairings = match Layout::find(&table, catalog, options)? {
            Layout::RowPerSet(columns) => rows::read(&table, &columns, catalog, options)?,
            Layout::RowPerMember(columns) => orders::read(&table, &columns, catalog, options)?,
        };
        if pairings.is_empty() {
            let reason = if pairings.bad + pairings.cancelled > 0 {
                "every pairing in it is labelled as bad, cancelled or unknown"
            } else {
                "no row of it names the catalogue's items"
            };
            return Err(Error::file(&table.path, reason));
        }
        Ok(pairings)
    }

    /// The number of pairs, triplets or outfits.
    pub fn len(&self) -> usize {
        self.sets.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The ids in each pair or outfit, without negatives.
    pub fn iter(&self) -> impl Iterator<Item = Vec<&str>> {
        self.sets
            .iter()
            .map(|set| set.iter().map(|&id| self.id(id)).collect())
    }

    /// Each triplet's ids: an item, one that goes with it, and one that does not.
    pub fn triplets(&self) -> impl Iterator<Item = [&str; 3]> {
        let triplets = self.sets.iter().zip(&self.negatives);
        triplets.map(|(pair, &negative)| [self.id(pair[0]), self.id(pair[1]), self.id(negative)])
    }

    /// Rows that were skipped for their unknown ids.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Rows that are labelled as bad. They serve only as negatives of their first item's good pairs.
    pub fn bad(&self) -> usize {
        self.bad
    }

    /// Rows that were left out because they were cancelled, voided, refunded or returned.
    pub fn cancelled(&self) -> usize {
        self.cancelled
    }

    /// The catalogue's position for each id, where it has the item.
    pub(crate) fn positions(&self, catalog: &Catalog) -> impl Iterator<Item = Result<usize, &str>> {
        self.ids
            .iter()
            .map(|id| catalog.position(id).ok_or(id.as_str()))
    }

    fn id(&self, number: u32) -> &str {
        &self.ids[number as usize]
    }

    /// An id's position in `ids`, where it is added if it is new.
    fn number(&mut self, id: &str) -> u32 {
        if let Some(known) = self.ids.get_index_of(id) {
            return known as u32;
        }
        self.ids.insert(id.into());
        (self.ids.len() - 1) as u32
    }

    fn push_set(&mut self, members: impl IntoIterator<Item = impl AsRef<str>>) {
        let set = members
            .into_iter()
            .map(|id| self.number(id.as_ref()))
            .collect();
        self.sets.push(set);
    }

    /// Every triplet has to be pushed before any other set.
    fn push_triplet(&mut self, anchor: &str, positive: &str, negative: &str) {
        self.push_set([anchor, positive]);
        let negative = self.number(negative);
        self.negatives.push(negative);
    }

    fn suggest_role(&mut self, id: &str, role: &'static str) {
        let number = self.number(id);
        self.column_roles.entry(number).or_insert(role);
    }
}
