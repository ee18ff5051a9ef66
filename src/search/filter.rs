//! A search's filters and default rules, applied to the items in memory.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::clause::{Clause, Rules};
use super::index::Slots;
use super::recommender::{Place, Resolved};
use super::{Query, Recommender, Search, is_layer};
use crate::catalog::Item;
use crate::error::Result;
use crate::representation::SemanticRepresentation;

/// An item that a search allows.
pub(crate) struct Allowed<'a> {
    pub item: &'a Item,
    /// Its representation in the model's schema.
    pub garment: Cow<'a, SemanticRepresentation>,
    pub latent: &'a [f32],
}

/// Says which items of any role may be results for some garments.
pub(crate) struct Filter<'a> {
    within: &'a Recommender,
    search: &'a Search,
    /// The garments' own places, which are never results.
    own: Vec<Place>,
    /// For each role, what its items must pass, and the slots that do once they are asked for.
    clauses: Vec<Clause>,
    slots: Vec<OnceLock<Slots>>,
}

impl<'a> Filter<'a> {
    /// The filter for replacing one of `queries`. A layer may only replace a layer, or go over a
    /// dress.
    pub fn new(search: &'a Search, within: &'a Recommender, queries: &[Query<'a>]) -> Result<Self> {
        let given = within.resolve_all(queries)?;
        let mut rules = within.rules(search, &given);
        let mut tops = Vec::new();
        for own in &given {
            if within.model.schema().roles()[own.role].layers {
                tops.push(own.subject.garment);
            }
        }
        if let [only_top] = tops[..] {
            let mut others = given.clone();
            others.retain(|own| !std::ptr::eq(own.subject.garment, only_top));
            rules.layers = is_layer(only_top) || within.rules(search, &others).layers;
        }
        Self::with_rules(within, &rules, &given)
    }

    fn with_rules(within: &'a Recommender, rules: &Rules<'a>, given: &[Resolved]) -> Result<Self> {
        let roles = within.shelves.len();
        let clauses = (0..roles).map(|role| rules.clause(role));
        Ok(Self {
            within,
            search: rules.search,
            own: places(given),
            clauses: clauses.collect::<Result<_>>()?,
            slots: vec![OnceLock::new(); roles],
        })
    }

    /// Whether the item in a slot may be a result.
    pub fn allows(&self, role: usize, slot: usize) -> bool {
        let slots = self.slots[role].get_or_init(|| self.within.select(role, &self.clauses[role]));
        slots.contains(slot)
            && !self.own.contains(&Place { role, slot })
            && self.within.passes_closures(self.search, role, slot)
    }

    /// The slots of one role that may be results.
    pub fn slots(&self, role: usize) -> Vec<usize> {
        let all = 0..self.within.shelves[role].len();
        all.filter(|&slot| self.allows(role, slot)).collect()
    }
}

pub(super) fn places(given: &[Resolved]) -> Vec<Place> {
    given.iter().filter_map(|own| own.place).collect()
}

/// Remembers the slots that passed each clause. The queries of a batch mostly have the same few.
#[derive(Default)]
pub(super) struct Selections(Vec<Selection>);

struct Selection {
    role: usize,
    clause: Clause,
    slots: Arc<Slots>,
}

impl Selections {
    pub fn get(&mut self, within: &Recommender, role: usize, clause: Clause) -> Arc<Slots> {
        let mut known = self.0.iter().rev();
        if let Some(found) = known.find(|own| own.role == role && own.clause == clause) {
            return found.slots.clone();
        }
        let slots = Arc::new(within.select(role, &clause));
        self.0.push(Selection {
            role,
            clause,
            slots: slots.clone(),
        });
        slots
    }
}

impl Recommender {
    /// Every item that the search's filters and default rules allow beside `queries`. Layers are
    /// among them, so the caller must see to it that none is the only top.
    pub(crate) fn candidates(
        &self,
        search: &Search,
        queries: &[Query],
    ) -> Result<Vec<Allowed<'_>>> {
        let given = self.resolve_all(queries)?;
        let mut rules = self.rules(search, &given);
        rules.layers = true;
        let filter = Filter::with_rules(self, &rules, &given)?;
        let mut allowed = Vec::new();
        for (role, shelf) in self.shelves.iter().enumerate() {
            for slot in filter.slots(role) {
                allowed.push(Allowed {
                    item: self.item_at(role, slot),
                    garment: self.garment_at(role, slot),
                    latent: shelf.latent(slot),
                });
            }
        }
        Ok(allowed)
    }

    pub(super) fn resolve_all<'a>(&'a self, queries: &[Query<'a>]) -> Result<Vec<Resolved<'a>>> {
        queries.iter().map(|&query| self.resolve(query)).collect()
    }

    pub(super) fn rules<'a>(&'a self, search: &'a Search, given: &[Resolved<'a>]) -> Rules<'a> {
        let subjects = given.iter().map(|own| own.subject).collect();
        Rules::new(search, &self.summary, self.model.schema(), subjects)
    }

    /// The slots of one role that pass a clause.
    pub(super) fn select(&self, role: usize, clause: &Clause) -> Slots {
        self.racks[role].index.select(clause, &self.items_of(role))
    }

    pub(super) fn passes_closures(&self, search: &Search, role: usize, slot: usize) -> bool {
        let mut closures = search.predicates.iter();
        closures.all(|holds| holds(self.item_at(role, slot)))
    }
}
