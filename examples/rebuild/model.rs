//! The built-in model: aspects from rated pairs, and styling from Mango's outfits.

use std::path::Path;

use sartor::{AttributeClassifier, Catalog, Device, Item, Labels, Ratings, TrainOptions};

use crate::common::Result;
use crate::data::Data;
use crate::settings::SETTINGS;
use crate::words;

/// With the aspects and the reaches, this makes latent vectors 96 wide, which suits vector registers.
const STYLING_WIDTH: usize = 55;
/// This is more than the default, because some of the pairs that are only taken to be good are not.
const GOOD_PAIRS_FLAGGED: f32 = 0.022;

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
    ratings.extend(words::rated_pairs(data, classifier.schema(), &mut catalog)?);

    let options = TrainOptions::default()
        .ratings(Ratings::new(ratings)?)
        .good_pairs_flagged(GOOD_PAIRS_FLAGGED)
        .width(STYLING_WIDTH)
        .validation_share(0.2)
        .patience(8)
        .refit(true);
    let trained = sartor::train(&catalog, &mango.outfits, &options, device)?;
    trained.model.save(out.join("model.sartor"))?;
    Ok(trained.to_string())
}
