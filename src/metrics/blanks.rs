//! Fill-in-the-blank and other figures on whole outfits.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::statistics::{self, Figures, Tally};
use crate::catalog::{Blanks, Catalog};
use crate::dataset::CaseScores;
use crate::error::{Error, Result};
use crate::model::{CompatibilityModel, Outfit};

/// A model's figures on fill-in-the-blank questions. Choices are compared as recommendations are
/// ordered: by how well each suits the rest of the outfit especially.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlanksEvaluation {
    /// How often the answer is the best choice. A tie is shared.
    pub fill_in_the_blank: f64,
    /// How often the answer beats a wrong choice.
    pub outfit_auc: f64,
    /// How often a wrong choice is named as its outfit's weakest item.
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

/// Sums over one or more questions.
#[derive(Default)]
struct Sums {
    questions: f64,
    filled: f64,
    wins: f64,
    weakest_found: f64,
}

impl Tally for Sums {
    fn add(&mut self, other: &Self) {
        self.questions += other.questions;
        self.filled += other.filled;
        self.wins += other.wins;
        self.weakest_found += other.weakest_found;
    }

    fn figures(&self) -> Figures {
        Figures::from([
            ("fill_in_the_blank".into(), self.filled / self.questions),
            ("outfit_auc".into(), self.wins / self.questions),
            ("weakest_found".into(), self.weakest_found / self.questions),
        ])
    }
}

/// The rest of an outfit, and then one choice as its last garment.
fn with_choice<'a>(
    model: &'a CompatibilityModel,
    catalog: &'a Catalog,
    rest: &[String],
    choice: &str,
) -> Result<Outfit<'a>> {
    let mut garments = Vec::new();
    for id in rest {
        garments.push(catalog.representation(id)?);
    }
    garments.push(catalog.representation(choice)?);
    Outfit::new(model, garments)
}

/// How well an outfit's last garment suits the others.
fn affinity_of_last(outfit: &Outfit) -> Result<f32> {
    let last = outfit.garments.len() - 1;
    let chosen = &outfit.garments[last];
    let latent = outfit.model.encode(chosen);
    let mut affinity = 0.0;
    for (garment, own_latent) in outfit.garments.iter().zip(&outfit.latents).take(last) {
        let probe = outfit.model.probe(garment.role, own_latent, chosen.role)?;
        affinity += probe.affinity.of(&latent);
    }
    Ok(affinity)
}

/// Scores one question. The answer is the first of the choices.
fn answer(
    model: &CompatibilityModel,
    catalog: &Catalog,
    rest: &[String],
    choices: &[String],
) -> Result<Sums> {
    let mut case = CaseScores {
        positive: affinity_of_last(&with_choice(model, catalog, rest, &choices[0])?)?,
        negatives: Vec::new(),
    };
    let mut weakest_found = 0.0;
    for wrong in &choices[1..] {
        let outfit = with_choice(model, catalog, rest, wrong)?;
        case.negatives.push(affinity_of_last(&outfit)?);
        weakest_found += f64::from(outfit.weakest()? == rest.len());
    }
    let wrong_choices = case.negatives.len() as f64;
    Ok(Sums {
        questions: 1.0,
        filled: statistics::recall(&case, 1),
        wins: case.wins() / wrong_choices,
        weakest_found: weakest_found / wrong_choices,
    })
}

/// Judges a model on whole outfits.
pub fn evaluate_blanks(
    model: &CompatibilityModel,
    catalog: &Catalog,
    blanks: &Blanks,
) -> Result<BlanksEvaluation> {
    let mut scored = Vec::new();
    let mut guessing = Sums::default();
    let mut first_error = None;
    for question in &blanks.questions {
        let rest = &question.outfit;
        let choices = &question.choices;
        match answer(model, catalog, rest, choices) {
            Ok(sums) => {
                scored.push(sums);
                guessing.add(&Sums {
                    questions: 1.0,
                    filled: 1.0 / choices.len() as f64,
                    wins: 0.5,
                    weakest_found: 1.0 / (rest.len() + 1) as f64,
                });
            }
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    if scored.is_empty() {
        return Err(first_error.unwrap_or_else(|| Error::Empty("there are no questions".into())));
    }
    let figures = statistics::figures(&scored);
    Ok(BlanksEvaluation {
        fill_in_the_blank: figures["fill_in_the_blank"],
        outfit_auc: figures["outfit_auc"],
        weakest_found: figures["weakest_found"],
        intervals: statistics::intervals(&scored),
        chance: guessing.figures(),
        questions: scored.len(),
        skipped: blanks.questions.len() - scored.len(),
    })
}

impl fmt::Display for BlanksEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            ("fill_in_the_blank", self.fill_in_the_blank),
            ("outfit_auc", self.outfit_auc),
            ("weakest_found", self.weakest_found),
        ];
        for (name, value) in figures {
            let [low, high] = statistics::interval_of(&self.intervals, name);
            let chance = self.chance.get(name).unwrap_or(&f64::NAN);
            writeln!(
                f,
                "{name:<20}{value:.4}  ({low:.3} to {high:.3}; chance {chance:.3})"
            )?;
        }
        write!(
            f,
            "{} questions scored, {} skipped",
            self.questions, self.skipped
        )
    }
}
