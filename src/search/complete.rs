//! Whole outfits around some garments.
//!
//! For each role that is lacking, the items that best suit the given garments are gathered
//! (`brief`). Then one of each is chosen, so that they also go with each other (`beam`).

use super::beam::{Assembled, Beam, Need};
use super::brief::{Brief, plans};
use super::filter::Selections;
use super::recommender::{Place, Resolved};
use super::{Completion, Query, Rank, Recommender, Search};
use crate::error::{Error, Result};
use crate::model::Score;

/// The specialised options of a [`Search`] that completion reads.
pub(super) const OPTIONS: [&str; 5] = [
    "require",
    "budget",
    "allow_clashes",
    "allow_lone_layers",
    "taste",
];
const MAX_OUTFITS: usize = 100;
const MAX_GARMENTS: usize = 16;
/// The partial outfits that are kept at each step of the search.
const BEAM_WIDTH: usize = 64;
/// With no garment to start from, outfits are built around this many items of each shape.
const STARTING_ITEMS: usize = 48;
/// When no outfit can be made of the candidates, this many times as many are gathered.
const DEEPER: usize = 8;

/// One way to make outfits, and the best that it has to offer next.
struct Source<'a, 'b> {
    given: &'b [Resolved<'a>],
    beam: Beam<'a>,
    /// The item that it starts from, if that was not the caller's and so is part of the result.
    start: Option<Place>,
    best: Option<Assembled>,
    /// How many outfits had been chosen when `best` was worked out.
    chosen_then: usize,
}

/// What the outfits of one list are chosen under.
pub(super) struct Choosing<'a, H> {
    pub search: &'a Search,
    pub width: usize,
    /// Gives what is taken from an item's merit.
    pub handicap: H,
}

impl Recommender {
    /// The best outfits around some garments, or with none, the best in the catalogue. Best first.
    ///
    /// Each can really be worn, holds no clash, and has shoes and a bag if any will do. Its items
    /// are chosen above all to suit the given garments. Of the items that there was a choice of,
    /// it shares at most half with any other outfit of the list.
    pub fn complete<'q>(
        &self,
        garments: impl IntoIterator<Item = impl Into<Query<'q>>>,
        search: &Search,
    ) -> Result<Vec<Completion<'_>>> {
        check(search, "complete")?;
        let queries: Vec<Query> = garments.into_iter().map(Into::into).collect();
        if queries.len() > MAX_GARMENTS {
            let reason = format!("it can have at most {MAX_GARMENTS} garments");
            return Err(Error::invalid("outfit", reason));
        }
        let given = self.resolve_all(&queries)?;
        // This fails if two of the garments are not worn together.
        self.pair_scores(&given)?;
        let rules = self.rules(search, &given);
        for role in 0..self.shelves.len() {
            rules.clause(role)?;
        }
        let plans = plans(self, search, &given)?;
        if plans.is_empty() {
            return Err(no_outfit(search));
        }
        let mut starts = vec![given.clone()];
        if given.is_empty() {
            starts = self.starting_items(search)?;
        }
        let choosing = Choosing {
            search,
            width: BEAM_WIDTH,
            handicap: |_| 0.0,
        };
        let mut outfits = Vec::new();
        for depth in [depth_for(search), depth_for(search) * DEEPER] {
            let briefs = self.gather(&starts, search, depth)?;
            outfits = self.choose(&briefs, given.is_empty(), &choosing)?;
            if !outfits.is_empty() || given.is_empty() {
                break;
            }
        }
        if outfits.is_empty() && search.k > 0 && given.len() > 1 {
            outfits.extend(self.as_it_is(&given, search)?);
        }
        Ok(outfits.iter().map(|own| self.completion(own)).collect())
    }

    /// An outfit that adds nothing, if the garments need nothing more.
    fn as_it_is(&self, given: &[Resolved], search: &Search) -> Result<Option<Chosen>> {
        let plans = plans(self, search, given)?;
        let mut plans = plans.iter();
        if !plans.any(|plan| plan.iter().all(|gap| gap.need != Need::Required)) {
            return Ok(None);
        }
        Ok(Some(Chosen {
            places: Vec::new(),
            score: self.rank_of(given, &[], 0.0)?,
        }))
    }

    /// Items to build outfits around when the caller gives none. A large shelf is sampled evenly.
    fn starting_items(&self, search: &Search) -> Result<Vec<Vec<Resolved<'_>>>> {
        let rules = self.rules(search, &[]);
        let mut starts = Vec::new();
        for plan in plans(self, search, &[])? {
            let Some(first) = plan.first() else {
                continue;
            };
            let role = first.role;
            let allowed = self.select(role, &rules.clause(role)?);
            let mut slots = allowed.to_vec();
            slots.retain(|&slot| self.passes_closures(search, role, slot));
            let stride = slots.len().div_ceil(STARTING_ITEMS).max(1);
            for slot in slots.into_iter().step_by(stride) {
                starts.push(vec![self.resolve_place(Place { role, slot })]);
            }
        }
        Ok(starts)
    }

    /// Finds the candidates for each set of garments.
    fn gather<'a>(
        &'a self,
        starts: &[Vec<Resolved<'a>>],
        search: &'a Search,
        depth: usize,
    ) -> Result<Vec<Brief<'a>>> {
        let mut selections = Selections::default();
        let mut briefs = Vec::new();
        for given in starts {
            briefs.push(Brief::new(
                self,
                search,
                given.clone(),
                depth,
                &mut selections,
            )?);
        }
        let hunts = briefs.iter_mut().flat_map(|brief| &mut brief.hunts);
        self.run(hunts.collect(), search);
        Ok(briefs)
    }

    /// Chooses one list of outfits from the briefs' candidates, best first. With `starts_count`,
    /// the item that a brief starts from is part of its outfits.
    pub(super) fn choose(
        &self,
        briefs: &[Brief],
        starts_count: bool,
        choosing: &Choosing<impl Fn(Place) -> f32>,
    ) -> Result<Vec<Chosen>> {
        let mut sources = Vec::new();
        for brief in briefs {
            for mut beam in brief.beams(&choosing.handicap) {
                let start = brief.given[0].place.filter(|_| starts_count);
                if let Some(start) = start {
                    beam.start_from(start, briefs.len() > 1);
                }
                sources.push(Source {
                    given: &brief.given,
                    best: beam.best(&[], choosing.width),
                    beam,
                    start,
                    chosen_then: 0,
                });
            }
        }
        let mut earlier: Vec<Assembled> = Vec::new();
        let mut chosen = Vec::new();
        while earlier.len() < choosing.search.k {
            let Some(source) = leading(&mut sources) else {
                break;
            };
            // An outfit only loses by the choice of others, so only the leader needs a new look.
            if source.chosen_then < earlier.len() {
                source.best = source.beam.best(&earlier, choosing.width);
                source.chosen_then = earlier.len();
                continue;
            }
            let Some(outfit) = source.best.clone() else {
                break;
            };
            // Leaving the shoes out is no way to make an outfit different.
            if earlier
                .first()
                .is_some_and(|first| outfit.missing > first.missing)
            {
                break;
            }
            let mut added = outfit.places.clone();
            added.retain(|&place| Some(place) != source.start);
            let mut places = outfit.places.clone();
            places.sort_unstable();
            let score = self.rank_of(source.given, &added, outfit.merit)?;
            chosen.push(Chosen { places, score });
            earlier.push(outfit);
        }
        chosen.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        Ok(chosen)
    }

    fn rank_of(&self, given: &[Resolved], added: &[Place], merit: f32) -> Result<Rank> {
        let mut garments = given.to_vec();
        garments.extend(added.iter().map(|&place| self.resolve_place(place)));
        let pairs = self.pair_scores(&garments)?;
        let score = self.model.combine(&pairs, garments.len());
        Ok(Rank {
            value: Rank::value_of(score.verdict, merit),
            probability: score.probability,
            verdict: score.verdict,
            compatibility: score.value,
        })
    }

    fn pair_scores(&self, garments: &[Resolved]) -> Result<Vec<Score>> {
        let mut scores = Vec::new();
        for (position, first) in garments.iter().enumerate() {
            for second in &garments[position + 1..] {
                let roles = [first.role, second.role];
                scores.push(
                    self.model
                        .score_latents(roles, [&first.latent, &second.latent])?,
                );
            }
        }
        Ok(scores)
    }

    pub(super) fn completion(&self, chosen: &Chosen) -> Completion<'_> {
        let places = chosen.places.iter();
        Completion {
            items: places.map(|own| self.item_at(own.role, own.slot)).collect(),
            score: chosen.score,
        }
    }
}

/// An outfit of a finished list.
pub(super) struct Chosen {
    pub places: Vec<Place>,
    pub score: Rank,
}

/// The source whose next outfit is the most complete, and of those the best.
fn leading<'s, 'a, 'b>(sources: &'s mut [Source<'a, 'b>]) -> Option<&'s mut Source<'a, 'b>> {
    let mut leader: Option<(usize, &Assembled)> = None;
    for (position, source) in sources.iter().enumerate() {
        if let Some(best) = &source.best
            && leader.is_none_or(|(_, other)| best.is_better_than(other))
        {
            leader = Some((position, best));
        }
    }
    let (position, _) = leader?;
    sources.get_mut(position)
}

/// How many candidates to gather for each role.
pub(super) fn depth_for(search: &Search) -> usize {
    (12 + 4 * search.k).min(64)
}

pub(super) fn check(search: &Search, call: &str) -> Result<()> {
    search.check(call, &OPTIONS)?;
    if search.k > MAX_OUTFITS {
        let reason = format!("at most {MAX_OUTFITS} outfits are completed at once");
        return Err(Error::invalid("k", reason));
    }
    Ok(())
}

pub(super) fn no_outfit(search: &Search) -> Error {
    let mut reason = "no whole outfit can be made: the catalogue or the model lacks a role that \
                      one needs"
        .to_string();
    if !search.require.is_empty() {
        reason += &format!(", or it cannot have {}", search.require.join(" and "));
    }
    Error::Empty(reason)
}
