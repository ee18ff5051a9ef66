//! How well a model ranks real partners above others, beside baselines.

use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::statistics::{self, Figures, Tally};
use crate::catalog::{Catalog, Pairings};
use crate::dataset::{
    Case, CaseScores, Dataset, ItemScores, NegativePool, Pair, Set, UnknownIds, auc,
};
use crate::error::{Error, Result};
use crate::math;
use crate::model::counts::Keys;
use crate::model::{CompatibilityModel, Verdict};

const RECALL_AT: [usize; 3] = [1, 3, 5];
const BINS: usize = 10;

/// A model's figures on pairs that it was not trained on.
///
/// All but `flagged` measure the score that recommendations are ordered by, before verdicts are
/// applied. In a model without aspects, that is s_ij itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of triplets in which the partner outscores the negative. A tie counts half.
    pub auc: f64,
    /// The mean reciprocal rank of a partner among its negatives.
    pub mrr: f64,
    /// By k, how often the partner is in the first k among its negatives.
    pub recall: IndexMap<usize, f64>,
    /// The mean gap, over ten bins, between how often an item is the partner and the chance that
    /// the score gives it, at even odds.
    pub calibration_error: f64,
    /// The log loss at even odds. A coin gets 0.693.
    pub log_loss: f64,
    /// The share of the real pairs that the model calls a clash.
    pub flagged: f64,
    /// The 95% interval of each figure above, by name, from resampling the tops.
    pub intervals: IndexMap<String, [f64; 2]>,
    /// The AUC of `random` scores, of `popularity` among the other pairs that are judged, and of
    /// a `count_table` of the categories and colours in training.
    pub baselines: IndexMap<String, f64>,
    /// Triplets that were scored.
    pub triplets: usize,
    /// Rows that could not be: unknown or undescribed items, or roles that the model cannot score.
    pub skipped: usize,
}

/// Sums over the cases of one or more anchors.
#[derive(Default)]
struct Sums {
    cases: f64,
    triplets: f64,
    wins: f64,
    reciprocal_ranks: f64,
    recalls: [f64; RECALL_AT.len()],
    flagged: f64,
    log_loss: f64,
    /// For each bin of probability, the outcomes less their probabilities.
    gaps: [f64; BINS],
}

impl Sums {
    fn add_case(&mut self, case: &CaseScores, verdict: Verdict) {
        let negatives = case.negatives.len() as f64;
        self.cases += 1.0;
        self.triplets += negatives;
        self.wins += case.wins();
        self.reciprocal_ranks += (1.0 + negatives - case.wins()).recip();
        for (sum, k) in self.recalls.iter_mut().zip(RECALL_AT) {
            *sum += statistics::recall(case, k);
        }
        if verdict == Verdict::Clash {
            self.flagged += 1.0;
        }
        // Counting the partner once for each negative makes the odds even.
        for &negative in &case.negatives {
            self.add_outcome(case.positive, 1.0);
            self.add_outcome(negative, 0.0);
        }
    }

    fn add_outcome(&mut self, log_odds: f32, outcome: f64) {
        let probability = f64::from(math::sigmoid(log_odds));
        let error = outcome - probability;
        self.log_loss -= (1.0 - error.abs()).max(1e-7).ln();
        let bin = (probability * BINS as f64) as usize;
        self.gaps[bin.min(BINS - 1)] += error;
    }
}

impl Tally for Sums {
    fn add(&mut self, other: &Self) {
        self.cases += other.cases;
        self.triplets += other.triplets;
        self.wins += other.wins;
        self.reciprocal_ranks += other.reciprocal_ranks;
        self.flagged += other.flagged;
        self.log_loss += other.log_loss;
        for (sum, recall) in self.recalls.iter_mut().zip(other.recalls) {
            *sum += recall;
        }
        for (sum, gap) in self.gaps.iter_mut().zip(other.gaps) {
            *sum += gap;
        }
    }

    fn figures(&self) -> Figures {
        let outcomes = 2.0 * self.triplets;
        let gap: f64 = self.gaps.iter().map(|gap| gap.abs()).sum();
        let mut figures = Figures::from([
            ("auc".into(), self.wins / self.triplets),
            ("mrr".into(), self.reciprocal_ranks / self.cases),
            ("calibration_error".into(), gap / outcomes),
            ("log_loss".into(), self.log_loss / outcomes),
            ("flagged".into(), self.flagged / self.cases),
        ]);
        for (k, sum) in RECALL_AT.into_iter().zip(self.recalls) {
            figures.insert(format!("recall@{k}"), sum / self.cases);
        }
        figures
    }
}

/// Judges a model on triplets, or on pairs or outfits, for which it draws negatives.
pub fn evaluate(
    model: &CompatibilityModel,
    catalog: &Catalog,
    pairings: &Pairings,
) -> Result<Evaluation> {
    let mut data = Dataset::new(catalog, model.schema(), UnknownIds::Skip);
    let mut sets = data.add(pairings)?;
    let usable_rows = sets.len();
    sets.retain(|set| can_score_set(model, &data, set));
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let pool = NegativePool::new(&data, &sets);
    let cases = pool.cases(
        &data,
        &sets,
        |pair| can_score(model, &data, pair),
        &mut random,
    );
    if cases.is_empty() {
        return Err(Error::Empty(
            "no row could be scored: its items are not described or not worn together, the model \
             lacks their roles, or they have no negatives"
                .into(),
        ));
    }

    let items = ItemScores::new(model, &data);
    let mut by_anchor: IndexMap<u32, Sums> = IndexMap::new();
    for (case, scores) in cases.iter().zip(items.affinities(&cases)?) {
        let verdict = items.score([case.anchor, case.positive])?.verdict;
        by_anchor
            .entry(case.anchor)
            .or_default()
            .add_case(&scores, verdict);
    }
    let sums: Vec<Sums> = by_anchor.into_values().collect();
    let figures = statistics::figures(&sums);
    let random_scores = CaseScores::of_all(&cases, |_, _| random.random());
    Ok(Evaluation {
        auc: figures["auc"],
        mrr: figures["mrr"],
        recall: RECALL_AT
            .map(|k| (k, figures[&format!("recall@{k}")]))
            .into(),
        calibration_error: figures["calibration_error"],
        log_loss: figures["log_loss"],
        flagged: figures["flagged"],
        intervals: statistics::intervals(&sums),
        baselines: IndexMap::from([
            ("random".into(), auc(&random_scores)),
            ("popularity".into(), popularity_auc(&data, &cases)),
            ("count_table".into(), count_table_auc(model, &data, &cases)),
        ]),
        triplets: cases.iter().map(|case| case.negatives.len()).sum(),
        skipped: data.skipped + usable_rows - sets.len(),
    })
}

fn can_score(model: &CompatibilityModel, data: &Dataset, [first, second]: Pair) -> bool {
    model.can_score(data.role(first), data.role(second))
}

fn can_score_set(model: &CompatibilityModel, data: &Dataset, set: &Set) -> bool {
    if let Some(negative) = set.negative
        && !can_score(model, data, [set.members[0], negative])
    {
        return false;
    }
    data.pairs(&set.members)
        .into_iter()
        .any(|pair| can_score(model, data, pair))
}

/// Scores an item by how many partners it has, whatever the anchor. One is taken off for the pair
/// that put the item in the data, because that pair would give the answer away.
fn popularity_auc(data: &Dataset, cases: &[Case]) -> f64 {
    let scores = CaseScores::of_all(cases, |_, item| {
        let partners = data.items[item as usize].partners.len();
        partners.saturating_sub(1) as f32
    });
    auc(&scores)
}

fn count_table_auc(model: &CompatibilityModel, data: &Dataset, cases: &[Case]) -> f64 {
    let keys: Vec<Keys> = data
        .items
        .iter()
        .map(|item| Keys::of(&item.garment))
        .collect();
    let roles = data.schema.roles().len();
    let mut known = HashMap::new();
    let scores = CaseScores::of_all(cases, |anchor, item| {
        let first = keys[anchor as usize];
        let second = keys[item as usize];
        *known
            .entry((first, second))
            .or_insert_with(|| model.counts().score(first, second, roles))
    });
    auc(&scores)
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut figures = Figures::from([
            ("auc".into(), self.auc),
            ("mrr".into(), self.mrr),
            ("calibration_error".into(), self.calibration_error),
            ("log_loss".into(), self.log_loss),
            ("flagged".into(), self.flagged),
        ]);
        for (k, &recall) in &self.recall {
            figures.insert(format!("recall@{k}"), recall);
        }
        for (name, value) in figures {
            let [low, high] = statistics::interval_of(&self.intervals, &name);
            writeln!(f, "{name:<24}{value:.4}  ({low:.3} to {high:.3})")?;
        }
        for (name, auc) in &self.baselines {
            writeln!(f, "auc of {name:<17}{auc:.4}")?;
        }
        write!(
            f,
            "{} triplets scored, {} rows skipped",
            self.triplets, self.skipped
        )
    }
}
