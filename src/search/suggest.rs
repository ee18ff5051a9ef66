//! Real items that make the change that an explanation asks for.

use serde::Serialize;

use super::{Filter, Found, Query, Recommender, Search, has_element};
use crate::error::{Result, require};
use crate::math;
use crate::model::{
    Aspect, Change, Discordant, Explanation, Outfit, OutfitExplanation, OutfitScore, Score, Verdict,
};

/// What to wear instead.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestions<'a, S = Score, E = Explanation> {
    /// The score as things are.
    #[serde(flatten)]
    pub score: S,
    /// Why it is a clash, if it is one and the model has aspects.
    pub reason: Option<Aspect>,
    /// The change that the alternatives make, and to which garment. It is the best change that the
    /// catalogue has an item for. Only a clash has one.
    pub discordant: Option<Discordant>,
    /// The items that make that change and are otherwise closest to the original, highest score
    /// first. None of them clashes with a garment that stays.
    pub alternatives: Vec<Found<'a, S>>,
    /// The explanation of things as they are, with `discordant` as its advice.
    #[serde(skip)]
    pub explanation: E,
}

/// An item that could take a garment's place without clashing.
struct Candidate {
    slot: usize,
    /// Its worst verdict with the garments that stay.
    verdict: Verdict,
}

/// A change, and the slots of the items that make it.
struct Replacement {
    change: Option<Change>,
    slots: Vec<usize>,
}

impl Recommender {
    /// For a pair that clashes, items to wear in place of one of its garments. [`Search::keep`]
    /// pins the other.
    pub fn suggest<'q>(
        &self,
        first: impl Into<Query<'q>>,
        second: impl Into<Query<'q>>,
        search: &Search,
    ) -> Result<Suggestions<'_>> {
        let queries = [first.into(), second.into()];
        check_options(search, "suggest", queries.len())?;
        let first = self.garment(queries[0])?;
        let second = self.garment(queries[1])?;
        let pair = Outfit::new(self.model(), [&*first, &*second])?;
        let replacement = self.replacement(&pair, [0, 1], &queries, search)?;

        let mut alternatives = Vec::new();
        for found in self.rescored(&pair, &replacement)? {
            alternatives.push(Found {
                item: found.item,
                score: found.score[0],
            });
        }
        alternatives.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        let explanation = pair.explain_pair([0, 1], replacement.change.as_ref())?;
        Ok(Suggestions {
            score: explanation.score,
            reason: explanation.reason,
            discordant: explanation.discordant.clone(),
            alternatives,
            explanation,
        })
    }

    /// For an outfit that clashes, items to wear in place of its weakest garment, of those that
    /// [`Search::keep`] does not pin.
    pub fn suggest_outfit<'q>(
        &self,
        outfit: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Suggestions<'_, OutfitScore, OutfitExplanation>> {
        let queries: Vec<Query> = outfit.into_iter().map(Into::into).collect();
        let mut garments = Vec::new();
        for &query in &queries {
            garments.push(self.garment(query)?);
        }
        let outfit = Outfit::new(self.model(), garments.iter().map(AsRef::as_ref))?;
        check_options(search, "suggest_outfit", queries.len())?;
        let weakest_pair = outfit.weakest_pair(&search.keep);
        let replacement = self.replacement(&outfit, weakest_pair, &queries, search)?;

        let mut alternatives = Vec::new();
        for found in self.rescored(&outfit, &replacement)? {
            alternatives.push(Found {
                item: found.item,
                score: self.model().combine(&found.score, queries.len()),
            });
        }
        alternatives.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        let explanation = outfit.explain(weakest_pair, replacement.change.as_ref())?;
        Ok(Suggestions {
            score: explanation.score,
            reason: explanation.reason,
            discordant: explanation.discordant.clone(),
            alternatives,
            explanation,
        })
    }

    /// The best change that some item makes. Items that are good with all the other garments come
    /// before any that are only passable, even if that means a lesser change.
    fn replacement(
        &self,
        outfit: &Outfit,
        pair: [usize; 2],
        queries: &[Query],
        search: &Search,
    ) -> Result<Replacement> {
        let filter = Filter::new(search, self, queries)?;
        let changes = outfit.outfit_changes(pair, &search.keep)?;
        let mut candidates = Vec::new();
        for position in 0..outfit.garments.len() {
            if changes.iter().any(|change| change.garment == position) {
                candidates.push(self.replacements_for(outfit, position, &filter)?);
            } else {
                candidates.push(Vec::new());
            }
        }
        // Each change is tried with garments of the same kind, and only then with any.
        let mut attempts = changes.clone();
        for mut change in changes.iter().copied() {
            change.any_kind = true;
            attempts.push(change);
        }
        for verdict in [Verdict::Good, Verdict::Passable] {
            for &change in &attempts {
                let candidates = &candidates[change.garment];
                let slots = self.closest(outfit, &change, candidates, verdict, search.k);
                if !slots.is_empty() {
                    let change = Some(change);
                    return Ok(Replacement { change, slots });
                }
            }
        }
        Ok(Replacement {
            change: changes.first().copied(),
            slots: Vec::new(),
        })
    }

    /// The items that could stand at `position` and clash with none of the other garments.
    fn replacements_for(
        &self,
        outfit: &Outfit,
        position: usize,
        filter: &Filter,
    ) -> Result<Vec<Candidate>> {
        let role = outfit.garments[position].role;
        let mut probes = Vec::new();
        for (other, garment) in outfit.garments.iter().enumerate() {
            if other != position {
                probes.push(
                    self.model()
                        .probe(garment.role, &outfit.latents[other], role)?,
                );
            }
        }
        let mut candidates = Vec::new();
        for slot in filter.slots(role) {
            let latent = self.shelves[role].latent(slot);
            let mut verdict = Verdict::Good;
            for probe in &probes {
                verdict = verdict.min(probe.score(latent).verdict);
            }
            if verdict != Verdict::Clash {
                candidates.push(Candidate { slot, verdict });
            }
        }
        Ok(candidates)
    }

    /// The `k` candidates with this verdict that make a change and are closest to the original.
    fn closest(
        &self,
        outfit: &Outfit,
        change: &Change,
        candidates: &[Candidate],
        verdict: Verdict,
        k: usize,
    ) -> Vec<usize> {
        let original = &outfit.garments[change.garment];
        let mut kind = None;
        if let Some(category) = original.schema.category()
            && category != change.attribute
            && !change.any_kind
        {
            kind = original
                .segment_at(category)
                .likeliest()
                .map(|element| (category, element));
        }
        let mut by_distance = Vec::new();
        for candidate in candidates {
            if candidate.verdict != verdict {
                continue;
            }
            let garment = self.garment_at(original.role, candidate.slot);
            let is_of_kind =
                kind.is_none_or(|(category, element)| has_element(&garment, category, element));
            if is_of_kind && has_element(&garment, change.attribute, change.element) {
                by_distance.push((
                    math::squared_distance(&original.values, &garment.values),
                    candidate.slot,
                ));
            }
        }
        by_distance.sort_by(|a, b| a.0.total_cmp(&b.0));
        by_distance
            .into_iter()
            .take(k)
            .map(|(_, slot)| slot)
            .collect()
    }

    /// Each item of a replacement, with the scores that all the outfit's pairs would then have.
    fn rescored(
        &self,
        outfit: &Outfit,
        replacement: &Replacement,
    ) -> Result<Vec<Found<'_, Vec<Score>>>> {
        let Some(change) = &replacement.change else {
            return Ok(Vec::new());
        };
        let role = outfit.garments[change.garment].role;
        let mut found = Vec::new();
        for &slot in &replacement.slots {
            found.push(Found {
                item: self.item_at(role, slot),
                score: outfit.scores_with(change.garment, self.shelves[role].latent(slot))?,
            });
        }
        Ok(found)
    }
}

fn check_options(search: &Search, call: &str, garments: usize) -> Result<()> {
    search.check(call, &["keep", "allow_lone_layers"])?;
    let are_positions = search.keep.iter().all(|&position| position < garments);
    let leaves_one = (0..garments).any(|position| !search.keep.contains(&position));
    require(
        are_positions && leaves_one,
        "keep",
        "must name garments by their position from 0, and leave one to replace",
    )
}
