//! A score split into aspects, and into a term for each two attributes.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::scorer::Term;
use super::towers::Shares;
use super::wording::{self, Remark};
use super::{Aspect, Change, CompatibilityModel, Discordant, NearestPrototype, Outfit, Score};
use crate::error::Result;
use crate::math;
use crate::representation::{SURE, SemanticRepresentation};

/// The name of the part of a score that was learned from pairs and outfits.
const STYLING: &str = "styling";

/// One known attribute of one garment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    pub(super) worth_telling: bool,
}

/// One term of a score: an attribute of each garment together, or one attribute alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contribution {
    /// The first garment's attribute, if it takes part.
    pub first: Option<Arc<Cue>>,
    /// The second garment's attribute, if it takes part.
    pub second: Option<Arc<Cue>>,
    /// What it adds to s_ij.
    pub value: f32,
}

/// Whether two garments go together, and why. It prints in a shopper's words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The score and the verdict.
    #[serde(flatten)]
    pub score: Score,
    /// For a clash, its lowest aspect. A model that was trained without ratings gives none.
    pub reason: Option<Aspect>,
    /// The value of each [`Aspect`] by its name, and then of `styling`. They add up to the score.
    ///
    /// An aspect is the log-odds that a stylist would find no fault in that respect.
    pub aspects: IndexMap<String, f32>,
    /// What is wrong with a clash, or what works in another pair, a sentence each.
    pub remarks: Vec<Remark>,
    /// What to change. Only a clash has this.
    pub discordant: Option<Discordant>,
    /// The score of two garments of these roles of which nothing is known.
    pub base: f32,
    /// Largest first, whether they help or hurt. With `base` they add up to the score.
    pub contributions: Vec<Contribution>,
    /// The nearest compatible prototype.
    pub compatible: NearestPrototype,
    /// The nearest incompatible prototype.
    pub incompatible: NearestPrototype,
}

impl Cue {
    pub(super) fn new(position: usize, garment: &SemanticRepresentation, attribute: usize) -> Self {
        let segment = garment.segment_at(attribute);
        let likeliest = segment.likeliest().unwrap_or(0);
        let element = &garment.schema.attributes()[attribute].elements[likeliest];
        let probability = segment.as_slice()[likeliest];
        Self {
            garment: position,
            attribute: segment.name().into(),
            element: element.name.clone(),
            probability,
            phrase: wording::phrase(garment, attribute, &element.name, probability),
            worth_telling: probability >= SURE && element.is_notable(),
        }
    }
}

/// One garment's latent vector in parts, with a cue for each attribute's part.
struct Side {
    shares: Shares,
    cues: Vec<Arc<Cue>>,
}

/// Splits a term of two garments among their attributes. The largest contribution comes first.
fn contributions(term: &Term, first: &Side, second: &Side) -> Vec<Contribution> {
    let mut found = Vec::with_capacity((first.cues.len() + 1) * (second.cues.len() + 1));
    // An attribute alone is that attribute with a garment of which nothing is known.
    let with_blank_first = term.given(&first.shares.blank).vector;
    for (share, cue) in second.shares.attributes.iter().zip(&second.cues) {
        found.push(Contribution {
            first: None,
            second: Some(cue.clone()),
            value: math::dot(&with_blank_first, &share.vector),
        });
    }
    let with_blank_second = term.given(&second.shares.blank).vector;
    for (share, cue) in first.shares.attributes.iter().zip(&first.cues) {
        found.push(Contribution {
            first: Some(cue.clone()),
            second: None,
            value: math::dot(&with_blank_second, &share.vector),
        });
        let mut weighted = share.vector.clone();
        for (value, weight) in weighted.iter_mut().zip(&term.products) {
            *value *= weight;
        }
        for (other_share, other_cue) in second.shares.attributes.iter().zip(&second.cues) {
            found.push(Contribution {
                first: Some(cue.clone()),
                second: Some(other_cue.clone()),
                value: math::dot(&weighted, &other_share.vector),
            });
        }
    }
    found.sort_unstable_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
    found
}

impl Outfit<'_> {
    fn side(&self, position: usize) -> Side {
        let learned = &self.model.learned;
        let garment = &self.garments[position];
        let shares = learned.towers.shares(&learned.inputs, garment);
        let mut cues = Vec::new();
        for share in &shares.attributes {
            cues.push(Arc::new(Cue::new(position, garment, share.attribute)));
        }
        Side { shares, cues }
    }

    /// Explains two of its garments, with `change` as the advice.
    pub fn explain_pair(
        &self,
        [first, second]: [usize; 2],
        change: Option<&Change>,
    ) -> Result<Explanation> {
        let garments = [&*self.garments[first], &*self.garments[second]];
        let scorer = self.model.scorer(garments[0].role, garments[1].role)?;
        let first_latent = &self.latents[first];
        let second_latent = &self.latents[second];
        let score = scorer.score(first_latent, second_latent);

        let mut aspects = IndexMap::new();
        for (aspect, term) in Aspect::ALL.into_iter().zip(&scorer.aspects) {
            aspects.insert(aspect.name().into(), term.of(first_latent, second_latent));
        }
        aspects.insert(
            STYLING.into(),
            scorer.styling.of(first_latent, second_latent),
        );
        let lowest_first = scorer.aspects_by_value(first_latent, second_latent);

        let first_side = self.side(first);
        let second_side = self.side(second);
        let mut explanation = Explanation {
            score,
            reason: scorer.reason(first_latent, second_latent),
            aspects,
            remarks: Vec::new(),
            discordant: change.map(|change| self.discordant(change)),
            base: scorer
                .compatibility
                .of(&first_side.shares.blank, &second_side.shares.blank),
            contributions: contributions(&scorer.compatibility, &first_side, &second_side),
            compatible: self.model.nearest_prototype(garments, true)?,
            incompatible: self.model.nearest_prototype(garments, false)?,
        };
        explanation.remarks = if self.model.has_aspects() {
            wording::aspect_remarks(garments, score.verdict, &lowest_first)
        } else {
            wording::contribution_remarks(&explanation)
        };
        Ok(explanation)
    }
}

impl CompatibilityModel {
    /// Why two garments clash, if they do and the model has aspects. It is the `reason` of
    /// [`explain`](Self::explain), at the cost of a score.
    pub fn clash_reason(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<Option<Aspect>> {
        let pair = Outfit::new(self, [first, second])?;
        let scorer = self.scorer(pair.garments[0].role, pair.garments[1].role)?;
        Ok(scorer.reason(&pair.latents[0], &pair.latents[1]))
    }

    /// Whether two garments go together and why, and for a clash, what to change. Attributes that
    /// are unknown or do not apply take no part.
    ///
    /// # Errors
    /// As [`score`](Self::score).
    pub fn explain(
        &self,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<Explanation> {
        let pair = Outfit::new(self, [first, second])?;
        let changes = pair.outfit_changes([0, 1], &[])?;
        pair.explain_pair([0, 1], changes.first())
    }
}
