//! Recommendations and replacements.

use std::collections::HashSet;

use sartor::{Catalog, CompatibilityModel, Found, Item, Recommender, Search, cpu};

use crate::planted::{self, MODELS};
use crate::{Scratch, assert_fails, support};

fn shop() -> (CompatibilityModel, Recommender) {
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    let shop = Recommender::new(
        &model,
        support::wardrobe(model.schema(), &["top", "bottom"], 1200, 0),
    )
    .unwrap();
    (model, shop)
}

fn ids<'a>(found: &[Found<'a>]) -> Vec<&'a str> {
    found.iter().map(|found| found.item.id()).collect()
}

/// The best ten of another role that `keep` accepts, by scoring every item.
fn scan<'a>(
    model: &CompatibilityModel,
    catalog: &'a Catalog,
    query: &str,
    keep: impl Fn(&Item) -> bool,
) -> Vec<&'a str> {
    let query = catalog.representation(query).unwrap();
    let others = catalog
        .iter()
        .filter(|item| item.representation().unwrap().role() != query.role() && keep(item));
    let mut scores: Vec<_> = others
        .map(|item| {
            (
                model
                    .score(query, item.representation().unwrap())
                    .unwrap()
                    .value,
                item.id(),
            )
        })
        .collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    scores.into_iter().take(10).map(|(_, id)| id).collect()
}

#[test]
fn recommendations_are_exact_singly_in_batches_and_from_threads() {
    let ((model, shop), queries) = (shop(), ["top-0", "bottom-5", "top-1100"]);
    let batch = shop.recommend_batch(queries, &Search::best(10)).unwrap();
    std::thread::scope(|scope| {
        for (query, found) in queries.into_iter().zip(&batch) {
            assert_eq!(ids(found), scan(&model, shop.catalog(), query, |_| true));
            let shop = &shop;
            scope.spawn(move || {
                assert_eq!(
                    ids(&shop.recommend(query, &Search::best(10)).unwrap()),
                    ids(found)
                )
            });
        }
    });
    assert_eq!(
        [0, usize::MAX].map(|k| shop.recommend("top-0", &Search::best(k)).unwrap().len()),
        [0, 1200]
    );
}

#[test]
fn every_filter_holds() {
    let (model, shop) = shop();
    let search = Search::best(10)
        .having("Color", "black|NAVY")
        .having("stock", "yes")
        .same("department")
        .filter(|item| !item.id().ends_with('1'));
    let keep = |item: &Item| {
        ["black", "navy"].contains(
            &item
                .representation()
                .unwrap()
                .most_likely("colour")
                .unwrap()
                .0,
        ) && [item.metadata("stock"), item.metadata("department")] == [Some("yes"), Some("men")]
            && !item.id().ends_with('1')
    };
    assert_eq!(
        ids(&shop.recommend("top-1", &search).unwrap()),
        scan(&model, shop.catalog(), "top-1", keep)
    );
    assert_fails(
        shop.recommend("top-1", &Search::best(1).having("stok", "yes")),
        &["stok", "stock"],
    );
    assert_fails(
        shop.recommend("top-1", &Search::best(1).having("colour", "puce")),
        &["puce"],
    );
    assert_fails(shop.recommend("hat", &Search::best(1)), &["hat"]);
    assert_fails(
        Recommender::new(&model, Catalog::new()),
        &["no described items"],
    );
}

#[test]
fn items_come_and_go_without_a_rebuild() {
    let (model, mut shop) = shop();
    let best = scan(&model, shop.catalog(), "top-0", |_| true)[0].to_string();
    let removed = [&best, "top-7", "bottom-1198"].map(|id| shop.remove(id).unwrap());
    assert_eq!(
        ids(&shop.recommend("top-0", &Search::best(10)).unwrap()),
        scan(&model, shop.catalog(), "top-0", |_| true)
    );
    removed
        .iter()
        .for_each(|item| shop.insert(item.clone()).unwrap());
    assert_eq!(
        ids(&shop.recommend("top-0", &Search::best(1)).unwrap()),
        [&best]
    );
    assert_eq!(
        ids(&shop.recommend(&best, &Search::best(10)).unwrap()),
        scan(&model, shop.catalog(), &best, |_| true)
    );
    assert_fails(shop.insert(removed[0].clone()), &["already"]);
}

#[test]
fn variety_spreads_the_lists_over_more_items() {
    let ((_, shop), tops) = (
        shop(),
        Vec::from_iter((0..200).map(|number| format!("top-{number}"))),
    );
    let covered = |variety| {
        shop.recommend_batch(&tops, &Search::best(5).variety(variety))
            .unwrap()
            .iter()
            .flat_map(|found| ids(found))
            .collect::<HashSet<_>>()
            .len()
    };
    assert!(
        covered(1.0) > covered(0.0) * 11 / 10,
        "{} against {}",
        covered(1.0),
        covered(0.0)
    );
}

#[test]
fn suggestions_make_the_change_stay_close_and_score_higher() {
    let shop = Recommender::new(&MODELS[0], planted::catalog(1)).unwrap();
    for [top, good, bad] in planted::triplets(30, 1) {
        let suggestions = shop.suggest(&top, &bad, &Search::best(3).keep(0)).unwrap();
        let [kept, replaced] = [&top, &bad].map(|id| shop.catalog().representation(id).unwrap());
        assert_eq!(suggestions.alternatives.len(), 3);
        for Found { item, score, .. } in &suggestions.alternatives {
            assert_eq!(
                item.representation().unwrap().most_likely("season"),
                kept.most_likely("season")
            );
            assert!(
                *score
                    == MODELS[0]
                        .score(kept, item.representation().unwrap())
                        .unwrap()
                    && score.value > suggestions.score.value
            );
        }
        let closest = suggestions.alternatives[0].item.representation().unwrap();
        assert!(
            ["colour", "pattern"]
                .iter()
                .any(|name| closest.most_likely(name) == replaced.most_likely(name))
        );
        assert!(
            shop.suggest(&top, &good, &Search::best(3))
                .unwrap()
                .alternatives
                .is_empty()
        );
        assert!(
            shop.suggest(&top, &bad, &Search::best(3).filter(|_| false))
                .unwrap()
                .alternatives
                .is_empty()
        );
    }
}

#[test]
fn exported_vectors_give_the_score() {
    let ((model, shop), scratch) = (shop(), Scratch::new());
    shop.export_vectors(scratch.path("vectors")).unwrap();
    let lines: Vec<serde_json::Value> = std::fs::read_to_string(scratch.path("vectors"))
        .unwrap()
        .lines()
        .map(|line| line.parse().unwrap())
        .collect();
    let [top, bottom] = [&lines[3], &lines[2000]];
    let vector = |line: &serde_json::Value| {
        serde_json::from_value::<Vec<f32>>(line["vector"].clone()).unwrap()
    };
    let [first, second] = [top, bottom].map(|line| {
        shop.catalog()
            .representation(line["id"].as_str().unwrap())
            .unwrap()
    });
    let product: f32 = vector(top)
        .iter()
        .zip(vector(bottom))
        .map(|(a, b)| a * b)
        .sum();
    assert!((product - model.score(first, second).unwrap().value).abs() < 1e-5);
    assert_eq!(
        (lines.len(), top["model"].as_str()),
        (2400, Some(&*model.fingerprint()))
    );
}
