//! The built-in heads.

use sartor::{AttributeClassifier, Encoder, Item, Labels, Schema, SemanticRepresentation};

use crate::common::Result;
use crate::data::Data;

/// The retailers' labels that are coarser than the schema, and the elements that each may mean.
/// One that means none of them for sure is not used.
const COARSE: &[(&str, &str, &str)] = &[
    ("colour", "blue", "blue|navy|light blue|turquoise"),
    ("colour", "white", "white|cream"),
    ("colour", "beige", "beige|camel|cream"),
    ("colour", "brown", "brown|camel"),
    ("colour", "grey", "grey|charcoal"),
    ("colour", "green", "green|olive|turquoise"),
    ("colour", "red", "red|burgundy"),
    ("colour", "pink", "pink|fuchsia"),
    (
        "pattern",
        "all-over print",
        "floral|polka-dot|animal-print|geometric|paisley|abstract-print",
    ),
    ("pattern", "graphic print", "graphic-print|slogan"),
    ("neckline", "shirt collar", "shirt collar|lapels"),
    ("category", "trousers", "trousers|jeans|joggers"),
    ("category", "sweater", "sweater|sweatshirt"),
    ("category", "t-shirt", "t-shirt|tank top|crop top"),
    ("category", "tank top", "tank top|camisole|crop top"),
    (
        "category",
        "top",
        "t-shirt|tank top|camisole|crop top|blouse",
    ),
    ("category", "blouse", "blouse|shirt|camisole"),
    ("category", "sweatshirt", "sweatshirt|hoodie"),
    (
        "category",
        "jacket",
        "jacket|leather jacket|puffer|blazer|waistcoat",
    ),
    ("category", "coat", "coat|trench coat|puffer"),
    ("category", "vest", "waistcoat"),
    (
        "category",
        "shoes",
        "court shoes|flats|loafers|sandals|trainers",
    ),
    (
        "category",
        "handbag",
        "handbag|shoulder bag|crossbody bag|tote|clutch|backpack",
    ),
];

/// The colours that the codes at the end of Mango's ids stand for, model-labelled from their photos.
const COLOUR_CODES: &str = "01=white 02=white|cream 04,05=cream 06,07,08=beige|cream 09,CU=camel|brown 31=camel \
    30,32=brown 11,12,14,15=yellow 20,28=orange 37=olive 43,49=green 46=turquoise 50,TC=light-blue 52=blue|light-blue \
    TM=blue TO=blue|navy 56,57,69=navy 65=purple 70=red 76,77,78=burgundy 81,85=pink 88=fuchsia 91,92=grey \
    94=grey|charcoal 95,96,TU=charcoal 99=black";

/// Heads that are fitted freely to one retailer's colours do worse than words on the other's.
const CAUTION: f32 = 2.0;

fn coded_colour(item: &Item) -> Option<&'static str> {
    let (_, code) = item.id().split_once('-')?;
    for entry in COLOUR_CODES.split(' ') {
        let (codes, colours) = entry.split_once('=')?;
        if codes.split(',').any(|own| own == code) {
            return Some(colours);
        }
    }
    None
}

/// The elements that an item's label in one column may mean, if the schema knows them.
fn elements<'a>(item: &'a Item, column: &str, schema: &Schema) -> Option<&'a str> {
    let mut label = item.metadata(column)?;
    for &(attribute, coarse, elements) in COARSE {
        if attribute == column && coarse.eq_ignore_ascii_case(label) {
            label = elements;
            break;
        }
    }
    let trial = Labels::new().role("top").with(column, label);
    SemanticRepresentation::from_labels(schema, &trial)
        .is_ok()
        .then_some(label)
}

fn training_labels(item: &Item, schema: &Schema) -> Labels {
    let mut labels = Labels::new();
    for column in ["category", "colour", "pattern", "sleeve", "neckline"] {
        if let Some(label) = elements(item, column, schema) {
            labels = labels.with(column, label);
        }
    }
    if let Some(colour) = coded_colour(item) {
        labels = labels.with("colour", colour);
    }
    labels
}

/// Makes every head afresh. Fitted heads get new fingerprints, so the representations and models
/// that users have stored would no longer work with them.
pub fn fit_all(data: &Data, encoder: Encoder) -> Result<AttributeClassifier> {
    let words = AttributeClassifier::from_words(encoder, &Schema::builtin())?;
    let mango = data.mango(&words)?;
    let hm = data.described("hm/items-train.csv", &words)?;
    let mut examples = Vec::new();
    for item in mango.items.iter().chain(&hm) {
        if let Some(embedding) = item.embedding() {
            examples.push((embedding, training_labels(item, words.schema())));
        }
    }
    Ok(words.fit_with(examples, CAUTION)?)
}

/// Makes the heads of the schema's optional attributes from their words, and leaves the others.
pub fn add_optional(classifier: &AttributeClassifier) -> Result<AttributeClassifier> {
    let mut optional = Schema::builtin().attributes().to_vec();
    optional.retain(|attribute| attribute.optional);
    Ok(classifier.with_attributes(optional)?)
}
