//! The order of a list, and the numbers beside it.

use proptest::prelude::*;
use sartor::{Catalog, Item, QueryVectors, Recommender, Search, Verdict};
use serde_json::Value;

use super::{dot, exact, ids, model, plain, random_shop, scan, shop_of};
use crate::{Scratch, assert_fails, support};

#[test]
fn recommendations_are_exact_singly_in_batches_and_from_threads() {
    let shop = random_shop(1200, 0);
    let tops: Vec<String> = (0..40)
        .map(|number| format!("top-{}", 29 * number))
        .collect();
    let batch = shop.recommend_batch(&tops, &exact()).unwrap();
    assert!(batch.iter().any(|list| list.len() == 10));
    std::thread::scope(|scope| {
        for (top, list) in tops.iter().zip(&batch).step_by(8) {
            assert_eq!(ids(list), scan(&shop, top, |_| true));
            scope.spawn(|| assert_eq!(ids(&shop.recommend(&**top, &exact()).unwrap()), ids(list)));
        }
    });
    assert!(
        shop.recommend("top-0", &Search::best(0))
            .unwrap()
            .is_empty()
    );
    assert_eq!(
        shop.recommend("top-0", &exact().k(usize::MAX).allow_clashes(true))
            .unwrap()
            .len(),
        1200
    );
}

proptest! {
    #![proptest_config(crate::cases(12))]

    #[test]
    fn a_list_is_in_the_order_of_its_numbers_and_holds_no_clash(
        seed: u64,
        k in 1..80usize,
        variety in 0.0..=1.0f32,
    ) {
        let shop = random_shop(60, seed);
        let top = shop.catalog().representation("top-0").unwrap();
        let list = shop.recommend("top-0", &Search::best(k).variety(variety)).unwrap();
        for pair in list.windows(2) {
            prop_assert!(pair[0].score.value >= pair[1].score.value);
            prop_assert!(pair[0].score.verdict >= pair[1].score.verdict);
        }
        for found in &list {
            let score = shop.model().score(top, found.item.representation().unwrap()).unwrap();
            prop_assert!((score.value - found.score.compatibility).abs() < 1e-3);
            prop_assert_eq!(score.verdict, found.score.verdict);
        }
        // Nothing was left out for a worse verdict, or for none.
        let all = shop.recommend("top-0", &super::everything().variety(0.0)).unwrap();
        let verdicts = all.iter().map(|found| found.score.verdict);
        let best: Vec<_> = verdicts.filter(|&own| own != Verdict::Clash).take(k).collect();
        let listed: Vec<_> = list.iter().map(|found| found.score.verdict).collect();
        prop_assert_eq!(listed, best);
    }
}

#[test]
fn one_colour_and_category_does_not_fill_a_list() {
    let mut items = vec![plain("shirt", "white", "shirt")];
    for colour in ["black", "navy", "grey", "blue", "beige"] {
        for number in 0..100 {
            items.push(plain(&format!("{colour} {number}"), colour, "trousers"));
        }
    }
    let shop = shop_of(items);
    let most_of_a_colour = [exact(), Search::best(10)].map(|search| {
        let list = shop.recommend("shirt", &search).unwrap();
        let first_colour = list[0].item.id().split(' ').next().unwrap();
        assert_eq!(list.len(), 10);
        ids(&list)
            .iter()
            .filter(|id| id.starts_with(first_colour))
            .count()
    });
    assert_eq!(most_of_a_colour[0], 10);
    assert!(most_of_a_colour[1] <= 4, "{most_of_a_colour:?}");
}

#[test]
fn a_result_prints_its_number_and_verdict_and_serialises_all_four() {
    let shop = shop_of([
        plain("shirt", "white", "shirt"),
        plain("jeans", "blue", "jeans"),
    ]);
    let found = shop.recommend("shirt", &super::everything()).unwrap()[0];
    let expected = format!("score {:.3}, {}", found.score.value, found.score.verdict);
    assert_eq!(found.score.to_string(), expected);
    let json = serde_json::to_value(found).unwrap();
    for key in ["id", "score", "probability", "verdict", "compatibility"] {
        assert!(json.get(key).is_some(), "{json} lacks {key}");
    }
    assert_eq!(
        serde_json::from_value::<sartor::Match>(json).unwrap(),
        found.into()
    );
}

#[test]
fn an_undescribed_item_does_not_fail_a_batch() {
    let shop = shop_of([
        plain("shirt", "white", "shirt"),
        Item::new("gift card"),
        plain("jeans", "blue", "jeans"),
    ]);
    let all: Vec<&str> = shop.catalog().iter().map(Item::id).collect();
    let lists = shop
        .recommend_batch(all.clone(), &super::everything())
        .unwrap();
    let lists: Vec<_> = lists.iter().map(|list| ids(list)).collect();
    assert_eq!(lists, [vec!["jeans"], vec![], vec!["shirt"]]);
    let mut outcomes = shop.recommend_each(all, &Search::new()).unwrap();
    assert_fails(outcomes.remove(1), &["gift card", "not been described"]);
    assert_fails(shop.recommend_batch(["hat"], &Search::new()), &["hat"]);
    assert_fails(
        Recommender::new(&model(), Catalog::new()),
        &["no described items"],
    );
}

#[test]
fn an_option_that_a_call_cannot_use_is_refused() {
    let shop = random_shop(3, 0);
    assert_fails(
        shop.complete(["top-0"], &Search::new().role("bag")),
        &["role", "complete"],
    );
    assert_fails(
        shop.complete(["top-0"], &Search::new().variety(0.5)),
        &["variety"],
    );
    assert_fails(
        shop.recommend("top-0", &Search::new().keep(0)),
        &["keep", "recommend"],
    );
    assert_fails(
        shop.recommend("top-0", &Search::new().budget(9.0)),
        &["budget"],
    );
    assert_fails(
        shop.similar("top-0", &Search::new().require("bag")),
        &["require"],
    );
    assert_fails(
        shop.recommend("top-0", &Search::new().variety(2.0)),
        &["from 0 to 1"],
    );
}

#[test]
fn exported_vectors_give_the_verdict_and_the_order() {
    let shop = random_shop(50, 0);
    let scratch = Scratch::new();
    shop.export_vectors(scratch.path("vectors")).unwrap();
    let text = std::fs::read_to_string(scratch.path("vectors")).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines.len(), 100);
    assert_eq!(lines[0]["model"], shop.model().fingerprint());
    assert_eq!(lines[0]["id"], "top-0");

    let query: QueryVectors =
        serde_json::from_value(lines[0]["queries"]["bottom"].clone()).unwrap();
    assert_eq!(query, shop.query_vectors("top-0", "bottom").unwrap());
    for found in shop.recommend("top-0", &super::everything()).unwrap() {
        let line = lines
            .iter()
            .find(|line| line["id"] == found.item.id())
            .unwrap();
        let vector: Vec<f32> = serde_json::from_value(line["vector"].clone()).unwrap();
        let product = dot(&query.compatibility, &vector);
        assert_eq!(
            product < query.clash_below,
            found.score.verdict == Verdict::Clash
        );
        assert_eq!(
            product >= query.good_from,
            found.score.verdict == Verdict::Good
        );
    }
}

#[test]
fn an_export_does_not_replace_a_catalogue() {
    let model = model();
    let catalog = support::wardrobe(model.schema(), &["top", "bottom"], 2, 0);
    let scratch = Scratch::new();
    catalog.save(scratch.path("shop.sartor")).unwrap();
    let shop = Recommender::open(scratch.path("shop.sartor"), &model).unwrap();
    assert_fails(
        shop.export_vectors(scratch.path("shop.sartor")),
        &["shop.sartor"],
    );
    assert_eq!(Catalog::load(scratch.path("shop.sartor")).unwrap().len(), 4);
}
