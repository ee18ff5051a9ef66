//! Rebuilds the network that says which occasions and weather a garment suits.

use std::path::Path;

use sartor::{
    AttributeClassifier, Catalog, Device, Labels, Occasion, OccasionModel, Suitability, Weather,
};
use serde::Deserialize;

use crate::common::Result;

#[derive(Deserialize)]
struct Row {
    id: String,
    occasion: String,
    weather: String,
}

/// Writes `occasions.sartor` into `out`, and returns how many garments it learned from.
///
/// `judged` is the catalogue of `judged/items.csv`, described so that it holds embeddings.
pub fn rebuild(
    data: &Path,
    out: &Path,
    judged: &Catalog,
    classifier: &AttributeClassifier,
    device: &Device,
) -> Result<usize> {
    let mut examples = Vec::new();
    for row in csv::Reader::from_path(data.join("judged/occasions-train.csv"))?.deserialize() {
        let row: Row = row?;
        let Some(item) = judged.get(&row.id) else {
            continue;
        };
        let (Some(embedding), Some(described)) = (item.embedding(), item.representation()) else {
            continue;
        };
        let role = Labels::new().role(described.role());
        let garment = classifier.describe_embedding(embedding, &role)?;
        let occasions: Vec<Occasion> = parse_list(&row.occasion)?;
        let weathers: Vec<Weather> = parse_list(&row.weather)?;
        examples.push((garment, Suitability::known(&occasions, &weathers)));
    }
    let borrowed = examples.iter().map(|(garment, known)| (garment, *known));
    OccasionModel::fit(borrowed, device)?.save(out.join("occasions.sartor"))?;
    Ok(examples.len())
}

fn parse_list<T: std::str::FromStr<Err = sartor::Error>>(cell: &str) -> sartor::Result<Vec<T>> {
    cell.split_terminator('|').map(str::parse).collect()
}
