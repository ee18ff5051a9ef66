//! Recommendations, filters, replacements, completion and similar items.
//!
//! Garments are random, unless `SARTOR_CATALOG` names a saved catalogue to make them from. The
//! runs of `long` take too long to repeat, so each runs once, and only if it is named in full.

mod long;
#[path = "../../tests/api/searching/server.rs"]
mod server;

use std::cell::LazyCell;

use criterion::Criterion;
use rand::RngExt;
use rand::seq::IndexedRandom;
use sartor::{
    Audience, Catalog, CompatibilityModel, Facts, Item, Price, Recommender, Search,
    SemanticRepresentation, Size, Stock,
};

use crate::support;

const ROLES: [&str; 5] = ["top", "bottom", "outerwear", "shoes", "bag"];

/// As [`support::wardrobe`]. From a real catalogue, each is a real garment with a little of another.
fn garments(model: &CompatibilityModel, roles: &[&str], each: usize) -> Catalog {
    let Some(path) = std::env::var_os("SARTOR_CATALOG") else {
        return support::wardrobe(model.schema(), roles, each, 0);
    };
    let real = Catalog::load(path).unwrap();
    let mut random = support::random(0);
    let mut catalog = Catalog::new();
    for role in roles {
        let mut of_role: Vec<_> = real.iter().filter_map(Item::representation).collect();
        of_role.retain(|garment| garment.role() == *role);
        for number in 0..each {
            let own = of_role.choose(&mut random).unwrap();
            let other = of_role.choose(&mut random).unwrap();
            let garment = blend(own, other, random.random_range(0.0..0.3));
            let item = Item::new(format!("{role}-{number}")).with_representation(garment);
            catalog.insert(item).unwrap();
        }
    }
    catalog
}

fn blend(
    own: &SemanticRepresentation,
    other: &SemanticRepresentation,
    share: f32,
) -> SemanticRepresentation {
    let mut values = own.as_slice().to_vec();
    for (value, other) in values.iter_mut().zip(other.as_slice()) {
        *value += share * (other - *value);
    }
    SemanticRepresentation::from_values(own.schema(), own.role(), values).unwrap()
}

/// A shop's range in five roles, with audiences, 500 brands, and three sizes with prices and stock.
fn range(model: &CompatibilityModel, items: usize) -> Catalog {
    let mut random = support::random(1);
    let mut catalog = Catalog::new();
    for item in &garments(model, &ROLES, items / ROLES.len()) {
        let audiences = [Audience::WOMEN, Audience::WOMEN, Audience::MEN];
        let mut facts = Facts::new().audience(*audiences.choose(&mut random).unwrap());
        let price = Price::new(f64::from(random.random_range(10..200)), "EUR");
        for name in ["S", "M", "L"] {
            let stock = [Stock::InStock, Stock::SoldOut][usize::from(random.random_bool(0.3))];
            facts = facts.with_size(Size::new().name(name).price(price.clone()).stock(stock));
        }
        let brand = format!("brand {}", random.random_range(0..500));
        catalog
            .insert(item.clone().with_facts(facts).with_metadata("brand", brand))
            .unwrap();
    }
    catalog
}

/// The ids of a hundred tops of a [`range`], over and over.
fn top_ids(items: usize) -> impl Iterator<Item = String> {
    let numbers = 0..(items / ROLES.len()).min(100);
    numbers.map(|number| format!("top-{number}")).cycle()
}

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    for items in [100, 10_000, 1_000_000] {
        one_shelf(criterion, model, items);
    }
    for items in [100, 10_000, 100_000] {
        whole_shop(criterion, model, items);
    }
    long::run(model);
}

/// The exact top 10 of one role, which is what the comparison with FAISS times, and the default.
fn one_shelf(criterion: &mut Criterion, model: &CompatibilityModel, items: usize) {
    let tops = LazyCell::new(|| garments(model, &["top"], 256));
    let shop =
        LazyCell::new(|| Recommender::new(model, garments(model, &["bottom"], items)).unwrap());
    let any_item = Search::best(10).allow_unavailable(true);
    let searches = [
        ("recommend", any_item.clone().variety(0.0)),
        ("recommend_varied", any_item),
    ];
    for (name, search) in searches {
        criterion.bench_function(&format!("{name}/{items}/1"), |bencher| {
            let shop = &*shop;
            let mut queries = tops.iter().filter_map(Item::representation).cycle();
            bencher.iter(|| shop.recommend(queries.next().unwrap(), &search).unwrap());
        });
        criterion.bench_function(&format!("{name}/{items}/256"), |bencher| {
            let shop = &*shop;
            let queries: Vec<_> = tops.iter().filter_map(Item::representation).collect();
            bencher.iter(|| {
                shop.recommend_batch(queries.iter().copied(), &search)
                    .unwrap()
            });
        });
    }
}

fn whole_shop(criterion: &mut Criterion, model: &CompatibilityModel, items: usize) {
    let shop = LazyCell::new(|| Recommender::new(model, range(model, items)).unwrap());
    let mut tops = top_ids(items);
    let filters: [(&str, &[&str]); 6] = [
        ("none", &[]),
        ("colour", &["colour=red"]),
        ("price", &["price<50"]),
        ("size and price", &["size=M", "price<50"]),
        ("brand", &["brand=brand 7"]),
        ("nothing passes", &["brand=none"]),
    ];
    for (name, conditions) in filters {
        let mut search = Search::best(10);
        for condition in conditions {
            search = search.condition(condition.parse().unwrap());
        }
        criterion.bench_function(&format!("filter/{items}/recommend/{name}"), |bencher| {
            let shop = &*shop;
            bencher.iter(|| shop.recommend(&tops.next().unwrap(), &search).unwrap());
        });
        let search = search.k(3);
        criterion.bench_function(&format!("filter/{items}/complete/{name}"), |bencher| {
            let shop = &*shop;
            bencher.iter(|| shop.complete([&tops.next().unwrap()], &search).unwrap());
        });
    }
    criterion.bench_function(&format!("filter/{items}/complete/budget"), |bencher| {
        let shop = &*shop;
        let search = Search::best(3).budget(300.0);
        bencher.iter(|| shop.complete([&tops.next().unwrap()], &search).unwrap());
    });
    criterion.bench_function(&format!("complete/{items}/from nothing"), |bencher| {
        let shop = &*shop;
        bencher.iter(|| shop.complete([""; 0], &Search::best(3)).unwrap());
    });
    criterion.bench_function(&format!("suggest/{items}"), |bencher| {
        let shop = &*shop;
        let search = Search::best(10);
        bencher.iter(|| {
            shop.suggest(&tops.next().unwrap(), "bottom-0", &search)
                .unwrap()
        });
    });
    criterion.bench_function(&format!("similar/{items}"), |bencher| {
        let shop = &*shop;
        bencher.iter(|| {
            shop.similar(&tops.next().unwrap(), &Search::best(10))
                .unwrap()
        });
    });
}
