//! Looks for every item of a catalogue, spread over its whole range.
//!
//! Left alone, completion would put the same few versatile shoes on most pages. So the items are
//! worked through in waves, and after each wave an item that has been shown more than its share
//! is handicapped in the next ones. The result does not depend on the number of threads.

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::brief::Brief;
use super::complete::{self, Choosing, Chosen};
use super::filter::Selections;
use super::recommender::Place;
use super::{Look, Recommender, Search, pool};
use crate::error::{Error, Result, require};
use crate::progress::{Cancel, Listener, Progress, Stage};
use crate::store::{self, Output};

const WAVES: usize = 256;
/// The most items that one thread takes at a time. Their searches share each scan of a shelf.
const BATCH: usize = 64;
/// The partial outfits that are kept at each step of the search.
const BEAM_WIDTH: usize = 16;
/// How many more candidates are gathered than for one call of `complete`, so that an item that
/// has been shown enough has others to give way to.
const SPARE_CANDIDATES: usize = 16;
/// How much a showing in a later look counts, against 1 for a first look.
const LATER_LOOK: f32 = 0.3;
/// At full spread, the handicap of an item that has had its fair share of showings.
const HANDICAP: f32 = 4.5;

/// The settings of [`Recommender::looks`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LooksOptions {
    search: Search,
    spread: f32,
    #[serde(skip)]
    listener: Listener,
    #[serde(skip)]
    cancel: Cancel,
}

impl Default for LooksOptions {
    fn default() -> Self {
        Self {
            search: Search::best(3),
            spread: 0.5,
            listener: Listener::default(),
            cancel: Cancel::default(),
        }
    }
}

impl LooksOptions {
    /// Three looks for each item, under the default rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many looks each item gets, and what they may hold.
    pub fn search(mut self, search: Search) -> Self {
        self.search = search;
        self
    }

    /// How far to hold back items that other pages already show, from 0 to 1. The default is 0.5.
    pub fn spread(mut self, spread: f32) -> Self {
        self.spread = spread;
        self
    }

    /// Calls this as the items are finished.
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Listener::new(callback);
        self
    }

    /// Lets another thread stop the work.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }
}

/// The looks for one product's page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemLooks {
    /// The product.
    pub id: String,
    /// Its looks, best first. They do not list the product itself.
    pub looks: Vec<Look>,
    /// Why it has no look, if it has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The looks for a whole catalogue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Looks {
    /// One entry for each item, in the catalogue's order.
    pub items: Vec<ItemLooks>,
}

impl Looks {
    /// Writes one line of JSON for each item. The file is replaced atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        store::write(path.as_ref(), Output::Looks, |out| {
            for item in &self.items {
                serde_json::to_writer(&mut *out, item)?;
                out.write_all(b"\n")?;
            }
            Ok(())
        })
    }
}

/// How often each item has been shown so far.
struct Exposure {
    /// By role and slot.
    showings: Vec<Vec<f32>>,
    /// For each role, the sum over its items.
    totals: Vec<f32>,
    spread: f32,
}

impl Exposure {
    fn record(&mut self, looks: &[Chosen]) {
        for (number, look) in looks.iter().enumerate() {
            let weight = if number == 0 { 1.0 } else { LATER_LOOK };
            for place in &look.places {
                self.showings[place.role][place.slot] += weight;
                self.totals[place.role] += weight;
            }
        }
    }

    /// It is 0 for an item with its fair share, so the spread does not favour any role.
    fn handicap(&self, place: Place) -> f32 {
        let showings = &self.showings[place.role];
        let fair_share = self.totals[place.role] / showings.len() as f32;
        let excess = (showings[place.slot] - fair_share) / (1.0 + fair_share).sqrt();
        self.spread * HANDICAP * excess.asinh()
    }
}

impl Recommender {
    /// Completes the look for every item of the catalogue, in parallel.
    ///
    /// An item that can have no look gets an empty list and the reason.
    ///
    /// # Errors
    /// The options are at fault, or the work was cancelled.
    pub fn looks(&self, options: &LooksOptions) -> Result<Looks> {
        complete::check(&options.search, "looks")?;
        require(
            (0.0..=1.0).contains(&options.spread),
            "spread",
            "must be from 0 to 1",
        )?;
        let shelves = self.shelves.iter();
        let mut exposure = Exposure {
            showings: shelves.map(|shelf| vec![0.0; shelf.len()]).collect(),
            totals: vec![0.0; self.shelves.len()],
            spread: options.spread,
        };
        let mut items = Vec::with_capacity(self.catalog.len());
        for item in &self.catalog {
            items.push(ItemLooks {
                id: item.id().into(),
                looks: Vec::new(),
                reason: None,
            });
        }
        let mut done = 0;
        for wave in 0..WAVES.min(items.len()) {
            options.cancel.check()?;
            // A wave takes items from all over the catalogue, however that is sorted.
            let positions: Vec<usize> = (wave..items.len()).step_by(WAVES).collect();
            let outcomes = self.looks_of_wave(&positions, &options.search, &exposure);
            for (&position, outcome) in positions.iter().zip(outcomes) {
                match outcome {
                    Ok(looks) => {
                        exposure.record(&looks);
                        let looks = looks.iter().map(|look| self.completion(look).into());
                        items[position].looks = looks.collect();
                    }
                    Err(Error::Empty(reason)) => items[position].reason = Some(reason),
                    Err(error) => return Err(error),
                }
            }
            done += positions.len();
            options.listener.report(Stage::Looks, done, items.len());
        }
        Ok(Looks { items })
    }

    fn looks_of_wave(
        &self,
        positions: &[usize],
        search: &Search,
        exposure: &Exposure,
    ) -> Vec<Result<Vec<Chosen>>> {
        pool::install(|| {
            let share = positions.len().div_ceil(rayon::current_num_threads());
            let batches = positions.par_chunks(share.min(BATCH));
            let outcomes =
                batches.flat_map_iter(|batch| self.looks_of_batch(batch, search, exposure));
            outcomes.collect()
        })
    }

    fn looks_of_batch(
        &self,
        positions: &[usize],
        search: &Search,
        exposure: &Exposure,
    ) -> Vec<Result<Vec<Chosen>>> {
        let depth = complete::depth_for(search) + SPARE_CANDIDATES;
        let mut selections = Selections::default();
        let mut briefs = Vec::new();
        for &position in positions {
            briefs.push(self.brief_for(position, search, depth, &mut selections));
        }
        let hunts = briefs.iter_mut().flatten().flat_map(|own| &mut own.hunts);
        self.run(hunts.collect(), search);

        let choosing = Choosing {
            search,
            width: BEAM_WIDTH,
            handicap: |place| exposure.handicap(place),
        };
        let briefs = briefs.into_iter();
        briefs
            .map(|brief| self.looks_of(brief?, &choosing))
            .collect()
    }

    fn brief_for<'a>(
        &'a self,
        position: usize,
        search: &'a Search,
        depth: usize,
        selections: &mut Selections,
    ) -> Result<Brief<'a>> {
        let Some(place) = self.place_at(position) else {
            return Err(Error::Empty("it has not been described".into()));
        };
        let given = vec![self.resolve_place(place)];
        Brief::new(self, search, given, depth, selections)
    }

    fn looks_of(
        &self,
        brief: Brief,
        choosing: &Choosing<impl Fn(Place) -> f32>,
    ) -> Result<Vec<Chosen>> {
        if brief.plans.is_empty() {
            return Err(complete::no_outfit(choosing.search));
        }
        let looks = self.choose(&[brief], false, choosing)?;
        if looks.is_empty() && choosing.search.k > 0 {
            let reason = "no outfit goes with it and passes the filters";
            return Err(Error::Empty(reason.into()));
        }
        Ok(looks)
    }
}
