//! Rebuilds the finder that is embedded in the crate.

use std::path::{Path, PathBuf};

use sartor::{
    AttributeClassifier, Catalog, Embedding, FinderOptions, FoundGarment, GarmentFinder, Labels,
    MaskedGarment, MaskedPhoto, Output,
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
    let cutouts = labelled_cutouts(&classifier, &people)?;
    let packshots = labelled_packshots(&classifier, data)?;
    let classifier = classifier.fit_to_cutouts(&cutouts, &packshots)?;
    Ok(classifier.finder().save(path)?)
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

/// A fifth of Mango's product photos, with their roles.
fn labelled_packshots(
    classifier: &AttributeClassifier,
    data: &Path,
) -> Result<Vec<(Embedding, Labels)>> {
    let mut packshots = Vec::new();
    for item in Catalog::open(data.join("mango/items.csv"))?
        .iter()
        .step_by(5)
    {
        if let Some(photo) = item.photo() {
            let embedding = classifier.encoder().embed(photo)?;
            packshots.push((embedding, item.labels(classifier.schema())));
        }
    }
    Ok(packshots)
}

/// Each garment that the classifier finds, with its role, and its category if the mask gives one.
fn labelled_cutouts(
    classifier: &AttributeClassifier,
    people: &[MaskedPhoto],
) -> Result<Vec<(Embedding, Labels)>> {
    let mut cutouts = Vec::new();
    for person in people {
        let masked = person.garments()?;
        for found in classifier.describe_outfit(person.photo())?.garments {
            let mut labels = Labels::new().role(found.role());
            if let Some(category) = category(&found, &masked) {
                labels = labels.category(category);
            }
            cutouts.push((found.embedding, labels));
        }
    }
    Ok(cutouts)
}

/// The category that the mask gives a found garment. Where the label may mean several, it is the
/// one that the heads saw if that is among them, and otherwise the plainest. Letting any of them
/// count would teach the head to call every coat and jacket a puffer.
fn category(found: &FoundGarment, masked: &[MaskedGarment]) -> Option<&'static str> {
    let masked = masked.iter().find(|own| own.role == found.role())?;
    if found.region.overlap(masked.region) < 0.5 {
        return None;
    }
    let (_, categories) = CATEGORIES
        .iter()
        .find(|(label, _)| *label == masked.label)?;
    let (seen, _) = found.representation.most_likely("category")?;
    let mut categories = categories.split('|');
    let plainest = categories.clone().next();
    categories.find(|own| *own == seen).or(plainest)
}
