//! A taste in words, and its part in a score.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Taste;
use super::kinds::PLAIN;
use super::tally::{Tally, Votes};
use crate::error::Result;
use crate::math;
use crate::model::{CompatibilityModel, Explanation, Verdict};
use crate::representation::{SURE, SemanticRepresentation};
use crate::search::Preference;

/// A leaning is told if it is this many standard deviations from chance.
const CLEAR_FROM: f32 = 1.4;
/// A sentence tells at most this many likes, and as many dislikes.
const MOST_TOLD: usize = 3;
/// A term smaller than this is not worth a shopper's attention.
const NOTABLE_TERM: f32 = 0.25;

/// One thing that a person prefers or avoids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Leaning {
    /// The attribute, such as `tone`.
    pub attribute: String,
    /// Its element, such as `dark`.
    pub element: String,
    /// What it adds to the score of a garment that has it. Below zero, the person avoids it.
    pub weight: f32,
    /// The leaning in words, such as `prefers dark colours`.
    pub phrase: String,
}

/// One named part of a person's [taste](Taste::score) for some garments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TasteTerm {
    /// The garment's position among the call's arguments, from 0. For a pair it is the later one's.
    pub garment: usize,
    /// What it is about, such as `floral prints` or `this pairing`.
    pub about: String,
    /// What it adds.
    pub value: f32,
}

/// The model's explanation of a pair, with one person's taste as a term of its own.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PersonalExplanation {
    /// What the model says of the pair, whoever wears it.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// The person's taste for the pair, which is the sum of `taste_terms`.
    pub taste: f32,
    /// Largest first, whether they help or hurt.
    pub taste_terms: Vec<TasteTerm>,
    /// The model's verdict, except that a clash of a kind that the person likes is passable.
    pub personal_verdict: Verdict,
}

impl fmt::Display for PersonalExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.explanation)?;
        f.write_str(&TasteTerm::sentence(&self.taste_terms))?;
        if self.personal_verdict != self.explanation.score.verdict {
            f.write_str(" You have liked this kind of clash, so it passes.")?;
        }
        Ok(())
    }
}

impl TasteTerm {
    /// Some terms in a sentence, such as "Your taste: -1.2, for navy, against floral prints."
    pub fn sentence(terms: &[Self]) -> String {
        let total: f32 = terms.iter().map(|term| term.value).sum();
        let mut sentence = format!("Your taste: {:+.1}", total + 0.0);
        let mut told = Vec::new();
        for term in terms {
            let is_notable = term.value.abs() >= NOTABLE_TERM && term.about != OTHER_DETAILS;
            if is_notable && told.len() < MOST_TOLD && !told.contains(&&term.about) {
                let side = if term.value > 0.0 { "for" } else { "against" };
                sentence += &format!(", {side} {}", term.about);
                told.push(&term.about);
            }
        }
        sentence + "."
    }
}

const OTHER_DETAILS: &str = "other details";

impl Taste {
    /// What the person clearly prefers and avoids, the clearest first.
    pub fn leanings(&self) -> Vec<Leaning> {
        let mut found = Vec::new();
        for (attribute, tallies) in &self.0.record.elements {
            for (element, tally) in tallies {
                let weight = tally.weight(attribute);
                let evidence = evidence(tally, element == PLAIN) * weight.signum();
                if evidence >= CLEAR_FROM && is_worth_telling(element) {
                    let leaning = Leaning {
                        attribute: attribute.clone(),
                        element: element.clone(),
                        weight,
                        phrase: phrase(attribute, element, weight > 0.0),
                    };
                    found.push((evidence * weight.abs(), leaning));
                }
            }
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|(_, leaning)| leaning).collect()
    }

    /// [`score`](Self::score) split exactly into named terms, largest first.
    pub fn terms<'a>(
        &self,
        garments: impl IntoIterator<Item = &'a SemanticRepresentation>,
    ) -> Vec<TasteTerm> {
        let garments: Vec<_> = garments.into_iter().collect();
        let mut terms = Vec::new();
        for (position, garment) in garments.iter().enumerate() {
            terms.extend(self.garment_terms(position, garment));
            for other in &garments[..position] {
                terms.push(TasteTerm {
                    garment: position,
                    about: format!("this {} with this {}", other.noun(), garment.noun()),
                    value: self.pair_term(other, garment),
                });
            }
        }
        terms.retain(|term| term.value != 0.0);
        for term in &mut terms {
            term.value /= garments.len() as f32;
        }
        terms.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        terms
    }

    /// As [`CompatibilityModel::explain`], with this person's taste beside the model's terms.
    pub fn explain(
        &self,
        model: &CompatibilityModel,
        first: &SemanticRepresentation,
        second: &SemanticRepresentation,
    ) -> Result<PersonalExplanation> {
        let explanation = model.explain(first, second)?;
        let mut personal_verdict = explanation.score.verdict;
        if personal_verdict == Verdict::Clash && self.excuses(model, first, second) {
            personal_verdict = Verdict::Passable;
        }
        Ok(PersonalExplanation {
            explanation,
            taste: self.score([first, second]),
            taste_terms: self.terms([first, second]),
            personal_verdict,
        })
    }

    fn garment_terms(&self, position: usize, garment: &SemanticRepresentation) -> Vec<TasteTerm> {
        let weights = self.weights(garment);
        let mut terms = Vec::new();
        let mut other_details = 0.0;
        for (attribute, segment) in garment.segments().enumerate() {
            let own = &weights.elements[garment.schema().segment(attribute)];
            let value = math::dot(own, segment.as_slice());
            match segment.most_likely() {
                Some((element, chance)) if chance >= SURE && is_worth_telling(element) => {
                    terms.push(TasteTerm {
                        garment: position,
                        about: name(segment.name(), element),
                        value,
                    });
                }
                _ => other_details += value,
            }
        }
        terms.push(TasteTerm {
            garment: position,
            about: OTHER_DETAILS.into(),
            value: other_details,
        });
        terms.push(TasteTerm {
            garment: position,
            about: format!("the {}", crate::wardrobe::kind::describe(garment)),
            value: weights.of_kind(garment),
        });
        terms
    }
}

/// Reads as "prefers navy and dark colours, avoids prints".
impl fmt::Display for Taste {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let leanings = self.leanings();
        let mut clauses = Vec::new();
        for verb in ["prefers ", "avoids "] {
            let phrases = leanings.iter().map(|leaning| &leaning.phrase);
            let names: Vec<&str> = phrases
                .filter_map(|phrase| phrase.strip_prefix(verb))
                .take(MOST_TOLD)
                .collect();
            match names.split_last() {
                Some((last, [])) => clauses.push(format!("{verb}{last}")),
                Some((last, rest)) => clauses.push(format!("{verb}{} and {last}", rest.join(", "))),
                None => {}
            }
        }
        if clauses.is_empty() {
            return f.write_str("has no clear preference yet");
        }
        f.write_str(&clauses.join(", "))
    }
}

/// How many standard deviations the votes are from chance, in favour of the element.
///
/// It takes two garments to show a leaning. That an element was never liked shows nothing, except
/// for one as common as `plain`, whose `absence_tells`.
fn evidence(tally: &Tally, absence_tells: bool) -> f32 {
    let Votes { liked, disliked } = tally.seen;
    let mut evidence = 0.0;
    if liked >= 1.5 || absence_tells {
        evidence += (liked - tally.chance.liked) / (tally.chance.liked + 0.5).sqrt();
    }
    if disliked >= 1.5 || absence_tells {
        evidence -= (disliked - tally.chance.disliked) / (tally.chance.disliked + 0.5).sqrt();
    }
    evidence
}

/// Some elements only say that a garment is ordinary.
fn is_worth_telling(element: &str) -> bool {
    let ordinary = [
        "none",
        "regular-fit",
        "hip-length",
        "sleeveless",
        "straight sleeves",
        "medium-sized",
        "everyday wear",
        "fashion shoes",
    ];
    !ordinary.contains(&element)
}

fn phrase(attribute: &str, element: &str, is_preferred: bool) -> String {
    match (element == PLAIN, is_preferred) {
        (true, true) => "avoids prints".into(),
        (true, false) => "prefers prints".into(),
        (false, true) => format!("prefers {}", name(attribute, element)),
        (false, false) => format!("avoids {}", name(attribute, element)),
    }
}

/// What to call the garments that have an element.
fn name(attribute: &str, element: &str) -> String {
    match attribute {
        "colour" | "fabric" | "details" | "sleeve length" | "sleeve shape" | "purpose"
        | "shoe style" => element.into(),
        "category" | "neckline" | "heel" | "toe shape" => plural(element),
        "tone" if element != "multicoloured" => format!("{element} colours"),
        "pattern" if element == "floral" => "floral prints".into(),
        "pattern" if element.ends_with("-print") => plural(&element.replace('-', " ")),
        "fit" | "cut" => format!("{element} cuts"),
        "bag size" => format!("{element} bags"),
        "pattern" | "tone" | "length" | "hem" | "style" => format!("{element} clothes"),
        _ => format!("{element} ({attribute})"),
    }
}

fn plural(noun: &str) -> String {
    if noun.ends_with("ss") || noun.ends_with("ch") {
        format!("{noun}es")
    } else if noun.ends_with('s') {
        noun.into()
    } else {
        format!("{noun}s")
    }
}
