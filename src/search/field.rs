//! The things about an item that a search can test. Memory and PostgreSQL both index these.

use crate::catalog::Item;
use crate::facts::{Audience, Price, Size};
use crate::representation::{SURE, SemanticRepresentation};

/// Categories of top that are open at the front, and so are worn over something else.
const LAYERS: [&str; 6] = [
    "cardigan",
    "shrug",
    "bolero",
    "kimono",
    "gilet",
    "waistcoat",
];

/// The only value of a field that either holds or does not.
pub(super) const YES: &str = "yes";

/// Something about an item that has values in words, a number, or both.
///
/// Where a field names a size, it is read from that size of the item.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Field {
    Attribute(String),
    Column { name: String, size: Option<String> },
    Price { size: Option<String> },
    Size,
    SizeInStock,
    Audience,
    Unavailable,
    Layer,
    HasEmbedding,
}

impl Field {
    /// The item's values, each in the form that [`normalise`] gives.
    pub fn values(&self, item: &Item) -> Vec<String> {
        match self {
            Self::Attribute(name) => element_names(item, name),
            Self::Column { name, size } => match cell(item, name, size.as_deref()) {
                Some(cell) => split(cell),
                None => Vec::new(),
            },
            Self::Price { .. } => Vec::new(),
            Self::Size => item.facts().sizes.iter().filter_map(size_name).collect(),
            Self::SizeInStock => {
                let sizes = item.facts().sizes.iter();
                let in_stock = sizes.filter(|size| size.is_available());
                in_stock.filter_map(size_name).collect()
            }
            Self::Audience => vec![audience_name(item.facts().audience)],
            Self::Unavailable => flag(!item.facts().is_for_sale()),
            Self::Layer => flag(item.representation().is_some_and(is_layer)),
            Self::HasEmbedding => flag(item.embedding().is_some()),
        }
    }

    /// The item's number. Where its sizes differ, that is the lowest.
    pub fn number(&self, item: &Item) -> Option<f64> {
        match self {
            Self::Column { name, size } => {
                let values = cell(item, name, size.as_deref())?.split('|');
                values.filter_map(parse_number).reduce(f64::min)
            }
            Self::Price { size: None } => Some(item.facts().price()?.amount),
            Self::Price { size: Some(size) } => Some(find_size(item, size)?.price.as_ref()?.amount),
            _ => None,
        }
    }
}

/// Values are compared without their case and the spaces around them.
pub(super) fn normalise(value: &str) -> String {
    value.trim().to_lowercase()
}

/// The values of `a|b`.
pub(super) fn split(values: &str) -> Vec<String> {
    values.split('|').map(normalise).collect()
}

/// Reads `49.9`, and a price such as `49,90 EUR` or `$1,200`.
pub(super) fn parse_number(text: &str) -> Option<f64> {
    if let Ok(number) = text.trim().parse::<f64>() {
        return number.is_finite().then_some(number);
    }
    // A price is short, and this spares reading descriptions.
    if text.len() > 24 || !text.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let price: Price = text.parse().ok()?;
    Some(price.amount)
}

pub(super) fn audience_name(audience: Option<Audience>) -> String {
    match audience {
        Some(audience) => audience.to_string(),
        None => "unknown".into(),
    }
}

pub(super) fn size_name(size: &Size) -> Option<String> {
    size.name.as_deref().map(normalise)
}

/// Whether an element is a garment's likeliest, or one of two that a label gave.
pub(crate) fn has_element(
    garment: &SemanticRepresentation,
    attribute: usize,
    element: usize,
) -> bool {
    let segment = &garment.values[garment.schema.segment(attribute)];
    let probability = segment[element];
    probability >= SURE || probability > 0.0 && segment.iter().all(|&other| other <= probability)
}

/// Whether a garment stands in for a top but needs another under it, as a cardigan does.
pub(crate) fn is_layer(garment: &SemanticRepresentation) -> bool {
    let Some(category) = garment.schema.category() else {
        return false;
    };
    let likeliest = garment.segment_at(category).most_likely();
    garment.schema.roles()[garment.role].layers
        && likeliest.is_some_and(|(name, _)| is_layer_name(name))
}

pub(super) fn is_layer_name(category: &str) -> bool {
    LAYERS.contains(&category)
}

fn flag(holds: bool) -> Vec<String> {
    if holds { vec![YES.into()] } else { Vec::new() }
}

fn find_size<'a>(item: &'a Item, name: &str) -> Option<&'a Size> {
    let mut sizes = item.facts().sizes.iter();
    sizes.find(|size| size_name(size).as_deref() == Some(name))
}

fn cell<'a>(item: &'a Item, column: &str, size: Option<&str>) -> Option<&'a str> {
    match size {
        Some(size) => find_size(item, size)?
            .metadata(column)
            .or_else(|| item.metadata(column)),
        None => item.metadata(column),
    }
}

fn element_names(item: &Item, attribute_name: &str) -> Vec<String> {
    let mut names = Vec::new();
    let Some(garment) = item.representation() else {
        return names;
    };
    let Some(attribute) = garment.schema.find_attribute(attribute_name) else {
        return names;
    };
    let elements = &garment.schema.attributes()[attribute].elements;
    for (position, element) in elements.iter().enumerate() {
        if has_element(garment, attribute, position) {
            names.push(normalise(&element.name));
        }
    }
    names
}
