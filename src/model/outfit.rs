//! Whole outfits, from the scores of their pairs.

use std::borrow::Cow;

use serde::Serialize;

use super::{CompatibilityModel, Context, Discordant, Explanation};
use crate::error::{Result, require};
use crate::math;
use crate::representation::SemanticRepresentation;

const MAX_ITEMS: usize = 16;

/// How well the garments of an outfit go together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct OutfitScore {
    /// The mean log-odds of its pairs, which compares between outfits of any size.
    #[serde(rename = "score")]
    pub value: f32,
    /// The chance that someone composed it, against even odds that its items are random.
    pub probability: f32,
    /// Whether it goes. One clashing pair makes it a clash.
    pub verdict: super::Verdict,
}

impl std::fmt::Display for OutfitScore {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        super::Score {
            value: self.value,
            probability: self.probability,
            verdict: self.verdict,
        }
        .fmt(f)
    }
}

/// What holds an outfit back. Garments are named by their position in the call, from 0.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct OutfitExplanation {
    /// The outfit's score.
    #[serde(flatten)]
    pub score: OutfitScore,
    /// For each garment, the mean log-odds of its pairs.
    pub fits: Vec<f32>,
    /// The garment that fits least.
    pub weakest: usize,
    /// That garment, and the one that it goes with least.
    pub weakest_pair: [usize; 2],
    /// Why that pair scores as it does.
    pub pair: Explanation,
    /// The change to the weakest garment that raises the outfit's score most. There is none if
    /// every pair is good.
    pub discordant: Option<Discordant>,
    #[serde(skip)]
    pub(super) names: Vec<String>,
}

/// An outfit in a model's schema, with all its pairs scored.
pub(crate) struct Outfit<'a> {
    model: &'a CompatibilityModel,
    pub garments: Vec<Cow<'a, SemanticRepresentation>>,
    pub latents: Vec<Vec<f32>>,
    /// `[garment][other]`, with zeros on the diagonal.
    log_odds: Vec<Vec<f32>>,
}

impl Outfit<'_> {
    /// The sum over its pairs.
    pub fn total(&self) -> f32 {
        self.log_odds.iter().flatten().sum::<f32>() / 2.0
    }

    pub fn score(&self) -> OutfitScore {
        self.model.outfit_score(
            self.total() / pairs(self.garments.len()),
            self.garments.len(),
        )
    }

    pub fn fits(&self) -> Vec<f32> {
        self.log_odds
            .iter()
            .map(|row| row.iter().sum::<f32>() / (row.len() - 1) as f32)
            .collect()
    }

    pub fn weakest(&self) -> usize {
        math::argmax(self.fits().into_iter().map(|fit| -fit)).unwrap_or(0)
    }

    /// One garment against the rest, in the units of the outfit's score.
    pub fn context(&self, position: usize) -> Result<Context<'_>> {
        let (garment, count) = (&*self.garments[position], self.garments.len());
        let others = (0..count)
            .filter(|&other| other != position)
            .map(|other| (self.garments[other].role, &self.latents[other][..]));
        let (mut partner, _) = self.model.partner(garment.role, others)?;
        math::scale(&mut partner, pairs(count).recip());
        Ok(Context {
            position,
            garment,
            partner,
        })
    }
}

pub(crate) fn pairs(items: usize) -> f32 {
    (items * (items - 1) / 2) as f32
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
        Ok(self.outfit(garments, 2)?.score())
    }

    /// The outfit's score, with its weakest item, pair and attribute.
    pub fn explain_outfit<'a>(
        &self,
        garments: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Result<OutfitExplanation> {
        let outfit = self.outfit(garments, 2)?;
        let (weakest, garments) = (outfit.weakest(), &outfit.garments);
        let against = outfit.log_odds[weakest]
            .iter()
            .enumerate()
            .map(|(other, &odds)| if other == weakest { f32::MIN } else { -odds });
        let weakest_pair = [weakest, math::argmax(against).unwrap_or(0)];
        let flawed = outfit.log_odds.iter().flatten().any(|&odds| odds < 0.0);
        let change = if flawed {
            self.changes(&[outfit.context(weakest)?]).first().copied()
        } else {
            None
        };
        Ok(OutfitExplanation {
            score: outfit.score(),
            fits: outfit.fits(),
            weakest,
            weakest_pair,
            pair: self.explain_at(weakest_pair.map(|position| (position, &*garments[position])))?,
            discordant: change.map(|change| change.discordant(&garments[weakest])),
            names: garments
                .iter()
                .map(|garment| garment.noun().into())
                .collect(),
        })
    }

    pub(crate) fn outfit<'a, 'b: 'a>(
        &'a self,
        garments: impl IntoIterator<Item = &'b SemanticRepresentation>,
        least: usize,
    ) -> Result<Outfit<'a>> {
        let garments = garments
            .into_iter()
            .map(|garment| garment.aligned(self.schema()))
            .collect::<Result<Vec<_>>>()?;
        require(
            (least..=MAX_ITEMS).contains(&garments.len()),
            "outfit",
            &format!("it must have from {least} to {MAX_ITEMS} garments"),
        )?;
        let latents: Vec<_> = garments
            .iter()
            .map(|garment| self.encode(garment))
            .collect();
        let log_odds = |own: usize, other: usize| match own == other {
            true => Ok(0.0),
            false => Ok(self
                .role_pair(garments[own].role, garments[other].role)?
                .calibration
                .log_odds(math::dot(&latents[own], &latents[other]))),
        };
        let row = |own| {
            (0..garments.len())
                .map(|other| log_odds(own, other))
                .collect()
        };
        let log_odds = (0..garments.len()).map(row).collect::<Result<_>>()?;
        Ok(Outfit {
            model: self,
            garments,
            latents,
            log_odds,
        })
    }

    /// The score of `items` garments whose pairs' mean log-odds are `value`.
    pub(crate) fn outfit_score(&self, value: f32, items: usize) -> OutfitScore {
        OutfitScore {
            verdict: if value >= 0.0 {
                super::Verdict::Good
            } else {
                super::Verdict::Passable
            },
            value,
            probability: math::sigmoid(self.learned.outfit.log_odds(value, items)),
        }
    }

    /// A vector and a constant that give the summed log-odds of a garment of `role` with `others`.
    pub(crate) fn partner<'a>(
        &self,
        role: usize,
        others: impl Iterator<Item = (usize, &'a [f32])>,
    ) -> Result<(Vec<f32>, f32)> {
        let (mut vector, mut constant) = (vec![0.0; self.learned.towers.width], 0.0);
        for (other, latent) in others {
            let calibration = self.role_pair(role, other)?.calibration;
            math::add_scaled(&mut vector, calibration.slope, latent);
            constant += calibration.offset;
        }
        Ok((vector, constant))
    }
}
