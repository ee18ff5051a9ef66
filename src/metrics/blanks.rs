//! Fill-in-the-blank and other figures on whole outfits.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::{estimate, recall, win};
use crate::catalog::{Blanks, Catalog};
use crate::error::{Error, Result};
use crate::model::CompatibilityModel;

/// A model's figures on fill-in-the-blank questions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BlanksEvaluation {
    /// How often the answer makes the best outfit. A tie is shared.
    pub fill_in_the_blank: f64,
    /// How often the true outfit outscores the same one with a wrong choice in it.
    pub outfit_auc: f64,
    /// How often that wrong choice is named as the weakest item.
    pub weakest_found: f64,
    /// The 95% interval of each figure above, by name.
    pub intervals: IndexMap<String, [f64; 2]>,
    /// What guessing gets for each, by name.
    pub chance: IndexMap<String, f64>,
    /// Questions that were scored.
    pub questions: usize,
    /// Questions that could not be.
    pub skipped: usize,
}

/// Judges a model on whole outfits.
pub fn evaluate_blanks(
    model: &CompatibilityModel,
    catalog: &Catalog,
    blanks: &Blanks,
) -> Result<BlanksEvaluation> {
    let sums = |(outfit, choices): &(Vec<String>, Vec<String>)| {
        let with = |choice| {
            let garments = outfit
                .iter()
                .chain([choice])
                .map(|id| catalog.representation(id))
                .collect::<Result<Vec<_>>>()?;
            model
                .outfit(garments, 2)
                .map(|whole| (whole.score().value, whole.weakest() == outfit.len()))
        };
        let (scores, weakest): (Vec<_>, Vec<_>) =
            choices.iter().map(with).collect::<Result<_>>()?;
        let (answer, wrong, count) = (scores[0], &scores[1..], scores.len() as f64 - 1.0);
        let wins: f64 = wrong.iter().map(|&wrong| win(answer, wrong)).sum();
        let found = weakest[1..].iter().filter(|&&found| found).count() as f64;
        Ok([
            1.0,
            recall(answer, wrong, 1),
            wins / count,
            found / count,
            (count + 1.0).recip(),
            (outfit.len() as f64 + 1.0).recip(),
        ])
    };
    let (scored, failed): (Vec<_>, Vec<_>) =
        blanks.questions.iter().map(sums).partition(Result::is_ok);
    let (scored, skipped): (Vec<_>, _) = (scored.into_iter().flatten().collect(), failed.len());
    if scored.is_empty() {
        return Err(failed
            .into_iter()
            .find_map(Result::err)
            .unwrap_or_else(|| Error::Empty("there are no questions".into())));
    }
    let [filled, auc, weakest, choices, items] =
        estimate(&scored, |[count, rest @ ..]| rest.map(|sum| sum / count));
    let names = || {
        ["fill_in_the_blank", "outfit_auc", "weakest_found"]
            .map(String::from)
            .into_iter()
    };
    Ok(BlanksEvaluation {
        fill_in_the_blank: filled.0,
        outfit_auc: auc.0,
        weakest_found: weakest.0,
        intervals: names().zip([filled.1, auc.1, weakest.1]).collect(),
        chance: names().zip([choices.0, 0.5, items.0]).collect(),
        questions: scored.len(),
        skipped,
    })
}

impl fmt::Display for BlanksEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((name, [low, high]), value) in
            self.intervals
                .iter()
                .zip([self.fill_in_the_blank, self.outfit_auc, self.weakest_found])
        {
            writeln!(
                f,
                "{name:<20}{value:.4}  ({low:.3} to {high:.3}; chance {:.3})",
                self.chance[name]
            )?;
        }
        write!(
            f,
            "{} questions scored, {} skipped",
            self.questions, self.skipped
        )
    }
}
