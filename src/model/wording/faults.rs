//! Sentences that say what is wrong with a pair, naming only what was seen.

use super::grammar::{agreeing, with_adjective};
use crate::model::Aspect;
use crate::model::look::Appearance;

/// One garment is called dressier or warmer than another only if it leads by this much.
const CLEAR_LEAD: f32 = 0.8;
/// Nothing is too casual for one of these.
const CASUAL_KINDS: &[&str] = &[
    "t-shirt",
    "tank top",
    "sweatshirt",
    "hoodie",
    "joggers",
    "shorts",
];
/// The boldness head takes fine stripes and checks for bold ones unless it is this sure.
const SURELY_BOLD: f32 = 0.85;

/// What is wrong in one aspect, if the garments' attributes show it.
pub fn sentence(aspect: Aspect, looks: [Appearance; 2]) -> Option<String> {
    match aspect {
        Aspect::Colour => colour(looks),
        Aspect::Pattern => pattern(looks),
        Aspect::Formality => formality(looks),
        Aspect::Season => season(looks),
        Aspect::Shape => shape(looks),
    }
}

/// What to say of a fault that the model found and that no single attribute shows.
pub fn general_sentence(aspect: Aspect, [first, second]: [Appearance; 2]) -> String {
    let both = format!("the {} and the {}", first.noun(), second.noun());
    match aspect {
        Aspect::Colour => format!("the colours of {both} do not suit each other."),
        Aspect::Pattern => format!("{both} are too busy together."),
        Aspect::Formality => format!("{both} are for different occasions."),
        Aspect::Season => format!("{both} are for different weather."),
        Aspect::Shape => format!("the shapes of {both} do not work together."),
    }
}

/// "green floral blouse". The print is named because the colour is only its main one.
fn coloured(look: Appearance) -> Option<String> {
    let noun = with_adjective(look.print(), look.noun());
    Some(with_adjective(Some(look.colour()?), &noun))
}

fn colour([first, second]: [Appearance; 2]) -> Option<String> {
    let both = format!("the {} and the {}", coloured(first)?, coloured(second)?);
    let fault = if first.colour() == second.colour() {
        "the shades are close but do not match"
    } else if first.is_neutral() || second.is_neutral() {
        "the colours sit badly together"
    } else {
        "the colours fight"
    };
    Some(format!("{fault}: {both}."))
}

fn pattern([first, second]: [Appearance; 2]) -> Option<String> {
    let first_word = first.print().or(first.surface());
    let second_word = second.print().or(second.surface());
    let first_name = with_adjective(first_word, first.noun());
    let second_name = with_adjective(second_word, second.noun());
    let fault = match (first_word, second_word) {
        (None, None) => return None,
        (Some(_), None) => return Some(too_busy(&first_name, second)),
        (None, Some(_)) => return Some(too_busy(&second_name, first)),
        _ if first.print().is_none() || second.print().is_none() => "two busy pieces compete",
        _ if is_bold(first) && is_bold(second) => "two bold prints compete",
        _ => "two patterns compete",
    };
    Some(format!("{fault}: the {first_name} and the {second_name}."))
}

fn is_bold(look: Appearance) -> bool {
    look.chance("boldness", &["bold print"]) >= SURELY_BOLD
}

fn too_busy(busy: &str, other: Appearance) -> String {
    let other = with_adjective(other.colour(), other.noun());
    format!(
        "the {busy} {} too busy for the {other}.",
        agreeing(busy, "is", "are")
    )
}

fn formality(mut looks: [Appearance; 2]) -> Option<String> {
    looks.sort_by(|a, b| b.dressiness().total_cmp(&a.dressiness()));
    let [dressy, casual] = looks;
    let is_sporty = casual.is("purpose", &["sportswear"]) && !dressy.is("purpose", &["sportswear"]);
    let is_casual_too = dressy.is("category", CASUAL_KINDS) || dressy.dressiness() < 0.0;
    let both_casual = is_casual_too && !is_sporty;
    if dressy.dressiness() - casual.dressiness() < CLEAR_LEAD || both_casual {
        return None;
    }
    let mut adjective = dressy.certainly("fabric", &["satin", "velvet", "lace", "tweed"]);
    if dressy.is("details", &["sequins"]) {
        adjective = Some("sequinned");
    } else if dressy.noun() == "trousers" && dressy.is("purpose", &["tailoring"]) {
        adjective = Some("tailored");
    }
    let dressy_name = with_adjective(adjective, dressy.noun());
    let casual_name = casual.noun();
    if is_sporty {
        let verb = agreeing(casual_name, "is", "are");
        return Some(format!(
            "the {casual_name} {verb} too sporty for the {dressy_name}."
        ));
    }

    // The sentence is about whichever garment is farther from everyday clothes.
    if dressy.dressiness() > -casual.dressiness() {
        let verb = agreeing(&dressy_name, "is", "are");
        let word = if dressy_name.contains("dress") || casual_name == "dress" {
            "formal"
        } else {
            "dressy"
        };
        Some(format!(
            "the {dressy_name} {verb} too {word} for the {casual_name}."
        ))
    } else {
        let verb = agreeing(casual_name, "is", "are");
        Some(format!(
            "the {casual_name} {verb} too casual for the {dressy_name}."
        ))
    }
}

fn season(mut looks: [Appearance; 2]) -> Option<String> {
    looks.sort_by(|a, b| b.warmth().total_cmp(&a.warmth()));
    let [warm, light] = looks;
    if warm.warmth() - light.warmth() < CLEAR_LEAD {
        return None;
    }
    let warm_fabric = warm.certainly(
        "fabric",
        &["wool", "tweed", "chunky-knit", "corduroy", "velvet"],
    );
    let warm_name = with_adjective(warm_fabric, warm.noun());
    let mut light_word = light.certainly("fabric", &["linen", "crochet", "straw"]);
    if light.kind() == "dress" && light.is("sleeve length", &["no sleeves"]) {
        light_word = Some("sleeveless");
    }
    let light_name = with_adjective(light_word, light.noun());
    let warm_verb = agreeing(&warm_name, "is", "are");
    let light_verb = agreeing(&light_name, "is", "are");
    Some(if warm.warmth() < CLEAR_LEAD {
        format!("the {light_name} {light_verb} too summery for the {warm_name}.")
    } else if light.warmth() > -CLEAR_LEAD {
        format!("the {warm_name} {warm_verb} too wintry for the {light_name}.")
    } else {
        let cold = if warm.role() == "outerwear" {
            "cold"
        } else {
            "cool"
        };
        format!(
            "the {warm_name} {warm_verb} for {cold} weather, and the {light_name} for warm days."
        )
    })
}

/// "wide-leg trousers", if its cut, length or fit stands out.
fn shaped(look: Appearance) -> Option<String> {
    let word = look
        .certainly("cut", &["skinny", "wide-leg", "flared", "pencil"])
        .or(look.certainly("hem", &["cropped", "longline"]))
        .or(look.certainly("fit", &["loose", "fitted"]))?;
    Some(with_adjective(Some(word), look.noun()))
}

fn shape([first, second]: [Appearance; 2]) -> Option<String> {
    let first = shaped(first)?;
    let second = shaped(second)?;
    Some(format!(
        "the proportions are awkward: the {first} and the {second}."
    ))
}
