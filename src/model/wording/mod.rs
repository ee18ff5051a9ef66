//! Explanations in a shopper's words.

mod advice;
mod contributions;
mod faults;
mod grammar;
mod praise;

use std::fmt;

use serde::{Deserialize, Serialize};

use super::look::Appearance;
use super::{Aspect, Explanation, OutfitExplanation, Verdict};
use crate::representation::SemanticRepresentation;
pub use advice::advice;
pub use contributions::{contribution_remarks, phrase};

/// An aspect is praised only from these log-odds on, where a fault in it is unlikely.
const PRAISEWORTHY: f32 = 2.0;
const MOST_REMARKS: usize = 3;

/// One sentence of an explanation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Remark {
    /// What it is about, if it is about one aspect.
    pub aspect: Option<Aspect>,
    /// Whether it says what works. If not, it says what is wrong.
    pub helps: bool,
    /// The sentence.
    pub text: String,
}

/// What to call a garment among others, such as "navy blazer".
pub fn name(garment: &SemanticRepresentation) -> String {
    let look = Appearance(garment);
    grammar::with_adjective(look.print().or(look.colour()), look.noun())
}

/// A sentence for each aspect that matters. `aspects` has each one's value, lowest first.
pub fn aspect_remarks(
    [first, second]: [&SemanticRepresentation; 2],
    verdict: Verdict,
    aspects: &[(Aspect, f32)],
) -> Vec<Remark> {
    let looks = [Appearance(first), Appearance(second)];
    let mut remarks = Vec::new();
    for (rank, &(aspect, value)) in aspects.iter().enumerate() {
        let text = match verdict {
            // The lowest aspect is the reason, so it is always told.
            Verdict::Clash if rank == 0 => faults::sentence(aspect, looks)
                .or_else(|| Some(faults::general_sentence(aspect, looks))),
            Verdict::Clash if value < 0.0 => faults::sentence(aspect, looks),
            Verdict::Passable | Verdict::Good if value >= PRAISEWORTHY => {
                praise::sentence(aspect, looks, verdict)
            }
            _ => None,
        };
        if let Some(text) = text {
            remarks.push(Remark {
                aspect: Some(aspect),
                helps: verdict != Verdict::Clash,
                text: grammar::capitalised(&text),
            });
        }
    }
    if verdict != Verdict::Clash {
        remarks.sort_by_key(|remark| remark.aspect);
    }
    if remarks.is_empty() {
        remarks.push(Remark {
            aspect: None,
            helps: true,
            text: grammar::capitalised(&praise::general_sentence(looks, verdict)),
        });
    }
    remarks.truncate(MOST_REMARKS);
    remarks
}

fn headline(verdict: Verdict, probability: f32) -> String {
    let words = match verdict {
        Verdict::Good => "A good match",
        Verdict::Passable => "A passable match",
        Verdict::Clash => "A clash",
    };
    // No one is ever quite certain about clothes.
    format!("{words} (probability {:.2})", probability.clamp(0.01, 0.99))
}

impl Explanation {
    pub(crate) fn headline(&self) -> String {
        headline(self.score.verdict, self.score.probability)
    }

    /// Writes each remark and then the advice, on lines of their own.
    fn write_remarks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for remark in &self.remarks {
            write!(f, "\n  {}", remark.text)?;
        }
        if let Some(discordant) = &self.discordant {
            write!(f, "\n{discordant}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.headline())?;
        self.write_remarks(f)
    }
}

impl OutfitExplanation {
    pub(crate) fn headline(&self) -> String {
        headline(self.score.verdict, self.score.probability)
    }

    /// One sentence about the weakest pair.
    pub(crate) fn summary(&self) -> String {
        let [first, second] = &self.names;
        match self.pair.score.verdict {
            Verdict::Good => "Every piece goes with the others.".into(),
            Verdict::Passable if self.score.verdict == Verdict::Good => "Nothing clashes.".into(),
            Verdict::Passable => {
                format!("Nothing clashes. The weakest pair is the {first} with the {second}.")
            }
            Verdict::Clash => {
                let verb = grammar::agreeing(first, "does", "do");
                format!("The {first} {verb} not go with the {second}.")
            }
        }
    }
}

impl fmt::Display for OutfitExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.headline())?;
        // Two garments are their own weakest pair.
        if self.fits.len() == 2 {
            return self.pair.write_remarks(f);
        }
        write!(f, "\n{}", self.summary())?;
        if self.pair.score.verdict == Verdict::Clash {
            self.pair.write_remarks(f)?;
        }
        Ok(())
    }
}
