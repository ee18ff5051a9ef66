//! Explanations in a shopper's words.

use std::fmt;

use super::{Contribution, Cue, Discordant, Explanation, OutfitExplanation};
use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::NONE;

/// From here on an element is stated with no hedge.
const CERTAIN: f32 = 0.7;
/// How many terms are told that bear out the verdict. One is told that goes against it.
const TOLD: usize = 3;

fn owner(item: &str) -> String {
    format!("{item}'{}", if item.ends_with('s') { "" } else { "s" })
}

pub fn advice(
    garment: &SemanticRepresentation,
    attribute: usize,
    cue: &Cue,
    change_to: &str,
) -> String {
    let (item, name) = (garment.noun(), &cue.attribute);
    let from = if cue.probability >= CERTAIN && cue.element != NONE {
        format!(" from {}", cue.element)
    } else {
        String::new()
    };
    match Some(attribute) == garment.schema.category() {
        true => format!("Try another kind of garment in place of the {item}: {change_to}"),
        false if change_to == NONE => format!("Try the {item} with no {name}"),
        false => format!(
            "Try changing the {} {name}{from} to {change_to}",
            owner(item)
        ),
    }
}

pub fn phrase(
    garment: &SemanticRepresentation,
    attribute: usize,
    element: &str,
    probability: f32,
) -> String {
    let is_category = Some(attribute) == garment.schema.category();
    let (attribute, item) = (&garment.schema.attributes()[attribute], garment.noun());

    if probability < SURE {
        return format!(
            "the {} {} (perhaps {element})",
            owner(item),
            if is_category { "type" } else { &attribute.name }
        );
    }
    let mut phrase = match attribute.wording.as_deref() {
        _ if element == NONE => format!("the {} lack of {}", owner(item), attribute.name),
        _ if !is_category && element.starts_with(&format!("{item} ")) => format!("the {element}"),
        Some(wording) => wording
            .replace("{item}'s", &owner(item))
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

impl Contribution {
    fn cues(&self) -> impl Iterator<Item = &Cue> {
        self.first
            .as_deref()
            .into_iter()
            .chain(self.second.as_deref())
    }
}

/// Written with no verb, because garments are singular (a shirt) and plural (jeans).
impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.first, &self.second) {
            (Some(first), Some(second)) => {
                write!(
                    f,
                    "{} {} {}",
                    first.phrase,
                    if self.value < 0.0 { "against" } else { "with" },
                    second.phrase
                )
            }
            _ => self
                .cues()
                .try_for_each(|cue| write!(f, "{} alone", cue.phrase)),
        }
    }
}

impl fmt::Display for Discordant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:+.2}).", self.advice, self.gain)
    }
}

impl Explanation {
    pub(crate) fn headline(&self) -> String {
        format!("{}: {}", verdict(self.score.probability), self.score)
    }

    /// The few largest terms that help, or that hurt, which are fit to tell a shopper: of a sure,
    /// notable element of each garment, and with none told twice.
    pub fn highlights(&self, helping: bool) -> Vec<&Contribution> {
        let mut told: Vec<&Contribution> = Vec::new();
        let most = if helping == (self.score.probability >= 0.5) {
            TOLD
        } else {
            1
        };
        let least = self
            .contributions
            .first()
            .map_or(0.0, |largest| largest.value.abs() / 5.0);
        for term in self
            .contributions
            .iter()
            .filter(|term| (term.value > 0.0) == helping && term.value.abs() > least)
        {
            let fresh = |cue: &Cue| {
                !told
                    .iter()
                    .flat_map(|told| told.cues())
                    .any(|told| told.phrase == cue.phrase)
            };
            if told.len() < most
                && term.cues().count() == 2
                && term.cues().all(|cue| cue.telling && fresh(cue))
            {
                told.push(term);
            }
        }
        told
    }
}

fn verdict(probability: f32) -> &'static str {
    match probability {
        0.65.. => "A good match",
        0.5.. => "A fair match",
        0.4.. => "A middling match",
        _ => "A poor match",
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.headline())?;
        for (helping, heading) in [(true, "Works"), (false, "Clashes")] {
            self.highlights(helping)
                .iter()
                .try_for_each(|term| write!(f, "\n  {heading}: {term} ({:+.2})", term.value))?;
        }
        self.discordant
            .iter()
            .try_for_each(|discordant| write!(f, "\n{discordant}"))
    }
}

impl fmt::Display for OutfitExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = self.weakest_pair.map(|position| &self.names[position]);
        write!(
            f,
            "{}: {}.\nThe weakest item is the {}",
            verdict(self.score.probability),
            self.score,
            self.names[self.weakest]
        )?;
        write!(
            f,
            ", and its weakest pair is the {first} with the {second} (probability {:.2}).",
            self.pair.score.probability
        )?;
        self.pair
            .highlights(false)
            .iter()
            .try_for_each(|term| write!(f, "\n  Clashes: {term} ({:+.2})", term.value))?;
        self.discordant
            .iter()
            .try_for_each(|discordant| write!(f, "\n{discordant}"))
    }
}
