//! One person's likes and dislikes.
//!
//! A taste is a set of tallies. For each element, such as the colour navy, it counts how often the
//! person liked or disliked a garment that had it, and how often that would have happened had they
//! picked from the catalogue at random. What stands out from chance is their taste.

mod answers;
mod explain;
mod feedback;
mod kinds;
mod tally;
mod weights;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::per_schema::PerSchema;
use crate::error::{Result, require};
use crate::model::{CompatibilityModel, Verdict};
use crate::representation::SemanticRepresentation;
use crate::search::{Preference, Query, Recommender, Search};
pub use explain::{Leaning, PersonalExplanation, TasteTerm};
use kinds::{Kind, KindVotes, LikedClash, PairVotes};
use tally::{Opinion, Tally};
use weights::Weights;

const VERSION: u32 = 1;
const MAX_GARMENTS: usize = 16;
/// What is usual in a catalogue is estimated from this many items of a role.
const SAMPLE: usize = 256;
/// A taste remembers this many kinds of garment, and as many pairs. The oldest are forgotten.
const MOST_REMEMBERED: usize = 300;

/// What one person likes and dislikes. It reorders what goes, and leaves the model as it is.
///
/// Feedback counts at once, with no training. The serde form is small, versioned and goes by
/// names, so it can be kept with a user's account and used with any catalogue. It prints as a
/// sentence, such as "prefers dark colours, avoids prints".
///
/// ```no_run
/// use sartor::{Recommender, Search, Taste};
///
/// # fn personal(shop: &Recommender) -> sartor::Result<()> {
/// let mut taste = Taste::new();
/// taste.like(shop, ["navy-blazer", "white-shirt"])?;
/// taste.dislike(shop, ["floral-skirt"])?;
/// let found = shop.recommend("red-sweater", &Search::best(5).taste(&taste))?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Record", try_from = "Record")]
pub struct Taste(Arc<Shared>);

/// Clones of a taste share this, so giving a taste to a search costs nothing.
#[derive(Debug, Default)]
struct Shared {
    record: Record,
    weights: PerSchema<Weights>,
}

/// All that is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Record {
    version: u32,
    /// By attribute and then by element.
    #[serde(default)]
    elements: BTreeMap<String, BTreeMap<String, Tally>>,
    /// Oldest first, as are the next two.
    #[serde(default)]
    kinds: Vec<KindVotes>,
    #[serde(default)]
    pairs: Vec<PairVotes>,
    #[serde(default)]
    clashes: Vec<LikedClash>,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            version: VERSION,
            elements: BTreeMap::new(),
            kinds: Vec::new(),
            pairs: Vec::new(),
            clashes: Vec::new(),
        }
    }
}

impl From<Taste> for Record {
    fn from(taste: Taste) -> Self {
        taste.0.record.clone()
    }
}

impl TryFrom<Record> for Taste {
    type Error = crate::Error;

    fn try_from(record: Record) -> Result<Self> {
        require(
            record.version == VERSION,
            "taste",
            "its version is not one that this release reads; upgrade sartor",
        )?;
        let mut tallies = record.elements.values().flat_map(BTreeMap::values);
        require(
            tallies.all(Tally::is_valid)
                && record.kinds.iter().all(|kind| kind.votes.is_valid())
                && record.pairs.iter().all(|pair| pair.votes.is_valid()),
            "taste",
            "its counts must be finite and not negative",
        )?;
        Ok(Self::from_record(record))
    }
}

impl PartialEq for Taste {
    fn eq(&self, other: &Self) -> bool {
        self.0.record == other.0.record
    }
}

impl Taste {
    /// No likes or dislikes yet. It changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records a like of one garment, a pair or a whole outfit. `within` is the catalogue that the
    /// person was choosing from.
    ///
    /// If two of the garments clash, clashes of that kind are allowed for this person from now on.
    ///
    /// # Errors
    /// An id is not known, or there are no garments or more than 16. The taste is then unchanged.
    pub fn like<'q>(
        &mut self,
        within: &Recommender,
        garments: impl IntoIterator<Item = impl Into<Query<'q>>>,
    ) -> Result<()> {
        let queries: Vec<Query> = garments.into_iter().map(Into::into).collect();
        self.add(within, &queries, Opinion::Like)
    }

    /// Records a dislike, as [`like`](Self::like) does a like. Disliking a pair or an outfit counts
    /// mostly against the combination, and only a little against each garment.
    pub fn dislike<'q>(
        &mut self,
        within: &Recommender,
        garments: impl IntoIterator<Item = impl Into<Query<'q>>>,
    ) -> Result<()> {
        let queries: Vec<Query> = garments.into_iter().map(Into::into).collect();
        self.add(within, &queries, Opinion::Dislike)
    }

    /// How much the person likes a garment, a pair or an outfit, roughly in log-odds. Zero is
    /// indifference. It is the terms of the garments and their pairs, divided by the number of
    /// garments.
    pub fn score<'a>(&self, garments: impl IntoIterator<Item = &'a SemanticRepresentation>) -> f32 {
        let garments: Vec<_> = garments.into_iter().collect();
        let mut total = 0.0;
        for (position, garment) in garments.iter().enumerate() {
            total += self.term(garment);
            for other in &garments[..position] {
                total += self.pair_term(other, garment);
            }
        }
        total / garments.len().max(1) as f32
    }

    fn from_record(record: Record) -> Self {
        Self(Arc::new(Shared {
            record,
            weights: PerSchema::default(),
        }))
    }

    fn weights(&self, garment: &SemanticRepresentation) -> std::borrow::Cow<'_, Weights> {
        let schema = garment.schema();
        let Shared { record, weights } = &*self.0;
        weights.get(schema, || Weights::new(record, schema))
    }

    fn add(&mut self, within: &Recommender, queries: &[Query], opinion: Opinion) -> Result<()> {
        let mut record = self.0.record.clone();
        record.add(within, queries, opinion)?;
        *self = Self::from_record(record);
        Ok(())
    }
}

impl Record {
    fn add(&mut self, within: &Recommender, queries: &[Query], opinion: Opinion) -> Result<()> {
        require(
            (1..=MAX_GARMENTS).contains(&queries.len()),
            "feedback",
            &format!("it must be about from 1 to {MAX_GARMENTS} garments"),
        )?;
        let mut garments = Vec::new();
        for &query in queries {
            garments.push(within.garment(query)?);
        }
        // The top and the bottom, or the dress, come first.
        garments.sort_by_key(|garment| (!is_in_core(garment), garment.role));

        // Everything in a liked outfit was liked. In a disliked one, the blame is shared.
        let is_shared = opinion == Opinion::Dislike && garments.len() > 1;
        let weight = if is_shared {
            1.4 / garments.len() as f32
        } else {
            1.0
        };
        for (position, garment) in garments.iter().enumerate() {
            self.count_elements(garment, &usual(within, garment), opinion, weight);
            if !is_shared {
                KindVotes::count(&mut self.kinds, Kind::of(garment), opinion);
            }
            for other in &garments[..position] {
                let weight = if position == 1 { 1.0 } else { 0.25 };
                self.count_pair(within.model(), other, garment, opinion, weight);
            }
        }
        forget_oldest(&mut self.kinds);
        forget_oldest(&mut self.pairs);
        forget_oldest(&mut self.clashes);
        Ok(())
    }

    /// `usual` is the mean garment of the same role.
    fn count_elements(
        &mut self,
        garment: &SemanticRepresentation,
        usual: &[f32],
        opinion: Opinion,
        weight: f32,
    ) {
        for (position, segment) in garment.segments().enumerate() {
            let usual = &usual[garment.schema().segment(position)];
            let known_share: f32 = usual.iter().sum();
            if segment.most_likely().is_none() || tally::importance(segment.name()) == 0.0 {
                continue;
            }
            let tallies = self.elements.entry(segment.name().into()).or_default();
            for ((element, probability), &usual) in segment.elements().zip(usual) {
                let by_chance = usual / known_share;
                if probability.max(by_chance) >= 0.01 {
                    let tally = tallies.entry(element.into()).or_default();
                    tally.count(opinion, weight * probability, weight * by_chance);
                }
            }
        }
    }

    fn count_pair(
        &mut self,
        model: &CompatibilityModel,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
        opinion: Opinion,
        weight: f32,
    ) {
        PairVotes::count(&mut self.pairs, first, second, opinion, weight);
        // Some roles cannot be scored together, and those cannot clash.
        let score = model.score(first, second);
        if score.is_ok_and(|score| score.verdict == Verdict::Clash) {
            self.clashes
                .retain(|clash| !clash.covers(model, first, second));
            if opinion == Opinion::Like {
                self.clashes.push(LikedClash::new(model, first, second));
            }
        }
    }
}

fn is_in_core(garment: &SemanticRepresentation) -> bool {
    let mut shapes = garment.schema().outfits().iter();
    shapes.any(|shape| shape.needs.iter().any(|role| role == garment.role()))
}

fn forget_oldest<T>(entries: &mut Vec<T>) {
    entries.drain(..entries.len().saturating_sub(MOST_REMEMBERED));
}

/// The summed values of a sample of the catalogue's garments of the same role. The garment itself
/// is among them, so that every attribute which it has is known.
fn usual(within: &Recommender, garment: &SemanticRepresentation) -> Vec<f32> {
    let mut sum = garment.as_slice().to_vec();
    let count = within.shelves[garment.role].len();
    for slot in (0..count).step_by(count.div_ceil(SAMPLE).max(1)) {
        let other = within.garment_at(garment.role, slot);
        crate::math::add_scaled(&mut sum, 1.0, other.as_slice());
    }
    sum
}

impl Preference for Taste {
    fn term(&self, garment: &SemanticRepresentation) -> f32 {
        let weights = self.weights(garment);
        weights.of_elements(garment) + weights.of_kind(garment)
    }

    fn pair_term(&self, first: &SemanticRepresentation, second: &SemanticRepresentation) -> f32 {
        if self.0.record.pairs.is_empty() {
            return 0.0;
        }
        let weights = self.weights(first);
        let Some(first_kind) = weights.kind_number(first) else {
            return 0.0;
        };
        let second_kind = self.weights(second).kind_number(second);
        second_kind.map_or(0.0, |second_kind| weights.of_pair(first_kind, second_kind))
    }

    fn excuses(
        &self,
        model: &CompatibilityModel,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> bool {
        let mut clashes = self.0.record.clashes.iter();
        clashes.any(|clash| clash.covers(model, first, second))
    }

    fn excuses_any(&self) -> bool {
        !self.0.record.clashes.is_empty()
    }
}

impl Search {
    /// Orders the results by one person's taste as well.
    pub fn taste(self, taste: &Taste) -> Self {
        self.preference(Arc::new(taste.clone()))
    }
}
