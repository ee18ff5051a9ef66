//! Scores and explanations.

use criterion::Criterion;
use sartor::{CompatibilityModel, SemanticRepresentation};

use crate::support;

const OUTFITS: usize = 1000;

/// Random garments of one role, one for each outfit.
fn garments(model: &CompatibilityModel, role: &str) -> Vec<SemanticRepresentation> {
    let mut random = support::random(role.len() as u64);
    let mut garments = Vec::new();
    for _ in 0..OUTFITS {
        garments.push(support::garment(model.schema(), role, 0.0, &mut random));
    }
    garments
}

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let tops = garments(model, "top");
    let bottoms = garments(model, "bottom");
    let shoes = garments(model, "shoes");
    let coats = garments(model, "outerwear");
    let mut numbers = (0..OUTFITS).cycle();

    criterion.bench_function("score", |bencher| {
        bencher.iter(|| {
            let number = numbers.next().unwrap();
            model.score(&tops[number], &bottoms[number]).unwrap()
        })
    });
    criterion.bench_function("explain", |bencher| {
        bencher.iter(|| {
            let number = numbers.next().unwrap();
            model.explain(&tops[number], &bottoms[number]).unwrap()
        })
    });
    criterion.bench_function("explain_outfit", |bencher| {
        bencher.iter(|| {
            let number = numbers.next().unwrap();
            let outfit = [
                &tops[number],
                &bottoms[number],
                &shoes[number],
                &coats[number],
            ];
            model.explain_outfit(outfit).unwrap()
        })
    });
    for side in [10, OUTFITS] {
        criterion.bench_function(&format!("score_matrix/{side}"), |bencher| {
            bencher.iter(|| model.score_matrix(&tops[..side], &bottoms[..side]).unwrap())
        });
    }
}
