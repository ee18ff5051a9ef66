//! The best partners for a garment.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::filter::{Selections, places};
use super::index::Slots;
use super::ranking::{DISLIKED, ListShape, Pass, Ranking};
use super::recommender::{Place, Resolved};
use super::shelf::{Cap, Gate, Ranked, Request};
use super::{Found, Query, Recommender, Search, pool};
use crate::error::{Error, Result};
use crate::model::Verdict;
use crate::representation::SemanticRepresentation;

/// The specialised options of a [`Search`] that `recommend` reads.
pub(super) const OPTIONS: [&str; 5] = [
    "role",
    "variety",
    "allow_clashes",
    "allow_lone_layers",
    "taste",
];
/// The most queries that one thread takes at a time.
const BATCH: usize = 128;

/// The search of one role's shelf for the items that go with some garments.
pub(super) struct Hunt<'a> {
    pub role: usize,
    pub ranking: Ranking<usize>,
    allowed: Arc<Slots>,
    own: Vec<Place>,
    /// The garments in the model's schema. They are kept only for the wearer's taste to read.
    garments: Vec<Cow<'a, SemanticRepresentation>>,
}

impl Recommender {
    /// The best items to wear with a garment, best first.
    ///
    /// Good pairs come before passable ones, and a clash is never offered. Within a verdict the
    /// order is by how well an item suits this garment especially, and items that repeat the
    /// colour and category of better ones are held back.
    pub fn recommend<'q>(
        &self,
        query: impl Into<Query<'q>>,
        search: &Search,
    ) -> Result<Vec<Found<'_>>> {
        search.check("recommend", &OPTIONS)?;
        self.recommend_together(&[query.into()], search).remove(0)
    }

    /// As [`recommend`](Self::recommend) for each query, and much faster than one at a time. For
    /// a whole catalogue, pass `recommender.catalog().iter().map(Item::id)`.
    ///
    /// An item that can have no recommendations, such as one that has not been described, gets an
    /// empty list. [`recommend_each`](Self::recommend_each) says why.
    ///
    /// # Errors
    /// The search is at fault, or an id is not in the catalogue.
    pub fn recommend_batch<'q>(
        &self,
        queries: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Vec<Vec<Found<'_>>>> {
        let queries: Vec<Query> = queries.into_iter().map(Into::into).collect();
        let outcomes = self.recommend_each(queries.iter().copied(), search)?;
        let mut lists = Vec::with_capacity(queries.len());
        for (query, outcome) in queries.into_iter().zip(outcomes) {
            match outcome {
                Ok(list) => lists.push(list),
                Err(Error::Empty(_) | Error::Roles { .. }) => lists.push(Vec::new()),
                Err(_) if self.is_undescribed(query) => lists.push(Vec::new()),
                Err(error) => return Err(error),
            }
        }
        Ok(lists)
    }

    /// As [`recommend_batch`](Self::recommend_batch), with each query's own list or error.
    pub fn recommend_each<'q>(
        &self,
        queries: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Vec<Result<Vec<Found<'_>>>>> {
        search.check("recommend", &OPTIONS)?;
        let queries: Vec<Query> = queries.into_iter().map(Into::into).collect();
        if queries.len() < 32 {
            return Ok(self.recommend_together(&queries, search));
        }
        Ok(pool::install(|| {
            let share = queries.len().div_ceil(rayon::current_num_threads());
            let batches = queries.par_chunks(share.min(BATCH));
            let lists = batches.flat_map_iter(|batch| self.recommend_together(batch, search));
            lists.collect()
        }))
    }

    fn is_undescribed(&self, query: Query) -> bool {
        let Query::Id(id) = query else {
            return false;
        };
        let item = self.catalog.get(id);
        item.is_some_and(|item| item.representation().is_none())
    }

    fn recommend_together(
        &self,
        queries: &[Query],
        search: &Search,
    ) -> Vec<Result<Vec<Found<'_>>>> {
        let mut selections = Selections::default();
        let mut hunts = Vec::with_capacity(queries.len());
        for &query in queries {
            hunts.push(self.hunt_for(query, search, &mut selections));
        }
        self.run(hunts.iter_mut().flatten().collect(), search);
        let hunts = hunts.into_iter();
        hunts.map(|hunt| Ok(self.list_of(hunt?))).collect()
    }

    fn hunt_for<'a>(
        &'a self,
        query: Query<'a>,
        search: &'a Search,
        selections: &mut Selections,
    ) -> Result<Hunt<'a>> {
        let given = [self.resolve(query)?];
        let asked = search.role.as_deref();
        let role = self
            .summary
            .target_role(&self.model, given[0].role, asked)?;
        let clause = self.rules(search, &given).clause(role)?;
        let allowed = selections.get(self, role, clause);
        self.hunt(&given, role, allowed, search, ListShape::of(search))
    }

    fn list_of(&self, hunt: Hunt) -> Vec<Found<'_>> {
        let mut list = Vec::new();
        for ranked in hunt.ranking.finish() {
            list.push(Found {
                item: self.item_at(hunt.role, ranked.key),
                score: ranked.rank,
            });
        }
        list
    }

    /// Prepares a search of `role` for what goes with all of `given`, which must not be empty.
    pub(super) fn hunt<'a>(
        &'a self,
        given: &[Resolved<'a>],
        role: usize,
        allowed: Arc<Slots>,
        search: &Search,
        shape: ListShape,
    ) -> Result<Hunt<'a>> {
        let mut probes = Vec::with_capacity(given.len());
        for own in given {
            probes.push(self.model.probe(own.role, &own.latent, role)?);
        }
        let mut garments = Vec::new();
        if search.preference.is_some() {
            for own in given {
                garments.push(own.subject.garment.aligned(self.model.schema())?);
            }
        }
        Ok(Hunt {
            role,
            ranking: Ranking::new(probes, shape),
            allowed,
            own: places(given),
            garments,
        })
    }

    /// Answers the hunts' passes until none asks for another. Those on one shelf share each scan.
    pub(super) fn run(&self, mut hunts: Vec<&mut Hunt>, search: &Search) {
        hunts.sort_by_key(|hunt| hunt.role);
        for of_role in hunts.chunk_by_mut(|a, b| a.role == b.role) {
            let mut open: Vec<&mut Hunt> = of_role.iter_mut().map(|hunt| &mut **hunt).collect();
            loop {
                let mut passes = Vec::with_capacity(open.len());
                open.retain_mut(|hunt| match hunt.ranking.next_pass() {
                    Some(pass) => {
                        passes.push(pass);
                        true
                    }
                    None => false,
                });
                if open.is_empty() {
                    break;
                }
                let answers = self.scan(&open, &passes, search);
                for (hunt, hits) in open.iter_mut().zip(answers) {
                    self.add_candidates(hunt, &hits, search);
                }
            }
        }
    }

    /// The slots that answer each hunt's pass.
    fn scan(&self, hunts: &[&mut Hunt], passes: &[Pass], search: &Search) -> Vec<Vec<Ranked>> {
        let role = hunts[0].role;
        let mut requests = Vec::with_capacity(hunts.len());
        for (hunt, pass) in hunts.iter().zip(passes) {
            requests.push(Request {
                vector: &hunt.ranking.direction,
                k: pass.count,
                allowed: hunt.allowed.words(),
                gate: Some(Gate {
                    vector: hunt.ranking.gate(),
                    least: pass.least,
                }),
                cap: pass.most_of_a_kind.map(|most| Cap {
                    groups: &self.racks[role].kinds,
                    most,
                }),
            });
        }
        self.shelves[role].search(&requests, |number, slot| {
            self.admits(hunts[number], &passes[number], slot, search)
        })
    }

    /// The tests that the index cannot make. They run only on items that would enter the list.
    fn admits(&self, hunt: &Hunt, pass: &Pass, slot: usize, search: &Search) -> bool {
        let role = hunt.role;
        let latent = self.shelves[role].latent(slot);
        hunt.ranking.worst_score(latent).verdict == pass.verdict
            && !hunt.own.contains(&Place { role, slot })
            && (pass.verdict != Verdict::Clash || self.is_excused(hunt, slot, search))
            && !(pass.skips_disliked && self.taste_for(hunt, slot, search) < DISLIKED)
            && self.passes_closures(search, role, slot)
    }

    /// Whether the search lets this item through although it clashes.
    fn is_excused(&self, hunt: &Hunt, slot: usize, search: &Search) -> bool {
        let Some(preference) = search.preference.as_ref().filter(|_| !search.allow_clashes) else {
            return search.allow_clashes;
        };
        let item = self.garment_at(hunt.role, slot);
        let scores = hunt.ranking.scores(self.shelves[hunt.role].latent(slot));
        scores.zip(&hunt.garments).all(|(score, garment)| {
            score.verdict != Verdict::Clash || preference.excuses(&self.model, garment, &item)
        })
    }

    /// The wearer's term for an item, when it is worn with the hunt's garments.
    fn taste_for(&self, hunt: &Hunt, slot: usize, search: &Search) -> f32 {
        let Some(preference) = &search.preference else {
            return 0.0;
        };
        let item = self.garment_at(hunt.role, slot);
        let mut term = preference.term(&item);
        for garment in &hunt.garments {
            term += preference.pair_term(garment, &item);
        }
        term
    }

    fn add_candidates(&self, hunt: &mut Hunt, hits: &[Ranked], search: &Search) {
        let role = hunt.role;
        let mut found = Vec::with_capacity(hits.len());
        for &Ranked { slot, .. } in hits {
            let taste = self.taste_for(hunt, slot, search);
            let latent = self.shelves[role].latent(slot);
            let kind = self.racks[role].kinds[slot];
            found.push(hunt.ranking.candidate(slot, latent, kind, taste));
        }
        hunt.ranking.add(found);
    }
}
