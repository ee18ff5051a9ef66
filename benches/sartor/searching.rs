//! Recommendations, replacements and completion.
//!
//! Garments are random, unless `SARTOR_CATALOG` names a saved catalogue to make them from.

use std::cell::LazyCell;

use criterion::Criterion;
use rand::RngExt;
use rand::seq::IndexedRandom;
use sartor::{Catalog, CompatibilityModel, Item, Recommender, Search, SemanticRepresentation};

use crate::support;

/// As [`support::wardrobe`]. From a real catalogue, each is a real garment with a little of another.
fn garments(model: &CompatibilityModel, roles: &[&str], each: usize) -> Catalog {
    let Some(path) = std::env::var_os("SARTOR_CATALOG") else {
        return support::wardrobe(model.schema(), roles, each, 0);
    };
    let (real, mut random, mut catalog) = (
        Catalog::load(path).unwrap(),
        support::random(0),
        Catalog::new(),
    );
    for role in roles {
        let real: Vec<_> = real
            .iter()
            .filter_map(Item::representation)
            .filter(|garment| garment.role() == *role)
            .collect();
        for number in 0..each {
            let ([own, other], share) = (
                [(); 2].map(|()| real.choose(&mut random).unwrap().as_slice()),
                random.random_range(0.0..0.3f32),
            );
            let values = own
                .iter()
                .zip(other)
                .map(|(own, other)| own + share * (other - own))
                .collect();
            let garment =
                SemanticRepresentation::from_values(model.schema(), role, values).unwrap();
            catalog
                .insert(Item::new(format!("{role}-{number}")).with_representation(garment))
                .unwrap();
        }
    }
    catalog
}

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let tops = garments(model, &["top"], 256);
    let (tops, search) = (
        Vec::from_iter(tops.iter().filter_map(Item::representation)),
        Search::best(10),
    );
    let mut queries = tops.iter().copied().cycle();
    for items in [100, 10_000, 1_000_000] {
        let shop =
            LazyCell::new(|| Recommender::new(model, garments(model, &["bottom"], items)).unwrap());
        for (name, search) in [
            ("recommend", search.clone()),
            ("recommend_filtered", search.clone().having("colour", "red")),
        ] {
            criterion.bench_function(&format!("{name}/{items}/1"), |bencher| {
                let shop = &*shop;
                bencher.iter(|| shop.recommend(queries.next().unwrap(), &search).unwrap());
            });
        }
        criterion.bench_function(&format!("recommend/{items}/256"), |bencher| {
            let shop = &*shop;
            bencher.iter(|| shop.recommend_batch(tops.iter().copied(), &search).unwrap());
        });
    }
    for items in [100, 10_000, 100_000] {
        let shop = LazyCell::new(|| {
            Recommender::new(
                model,
                garments(
                    model,
                    &["top", "bottom", "outerwear", "shoes", "bag"],
                    items / 5,
                ),
            )
            .unwrap()
        });
        criterion.bench_function(&format!("suggest/{items}"), |bencher| {
            let shop = &*shop;
            bencher.iter(|| {
                shop.suggest(queries.next().unwrap(), "bottom-0", &search)
                    .unwrap()
            });
        });
        for given in [1, 0] {
            criterion.bench_function(&format!("complete/{items}/from {given}"), |bencher| {
                let shop = &*shop;
                bencher.iter(|| {
                    shop.complete(queries.by_ref().take(given), &Search::best(3))
                        .unwrap()
                });
            });
        }
    }
}
