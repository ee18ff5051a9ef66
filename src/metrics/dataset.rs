//! Pairings joined to a catalogue, and the negatives that are drawn for them.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;

use crate::catalog::{Catalog, MAX_OUTFIT, Pairings};
use crate::error::{Error, Result};
use crate::math;
use crate::model::towers::Towers;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;

/// Positions in [`Dataset::items`], with the lower role first.
pub type Pair = [u32; 2];

/// Negatives drawn for each side of a pair that comes with none.
const DRAWN: usize = 10;

pub struct Member<'a> {
    pub id: &'a str,
    pub garment: Cow<'a, SemanticRepresentation>,
    pub group: u32,
    /// Every item that it is known to go with, sorted.
    pub partners: Vec<u32>,
}

/// A pair or outfit whose items are all described.
pub struct Set {
    /// In the order of their roles, except in a triplet.
    pub members: Vec<u32>,
    /// Stands in for the second member.
    pub negative: Option<u32>,
}

/// An item, a partner that goes with it, and others that should score lower.
pub struct Case {
    pub anchor: u32,
    pub positive: u32,
    pub negatives: Vec<u32>,
}

/// The items that some pairings use, in one schema.
pub struct Dataset<'a> {
    catalog: &'a Catalog,
    pub schema: &'a Schema,
    pub items: Vec<Member<'a>>,
    by_position: HashMap<usize, u32>,
    groups: HashMap<Option<&'a str>, u32>,
    /// Rows that could not be used.
    pub skipped: usize,
}

impl<'a> Dataset<'a> {
    pub fn new(catalog: &'a Catalog, schema: &'a Schema) -> Self {
        Self {
            catalog,
            schema,
            items: Vec::new(),
            by_position: HashMap::new(),
            groups: HashMap::new(),
            skipped: 0,
        }
    }

    fn admit(&mut self, position: usize) -> Result<Option<u32>> {
        let item = self.catalog.at(position);
        let Some(garment) = item.representation() else {
            return Ok(None);
        };
        if !self.by_position.contains_key(&position) {
            let next = self.groups.len() as u32;
            let group = *self.groups.entry(item.group()).or_insert(next);
            self.by_position.insert(position, self.items.len() as u32);
            self.items.push(Member {
                id: item.id(),
                garment: garment.aligned(self.schema)?,
                group,
                partners: Vec::new(),
            });
        }
        Ok(Some(self.by_position[&position]))
    }

    /// The usable sets. An id that the catalogue lacks is an error if `strict`, and else counted.
    pub fn add(&mut self, pairings: &Pairings, strict: bool) -> Result<Vec<Set>> {
        let mut found = Vec::new();
        for position in pairings.positions(self.catalog) {
            found.push(match position {
                Ok(position) => self.admit(position)?,
                Err(id) if strict => return Err(self.catalog.unknown(id)),
                Err(_) => None,
            });
        }
        let mut sets = Vec::with_capacity(pairings.len());
        for (row, ids) in pairings.sets.iter().enumerate() {
            if ids.len() > MAX_OUTFIT {
                return Err(Error::invalid(
                    &format!("outfit {}", row + 1),
                    format!("past the limit of {MAX_OUTFIT} items"),
                ));
            }
            let mut members: Vec<_> = ids.iter().filter_map(|&id| found[id as usize]).collect();
            let negative = pairings.negatives.get(row).map(|&id| found[id as usize]);
            if negative.is_none() {
                members.sort_by_key(|&member| (self.role(member), member));
                members.dedup();
            }
            let pairs: Vec<_> = self.pairs(&members).collect();
            let fits = |negative: u32| {
                self.schema
                    .worn_together(self.role(members[0]), self.role(negative))
            };
            if pairs.is_empty() || negative.is_some_and(|negative| !negative.is_some_and(fits)) {
                self.skipped += 1;
                continue;
            }
            for [first, second] in pairs {
                self.items[first as usize].partners.push(second);
                self.items[second as usize].partners.push(first);
            }
            sets.push(Set {
                members,
                negative: negative.flatten(),
            });
        }
        for item in &mut self.items {
            item.partners.sort_unstable();
            item.partners.dedup();
        }
        self.skipped += pairings.skipped();
        if sets.is_empty() {
            return Err(Error::Empty("no pairing is of described items that can be worn together; describe the catalogue, and check its roles".into()));
        }
        Ok(sets)
    }

    pub fn garment(&self, item: u32) -> &SemanticRepresentation {
        &self.items[item as usize].garment
    }

    pub fn role(&self, item: u32) -> usize {
        self.garment(item).role
    }

    /// Whether `other` may never be a negative for `item`.
    pub fn goes_with(&self, item: u32, other: u32) -> bool {
        item == other
            || self.items[item as usize]
                .partners
                .binary_search(&other)
                .is_ok()
    }

    /// Those pairs of a set that can be worn together.
    pub fn pairs(&self, members: &[u32]) -> impl Iterator<Item = Pair> {
        let all = members.iter().enumerate().flat_map(|(position, &first)| {
            members[position + 1..]
                .iter()
                .map(move |&second| [first, second])
        });
        let worn = all.filter(|&[first, second]| {
            first != second
                && self
                    .schema
                    .worn_together(self.role(first), self.role(second))
        });
        worn.map(|[first, second]| {
            if (self.role(first), first) < (self.role(second), second) {
                [first, second]
            } else {
                [second, first]
            }
        })
    }

    /// What to judge a model by: triplets as they are given, and each other pair that `keep`
    /// accepts, from both sides, against the partners in `pool`.
    pub fn cases(
        &self,
        sets: &[Set],
        keep: impl Fn(Pair) -> bool,
        pool: &Pool,
        random: &mut ChaCha8Rng,
    ) -> Vec<Case> {
        let mut cases: BTreeMap<[u32; 2], Vec<u32>> = BTreeMap::new();
        for Set { members, negative } in sets {
            for [first, second] in self.pairs(members).filter(|&pair| keep(pair)) {
                if let Some(negative) = negative {
                    cases
                        .entry([members[0], members[1]])
                        .or_default()
                        .push(*negative);
                    continue;
                }
                for [anchor, positive] in [[first, second], [second, first]] {
                    cases.entry([anchor, positive]).or_insert_with(|| {
                        (0..DRAWN)
                            .filter_map(|_| pool.draw(self, anchor, positive, random))
                            .collect()
                    });
                }
            }
        }
        let cases = cases
            .into_iter()
            .filter(|(_, negatives)| !negatives.is_empty());
        cases
            .map(|([anchor, positive], negatives)| Case {
                anchor,
                positive,
                negatives,
            })
            .collect()
    }
}

/// Items to draw negatives from, each as often as it is in a pair, so that being popular does
/// not tell a partner from a negative. Keyed by the anchor's role, their own, and their group.
#[derive(Default)]
pub struct Pool(HashMap<(usize, usize, Option<u32>), Vec<u32>>);

impl Pool {
    pub fn new<'a>(data: &Dataset, sets: impl IntoIterator<Item = &'a Set>) -> Self {
        let mut pool = Self::default();
        for [anchor, item] in sets
            .into_iter()
            .flat_map(|set| data.pairs(&set.members))
            .flat_map(|[a, b]| [[a, b], [b, a]])
        {
            for group in [Some(data.items[item as usize].group), None] {
                pool.0
                    .entry((data.role(anchor), data.role(item), group))
                    .or_default()
                    .push(item);
            }
        }
        pool
    }

    /// An item to stand in for `positive` that `anchor` is not known to go with: from the same
    /// group if that has one.
    pub fn draw(
        &self,
        data: &Dataset,
        anchor: u32,
        positive: u32,
        random: &mut ChaCha8Rng,
    ) -> Option<u32> {
        [Some(data.items[positive as usize].group), None]
            .into_iter()
            .find_map(|group| {
                let items = self
                    .0
                    .get(&(data.role(anchor), data.role(positive), group))?;
                (0..8)
                    .map(|_| items[random.random_range(..items.len())])
                    .find(|&item| !data.goes_with(anchor, item))
            })
    }
}

/// The latent vectors of some of a dataset's items.
pub struct Latents(Vec<Vec<f32>>);

impl Latents {
    pub fn new(data: &Dataset, towers: &Towers, wanted: impl Fn(usize) -> bool + Sync) -> Self {
        let latent = |(position, item): (usize, &Member)| match wanted(position) {
            true => towers.latent(data.schema, item.garment.role, &item.garment.values),
            false => Vec::new(),
        };
        Self(data.items.par_iter().enumerate().map(latent).collect())
    }

    pub fn score(&self, first: u32, second: u32) -> f32 {
        math::dot(&self.0[first as usize], &self.0[second as usize])
    }
}
