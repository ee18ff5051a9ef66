//! Sentences that say what works in a pair, naming only what was seen.

use super::grammar::{agreeing, with_adjective};
use crate::model::look::Appearance;
use crate::model::{Aspect, Verdict};

/// A garment is called smart, casual, warm or light only if it is this far from the middle.
const MARKED: f32 = 1.3;
/// A colour is praised by name only from this probability on.
const SURE_OF_COLOUR: f32 = 0.6;

/// What works in one aspect, if the garments' attributes show something worth saying.
pub fn sentence(aspect: Aspect, looks: [Appearance; 2], verdict: Verdict) -> Option<String> {
    match aspect {
        Aspect::Colour => colour(looks, verdict),
        Aspect::Pattern => pattern(looks),
        Aspect::Formality => alike(
            looks.map(Appearance::dressiness),
            "both are smart.",
            "both are casual.",
        ),
        Aspect::Season => alike(
            looks.map(Appearance::warmth),
            "both are for cool weather.",
            "both are for warm weather.",
        ),
        Aspect::Shape => shape(looks),
    }
}

/// What to say when no one aspect has anything worth saying.
pub fn general_sentence([first, second]: [Appearance; 2], verdict: Verdict) -> String {
    let both = format!("the {} and the {}", first.noun(), second.noun());
    if verdict == Verdict::Good {
        format!("{both} are easy to wear together.")
    } else {
        format!("{both} can be worn together, but do little for each other.")
    }
}

fn colour(mut looks: [Appearance; 2], verdict: Verdict) -> Option<String> {
    looks.sort_by_key(|look| !look.is_neutral());
    let [first, second] = looks;
    first.element("colour", SURE_OF_COLOUR)?;
    second.element("colour", SURE_OF_COLOUR)?;
    let first_colour = first.colour()?;
    let second_colour = second.colour()?;
    let first_name = with_adjective(Some(first_colour), first.noun());
    let verb = agreeing(&first_name, "is", "are");
    match (first.print(), second.print()) {
        (None, Some(print))
            if first_colour == second_colour && second.is("boldness", &["bold print"]) =>
        {
            let verb = agreeing(first.noun(), "picks", "pick");
            let second_name = with_adjective(Some(print), second.noun());
            Some(format!(
                "the {} {verb} up the {first_colour} of the {second_name}.",
                first.noun()
            ))
        }
        (None, None) if first_colour == second_colour => {
            Some(format!("both are {first_colour}, for a tonal look."))
        }
        (None, None) if second.is_neutral() => {
            let second_name = with_adjective(Some(second_colour), second.noun());
            Some(format!(
                "the {first_name} and the {second_name} are easy neutrals."
            ))
        }
        (None, None) if first.is_neutral() => {
            let second_name = with_adjective(Some(second_colour), second.noun());
            Some(format!(
                "the {first_name} {verb} a neutral base for the {second_name}."
            ))
        }
        (None, None) if verdict == Verdict::Good => {
            Some(format!("{first_colour} and {second_colour} work together."))
        }
        _ => None,
    }
}

fn pattern(mut looks: [Appearance; 2]) -> Option<String> {
    looks.sort_by_key(|look| !look.is_plain());
    let [plain, busy] = looks;
    if !plain.is_plain() {
        return None;
    }
    let busy_name = with_adjective(Some(busy.print().or(busy.surface())?), busy.noun());
    let verb = agreeing(plain.noun(), "lets", "let");
    Some(format!(
        "the plain {} {verb} the {busy_name} stand out.",
        plain.noun()
    ))
}

/// One of two sentences, if both garments are clearly on the same side of a measure.
fn alike([first, second]: [f32; 2], both_high: &str, both_low: &str) -> Option<String> {
    if first.min(second) >= MARKED {
        Some(both_high.into())
    } else if first.max(second) <= -MARKED {
        Some(both_low.into())
    } else {
        None
    }
}

fn shape(mut looks: [Appearance; 2]) -> Option<String> {
    looks.sort_by_key(|look| look.role() != "top");
    let [top, bottom] = looks;
    if top.role() != "top" {
        return None;
    }
    let fit = top.certainly("fit", &["fitted", "loose"])?;
    let opposite: &[&str] = if fit == "fitted" {
        &["wide-leg", "flared"]
    } else {
        &["skinny"]
    };
    let cut = bottom.certainly("cut", opposite)?;
    Some(format!(
        "the {fit} {} balances the {cut} {}.",
        top.noun(),
        bottom.noun()
    ))
}
