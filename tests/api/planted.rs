//! A shop whose stylists follow one rule: a top and a bottom must be of the same season.

use std::sync::LazyLock;

use rand::RngExt;
use rand::seq::IndexedRandom;
use sartor::schema::Attribute;
use sartor::{
    Catalog, CompatibilityModel, Device, Item, Labels, Pairings, Recipe, Schema, TrainOptions,
};

use crate::support::random;

pub const EACH: usize = 150;

pub fn schema() -> Schema {
    let mut sleeve = Attribute::new("sleeve", ["short", "long"]);
    sleeve.roles = vec!["top".into()];
    let others = [
        Attribute::new("colour", ["black", "white", "red", "blue", "green"]),
        Attribute::new("season", ["summer", "autumn", "winter"]),
        Attribute::new("pattern", ["plain", "striped", "floral"]),
    ];
    Schema::new(others.into_iter().chain([sleeve])).unwrap()
}

/// An item's number says its season, and its other attributes are random.
pub fn catalog(seed: u64) -> Catalog {
    let (schema, mut random) = (schema(), random(seed));
    let item = |(role, number): (&str, usize)| {
        let labels = schema.attributes().iter().fold(
            Labels::new().role(role),
            |labels, Attribute { name, elements, .. }| {
                let element = if name == "season" {
                    &elements[number % 3]
                } else {
                    elements.choose(&mut random).unwrap()
                };
                labels.with(name, &element.name)
            },
        );
        Item::new(format!("{role}-{number}")).with_labels(labels)
    };
    let items = ["top", "bottom"]
        .into_iter()
        .flat_map(|role| (0..EACH).map(move |number| (role, number)));
    let mut catalog = Catalog::from_items(items.map(item)).unwrap();
    catalog.describe_labels(&schema).unwrap();
    catalog
}

/// A top, a bottom of its season and a bottom of another.
pub fn triplets(count: usize, seed: u64) -> Vec<[String; 3]> {
    let mut random = random(seed);
    let triplet = |_| {
        let (top, step) = (random.random_range(..EACH), random.random_range(1..3));
        let mut bottom = |step: usize| {
            format!(
                "bottom-{}",
                random.random_range(..EACH / 3) * 3 + (top + step) % 3
            )
        };
        [format!("top-{top}"), bottom(0), bottom(step)]
    };
    (0..count).map(triplet).collect()
}

pub fn pairs(count: usize, seed: u64) -> Pairings {
    Pairings::from_pairs(
        triplets(count, seed)
            .into_iter()
            .map(|[top, bottom, _]| (top, bottom)),
    )
}

/// Small enough to be quick on any backend.
pub fn options(recipe: Recipe) -> TrainOptions {
    let mut options = TrainOptions::new(recipe);
    (
        options.width,
        options.prototypes,
        options.epochs,
        options.learning_rate,
    ) = (16, 6, 8, 0.02);
    options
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

/// On garments that training has not seen.
pub fn auc(model: &CompatibilityModel) -> f64 {
    sartor::evaluate(
        model,
        &catalog(1),
        &Pairings::from_triplets(triplets(500, 1)),
    )
    .unwrap()
    .auc
}
