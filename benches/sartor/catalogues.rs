//! Reading, describing, saving and training, at sizes that show how they grow.

use std::cell::LazyCell;
use std::fmt::Write;
use std::path::Path;

use criterion::{BatchSize, Criterion};
use rand::RngExt;
use sartor::{Catalog, CompatibilityModel, Pairings, Recommender, TrainOptions, cpu};

use crate::support;

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let folder = tempfile::tempdir().unwrap();
    for items in [1000, 10_000, 100_000] {
        tables(criterion, folder.path(), items);
        described(criterion, model, folder.path(), items);
    }
}

fn tables(criterion: &mut Criterion, folder: &Path, items: usize) {
    let table = folder.join("items.csv");
    criterion.bench_function(&format!("read_table/{items}"), |bencher| {
        write_products(&table, items);
        bencher.iter(|| Catalog::open(&table).unwrap());
    });
    criterion.bench_function(&format!("read_orders/{items}"), |bencher| {
        write_products(&table, items);
        let catalog = Catalog::open(&table).unwrap();
        let orders = folder.join("orders.csv");
        write_orders(&orders, items);
        bencher.iter(|| Pairings::read(&orders, &catalog).unwrap());
    });
}

fn write_products(path: &Path, items: usize) {
    let mut text = String::from("id,image,category,colour,name,price\n");
    for number in 0..items {
        writeln!(
            text,
            "{number},{number}.jpg,Shirts,Navy,Oxford shirt {number},39.90"
        )
        .unwrap();
    }
    std::fs::write(path, text).unwrap();
}

/// A line for each product, three to an order. Every other line has only the product's name.
fn write_orders(path: &Path, items: usize) {
    let mut text = String::from("Name,Financial Status,Lineitem name,Lineitem sku\n");
    for number in 0..items {
        let sku = if number % 2 == 0 {
            number.to_string()
        } else {
            String::new()
        };
        writeln!(text, "#{},paid,Oxford shirt {number} - M,{sku}", number / 3).unwrap();
    }
    std::fs::write(path, text).unwrap();
}

fn described(criterion: &mut Criterion, model: &CompatibilityModel, folder: &Path, items: usize) {
    let saved = folder.join("items.sartor");
    let catalog =
        LazyCell::new(|| support::wardrobe(model.schema(), &["top", "bottom"], items / 2, 0));
    criterion.bench_function(&format!("save/{items}"), |bencher| {
        let catalog = &*catalog;
        bencher.iter(|| catalog.save(&saved).unwrap());
    });
    criterion.bench_function(&format!("load/{items}"), |bencher| {
        catalog.save(&saved).unwrap();
        bencher.iter(|| Catalog::load(&saved).unwrap());
    });
    criterion.bench_function(&format!("index/{items}"), |bencher| {
        bencher.iter_batched(
            || catalog.clone(),
            |catalog| Recommender::new(model, catalog).unwrap(),
            BatchSize::PerIteration,
        );
    });
    criterion.bench_function(&format!("train_one_epoch/{items}"), |bencher| {
        let catalog = &*catalog;
        let pairs = random_pairs(items);
        let mut options = TrainOptions::default();
        options.epochs = 1;
        bencher.iter(|| sartor::train(catalog, &pairs, &options, &cpu()).unwrap());
    });
}

/// As many pairs as there are items.
fn random_pairs(items: usize) -> Pairings {
    let mut random = support::random(0);
    let mut pairs = Vec::new();
    for _ in 0..items {
        let top = format!("top-{}", random.random_range(..items / 2));
        let bottom = format!("bottom-{}", random.random_range(..items / 2));
        pairs.push((top, bottom));
    }
    Pairings::from_pairs(pairs)
}
