//! A change to a garment as something to go and do.

use super::grammar::{indefinite, with_adjective};
use crate::model::look::Look;
use crate::representation::SemanticRepresentation;
use crate::schema::{CATEGORY, NONE};

/// The sentence for setting an attribute of a garment to `element`.
pub fn advice(garment: &SemanticRepresentation, attribute: usize, element: &str) -> String {
    let look = Look(garment);
    let attribute = &garment.schema.attributes()[attribute];
    let adjective = match (attribute.name.as_str(), element) {
        (CATEGORY, _) => {
            let other = match element {
                // A blazer or a puffer is a jacket too.
                "jacket" => "a casual jacket".into(),
                _ => indefinite(Look::kind_of_category(element)),
            };
            return format!("Try {other} in place of the {}.", look.noun());
        }
        ("details", NONE) | ("texture", "smooth") => "plainer",
        ("style", "casual") => "more casual",
        ("style", "smart") => "smarter",
        ("season", "summer") => "lighter",
        ("season", "winter") => "warmer",
        (name, NONE) => return format!("Try {} with no {name}.", indefinite(look.kind())),
        // An attribute with a wording of its own has nouns for its elements, such as "lapels".
        _ if attribute.wording.is_some() => {
            return format!(
                "Try {} with {}.",
                indefinite(look.kind()),
                indefinite(element)
            );
        }
        _ => element,
    };
    format!(
        "Try {}.",
        indefinite(&with_adjective(Some(adjective), look.kind()))
    )
}
