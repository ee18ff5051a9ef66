//! Photos of whole people, against single garments. The street photos come from `SARTOR_DATA`, and
//! without it they are left out.

use std::cell::LazyCell;
use std::path::PathBuf;

use criterion::Criterion;
use sartor::{AttributeClassifier, CompatibilityModel, MaskedPhoto, cpu};

use crate::support;

/// How many street photos one iteration reads.
const PHOTOS: usize = 8;

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let classifier = LazyCell::new(|| AttributeClassifier::pretrained(&cpu()).unwrap());
    let packshot = support::path("assets/samples/navy-blazer.jpg");
    criterion.bench_function("people/packshot, encoded only", |bencher| {
        let encoder = classifier.encoder();
        bencher.iter(|| encoder.embed(&packshot).unwrap());
    });
    criterion.bench_function("people/packshot, described", |bencher| {
        let classifier = &*classifier;
        bencher.iter(|| classifier.describe(&packshot).unwrap());
    });

    let Some(data) = std::env::var_os("SARTOR_DATA").map(PathBuf::from) else {
        return;
    };
    criterion.bench_function(&format!("people/outfits/{PHOTOS}"), |bencher| {
        let table = data.join("street/photos-valid.csv");
        let people = MaskedPhoto::read_table(table, data.join("street/labels.csv")).unwrap();
        let classifier = &*classifier;
        bencher.iter(|| {
            for person in &people[..PHOTOS] {
                classifier.score_outfit(person.photo(), model).unwrap();
            }
        });
    });
}
