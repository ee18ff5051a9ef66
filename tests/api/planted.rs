//! A shop whose stylists follow one rule: a top and a bottom must be of the same season.

use std::sync::LazyLock;

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use sartor::schema::Attribute;
use sartor::{
    Catalog, CompatibilityModel, Device, Item, Labels, Pairings, Recipe, Schema, TrainOptions,
};

use crate::support::random;

/// The number of tops, and of bottoms.
pub const EACH: usize = 150;
const SEASONS: usize = 3;

pub fn schema() -> Schema {
    let mut sleeve = Attribute::new("sleeve", ["short", "long"]);
    sleeve.roles = vec!["top".into()];
    let attributes = [
        Attribute::new("colour", ["black", "white", "red", "blue", "green"]),
        Attribute::new("season", ["summer", "autumn", "winter"]),
        Attribute::new("pattern", ["plain", "striped", "floral"]),
        sleeve,
    ];
    Schema::new(attributes).unwrap()
}

/// An item's number says its season, and its other attributes are random.
pub fn catalog(seed: u64) -> Catalog {
    let schema = schema();
    let mut random = random(seed);
    let mut catalog = Catalog::new();
    for role in ["top", "bottom"] {
        for number in 0..EACH {
            let mut labels = Labels::new().role(role);
            for Attribute { name, elements, .. } in schema.attributes() {
                let element = if name == "season" {
                    &elements[number % SEASONS]
                } else {
                    elements.choose(&mut random).unwrap()
                };
                labels = labels.with(name, &element.name);
            }
            let item = Item::new(format!("{role}-{number}")).with_labels(labels);
            catalog.insert(item).unwrap();
        }
    }
    catalog.describe_labels(&schema).unwrap();
    catalog
}

fn bottom_of_season(season: usize, random: &mut ChaCha8Rng) -> String {
    let number = random.random_range(..EACH / SEASONS) * SEASONS + season % SEASONS;
    format!("bottom-{number}")
}

/// Each is a top, a bottom of its season and a bottom of another.
pub fn triplets(count: usize, seed: u64) -> Vec<[String; 3]> {
    let mut random = random(seed);
    let mut triplets = Vec::new();
    for _ in 0..count {
        let top = random.random_range(..EACH);
        let seasons_apart = random.random_range(1..SEASONS);
        let good = bottom_of_season(top, &mut random);
        let bad = bottom_of_season(top + seasons_apart, &mut random);
        triplets.push([format!("top-{top}"), good, bad]);
    }
    triplets
}

pub fn pairs(count: usize, seed: u64) -> Pairings {
    let triplets = triplets(count, seed);
    Pairings::from_pairs(triplets.iter().map(|[top, bottom, _]| (top, bottom)))
}

/// Small enough to be quick on any backend.
pub fn options(recipe: Recipe) -> TrainOptions {
    TrainOptions::new(recipe)
        .width(16)
        .prototypes(6)
        .epochs(8)
        .learning_rate(0.02)
}

pub fn train(options: &TrainOptions, device: &Device) -> CompatibilityModel {
    sartor::train(&catalog(0), &pairs(1500, 0), options, device)
        .unwrap()
        .model
}

/// One of each recipe.
pub static MODELS: LazyLock<[CompatibilityModel; 2]> = LazyLock::new(|| {
    [Recipe::Default, Recipe::Paper].map(|recipe| train(&options(recipe), &sartor::cpu()))
});

/// A model's AUC on garments that training has not seen.
pub fn auc(model: &CompatibilityModel) -> f64 {
    let triplets = Pairings::from_triplets(triplets(500, 1));
    sartor::evaluate(model, &catalog(1), &triplets).unwrap().auc
}
