//! The changes that a stylist would propose for each kind of clash. The model chooses among them.

use super::Aspect;
use super::look::Appearance;
use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::CATEGORY;

/// Kinds of garment that most wardrobes and shops have, whoever they are for.
const STAPLES: &[&str] = &[
    "t-shirt",
    "shirt",
    "sweater",
    "sweatshirt",
    "jeans",
    "trousers",
    "joggers",
    "shorts",
    "blazer",
    "jacket",
    "coat",
    "trainers",
    "loafers",
    "sandals",
    "ankle boots",
    "crossbody bag",
    "tote",
    "backpack",
];
/// These are proposed only beside garments that are womenswear themselves.
const WOMENS_STAPLES: &[&str] = &[
    "blouse",
    "skirt",
    "court shoes",
    "flats",
    "handbag",
    "clutch",
];
const OTHER_WOMENSWEAR: &[&str] = &["camisole", "crop top", "tunic", "bodysuit", "leggings"];
const WOMENS_HEELS: &[&str] = &["kitten heel", "stiletto heel", "wedge heel"];

/// One attribute set to one element.
pub struct Remedy {
    pub attribute: usize,
    pub element: usize,
}

/// Whether it is of a kind that is made almost only for women, as skirts and heels are.
pub fn is_womenswear(garment: &SemanticRepresentation) -> bool {
    let look = Appearance(garment);
    let by_category =
        look.chance(CATEGORY, WOMENS_STAPLES) + look.chance(CATEGORY, OTHER_WOMENSWEAR);
    garment.role() == "dress" || by_category >= SURE || look.is("heel", WOMENS_HEELS)
}

/// Whether a shopper could go and look for a garment by this attribute.
pub fn can_be_shopped_for(attribute: &str) -> bool {
    !["aesthetic", "shade", "motif", "boldness"].contains(&attribute)
}

/// How much better a change to this garment must be before it is proposed. People choose shoes, a
/// bag and a jacket to suit their clothes, and not the other way round.
pub fn cost(garment: &SemanticRepresentation) -> f32 {
    match garment.role() {
        "shoes" | "bag" => 0.0,
        "outerwear" => 0.1,
        "dress" => 0.6,
        _ => 0.2,
    }
}

/// The changes to a garment that address a fault in one aspect.
pub fn for_aspect(
    aspect: Aspect,
    garment: &SemanticRepresentation,
    womenswear: bool,
) -> Vec<Remedy> {
    let look = Appearance(garment);
    let mut remedies = Vec::new();
    match aspect {
        Aspect::Colour if !look.is_neutral() => {
            add(
                &mut remedies,
                garment,
                "colour",
                &["black", "white", "navy", "grey", "beige"],
            );
        }
        Aspect::Colour => add(&mut remedies, garment, "colour", &["black", "white"]),
        Aspect::Pattern if look.print().is_some() => {
            add(&mut remedies, garment, "pattern", &["plain"])
        }
        Aspect::Pattern if look.surface().is_some() => {
            add(&mut remedies, garment, "details", &["none"]);
            add(&mut remedies, garment, "texture", &["smooth"]);
        }
        Aspect::Pattern => {}
        Aspect::Formality => add(&mut remedies, garment, "style", &["casual", "smart"]),
        Aspect::Season => add(&mut remedies, garment, "season", &["summer", "winter"]),
        Aspect::Shape => add(&mut remedies, garment, "fit", &["fitted"]),
    }
    if aspect.attributes().contains(&CATEGORY) {
        let mut other_kinds = Vec::new();
        add(&mut other_kinds, garment, CATEGORY, STAPLES);
        if womenswear {
            add(&mut other_kinds, garment, CATEGORY, WOMENS_STAPLES);
        }
        // Another kind of garment is easier to act on than "a smarter hoodie". A dress has none.
        if !other_kinds.is_empty() {
            return other_kinds;
        }
    }
    remedies
}

/// Adds those of the elements that the garment's role can have, and that it does not have already.
fn add(
    remedies: &mut Vec<Remedy>,
    garment: &SemanticRepresentation,
    name: &str,
    elements: &[&str],
) {
    let schema = &garment.schema;
    let Some(attribute) = schema.find_attribute(name) else {
        return;
    };
    let current = garment.segment_at(attribute).likeliest();
    if current.is_none() && name == CATEGORY {
        return;
    }
    for name in elements {
        if let Some(element) = schema.find_element(attribute, name)
            && schema.allows(garment.role, schema.segment(attribute).start + element)
            && current != Some(element)
        {
            remedies.push(Remedy { attribute, element });
        }
    }
}

/// Forgets whatever else might differ in a real garment that has the changed attribute. A shirt
/// that takes the place of a hoodie is not sporty and has no hood, but it can be the same colour.
pub fn as_another_garment(
    mut garment: SemanticRepresentation,
    changed: usize,
) -> SemanticRepresentation {
    let schema = garment.schema.clone();
    for aspect in Aspect::reading(&schema.attributes()[changed].name) {
        for name in aspect.attributes() {
            if let Some(attribute) = schema.find_attribute(name)
                && attribute != changed
                && *name != CATEGORY
            {
                garment.values[schema.segment(attribute)].fill(0.0);
            }
        }
    }
    garment
}
