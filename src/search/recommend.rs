//! The best partners for a garment.

use std::collections::HashMap;

use rayon::prelude::*;

use super::shelf::Hit;
use super::{Filter, Found, Query, Recommender, Search};
use crate::error::{Error, Result};
use crate::math;

/// With variety, this many times k are found first and then ranked again.
const POOL: usize = 10;
/// An item's reach is the mean of its best few scores with a sample of the query's role.
const SAMPLE: usize = 256;
const BEST_OF_SAMPLE: usize = 8;

impl Recommender {
    /// The best items to wear with a garment, best first. With no variety they are exactly the best.
    pub fn recommend<'q>(
        &self,
        query: impl Into<Query<'q>>,
        search: &Search,
    ) -> Result<Vec<Found<'_>>> {
        Ok(self.recommend_batch([query], search)?.concat())
    }

    /// As [`recommend`](Self::recommend) for each query, and much faster than one at a time. For
    /// a whole catalogue, pass `recommender.catalog().iter().map(Item::id)`.
    pub fn recommend_batch<'q>(
        &self,
        queries: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Vec<Vec<Found<'_>>>> {
        let queries: Vec<Query> = queries.into_iter().map(Into::into).collect();
        let prepare = |&query: &Query<'q>| {
            let garment = self.garment(query)?;
            Ok((
                garment.role,
                self.model.encode(&garment),
                Filter::new(search, self, &[query])?,
            ))
        };
        let prepared = queries
            .par_iter()
            .with_min_len(32)
            .map(prepare)
            .collect::<Result<Vec<_>>>()?;
        let mut results = vec![Vec::new(); queries.len()];
        for role in 0..self.shelves.len() {
            let numbers: Vec<_> = (0..queries.len())
                .filter(|&number| prepared[number].0 == role)
                .collect();
            if numbers.is_empty() {
                continue;
            }
            let target = self.target(role, search)?;
            let (pair, latents) = (
                self.model.role_pair(role, target)?,
                Vec::from_iter(numbers.iter().map(|&number| prepared[number].1.clone())),
            );
            let k = search
                .k
                .saturating_mul(if search.variety > 0.0 { POOL } else { 1 });
            let mut lists = self.shelves[target].top(&latents, k, |query, slot| {
                self.allows(&prepared[numbers[query]].2, target, slot)
            });
            if search.variety > 0.0 {
                self.vary(&mut lists, role, target, search);
            }
            for (number, hits) in numbers.into_iter().zip(lists) {
                results[number] = hits
                    .into_iter()
                    .map(|(score, slot)| Found {
                        item: self.item(target, slot).0,
                        score: pair.score(score),
                    })
                    .collect();
            }
        }
        Ok(results)
    }

    /// The role that was asked for, or else the most needed one that the model and the catalogue have.
    fn target(&self, role: usize, search: &Search) -> Result<usize> {
        let schema = self.model.schema();
        if let Some(name) = &search.role {
            return schema.role_index(name);
        }
        let name = &schema.roles()[role].name;
        let shapes = schema
            .outfits()
            .iter()
            .filter(|shape| shape.roles().any(|own| own == name) && !shape.accepts.contains(name));
        let names = shapes.flat_map(|shape| {
            shape
                .needs
                .iter()
                .rev()
                .chain(&shape.wants)
                .chain(&shape.allows)
        });
        let usable = |&other: &usize| {
            other != role
                && self.shelves[other].len() > 0
                && self.model.find_pair(role, other).is_some()
        };
        let target = names.filter_map(|name| schema.find_role(name)).find(usable);
        target.ok_or_else(|| {
            Error::Empty(format!(
                "the catalogue has nothing that the model can score with the role {name}"
            ))
        })
    }

    /// Ranks again by how far each item beats its own usual best.
    fn vary(&self, lists: &mut [Vec<Hit>], role: usize, target: usize, search: &Search) {
        let partners = &self.shelves[role];
        let reach = |slot: usize| {
            let sample = (0..partners.len()).step_by(partners.len().div_ceil(SAMPLE).max(1));
            let mut scores: Vec<_> = sample
                .map(|partner| {
                    math::dot(partners.latent(partner), self.shelves[target].latent(slot))
                })
                .collect();
            if scores.len() > BEST_OF_SAMPLE {
                scores.select_nth_unstable_by(BEST_OF_SAMPLE, |a, b| b.total_cmp(a));
            }
            scores.iter().take(BEST_OF_SAMPLE).sum::<f32>() / BEST_OF_SAMPLE as f32
        };
        let mut reaches: HashMap<_, _> = lists
            .iter()
            .flatten()
            .map(|&(_, slot)| (slot, 0.0))
            .collect();
        reaches
            .par_iter_mut()
            .for_each(|(&slot, own)| *own = reach(slot));
        for hits in lists {
            let varied = |(score, slot): &Hit| score - search.variety * reaches[slot];
            hits.sort_by(|a, b| varied(b).total_cmp(&varied(a)));
            hits.truncate(search.k);
        }
    }
}
