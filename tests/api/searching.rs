//! Recommendations, replacements and similar items.

mod changes;
mod examples;
mod filters;
mod ranking;
mod replacements;
mod rules;
mod server;
mod similar;

use sartor::{
    Catalog, CompatibilityModel, Facts, Found, Item, Labels, Price, Recommender, Search,
    SemanticRepresentation, Size, Stock, cpu,
};

use crate::support;

pub fn model() -> CompatibilityModel {
    CompatibilityModel::pretrained(&cpu()).unwrap()
}

/// A shop of random tops and bottoms.
fn random_shop(each: usize, seed: u64) -> Recommender {
    let model = model();
    let catalog = support::wardrobe(model.schema(), &["top", "bottom"], each, seed);
    Recommender::new(&model, catalog).unwrap()
}

pub fn shop_of(items: impl IntoIterator<Item = Item>) -> Recommender {
    Recommender::new(&model(), Catalog::from_items(items).unwrap()).unwrap()
}

/// A plain garment of this colour and category.
pub fn plain(id: &str, colour: &str, category: &str) -> Item {
    let labels = Labels::new()
        .category(category)
        .with("colour", colour)
        .with("pattern", "plain");
    let garment = SemanticRepresentation::from_labels(model().schema(), &labels).unwrap();
    Item::new(id).with_representation(garment)
}

fn size(name: &str, price: f64, stock: Stock) -> Size {
    Size::new()
        .name(name)
        .price(Price::new(price, "EUR"))
        .stock(stock)
}

pub fn priced(item: Item, price: f64) -> Item {
    item.with_facts(Facts::new().with_size(Size::new().price(Price::new(price, "EUR"))))
}

/// A search for every item that passes the filters, whatever the model thinks of it.
fn everything() -> Search {
    Search::best(usize::MAX).allow_clashes(true)
}

fn ids<'a, S>(found: &[Found<'a, S>]) -> Vec<&'a str> {
    found.iter().map(|found| found.item.id()).collect()
}

fn sorted_ids<'a>(shop: &'a Recommender, query: &str, search: &Search) -> Vec<&'a str> {
    let mut ids = ids(&shop.recommend(query, search).unwrap());
    ids.sort_unstable();
    ids
}

fn dot(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// The best ten bottoms that `keep` accepts, found by scoring every item.
fn scan<'a>(shop: &'a Recommender, top: &str, keep: impl Fn(&Item) -> bool) -> Vec<&'a str> {
    struct Scored<'a> {
        id: &'a str,
        verdict: sartor::Verdict,
        affinity: f32,
    }
    let model = shop.model();
    let vectors = shop.query_vectors(top, "bottom").unwrap();
    let top = shop.catalog().representation(top).unwrap();
    let mut scored = Vec::new();
    for item in shop.catalog() {
        let garment = item.representation().unwrap();
        if garment.role() == "bottom" && keep(item) {
            scored.push(Scored {
                id: item.id(),
                verdict: model.score(top, garment).unwrap().verdict,
                affinity: dot(&vectors.affinity, &model.latent(garment).unwrap()),
            });
        }
    }
    scored.retain(|own| own.verdict != sartor::Verdict::Clash);
    scored.sort_by(|a, b| {
        b.verdict
            .cmp(&a.verdict)
            .then(b.affinity.total_cmp(&a.affinity))
    });
    scored.iter().take(10).map(|own| own.id).collect()
}

/// The best ten for anyone, in stock or not, with no variety.
fn exact() -> Search {
    Search::best(10)
        .variety(0.0)
        .allow_any_audience(true)
        .allow_unavailable(true)
}

/// A random unit vector, as an encoder might make of a photo.
fn embedding(random: &mut impl rand::Rng) -> sartor::Embedding {
    use rand::RngExt;
    let values: Vec<f32> = (0..48).map(|_| random.random_range(-1.0..1.0)).collect();
    let length = dot(&values, &values).sqrt();
    let values: Vec<f32> = values.iter().map(|value| value / length).collect();
    let form = serde_json::json!({ "version": 1, "tower": 0, "values": values });
    serde_json::from_value(form).unwrap()
}
