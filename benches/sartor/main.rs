//! Benchmarks of the public calls. Name some to run only those: `cargo bench -- recommend`.
//!
//! Inputs are made only for the benchmarks that run.

mod catalogues;
mod importing;
mod people;
mod photos;
mod scoring;
mod searching;
#[path = "../../tests/support/mod.rs"]
mod support;
mod wardrobe;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let quick = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_secs(1))
        .measurement_time(Duration::from_secs(2));
    let mut criterion = quick.configure_from_args();
    let model = sartor::CompatibilityModel::pretrained(&sartor::cpu()).unwrap();
    photos::run(&mut criterion);
    scoring::run(&mut criterion, &model);
    searching::run(&mut criterion, &model);
    catalogues::run(&mut criterion, &model);
    importing::run(&mut criterion, &model);
    people::run(&mut criterion, &model);
    wardrobe::run(&mut criterion, &model);
    criterion.final_summary();
}
