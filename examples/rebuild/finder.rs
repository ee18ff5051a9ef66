//! Rebuilds the finder that is embedded in the crate.

use std::path::{Path, PathBuf};

use sartor::{
    AttributeClassifier, Catalog, Embedding, FinderOptions, GarmentFinder, Labels, MaskedPhoto,
    Output,
};

use crate::common::Result;

/// The tables that packshots are taken from, and how many rows there are for each one taken.
const PACKSHOTS: [(&str, usize); 2] = [("mango/items.csv", 30), ("hm/items-train.csv", 14)];

/// The labels of the masks, and the categories that each may mean. Those that say no more than the
/// role, such as `top` and `shoes`, are not used.
const CATEGORIES: &[(&str, &str)] = &[
    ("blazer", "blazer"),
    ("blouse", "blouse"),
    ("bodysuit", "bodysuit"),
    ("boots", "boots|ankle boots"),
    ("cardigan", "cardigan"),
    ("coat", "coat|trench coat|puffer"),
    ("dress", "dress"),
    ("flats", "flats"),
    ("heels", "court shoes"),
    ("hoodie", "hoodie"),
    ("jacket", "jacket|leather jacket|puffer"),
    ("jeans", "jeans"),
    ("jumper", "sweater"),
    ("leggings", "leggings"),
    ("loafers", "loafers"),
    ("pants", "trousers|joggers"),
    ("pumps", "court shoes"),
    ("romper", "jumpsuit"),
    ("sandals", "sandals"),
    ("shirt", "shirt"),
    ("shorts", "shorts"),
    ("skirt", "skirt"),
    ("sneakers", "trainers"),
    ("suit", "blazer"),
    ("sweater", "sweater"),
    ("sweatshirt", "sweatshirt"),
    ("t-shirt", "t-shirt"),
    ("vest", "waistcoat"),
];

/// Trains the finder on the street photos under `data`, and writes `finder.sartor` into `out`.
pub fn rebuild_finder(data: &Path, out: &Path, classifier: &AttributeClassifier) -> Result {
    let path = out.join("finder.sartor");
    Output::Finder.check(&path)?;
    let street = data.join("street");
    let people =
        MaskedPhoto::read_table(street.join("photos-train.csv"), street.join("labels.csv"))?;
    let options = FinderOptions::new();
    let finder = GarmentFinder::train(classifier.encoder(), &people, &packshots(data)?, &options)?;

    let classifier = classifier.with_finder(finder)?;
    let garments = labelled_garments(&classifier, &people)?;
    let examples = garments
        .iter()
        .map(|own| (&own.embedding, own.labels.clone()));
    classifier
        .fit_worn_categories(examples)?
        .finder()
        .save(path)?;
    Ok(())
}

fn packshots(data: &Path) -> Result<Vec<PathBuf>> {
    let mut photos = Vec::new();
    for (table, step) in PACKSHOTS {
        for item in Catalog::open(data.join(table))?.iter().step_by(step) {
            photos.extend(item.photo().map(PathBuf::from));
        }
    }
    Ok(photos)
}

struct LabelledGarment {
    embedding: Embedding,
    labels: Labels,
}

/// Each garment that the classifier finds where the mask has one, with the mask's category.
fn labelled_garments(
    classifier: &AttributeClassifier,
    people: &[MaskedPhoto],
) -> Result<Vec<LabelledGarment>> {
    let mut garments = Vec::new();
    for person in people {
        let outfit = classifier.describe_outfit(person.photo())?;
        for masked in person.garments()? {
            let categories = CATEGORIES.iter().find(|(label, _)| *label == masked.label);
            if let Some((_, categories)) = categories
                && let Some(found) = outfit.garment(&masked.role)
                && found.region.overlap(masked.region) >= 0.5
            {
                garments.push(LabelledGarment {
                    embedding: found.embedding.clone(),
                    labels: Labels::new().role(&masked.role).category(*categories),
                });
            }
        }
    }
    Ok(garments)
}
