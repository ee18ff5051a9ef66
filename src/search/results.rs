//! What searches return.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::catalog::Item;
use crate::math;
use crate::model::Verdict;

/// Where a result stands in its list, and whether it goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rank {
    /// The number that the list is ordered by, so it never rises down a list. A good result has
    /// from 0.5 to 1, a passable one from 0.25 to 0.5, and a clash less. Within a verdict it says
    /// how well the result suits this query especially, with variety and taste counted in.
    #[serde(rename = "score")]
    pub value: f32,
    /// The chance that a stylist would say that it goes.
    pub probability: f32,
    /// Whether it goes.
    pub verdict: Verdict,
    /// The score that the model gives the pair (s_ij) or the outfit, apart from any list.
    pub compatibility: f32,
}

impl Rank {
    /// Squeezes `merit`, which is in log-odds, into the verdict's part of the range from 0 to 1.
    pub(super) fn value_of(verdict: Verdict, merit: f32) -> f32 {
        let share = math::sigmoid(merit / 2.0);
        match verdict {
            Verdict::Good => 0.5 + 0.5 * share,
            Verdict::Passable => 0.25 + 0.25 * share,
            Verdict::Clash => 0.25 * share,
        }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "score {:.3}, {}", self.value, self.verdict)
    }
}

/// An item that was found, and its score. It serialises as `id` and the keys of the score.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Found<'a, S = Rank> {
    /// The item.
    #[serde(rename = "id", serialize_with = "serialize_id")]
    pub item: &'a Item,
    /// How well it answers the query.
    #[serde(flatten)]
    pub score: S,
}

/// A [`Found`] that holds the item's id in place of the item, so that it can outlive a lock on
/// the catalogue or be sent elsewhere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Match<S = Rank> {
    /// The item's id.
    pub id: String,
    /// How well it answers the query.
    #[serde(flatten)]
    pub score: S,
}

impl<S> From<Found<'_, S>> for Match<S> {
    fn from(found: Found<'_, S>) -> Self {
        Self {
            id: found.item.id().into(),
            score: found.score,
        }
    }
}

/// An outfit that was put together. It serialises as a [`Look`] does.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Completion<'a> {
    /// The items to add to the garments that were given, in the schema's order of roles.
    #[serde(serialize_with = "serialize_ids")]
    pub items: Vec<&'a Item>,
    /// The score of the whole outfit.
    #[serde(flatten)]
    pub score: Rank,
}

/// A [`Completion`] that holds ids in place of items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Look {
    /// The ids of the items to add.
    pub items: Vec<String>,
    /// The score of the whole outfit.
    #[serde(flatten)]
    pub score: Rank,
}

impl From<Completion<'_>> for Look {
    fn from(completion: Completion<'_>) -> Self {
        let items = completion.items.iter();
        Self {
            items: items.map(|item| item.id().into()).collect(),
            score: completion.score,
        }
    }
}

fn serialize_id<S: Serializer>(item: &&Item, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(item.id())
}

fn serialize_ids<S: Serializer>(items: &[&Item], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.iter().map(|item| item.id()))
}
