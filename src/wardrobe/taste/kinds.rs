//! The particular garments, pairs and clashes that a taste remembers.
//!
//! They are remembered by kind, such as "navy striped sweater", and not by id. So they carry over
//! to other catalogues, and to other garments that are much the same.

use serde::{Deserialize, Serialize};

use super::tally::{Opinion, Votes};
use crate::model::CompatibilityModel;
use crate::representation::SemanticRepresentation;

pub(super) const CATEGORY: &str = "category";
pub(super) const COLOUR: &str = "colour";
pub(super) const PATTERN: &str = "pattern";
pub(super) const PLAIN: &str = "plain";

/// A garment's role and the likeliest element of its three main attributes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Kind {
    pub role: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub category: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub colour: Option<String>,
    /// There is none for a plain garment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
}

fn likeliest<'a>(garment: &'a SemanticRepresentation, attribute: &str) -> Option<&'a str> {
    Some(garment.most_likely(attribute)?.0)
}

fn pattern(garment: &SemanticRepresentation) -> Option<&str> {
    likeliest(garment, PATTERN).filter(|&name| name != PLAIN)
}

impl Kind {
    pub fn of(garment: &SemanticRepresentation) -> Self {
        Self {
            role: garment.role().into(),
            category: likeliest(garment, CATEGORY).map(Into::into),
            colour: likeliest(garment, COLOUR).map(Into::into),
            pattern: pattern(garment).map(Into::into),
        }
    }

    /// Whether it says more than the role. In a schema without these attributes it does not, and a
    /// vote on it would be a vote on every garment of the role.
    fn is_particular(&self) -> bool {
        self.category.is_some() || self.colour.is_some() || self.pattern.is_some()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct KindVotes {
    #[serde(flatten)]
    pub kind: Kind,
    #[serde(flatten)]
    pub votes: Votes,
}

impl KindVotes {
    /// Counts a vote, and moves the kind to the newest end of the list.
    pub fn count(list: &mut Vec<Self>, kind: Kind, opinion: Opinion) {
        if !kind.is_particular() {
            return;
        }
        let known = list.iter().position(|entry| entry.kind == kind);
        let mut votes = known.map_or_else(Votes::default, |position| list.remove(position).votes);
        votes.count_latest(opinion, 1.0);
        list.push(Self { kind, votes });
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct PairVotes {
    /// This sorts before `second`, so that a pair has one form.
    pub first: Kind,
    pub second: Kind,
    #[serde(flatten)]
    pub votes: Votes,
}

impl PairVotes {
    /// Counts a vote, and moves the pair to the newest end of the list.
    pub fn count(
        list: &mut Vec<Self>,
        one: &SemanticRepresentation,
        other: &SemanticRepresentation,
        opinion: Opinion,
        weight: f32,
    ) {
        let mut first = Kind::of(one);
        let mut second = Kind::of(other);
        if !first.is_particular() || !second.is_particular() {
            return;
        }
        if second < first {
            std::mem::swap(&mut first, &mut second);
        }
        let mut entries = list.iter();
        let known = entries.position(|entry| entry.first == first && entry.second == second);
        let mut votes = known.map_or_else(Votes::default, |position| list.remove(position).votes);
        votes.count_latest(opinion, weight);
        list.push(Self {
            first,
            second,
            votes,
        });
    }
}

/// A pair that the model calls a clash, and that the person liked anyway.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LikedClash {
    /// The aspect in which it clashes, if the model gives reasons.
    #[serde(default)]
    reason: Option<String>,
    first: Kind,
    second: Kind,
}

fn clash_reason(
    model: &CompatibilityModel,
    first: &SemanticRepresentation,
    second: &SemanticRepresentation,
) -> Option<String> {
    let reason = model.clash_reason(first, second).ok()??;
    Some(reason.to_string())
}

impl LikedClash {
    pub fn new(
        model: &CompatibilityModel,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Self {
        Self {
            reason: clash_reason(model, first, second),
            first: Kind::of(first),
            second: Kind::of(second),
        }
    }

    /// Whether another clash is of this kind: it has the same reason, and the same cause.
    pub fn covers(
        &self,
        model: &CompatibilityModel,
        one: &SemanticRepresentation,
        other: &SemanticRepresentation,
    ) -> bool {
        let has_same_cause = self.is_alike(&self.first, one) && self.is_alike(&self.second, other)
            || self.is_alike(&self.first, other) && self.is_alike(&self.second, one);
        has_same_cause && clash_reason(model, one, other) == self.reason
    }

    /// Whether a garment is like one of the liked pair in the respect that made the pair clash.
    fn is_alike(&self, liked: &Kind, garment: &SemanticRepresentation) -> bool {
        match self.reason.as_deref() {
            // Someone who mixes two prints will mix others, but red with pink says nothing of green.
            Some(PATTERN) => liked.pattern.is_some() == pattern(garment).is_some(),
            Some(COLOUR) => liked.colour.as_deref() == likeliest(garment, COLOUR),
            Some(_) => {
                liked.role == garment.role()
                    && liked.category.as_deref() == likeliest(garment, CATEGORY)
            }
            None => *liked == Kind::of(garment),
        }
    }
}
