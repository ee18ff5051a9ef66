//! Real items that make the change that an explanation asks for.

use serde::Serialize;

use super::options::has_element;
use super::{Filter, Found, Query, Recommender, Search};
use crate::error::{Result, require};
use crate::math;
use crate::model::{Change, Context, Discordant, OutfitScore, Score};

/// An alternative must be better by more than rounding.
const MARGIN: f32 = 1e-4;

/// What to wear instead.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestions<'a, S = Score> {
    /// The score as things are.
    #[serde(flatten)]
    pub score: S,
    /// The change that the alternatives make, and to which garment: the best change that the
    /// catalogue has an item for. A good pair has none.
    pub discordant: Option<Discordant>,
    /// Items that make that change, closest to the original first. Each scores higher than it.
    pub alternatives: Vec<Found<'a, S>>,
}

impl Recommender {
    /// For a poor pair, items to wear in place of one of its garments. [`Search::keep`] pins the other.
    pub fn suggest<'q>(
        &self,
        first: impl Into<Query<'q>>,
        second: impl Into<Query<'q>>,
        search: &Search,
    ) -> Result<Suggestions<'_>> {
        let queries = [first.into(), second.into()];
        let [first, second] = [self.garment(queries[0])?, self.garment(queries[1])?];
        let (roles, free) = (
            self.model.role_pair(first.role, second.role)?,
            free(search, 2)?,
        );
        let pair = self.model.scored(roles, [&first, &second]);
        let mut changes = self.model.pair_changes(&pair, self.model.rule());
        changes.retain(|change| free.contains(&change.garment));
        let rescore = |value| {
            let score = roles.score(value);
            (score, score.probability)
        };
        let (discordant, alternatives) = self.replace(
            &pair.contexts,
            &changes,
            &Filter::new(search, self, &queries)?,
            search.k,
            rescore,
        );
        Ok(Suggestions {
            score: pair.score,
            discordant,
            alternatives,
        })
    }

    /// Items to wear in place of an outfit's weakest, of those that [`Search::keep`] does not pin.
    pub fn suggest_outfit<'q>(
        &self,
        outfit: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Suggestions<'_, OutfitScore>> {
        let queries: Vec<Query> = outfit.into_iter().map(Into::into).collect();
        let garments = queries
            .iter()
            .map(|&query| self.garment(query))
            .collect::<Result<Vec<_>>>()?;
        let outfit = self.model.outfit(garments.iter().map(AsRef::as_ref), 2)?;
        let (score, fits, free) = (outfit.score(), outfit.fits(), free(search, garments.len())?);
        let weakest = free[math::argmax(free.iter().map(|&position| -fits[position])).unwrap_or(0)];
        let contexts = [outfit.context(weakest)?];
        let own = math::dot(&outfit.latents[weakest], &contexts[0].partner);
        let rescore = |value: f32| {
            let score = self
                .model
                .outfit_score(score.value + (value - own), garments.len());
            (score, score.probability)
        };
        let (changes, filter) = (
            self.model.changes(&contexts),
            Filter::new(search, self, &queries)?,
        );
        let (discordant, alternatives) =
            self.replace(&contexts, &changes, &filter, search.k, rescore);
        Ok(Suggestions {
            score,
            discordant,
            alternatives,
        })
    }

    /// The first of `changes` that some better item makes, and the `k` closest such items. Items
    /// that make the whole good come before any that only make it less poor. `rescore` gives
    /// the whole's score and probability from an item's product with its context.
    fn replace<S>(
        &self,
        contexts: &[Context],
        changes: &[Change],
        filter: &Filter,
        k: usize,
        rescore: impl Fn(f32) -> (S, f32),
    ) -> (Option<Discordant>, Vec<Found<'_, S>>) {
        let better = |Context {
                          position,
                          garment,
                          partner,
                      }: &Context| {
            if !changes.iter().any(|change| change.garment == *position) {
                return Vec::new();
            }
            let (shelf, own) = (
                &self.shelves[garment.role],
                math::dot(&self.model.encode(garment), partner),
            );
            let better = (0..shelf.len())
                .map(|slot| (math::dot(shelf.latent(slot), partner), slot))
                .filter(|&(score, _)| score > own + MARGIN);
            better
                .filter(|&(_, slot)| self.allows(filter, garment.role, slot))
                .map(|(score, slot)| (rescore(score).1 >= 0.5, score, slot))
                .collect::<Vec<_>>()
        };
        let candidates: Vec<_> = contexts.iter().map(better).collect();
        let context = |change: &Change| {
            contexts
                .iter()
                .position(|context| context.position == change.garment)
                .unwrap_or(0)
        };
        for (only_good, change) in [true, false]
            .into_iter()
            .flat_map(|only_good| changes.iter().map(move |change| (only_good, change)))
        {
            let garment = contexts[context(change)].garment;
            let segment = garment.schema.segment(change.attribute);
            let mut edited = garment.values.clone();
            edited[segment.clone()].fill(0.0);
            edited[segment.start + change.element] = 1.0;
            let makes_it = |&(good, score, slot): &(bool, f32, usize)| {
                let (item, other) = (good || !only_good).then(|| self.item(garment.role, slot))?;
                has_element(other, change.attribute, change.element)
                    .then(|| (math::squared_distance(&edited, &other.values), score, item))
            };
            let mut found: Vec<_> = candidates[context(change)]
                .iter()
                .filter_map(makes_it)
                .collect();
            if !found.is_empty() {
                found.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.total_cmp(&a.1)));
                let alternatives = found.into_iter().take(k).map(|(_, score, item)| Found {
                    item,
                    score: rescore(score).0,
                });
                return (Some(change.discordant(garment)), alternatives.collect());
            }
        }
        (
            changes
                .first()
                .map(|change| change.discordant(contexts[context(change)].garment)),
            Vec::new(),
        )
    }
}

/// The positions that may be replaced.
fn free(search: &Search, garments: usize) -> Result<Vec<usize>> {
    let free: Vec<_> = (0..garments)
        .filter(|position| !search.keep.contains(position))
        .collect();
    let valid = !free.is_empty() && search.keep.iter().all(|&position| position < garments);
    require(
        valid,
        "keep",
        "must name garments by their position from 0, and leave one to replace",
    )
    .map(|()| free)
}
