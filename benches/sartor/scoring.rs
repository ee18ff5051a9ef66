//! Scores and explanations.

use criterion::Criterion;
use sartor::CompatibilityModel;

use crate::support;

pub fn run(criterion: &mut Criterion, model: &CompatibilityModel) {
    let mut random = support::random(0);
    let mut garments = |role| {
        Vec::from_iter((0..1000).map(|_| support::garment(model.schema(), role, 0.0, &mut random)))
    };
    let [tops, bottoms, shoes, bags] = ["top", "bottom", "shoes", "bag"].map(&mut garments);
    let mut numbers = (0..tops.len()).cycle();
    let mut next = || {
        numbers
            .next()
            .map(|number| [&tops, &bottoms, &shoes, &bags].map(|garments| &garments[number]))
            .unwrap()
    };

    criterion.bench_function("score", |bencher| {
        bencher.iter(|| Some(next()).map(|[top, bottom, ..]| model.score(top, bottom).unwrap()))
    });
    criterion.bench_function("explain", |bencher| {
        bencher.iter(|| Some(next()).map(|[top, bottom, ..]| model.explain(top, bottom).unwrap()))
    });
    criterion.bench_function("explain_outfit", |bencher| {
        bencher.iter(|| model.explain_outfit(next()).unwrap())
    });
    for side in [10, 1000] {
        criterion.bench_function(&format!("score_matrix/{side}"), |bencher| {
            bencher.iter(|| model.score_matrix(&tops[..side], &bottoms[..side]).unwrap())
        });
    }
}
