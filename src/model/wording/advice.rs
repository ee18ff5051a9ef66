//! A change to a garment as something to go and do.

use super::grammar::{indefinite, with_adjective};
use crate::model::look::Appearance;
use crate::representation::SemanticRepresentation;
use crate::schema::{CATEGORY, NONE};

/// The sentence for setting an attribute of a garment to `element`. With `any_kind`, it does not
/// ask for a garment of the same category.
pub fn advice(
    garment: &SemanticRepresentation,
    attribute: usize,
    element: &str,
    any_kind: bool,
) -> String {
    let look = Appearance(garment);
    let kind = if any_kind {
        "something".into()
    } else {
        indefinite(look.kind())
    };
    let attribute = &garment.schema.attributes()[attribute];
    let adjective = match (attribute.name.as_str(), element) {
        (CATEGORY, _) => {
            let other = match element {
                // A blazer or a puffer is a jacket too.
                "jacket" => "a casual jacket".into(),
                _ => indefinite(Appearance::kind_of_category(element)),
            };
            return format!("Try {other} in place of the {}.", look.noun());
        }
        ("details", NONE) | ("texture", "smooth") => "plainer",
        ("style", "casual") => "more casual",
        ("style", "smart") => "smarter",
        ("season", "summer") => "lighter",
        ("season", "winter") => "warmer",
        (name, NONE) => return format!("Try {kind} with no {name}."),
        // An attribute with a wording of its own has nouns for its elements, such as "lapels".
        _ if attribute.wording.is_some() => {
            return format!("Try {kind} with {}.", indefinite(element));
        }
        _ => element,
    };
    if any_kind {
        return format!("Try something {adjective} in place of the {}.", look.noun());
    }
    format!(
        "Try {}.",
        indefinite(&with_adjective(Some(adjective), look.kind()))
    )
}
