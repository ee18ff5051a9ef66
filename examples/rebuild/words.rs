//! Rated pairs of garments that are known only by their words.
//!
//! They cover what the rated photos have little or none of: layered tops, a top over a dress, men's
//! shoes and bags, and garments that have no photo.

use sartor::{Catalog, Item, Pairings, Rating, Ratings, Schema, SemanticRepresentation};

use crate::common::Result;
use crate::data::Data;

/// Model-labelled pairs, in which a garment's words are its id.
const RATINGS: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/examples/rebuild/ratings-in-words.csv"
);
/// One in this many of the pairs that men wore is used. They are only taken to be good, so they
/// should not outweigh the pairs that were rated.
const WORN_STEP: usize = 8;

/// Pairs that someone chose to wear, each rated as good.
fn worn_by_men(data: &Data, schema: &Schema) -> Result<Vec<Rating>> {
    let catalog = Catalog::open(data.folder.join("men/items.csv"))?;
    let outfits = Pairings::read(data.folder.join("men/outfits-train.csv"), &catalog)?;
    let mut pairs = Vec::new();
    for outfit in outfits.iter() {
        let mut titles = Vec::new();
        for id in outfit {
            titles.extend(catalog.get(id).and_then(Item::title));
        }
        titles.retain(|title| SemanticRepresentation::from_words(schema, title).is_ok());
        for (position, first) in titles.iter().enumerate() {
            for second in &titles[position + 1..] {
                pairs.push(Rating::yes_or_no(first.trim(), second.trim(), true));
            }
        }
    }
    Ok(pairs.into_iter().step_by(WORN_STEP).collect())
}

/// All the pairs. Their garments are added to `catalog`.
pub fn rated_pairs(data: &Data, schema: &Schema, catalog: &mut Catalog) -> Result<Vec<Rating>> {
    let mut ratings = Vec::from_iter(Ratings::read(RATINGS)?.iter().cloned());
    ratings.extend(worn_by_men(data, schema)?);
    for rating in &ratings {
        for words in [&rating.first, &rating.second] {
            if catalog.get(words).is_none() {
                let garment = SemanticRepresentation::from_words(schema, words)?;
                catalog.insert(Item::new(words).with_representation(garment))?;
            }
        }
    }
    Ok(ratings)
}
