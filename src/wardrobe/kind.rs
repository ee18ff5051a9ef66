//! What kind of garment something is, in the terms that its owner would use.

use crate::model::Appearance;
use crate::representation::{SURE, SemanticRepresentation};
use crate::search;

pub(super) const TOP: &str = "top";
pub(super) const DRESS: &str = "dress";
pub(super) const OUTERWEAR: &str = "outerwear";
pub(super) const SHOES: &str = "shoes";

/// The kinds of garment that the rules of dressing treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Nature {
    Ordinary,
    Swimwear,
    /// Pyjamas and slippers.
    Nightwear,
    /// A top that is only ever a layer.
    Cardigan,
    /// A top that can be worn alone or over a shirt, as a sweater can.
    Pullover,
    /// A blazer or a waistcoat, which is no coat for a cold day.
    LightJacket,
    HeavyCoat,
    OpenShoes,
    Trainers,
    RunningShoes,
}

impl Nature {
    pub fn of(garment: &SemanticRepresentation) -> Self {
        if Appearance(garment).is("purpose", &["swimwear"]) {
            return Self::Swimwear;
        }
        // A satin shirt is easily taken for pyjamas, so this asks for more than even odds.
        if Appearance(garment).chance("purpose", &["nightwear"]) >= 0.9 {
            return Self::Nightwear;
        }
        match garment.role() {
            SHOES => Self::of_shoes(garment),
            OUTERWEAR if Appearance(garment).is("category", &["blazer", "waistcoat"]) => {
                Self::LightJacket
            }
            OUTERWEAR if Appearance(garment).is("category", &["coat", "puffer"]) => Self::HeavyCoat,
            _ if search::is_layer(garment) => Self::Cardigan,
            _ if Appearance(garment).is("category", &["sweater", "sweatshirt", "hoodie"]) => {
                Self::Pullover
            }
            _ => Self::Ordinary,
        }
    }

    fn of_shoes(shoes: &SemanticRepresentation) -> Self {
        if Appearance(shoes).chance("shoe style", &["slippers"]) >= 0.9 {
            Self::Nightwear
        } else if Appearance(shoes).is("category", &["sandals"])
            || Appearance(shoes).is("toe shape", &["open toe"])
        {
            Self::OpenShoes
        } else if Appearance(shoes).is("shoe style", &["running shoes"]) {
            Self::RunningShoes
        } else if Appearance(shoes).is("category", &["trainers"]) {
            Self::Trainers
        } else {
            Self::Ordinary
        }
    }
}

/// A garment in a few words, such as `navy striped sweater`.
pub(super) fn describe(garment: &SemanticRepresentation) -> String {
    let mut words = Vec::new();
    for attribute in ["colour", "pattern"] {
        if let Some((name, probability)) = garment.most_likely(attribute)
            && probability >= SURE
            && name != "plain"
        {
            words.push(name);
        }
    }
    words.push(garment.noun());
    words.join(" ")
}

/// Whether two garments agree in an attribute, or `None` if it is unknown for either.
fn agree(
    first: &SemanticRepresentation,
    second: &SemanticRepresentation,
    attribute: &str,
) -> Option<bool> {
    let (own, _) = first.most_likely(attribute)?;
    let (other, _) = second.most_likely(attribute)?;
    if own == other {
        return Some(true);
    }
    // Two photos of one garment can give different likeliest elements, so it is enough that the
    // probabilities overlap well.
    let mut overlap = 0.0;
    for (name, probability) in first.segment(attribute)?.elements() {
        if probability > 0.01 {
            overlap += probability.min(Appearance(second).chance(attribute, &[name]));
        }
    }
    Some(overlap >= SURE)
}

/// Whether someone who owns one of two garments would say that they already have the other.
pub(super) fn are_twins(first: &SemanticRepresentation, second: &SemanticRepresentation) -> bool {
    if first.role() != second.role() {
        return false;
    }
    for attribute in ["category", "colour"] {
        match agree(first, second, attribute) {
            Some(true) => {}
            Some(false) => return false,
            // With so little known, only the very same description is a twin.
            None => return first == second,
        }
    }
    // Words name a pattern where there is one, so a garment with no known pattern is plain.
    let patterns_agree = agree(first, second, "pattern")
        .unwrap_or_else(|| is_plain_or_unknown(first) && is_plain_or_unknown(second));
    patterns_agree
        && ["length", "sleeve length", "heel"]
            .iter()
            .all(|attribute| agree(first, second, attribute) != Some(false))
}

fn is_plain_or_unknown(garment: &SemanticRepresentation) -> bool {
    let pattern = garment.most_likely("pattern");
    pattern.is_none_or(|(name, _)| name == "plain")
}
