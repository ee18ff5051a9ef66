//! AUC, MRR, recall and calibration on pairs, beside baselines.

use std::fmt;

use indexmap::IndexMap;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde::Serialize;

use super::dataset::{Case, Dataset, Latents, Pool};
use super::{estimate, recall, win};
use crate::catalog::{Catalog, Pairings};
use crate::error::{Error, Result};
use crate::model::{CompatibilityModel, Score};

const RECALL_AT: [usize; 3] = [1, 3, 5];
const BINS: usize = 10;

/// A model's figures on pairs that it was not trained on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of triplets in which the partner outscores the negative. A tie counts half.
    pub auc: f64,
    /// The mean reciprocal rank of a partner among its negatives.
    pub mrr: f64,
    /// By k, how often the partner is in the first k among its negatives.
    pub recall: IndexMap<usize, f64>,
    /// The mean gap between probability and frequency over ten bins, at even odds.
    pub calibration_error: f64,
    /// The log loss at even odds. A coin gets 0.693.
    pub log_loss: f64,
    /// The 95% interval of each figure above, by name, from resampling the tops.
    pub intervals: IndexMap<String, [f64; 2]>,
    /// The AUC of `random`, of `popularity` in training, and of a `count_table` of categories and colours.
    pub baselines: IndexMap<String, f64>,
    /// Triplets that were scored.
    pub triplets: usize,
    /// Rows that could not be: unknown or undescribed items, or roles that the model cannot score.
    pub skipped: usize,
}

/// Sums for one anchor: triplets, wins, log loss, cases, reciprocal ranks, recalls, and each bin's gap.
type Sums = [f64; 5 + RECALL_AT.len() + BINS];

/// Judges a model on triplets, or on pairs or outfits, for which it draws negatives.
pub fn evaluate(
    model: &CompatibilityModel,
    catalog: &Catalog,
    pairings: &Pairings,
) -> Result<Evaluation> {
    let (mut data, mut random) = (
        Dataset::new(catalog, model.schema()),
        ChaCha8Rng::seed_from_u64(0),
    );
    let mut sets = data.add(pairings, false)?;
    let scorable = |[first, second]: [u32; 2]| {
        model
            .find_pair(data.role(first), data.role(second))
            .is_some()
    };
    let rows = sets.len();
    sets.retain(|set| {
        data.pairs(&set.members).any(scorable)
            && set
                .negative
                .is_none_or(|negative| scorable([set.members[0], negative]))
    });
    let cases = data.cases(&sets, scorable, &Pool::new(&data, &sets), &mut random);
    if cases.is_empty() {
        return Err(Error::Empty(
            "no row could be scored: the model lacks their roles, or they have no negatives".into(),
        ));
    }
    let latents = Latents::new(&data, &model.learned.towers, |_| true);
    let score = |anchor: u32, other: u32| {
        let pair = model.role_pair(data.role(anchor), data.role(other))?;
        Ok::<_, Error>(pair.score(latents.score(anchor, other)))
    };
    let mut clusters = Vec::new();
    for cases in cases.chunk_by(|a, b| a.anchor == b.anchor) {
        let mut sums = Sums::default();
        for case in cases {
            let negatives = case
                .negatives
                .iter()
                .map(|&negative| score(case.anchor, negative))
                .collect::<Result<Vec<_>>>()?;
            add_case(&mut sums, score(case.anchor, case.positive)?, &negatives);
        }
        clusters.push(sums);
    }
    let figures = estimate(
        &clusters,
        |[
            triplets,
            wins,
            loss,
            cases,
            ranks,
            first,
            third,
            fifth,
            gaps @ ..,
        ]| {
            let gap: f64 = gaps.iter().map(|gap| gap.abs()).sum();
            [
                wins / triplets,
                ranks / cases,
                gap / triplets / 2.0,
                loss / triplets / 2.0,
                first / cases,
                third / cases,
                fifth / cases,
            ]
        },
    );
    let [auc, mrr, calibration_error, log_loss, recalls @ ..] = figures.map(|(value, _)| value);
    let names = ["auc", "mrr", "calibration_error", "log_loss"]
        .map(String::from)
        .into_iter()
        .chain(RECALL_AT.map(|k| format!("recall@{k}")));

    let counts = &model.learned.counts;
    let baselines = [
        ("random", cases_auc(&cases, |_, _| random.random())),
        (
            "popularity",
            cases_auc(&cases, |_, other| {
                counts.popularity(data.items[other as usize].id)
            }),
        ),
        (
            "count_table",
            cases_auc(&cases, counts.table_scores(|item| data.garment(item))),
        ),
    ];
    Ok(Evaluation {
        auc,
        mrr,
        recall: RECALL_AT.into_iter().zip(recalls).collect(),
        calibration_error,
        log_loss,
        intervals: names.zip(figures.map(|(_, interval)| interval)).collect(),
        baselines: baselines
            .into_iter()
            .map(|(name, auc)| (name.into(), auc))
            .collect(),
        triplets: cases.iter().map(|case| case.negatives.len()).sum(),
        skipped: data.skipped + rows - sets.len(),
    })
}

fn add_case(
    [triplets, wins, loss, cases, ranks, rest @ ..]: &mut Sums,
    positive: Score,
    negatives: &[Score],
) {
    let (recalls, gaps) = rest.split_at_mut(RECALL_AT.len());
    let values: Vec<_> = negatives.iter().map(|negative| negative.value).collect();
    let won: f64 = values
        .iter()
        .map(|&negative| win(positive.value, negative))
        .sum();
    *triplets += values.len() as f64;
    *wins += won;
    *cases += 1.0;
    *ranks += (1.0 + values.len() as f64 - won).recip();
    recalls
        .iter_mut()
        .zip(RECALL_AT)
        .for_each(|(sum, k)| *sum += recall(positive.value, &values, k));
    for (score, truth) in negatives
        .iter()
        .flat_map(|&negative| [(positive, 1.0), (negative, 0.0)])
    {
        let error = truth - f64::from(score.probability);
        *loss -= (1.0 - error.abs()).max(1e-7).ln();
        gaps[((score.probability * BINS as f32) as usize).min(BINS - 1)] += error;
    }
}

pub(crate) fn cases_auc(cases: &[Case], mut score: impl FnMut(u32, u32) -> f32) -> f64 {
    let (mut wins, mut triplets) = (0.0, 0);
    for Case {
        anchor,
        positive,
        negatives,
    } in cases
    {
        let positive = score(*anchor, *positive);
        wins += negatives
            .iter()
            .map(|&negative| win(positive, score(*anchor, negative)))
            .sum::<f64>();
        triplets += negatives.len();
    }
    wins / triplets as f64
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = [self.auc, self.mrr, self.calibration_error, self.log_loss]
            .into_iter()
            .chain(self.recall.values().copied());
        for ((name, [low, high]), value) in self.intervals.iter().zip(values) {
            writeln!(f, "{name:<24}{value:.4}  ({low:.3} to {high:.3})")?;
        }
        self.baselines
            .iter()
            .try_for_each(|(name, auc)| writeln!(f, "{:<24}{auc:.4}", format!("auc of {name}")))?;
        write!(
            f,
            "{} triplets scored, {} rows skipped",
            self.triplets, self.skipped
        )
    }
}
