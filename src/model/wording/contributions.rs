//! Contributions in words. They are all that a model without aspects can give as its reasons.

use std::fmt;

use super::Remark;
use super::grammar::{capitalised, possessive};
use crate::model::{Aspect, Contribution, Cue, Explanation, Verdict};
use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::NONE;

/// From this probability on, an element is stated with no hedge.
const CERTAIN: f32 = 0.7;
/// A contribution is told only if it is at least this share of the largest one.
const NOTICEABLE: f32 = 0.2;

/// One attribute of a garment as a phrase, such as "the shirt's v-neck".
pub fn phrase(
    garment: &SemanticRepresentation,
    attribute: usize,
    element: &str,
    probability: f32,
) -> String {
    let is_category = Some(attribute) == garment.schema.category();
    let attribute = &garment.schema.attributes()[attribute];
    let item = garment.noun();
    let owner = possessive(item);
    if probability < SURE {
        let name = if is_category { "type" } else { &attribute.name };
        return format!("the {owner} {name} (perhaps {element})");
    }
    let mut phrase = match attribute.wording.as_deref() {
        _ if element == NONE => format!("the {owner} lack of {}", attribute.name),
        _ if !is_category && element.starts_with(&format!("{item} ")) => format!("the {element}"),
        Some(wording) => wording
            .replace("{item}'s", &owner)
            .replace("{item}", item)
            .replace("{}", element),
        None if is_category || item.contains(element) => format!("the {item}"),
        None => format!("the {element} {item}"),
    };
    if probability < CERTAIN {
        phrase.push_str(" (probably)");
    }
    phrase
}

/// Whether two attributes have to do with each other, as a sleeve's length has with a fabric's
/// weight. A colour has nothing to do with a neckline, whatever a model has noticed.
fn are_related(first: &Cue, second: &Cue) -> bool {
    let second_aspects = Aspect::reading(&second.attribute);
    let first_aspects = Aspect::reading(&first.attribute);
    first_aspects
        .iter()
        .any(|aspect| second_aspects.contains(aspect))
}

impl Explanation {
    /// The few largest contributions that help, or that hurt, and that are fit to tell a shopper.
    /// Each joins a sure, notable element of one garment with a related one of the other.
    pub fn highlights(&self, helping: bool) -> Vec<&Contribution> {
        let bears_out_verdict = helping != (self.score.verdict == Verdict::Clash);
        let most = if bears_out_verdict {
            super::MOST_REMARKS
        } else {
            1
        };
        let largest = self
            .contributions
            .first()
            .map_or(0.0, |term| term.value.abs());
        let mut highlights = Vec::new();
        let mut told: Vec<&str> = Vec::new();
        for term in &self.contributions {
            if highlights.len() == most || term.value.abs() <= NOTICEABLE * largest {
                break;
            }
            let (Some(first), Some(second)) = (&term.first, &term.second) else {
                continue;
            };
            let is_new =
                !told.contains(&first.phrase.as_str()) && !told.contains(&second.phrase.as_str());
            let is_worth_telling = first.worth_telling && second.worth_telling;
            if (term.value > 0.0) == helping
                && is_new
                && is_worth_telling
                && are_related(first, second)
            {
                told.extend([first.phrase.as_str(), second.phrase.as_str()]);
                highlights.push(term);
            }
        }
        highlights
    }
}

/// What is wrong with a clash, or what works in another pair, from the largest contributions.
pub fn contribution_remarks(explanation: &Explanation) -> Vec<Remark> {
    let helps = explanation.score.verdict != Verdict::Clash;
    let how_often = if helps { "often" } else { "seldom" };
    let mut remarks = Vec::new();
    for term in explanation.highlights(helps) {
        if let (Some(first), Some(second)) = (&term.first, &term.second) {
            let text = format!(
                "{} and {} are {how_often} worn together.",
                first.phrase, second.phrase
            );
            remarks.push(Remark {
                aspect: None,
                helps,
                text: capitalised(&text),
            });
        }
    }
    remarks
}

/// It is written with no verb, because a phrase may be singular (a shirt) or plural (jeans).
impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.first, &self.second) {
            (Some(first), Some(second)) => {
                let link = if self.value < 0.0 { "against" } else { "with" };
                write!(f, "{} {link} {}", first.phrase, second.phrase)
            }
            (Some(only), None) | (None, Some(only)) => write!(f, "{} alone", only.phrase),
            (None, None) => Ok(()),
        }
    }
}
