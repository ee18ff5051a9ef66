//! Scores of a dataset's items, and the AUC of its cases.

use rayon::prelude::*;

use super::{Case, Dataset, Pair};
use crate::error::Result;
use crate::model::{CompatibilityModel, Score};

/// 1 if the positive scores higher, a half for a tie, and otherwise 0.
fn win(positive: f32, negative: f32) -> f64 {
    if positive > negative {
        1.0
    } else if positive == negative {
        0.5
    } else {
        0.0
    }
}

/// The scores of a case's items with its anchor.
pub struct CaseScores {
    pub positive: f32,
    pub negatives: Vec<f32>,
}

impl CaseScores {
    /// Scores every case by a function of the anchor and another item.
    pub fn of_all(cases: &[Case], mut score: impl FnMut(u32, u32) -> f32) -> Vec<Self> {
        let mut all = Vec::with_capacity(cases.len());
        for case in cases {
            let positive = score(case.anchor, case.positive);
            let negatives = case
                .negatives
                .iter()
                .map(|&negative| score(case.anchor, negative));
            all.push(Self {
                positive,
                negatives: negatives.collect(),
            });
        }
        all
    }

    /// How many of the negatives the positive beats.
    pub fn wins(&self) -> f64 {
        self.negatives
            .iter()
            .map(|&negative| win(self.positive, negative))
            .sum()
    }
}

/// The share of negatives that their positive beats.
pub fn auc<'a>(cases: impl IntoIterator<Item = &'a CaseScores>) -> f64 {
    let mut wins = 0.0;
    let mut triplets = 0;
    for case in cases {
        wins += case.wins();
        triplets += case.negatives.len();
    }
    wins / triplets as f64
}

/// A dataset's items, encoded by one model.
pub struct ItemScores<'a> {
    model: &'a CompatibilityModel,
    data: &'a Dataset<'a>,
    latents: Vec<Vec<f32>>,
}

impl<'a> ItemScores<'a> {
    pub fn new(model: &'a CompatibilityModel, data: &'a Dataset<'a>) -> Self {
        let latents = data
            .items
            .par_iter()
            .map(|item| model.encode(&item.garment))
            .collect();
        Self {
            model,
            data,
            latents,
        }
    }

    pub fn score(&self, pair: Pair) -> Result<Score> {
        let latents = pair.map(|item| &self.latents[item as usize][..]);
        self.model.score_latents(self.data.roles(pair), latents)
    }

    /// The score that lists are ordered by, for each case. It is in log-odds against a random partner.
    pub fn affinities(&self, cases: &[Case]) -> Result<Vec<CaseScores>> {
        cases
            .par_iter()
            .map(|case| self.affinities_of(case))
            .collect()
    }

    fn affinities_of(&self, case: &Case) -> Result<CaseScores> {
        let mut negatives = Vec::with_capacity(case.negatives.len());
        for &negative in &case.negatives {
            negatives.push(self.affinity(case.anchor, negative)?);
        }
        Ok(CaseScores {
            positive: self.affinity(case.anchor, case.positive)?,
            negatives,
        })
    }

    fn affinity(&self, anchor: u32, other: u32) -> Result<f32> {
        let latent = &self.latents[anchor as usize];
        let probe = self
            .model
            .probe(self.data.role(anchor), latent, self.data.role(other))?;
        Ok(probe.affinity.of(&self.latents[other as usize]))
    }
}
