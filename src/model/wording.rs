//! Explanations in a shopper's words.

use std::fmt;

use super::{Contribution, Cue, Discordant, Explanation, OutfitExplanation};
use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::NONE;

/// From here on an element is stated with no hedge.
const CERTAIN: f32 = 0.7;
/// How many terms are told on each side.
const TOLD: usize = 3;

pub fn phrase(garment: &SemanticRepresentation, attribute: usize, element: &str, probability: f32) -> String {
    let is_category = Some(attribute) == garment.schema.category();
    let (attribute, item) = (&garment.schema.attributes()[attribute], garment.noun());
    let owner = || if item.ends_with('s') { format!("{item}'") } else { format!("{item}'s") };

    if probability < SURE {
        return format!("the {} {} (perhaps {element})", owner(), if is_category { "type" } else { &attribute.name });
    }
    let mut phrase = match attribute.wording.as_deref() {
        _ if element == NONE => format!("the {} lack of {}", owner(), attribute.name),
        Some(wording) => wording.replace("{item}'s", &owner()).replace("{item}", item).replace("{}", element),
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
        self.first.as_deref().into_iter().chain(self.second.as_deref())
    }
}

/// Written with no verb, because garments are singular (a shirt) and plural (jeans).
impl fmt::Display for Contribution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.first, &self.second) {
            (Some(first), Some(second)) => {
                write!(f, "{} {} {}", first.phrase, if self.value < 0.0 { "against" } else { "with" }, second.phrase)
            }
            _ => self.cues().try_for_each(|cue| write!(f, "{}, whatever it is worn with", cue.phrase)),
        }
    }
}

impl fmt::Display for Discordant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cue: Cue { phrase, attribute, .. }, change_to, gain } = self;
        match change_to.as_str() {
            NONE => write!(f, "In place of {phrase}, try no {attribute} ({gain:+.2})."),
            _ => write!(f, "In place of {phrase}, try {attribute}: {change_to} ({gain:+.2})."),
        }
    }
}

impl Explanation {
    pub(crate) fn headline(&self) -> String {
        format!("{}: {}", verdict(self.score.probability), self.score)
    }

    /// The few largest terms that help, or that hurt, which are fit to tell a shopper: of sure,
    /// visible elements, and with none told twice.
    pub fn highlights(&self, helping: bool) -> Vec<&Contribution> {
        let mut told: Vec<&Contribution> = Vec::new();
        let least = self.contributions.first().map_or(0.0, |largest| largest.value.abs() / 5.0);
        for term in self.contributions.iter().filter(|term| (term.value > 0.0) == helping && term.value.abs() > least) {
            let fresh = |cue: &Cue| !told.iter().flat_map(|told| told.cues()).any(|told| told.phrase == cue.phrase);
            if told.len() < TOLD && term.cues().all(|cue| cue.probability >= SURE && cue.element != NONE && fresh(cue))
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
        0.35.. => "A weak match",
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
        self.discordant.iter().try_for_each(|discordant| write!(f, "\n{discordant}"))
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
        self.discordant.iter().try_for_each(|discordant| write!(f, "\n{discordant}"))
    }
}
