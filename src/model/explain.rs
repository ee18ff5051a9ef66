//! A score split into named terms.

use std::sync::Arc;

use serde::Serialize;

use super::{CompatibilityModel, Discordant, NearestPrototype, Score};
use crate::error::Result;
use crate::math;
use crate::representation::{SURE, SemanticRepresentation};

/// One known attribute of one garment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cue {
    /// The garment's position among the call's arguments, from 0.
    pub garment: usize,
    /// The attribute.
    pub attribute: String,
    /// Its most likely element.
    pub element: String,
    /// That element's probability.
    pub probability: f32,
    /// The cue in a shopper's words, hedged where the classifier was unsure.
    pub phrase: String,
    /// Whether it is sure and notable enough to tell a shopper.
    #[serde(skip)]
    pub(super) telling: bool,
}

/// One term of a score: an attribute of each garment together, or one attribute alone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The first garment's attribute, if it takes part.
    pub first: Option<Arc<Cue>>,
    /// The second garment's attribute, if it takes part.
    pub second: Option<Arc<Cue>>,
    /// What it adds to s_ij.
    pub value: f32,
}

/// Why two garments score as they do. It prints in a shopper's words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The score, which is `base` plus all the contributions.
    #[serde(flatten)]
    pub score: Score,
    /// The score of two garments of these roles of which nothing is known.
    pub base: f32,
    /// Largest first, whether they help or hurt.
    pub contributions: Vec<Contribution>,
    /// What to change. A pair with a probability of 0.5 or more has none.
    pub discordant: Option<Discordant>,
    /// The nearest compatible prototype.
    pub compatible: NearestPrototype,
    /// The nearest incompatible prototype.
    pub incompatible: NearestPrototype,
}

impl Cue {
    pub(super) fn new(position: usize, garment: &SemanticRepresentation, attribute: usize) -> Self {
        let segment = garment.segment_at(attribute);
        let likeliest = segment.likeliest().unwrap_or(0);
        let (element, probability) = (
            &garment.schema.attributes()[attribute].elements[likeliest],
            segment.as_slice()[likeliest],
        );
        Self {
            garment: position,
            attribute: segment.name().into(),
            element: element.name.clone(),
            probability,
            phrase: super::wording::phrase(garment, attribute, &element.name, probability),
            telling: probability >= SURE && element.is_notable(),
        }
    }
}

impl CompatibilityModel {
    /// The score split exactly into named contributions, with what clashes and the nearest
    /// prototypes. Attributes that are unknown or do not apply take no part.
    ///
    /// # Errors
    /// As [`score`](Self::score).
    pub fn explain(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<Explanation> {
        self.explain_at([(0, first), (1, second)])
    }

    /// Each garment comes with the position that its cues will carry.
    pub(super) fn explain_at(
        &self,
        [(at_first, first), (at_second, second)]: [(usize, &SemanticRepresentation); 2],
    ) -> Result<Explanation> {
        let ([first, second], pair) = self.check(first, second)?;
        let (garments, positions) = ([&*first, &*second], [at_first, at_second]);
        // For each garment, the share of nothing known and then that of each cue.
        let [left, right] = [0, 1].map(|side| {
            let (blank, shares) = self.learned.towers.shares(
                self.schema(),
                garments[side].role,
                &garments[side].values,
            );
            let cue = |(attribute, share)| {
                (
                    Some(Arc::new(Cue::new(
                        positions[side],
                        garments[side],
                        attribute,
                    ))),
                    share,
                )
            };
            [(None, blank)]
                .into_iter()
                .chain(shares.into_iter().map(cue))
                .collect::<Vec<_>>()
        });
        let mut terms = Vec::with_capacity(left.len() * right.len());
        for (row, (_, own)) in left.iter().enumerate() {
            terms.extend(
                right
                    .iter()
                    .enumerate()
                    .map(|(column, (_, other))| (math::dot(own, other), row, column)),
            );
        }
        let (base, ..) = terms.swap_remove(0);
        terms.sort_unstable_by_key(|(value, ..)| std::cmp::Reverse(value.abs().to_bits()));
        let contribution = |(value, row, column): (f32, usize, usize)| Contribution {
            first: left[row].0.clone(),
            second: right[column].0.clone(),
            value,
        };
        let scored = self.scored(pair, garments);
        let mut discordant = self.first_change(&scored, self.rule());
        discordant
            .iter_mut()
            .for_each(|discordant| discordant.cue.garment = positions[discordant.cue.garment]);
        Ok(Explanation {
            score: scored.score,
            base,
            contributions: terms.into_iter().map(contribution).collect(),
            discordant,
            compatible: self.nearest_prototype(pair, true, garments),
            incompatible: self.nearest_prototype(pair, false, garments),
        })
    }
}
