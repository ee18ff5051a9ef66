//! Plans, purchases and taste.

use std::cell::LazyCell;

use criterion::Criterion;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use sartor::{
    Catalog, CompatibilityModel, Day, Item, Occasion, PlanOptions, Recommender, Search, Taste,
    Weather,
};

use crate::support;

/// How many garments of each role there are in every twenty.
const MIX: [(&str, usize); 6] = [
    ("top", 7),
    ("bottom", 4),
    ("dress", 2),
    ("outerwear", 3),
    ("shoes", 3),
    ("bag", 1),
];

/// `count` garments. They are random, unless `SARTOR_CATALOG` names a saved catalogue to draw from.
fn garments(model: &CompatibilityModel, count: usize, random: &mut ChaCha8Rng) -> Recommender {
    let real = std::env::var_os("SARTOR_CATALOG").map(|path| Catalog::load(path).unwrap());
    let mut catalog = Catalog::new();
    for (role, share) in MIX {
        let items = real.iter().flat_map(Catalog::iter);
        let mut of_role: Vec<_> = items.filter_map(Item::representation).collect();
        of_role.retain(|garment| garment.role() == role);
        for number in 0..count * share / 20 {
            let garment = match of_role.choose(random) {
                Some(&garment) => garment.clone(),
                None => support::garment(model.schema(), role, 0.0, random),
            };
            let item = Item::new(format!("{role}-{number}")).with_representation(garment);
            catalog.insert(item).unwrap();
        }
    }
    Recommender::new(model, catalog).unwrap()
}

/// Seven days, no two of them alike.
fn week() -> PlanOptions {
    let mut week = PlanOptions::new();
    for (occasion, degrees) in [
        (Occasion::Office, 4.0),
        (Occasion::Office, 9.0),
        (Occasion::Office, 12.0),
        (Occasion::Casual, 16.0),
        (Occasion::Evening, 14.0),
        (Occasion::Sport, 18.0),
        (Occasion::Casual, 24.0),
    ] {
        week = week.day(
            Day::new()
                .occasion(occasion)
                .weather(Weather::Celsius(degrees)),
        );
    }
    week
}

/// Ten liked outfits and five disliked garments.
fn taste(shop: &Recommender) -> Taste {
    let mut taste = Taste::new();
    for number in 0..10 {
        let outfit = ["top", "bottom", "shoes"].map(|role| format!("{role}-{number}"));
        taste.like(shop, &outfit).unwrap();
    }
    for number in 10..15 {
        taste.dislike(shop, [&format!("bottom-{number}")]).unwrap();
    }
    taste
}

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let shop = LazyCell::new(|| garments(model, 100_000, &mut support::random(0)));
    let search = Search::best(10);
    let mut group = criterion.benchmark_group("wardrobe");
    for count in [40, 300] {
        let owned = LazyCell::new(|| garments(model, count, &mut support::random(1)));
        let week = week();
        group.bench_function(format!("plan a week from {count}"), |bencher| {
            LazyCell::force(&owned);
            bencher.iter(|| owned.plan(&week, &search).unwrap());
        });
        group.bench_function(format!("pack a week from {count}"), |bencher| {
            LazyCell::force(&owned);
            bencher.iter(|| owned.pack(&week, &search).unwrap());
        });
        group.bench_function(format!("buy from 100,000 for {count}"), |bencher| {
            LazyCell::force(&shop);
            bencher.iter(|| owned.buy(&shop, Day::new(), &search).unwrap());
        });
    }

    let queries: Vec<String> = (0..500).map(|number| format!("top-{number}")).collect();
    for has_taste in [false, true] {
        let name = if has_taste { "with" } else { "without" };
        group.bench_function(format!("query 100,000 {name} a taste"), |bencher| {
            let mut search = search.clone();
            if has_taste {
                search = search.taste(&taste(&shop));
            }
            LazyCell::force(&shop);
            let mut queries = queries.iter().cycle();
            bencher.iter(|| shop.recommend(queries.next().unwrap(), &search).unwrap());
        });
    }
    group.bench_function("like an outfit", |bencher| {
        let taste = taste(&shop);
        bencher.iter(|| {
            taste
                .clone()
                .like(&shop, ["top-20", "bottom-20", "shoes-20"])
        });
    });
    group.finish();
}
