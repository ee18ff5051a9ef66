//! Reading, saving and training, at sizes that show how they grow.

use std::cell::LazyCell;

use criterion::Criterion;
use rand::RngExt;
use sartor::{Catalog, CompatibilityModel, Pairings, Recommender, TrainOptions, cpu};

use crate::support;

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let folder = tempfile::tempdir().unwrap();
    let (table, saved) = (
        folder.path().join("items.csv"),
        folder.path().join("items.sartor"),
    );
    for items in [1000, 10_000, 100_000] {
        let catalog =
            LazyCell::new(|| support::wardrobe(model.schema(), &["top", "bottom"], items / 2, 0));
        criterion.bench_function(&format!("read_table/{items}"), |bencher| {
            let rows = (0..items).map(|number| {
                format!("{number},{number}.jpg,Shirts,Navy,Oxford shirt {number},39.90\n")
            });
            std::fs::write(
                &table,
                String::from("id,image,category,colour,name,price\n") + &String::from_iter(rows),
            )
            .unwrap();
            bencher.iter(|| Catalog::open(&table).unwrap());
        });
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
                criterion::BatchSize::PerIteration,
            );
        });
        criterion.bench_function(&format!("train_one_epoch/{items}"), |bencher| {
            let (catalog, mut random, mut options) =
                (&*catalog, support::random(0), TrainOptions::default());
            let mut id = |role| format!("{role}-{}", random.random_range(..items / 2));
            let pairs = Pairings::from_pairs((0..items).map(|_| (id("top"), id("bottom"))));
            options.epochs = 1;
            bencher.iter(|| sartor::train(catalog, &pairs, &options, &cpu()).unwrap());
        });
    }
}
