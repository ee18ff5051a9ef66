//! Whole outfits, from the scores of their pairs.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Aspect, Change, CompatibilityModel, Discordant, Explanation, Score, Verdict};
use crate::error::{Error, Result};
use crate::math;
use crate::representation::SemanticRepresentation;

const MAX_GARMENTS: usize = 16;

/// How well the garments of an outfit go together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutfitScore {
    /// The mean log-odds of its pairs, which compares between outfits of any size.
    #[serde(rename = "score")]
    pub value: f32,
    /// As [`Score::probability`], for the whole. That of a clash is no more than its worst pair's.
    pub probability: f32,
    /// Whether it goes. One clashing pair makes it a clash, however good the rest are.
    pub verdict: Verdict,
}

impl std::fmt::Display for OutfitScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let score = Score {
            value: self.value,
            probability: self.probability,
            verdict: self.verdict,
        };
        score.fmt(f)
    }
}

/// How an outfit does, and what holds it back. Garments are named by their position in the call,
/// from 0. It prints in a shopper's words.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutfitExplanation {
    /// The outfit's score.
    #[serde(flatten)]
    pub score: OutfitScore,
    /// Why its weakest pair is a clash, if it is one and the model has aspects.
    pub reason: Option<Aspect>,
    /// For each garment, the mean log-odds of its pairs.
    pub fits: Vec<f32>,
    /// The garment that fits least. In a clash of three or more, it is the one to change.
    pub weakest: usize,
    /// That garment, and the one that it goes with least.
    pub weakest_pair: [usize; 2],
    /// Why that pair scores as it does.
    pub pair: Explanation,
    /// The change to that pair that helps the outfit most. Only a clash has one.
    pub discordant: Option<Discordant>,
    /// What to call the garments of the weakest pair.
    #[serde(skip)]
    pub(super) names: [String; 2],
}

/// Garments in a model's schema, with all their pairs scored. A pair is an outfit of two.
pub(crate) struct Outfit<'a> {
    pub model: &'a CompatibilityModel,
    pub garments: Vec<Cow<'a, SemanticRepresentation>>,
    /// From [`CompatibilityModel::encode_query`].
    pub latents: Vec<Vec<f32>>,
    pairs: Vec<ScoredPair>,
}

struct ScoredPair {
    positions: [usize; 2],
    score: Score,
}

/// Another garment of an outfit, and its score with the one in question.
#[derive(Clone, Copy)]
struct Partner {
    position: usize,
    score: Score,
}

impl<'a> Outfit<'a> {
    pub fn new<'g: 'a>(
        model: &'a CompatibilityModel,
        garments: impl IntoIterator<Item = &'g SemanticRepresentation>,
    ) -> Result<Self> {
        let mut outfit = Self {
            model,
            garments: Vec::new(),
            latents: Vec::new(),
            pairs: Vec::new(),
        };
        // One more than the limit is enough to know that there are too many.
        for garment in garments.into_iter().take(MAX_GARMENTS + 1) {
            let garment = garment.aligned(model.schema())?;
            outfit.latents.push(model.encode_query(&garment));
            outfit.garments.push(garment);
        }
        let count = outfit.garments.len();
        if !(2..=MAX_GARMENTS).contains(&count) {
            let reason = format!("it must have from 2 to {MAX_GARMENTS} garments");
            return Err(Error::invalid("outfit", reason));
        }
        for first in 0..count {
            for second in first + 1..count {
                let scorer =
                    model.scorer(outfit.garments[first].role, outfit.garments[second].role)?;
                outfit.pairs.push(ScoredPair {
                    positions: [first, second],
                    score: scorer.score(&outfit.latents[first], &outfit.latents[second]),
                });
            }
        }
        Ok(outfit)
    }

    pub fn score(&self) -> OutfitScore {
        let scores: Vec<Score> = self.pairs.iter().map(|pair| pair.score).collect();
        self.model.combine(&scores, self.garments.len())
    }

    /// The scores of all pairs, were the garment at `position` to have this latent vector.
    pub fn scores_with(&self, position: usize, latent: &[f32]) -> Result<Vec<Score>> {
        let mut scores = Vec::with_capacity(self.pairs.len());
        for pair in &self.pairs {
            scores.push(match pair.partner_of(position) {
                Some(other) => {
                    let scorer = self
                        .model
                        .scorer(self.garments[position].role, self.garments[other].role)?;
                    scorer.score(latent, &self.latents[other])
                }
                None => pair.score,
            });
        }
        Ok(scores)
    }

    /// For each garment, the mean log-odds of its pairs.
    pub fn fits(&self) -> Vec<f32> {
        let partners = (self.garments.len() - 1) as f32;
        let mut fits = vec![0.0; self.garments.len()];
        for pair in &self.pairs {
            for position in pair.positions {
                fits[position] += pair.score.log_odds() / partners;
            }
        }
        fits
    }

    /// The garment that the one at `position` goes with least.
    fn worst_partner(&self, position: usize) -> Partner {
        let mut partners = Vec::new();
        for pair in &self.pairs {
            if let Some(other) = pair.partner_of(position) {
                partners.push(Partner {
                    position: other,
                    score: pair.score,
                });
            }
        }
        partners.sort_by(|a, b| a.score.probability.total_cmp(&b.score.probability));
        partners.sort_by_key(|partner| partner.score.verdict);
        partners[0]
    }

    /// Whether the garment at `position` clashes with any other.
    pub fn clashes(&self, position: usize) -> bool {
        self.worst_partner(position).score.verdict == Verdict::Clash
    }

    /// The garment that fits least, and the one that it goes with least. A garment that clashes
    /// comes before any that does not, and then one that may be replaced before one in `kept`.
    pub fn weakest_pair(&self, kept: &[usize]) -> [usize; 2] {
        let fits = self.fits();
        let mut positions: Vec<usize> = (0..self.garments.len()).collect();
        positions.sort_by(|&a, &b| fits[a].total_cmp(&fits[b]));
        positions.sort_by_key(|&position| (!self.clashes(position), kept.contains(&position)));
        [positions[0], self.worst_partner(positions[0]).position]
    }

    /// The garment that [`explain_outfit`](CompatibilityModel::explain_outfit) names the weakest.
    pub fn weakest(&self) -> Result<usize> {
        let pair = self.weakest_pair(&[]);
        let changes = self.outfit_changes(pair, &[])?;
        Ok(self.changed_first(pair, changes.first())[0])
    }

    /// Of three garments or more, the one that is to change counts as the weakest.
    fn changed_first(&self, mut pair: [usize; 2], change: Option<&Change>) -> [usize; 2] {
        if self.garments.len() > 2 && change.is_some_and(|own| own.garment == pair[1]) {
            pair.reverse();
        }
        pair
    }

    /// Explains the outfit by one of its pairs, with `change` as the advice.
    pub fn explain(
        &self,
        weakest_pair: [usize; 2],
        change: Option<&Change>,
    ) -> Result<OutfitExplanation> {
        let weakest_pair = self.changed_first(weakest_pair, change);
        let pair = self.explain_pair(weakest_pair, change)?;
        Ok(OutfitExplanation {
            score: self.score(),
            reason: pair.reason,
            fits: self.fits(),
            weakest: weakest_pair[0],
            weakest_pair,
            discordant: pair.discordant.clone(),
            pair,
            names: weakest_pair.map(|position| super::wording::name(&self.garments[position])),
        })
    }
}

impl ScoredPair {
    fn partner_of(&self, position: usize) -> Option<usize> {
        match self.positions {
            [first, second] if first == position => Some(second),
            [first, second] if second == position => Some(first),
            _ => None,
        }
    }
}

impl CompatibilityModel {
    /// The score of two or more garments worn together.
    ///
    /// # Errors
    /// As [`score`](Self::score), for any two of them.
    pub fn score_outfit<'a>(
        &self,
        garments: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Result<OutfitScore> {
        Ok(Outfit::new(self, garments)?.score())
    }

    /// The outfit's score with its weakest garment and pair, and for a clash, what to change.
    pub fn explain_outfit<'a>(
        &self,
        garments: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Result<OutfitExplanation> {
        let outfit = Outfit::new(self, garments)?;
        let weakest_pair = outfit.weakest_pair(&[]);
        let changes = outfit.outfit_changes(weakest_pair, &[])?;
        outfit.explain(weakest_pair, changes.first())
    }

    /// The score of an outfit of `garments` garments, from the scores of all its pairs.
    pub(crate) fn combine(&self, pairs: &[Score], garments: usize) -> OutfitScore {
        let mut total = 0.0;
        let mut good_pairs = 0;
        let mut worst_clash: Option<f32> = None;
        for pair in pairs {
            total += pair.log_odds();
            match pair.verdict {
                Verdict::Good => good_pairs += 1,
                Verdict::Passable => {}
                Verdict::Clash => {
                    worst_clash = Some(pair.probability.min(worst_clash.unwrap_or(1.0)))
                }
            }
        }
        let value = total / pairs.len() as f32;
        let probability = if let [only] = pairs {
            only.probability
        } else if self.has_aspects() {
            math::sigmoid(value)
        } else {
            math::sigmoid(self.learned.outfit.log_odds(value, garments))
        };
        let verdict = match worst_clash {
            Some(_) => Verdict::Clash,
            None if 2 * good_pairs > pairs.len() => Verdict::Good,
            None => Verdict::Passable,
        };
        OutfitScore {
            value,
            probability: probability.min(worst_clash.unwrap_or(1.0)),
            verdict,
        }
    }
}
