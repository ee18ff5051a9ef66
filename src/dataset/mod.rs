//! Pairings and ratings joined to a catalogue's described items. Training and evaluation share this.

mod cases;
mod scores;

use std::borrow::Cow;
use std::collections::HashMap;

use crate::catalog::{Catalog, MAX_OUTFIT, Pairings};
use crate::error::{Error, Result};
use crate::ratings::{Rating, Ratings};
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
pub use cases::{Case, NegativePool};
pub use scores::{CaseScores, ItemScores, auc};

/// Positions in [`Dataset::items`], with the lower role first.
pub type Pair = [u32; 2];

/// All the pairs of a set are used up to this size. The pairs of a larger one, such as a wholesale
/// order, grow with its square and say little each.
const LARGEST_WHOLE_SET: usize = 12;
/// Each member of a larger set is paired with this many of those after it.
const PARTNERS_IN_LARGE_SET: usize = 3;
/// Negatives come from an item's own group only if that has this many items of its role. A smaller
/// group, such as one product's colourways, has too few to learn from.
const SMALLEST_GROUP: usize = 8;
/// The group of items that have none, or whose own is too small.
const NO_GROUP: u32 = 0;

pub struct Member<'a> {
    /// In the dataset's schema.
    pub garment: Cow<'a, SemanticRepresentation>,
    group_name: Option<&'a str>,
    /// The group that its negatives are drawn from.
    pub group: u32,
    /// Every item that it is known to go with, sorted.
    pub partners: Vec<u32>,
}

/// A pair or outfit whose items are all described.
#[derive(Clone)]
pub struct Set {
    /// In the order of their roles, except in a triplet.
    pub members: Vec<u32>,
    /// An item that does not go with the first member.
    pub negative: Option<u32>,
}

/// A rating of two described items that are worn together.
pub struct RatedPair<'a> {
    pub pair: Pair,
    pub rating: &'a Rating,
}

/// What to do about an id that the catalogue lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum UnknownIds {
    Refuse,
    Skip,
}

/// The items that some pairings and ratings use, in one schema.
pub struct Dataset<'a> {
    catalog: &'a Catalog,
    unknown_ids: UnknownIds,
    pub schema: &'a Schema,
    pub items: Vec<Member<'a>>,
    /// From a position in the catalogue to one in `items`.
    by_position: HashMap<usize, u32>,
    /// Rows that could not be used.
    pub skipped: usize,
    /// How many times an item was listed together with others.
    pub listed: usize,
    /// How many of those times it became part of a pair.
    pub used: usize,
}

impl<'a> Dataset<'a> {
    pub fn new(catalog: &'a Catalog, schema: &'a Schema, unknown_ids: UnknownIds) -> Self {
        Self {
            catalog,
            unknown_ids,
            schema,
            items: Vec::new(),
            by_position: HashMap::new(),
            skipped: 0,
            listed: 0,
            used: 0,
        }
    }

    /// The position in `items` of a catalogue position, if that item is described. An `Err` holds
    /// an id that the catalogue lacks.
    fn admit(&mut self, position: Result<usize, &str>) -> Result<Option<u32>> {
        let position = match position {
            Ok(position) => position,
            Err(id) if self.unknown_ids == UnknownIds::Refuse => {
                return Err(self.catalog.unknown(id));
            }
            Err(_) => return Ok(None),
        };
        if let Some(&known) = self.by_position.get(&position) {
            return Ok(Some(known));
        }
        let item = self.catalog.at(position);
        let Some(garment) = item.representation() else {
            return Ok(None);
        };
        let number = self.items.len() as u32;
        self.items.push(Member {
            garment: garment.aligned(self.schema)?,
            group_name: item.group(),
            group: NO_GROUP,
            partners: Vec::new(),
        });
        self.by_position.insert(position, number);
        Ok(Some(number))
    }

    /// Adds pairings, and returns those of their sets that can be used.
    pub fn add(&mut self, pairings: &Pairings) -> Result<Vec<Set>> {
        let mut numbers = Vec::new();
        for position in pairings.positions(self.catalog) {
            numbers.push(self.admit(position)?);
        }
        let mut sets = Vec::with_capacity(pairings.len());
        for (row, ids) in pairings.sets.iter().enumerate() {
            if ids.len() > MAX_OUTFIT {
                let reason = format!("past the limit of {MAX_OUTFIT} items");
                return Err(Error::invalid(&format!("outfit {}", row + 1), reason));
            }
            // An order of one item was never going to give a pair.
            if ids.len() > 1 {
                self.listed += ids.len();
            }
            let members = ids.iter().filter_map(|&id| numbers[id as usize]).collect();
            let set = match pairings.negatives.get(row) {
                Some(&negative) => self.triplet(members, numbers[negative as usize]),
                None => Some(self.outfit(members)),
            };
            match set {
                Some(set) if !self.pairs(&set.members).is_empty() => sets.push(set),
                _ => self.skipped += 1,
            }
        }
        self.skipped += pairings.skipped();
        self.record(&sets);
        Ok(sets)
    }

    fn outfit(&self, mut members: Vec<u32>) -> Set {
        members.sort_by_key(|&member| (self.role(member), member));
        members.dedup();
        Set {
            members,
            negative: None,
        }
    }

    fn triplet(&self, members: Vec<u32>, negative: Option<u32>) -> Option<Set> {
        let can_be_worn = self.are_worn_together(*members.first()?, negative?);
        can_be_worn.then_some(Set { members, negative })
    }

    /// Notes that the members of each set go together.
    pub fn record(&mut self, sets: &[Set]) {
        for set in sets {
            let pairs = self.pairs(&set.members);
            for &[first, second] in &pairs {
                self.items[first as usize].partners.push(second);
                self.items[second as usize].partners.push(first);
            }
            let mut paired = pairs.into_flattened();
            paired.sort_unstable();
            paired.dedup();
            self.used += paired.len();
        }
        for item in &mut self.items {
            item.partners.sort_unstable();
            item.partners.dedup();
        }
        self.number_groups();
    }

    fn number_groups(&mut self) {
        let mut sizes: HashMap<(usize, Option<&str>), usize> = HashMap::new();
        for item in &self.items {
            *sizes
                .entry((item.garment.role, item.group_name))
                .or_default() += 1;
        }
        let mut numbers = HashMap::from([(None, NO_GROUP)]);
        for item in &mut self.items {
            let is_large = sizes[&(item.garment.role, item.group_name)] >= SMALLEST_GROUP;
            let name = if is_large { item.group_name } else { None };
            let next = numbers.len() as u32;
            item.group = *numbers.entry(name).or_insert(next);
        }
    }

    /// Adds ratings, and returns those that can be used.
    pub fn add_ratings(&mut self, ratings: &'a Ratings) -> Result<Vec<RatedPair<'a>>> {
        let mut rated = Vec::with_capacity(ratings.len());
        for rating in ratings.iter() {
            let first = self.admit(self.catalog.position(&rating.first).ok_or(&rating.first))?;
            let second = self.admit(self.catalog.position(&rating.second).ok_or(&rating.second))?;
            self.listed += 2;
            match first.zip(second) {
                Some((first, second)) if self.are_worn_together(first, second) => {
                    self.used += 2;
                    let pair = self.ordered(first, second);
                    rated.push(RatedPair { pair, rating });
                }
                _ => self.skipped += 1,
            }
        }
        Ok(rated)
    }

    pub fn garment(&self, item: u32) -> &SemanticRepresentation {
        &self.items[item as usize].garment
    }

    pub fn role(&self, item: u32) -> usize {
        self.garment(item).role
    }

    pub fn roles(&self, pair: Pair) -> [usize; 2] {
        pair.map(|item| self.role(item))
    }

    /// Whether `other` may never be a negative for `item`.
    pub fn goes_with(&self, item: u32, other: u32) -> bool {
        item == other
            || self.items[item as usize]
                .partners
                .binary_search(&other)
                .is_ok()
    }

    fn are_worn_together(&self, first: u32, second: u32) -> bool {
        first != second
            && self
                .schema
                .worn_together(self.role(first), self.role(second))
    }

    pub fn ordered(&self, first: u32, second: u32) -> Pair {
        if (self.role(first), first) < (self.role(second), second) {
            [first, second]
        } else {
            [second, first]
        }
    }

    /// Those pairs of a set that can be worn together, or of a large set a few for each member.
    pub fn pairs(&self, members: &[u32]) -> Vec<Pair> {
        let count = members.len();
        let mut pairs = Vec::new();
        for (position, &member) in members.iter().enumerate() {
            let mut others = Vec::new();
            if count <= LARGEST_WHOLE_SET {
                others.extend(position + 1..count);
            } else {
                // Members are in the order of their roles, so even steps reach the other roles.
                for step in 1..=PARTNERS_IN_LARGE_SET {
                    let distance = step * (count - 1) / (2 * PARTNERS_IN_LARGE_SET);
                    others.push((position + distance) % count);
                }
            }
            for other in others {
                if self.are_worn_together(member, members[other]) {
                    pairs.push(self.ordered(member, members[other]));
                }
            }
        }
        pairs
    }
}
