//! The built-in model: aspects from rated pairs, and styling from Mango's outfits.

use std::collections::BTreeSet;
use std::path::Path;

use sartor::{
    AttributeClassifier, Catalog, Device, Item, Labels, Ratings, SemanticRepresentation,
    TrainOptions,
};

use crate::common::Result;
use crate::data::Data;
use crate::settings::SETTINGS;

/// With the aspects and the reaches, this makes latent vectors 96 wide, which suits vector registers.
const STYLING_WIDTH: usize = 55;
/// Model-labelled pairs of garments that are named in words. They cover what the rated photos have
/// little or none of: layered tops, a top over a dress, men's shoes, and garments without photos.
const RATINGS_IN_WORDS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/rebuild/ratings-in-words.csv"
);

/// The item as its photo alone describes it, which is how most garments reach the model.
fn from_photo_alone(item: &Item, classifier: &AttributeClassifier) -> Option<Item> {
    let role = Labels::new().role(item.representation()?.role());
    let garment = classifier
        .describe_embedding(item.embedding()?, &role)
        .ok()?;
    let bare = Item::new(item.id()).with_representation(garment);
    Some(match item.group() {
        Some(group) => bare.with_group(group),
        None => bare,
    })
}

pub fn rebuild(
    data: &Data,
    out: &Path,
    classifier: &AttributeClassifier,
    device: &Device,
) -> Result<String> {
    let mango = data.mango(classifier)?;
    let judged = data.described("judged/items.csv", classifier)?;
    let mut catalog = Catalog::new();
    for item in mango.items.iter().chain(&judged) {
        // Many of the rated garments are Mango's own.
        if catalog.get(item.id()).is_none()
            && let Some(bare) = from_photo_alone(item, classifier)
        {
            catalog.insert(bare)?;
        }
    }
    let of_photos = Ratings::read(data.folder.join("judged/ratings-train.csv"))?;
    let mut ratings = Vec::from_iter(of_photos.iter().cloned());
    for setting in &SETTINGS {
        ratings.extend(setting.restaged(data, classifier, &judged, &of_photos, &mut catalog)?);
    }
    let in_words = Ratings::read(RATINGS_IN_WORDS)?;
    let phrases: BTreeSet<&String> = in_words
        .iter()
        .flat_map(|rated| [&rated.first, &rated.second])
        .collect();
    for phrase in phrases {
        let garment = SemanticRepresentation::from_words(classifier.schema(), phrase)?;
        catalog.insert(Item::new(phrase).with_representation(garment))?;
    }

    ratings.extend(in_words.iter().cloned());

    let options = TrainOptions::default()
        .ratings(Ratings::new(ratings)?)
        .width(STYLING_WIDTH)
        .validation_share(0.2)
        .patience(8)
        .refit(true);
    let trained = sartor::train(&catalog, &mango.outfits, &options, device)?;
    trained.model.save(out.join("model.sartor"))?;
    Ok(trained.to_string())
}
