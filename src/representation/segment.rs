//! One attribute's part of a representation.

use serde::{Deserialize, Serialize};

use crate::math;
use crate::schema::Attribute;

/// What a representation says about one attribute. Only a known one affects a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// Its probabilities sum to 1.
    Known,
    /// Neither a photo nor a label gave it.
    Unknown,
    /// The role has no such thing, as a skirt has no sleeves.
    NotApplicable,
}

/// One attribute's part of a [`SemanticRepresentation`](crate::SemanticRepresentation).
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub(super) attribute: &'a Attribute,
    pub(super) values: &'a [f32],
    pub(super) state: State,
}

impl<'a> Segment<'a> {
    /// The attribute's name.
    pub fn name(&self) -> &'a str {
        &self.attribute.name
    }

    /// Whether it is known.
    pub fn state(&self) -> State {
        self.state
    }

    /// The probabilities, in the schema's order. All are zero unless it is known.
    pub fn as_slice(&self) -> &'a [f32] {
        self.values
    }

    /// Each element's name and probability.
    pub fn elements(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        let names = self.attribute.elements.iter().map(|element| &*element.name);
        names.zip(self.values.iter().copied())
    }

    /// The elements that have any probability, most likely first.
    pub fn ranked(&self) -> Vec<(&'a str, f32)> {
        let mut ranked: Vec<_> = self.elements().collect();
        ranked.retain(|(_, probability)| *probability > 0.0);
        ranked.sort_by(|(_, first), (_, second)| second.total_cmp(first));
        ranked
    }

    /// The most likely element, if the attribute is known.
    pub fn most_likely(&self) -> Option<(&'a str, f32)> {
        self.elements().nth(self.likeliest()?)
    }

    /// The most likely element's position among the elements.
    pub(crate) fn likeliest(&self) -> Option<usize> {
        if self.state != State::Known {
            return None;
        }
        math::argmax(self.values.iter().copied())
    }

    /// The label that gives exactly these probabilities, such as `navy|white`, if one does.
    /// A label shares its probability equally, which a head's output never does.
    pub(super) fn as_label(&self) -> Option<String> {
        let (_, share) = self.most_likely()?;
        let mut names = Vec::new();
        for (name, probability) in self.ranked() {
            if probability != share {
                return None;
            }
            names.push(name);
        }
        Some(names.join("|"))
    }
}

/// Whether a segment's values say anything.
pub(crate) fn is_known(segment: &[f32]) -> bool {
    segment.iter().any(|&value| value > 0.0)
}
