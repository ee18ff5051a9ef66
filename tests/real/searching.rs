//! Lists and looks on a real shop's range, the example programs, and PostgreSQL.

#[cfg(feature = "postgres")]
mod database;
mod examples;
#[path = "../api/searching/server.rs"]
mod server;

use std::collections::HashMap;

use sartor::{Catalog, Found, Item, LooksOptions, Recommender, Search};

use crate::{CLASSIFIER, MANGO, MODEL, at_least, data};

fn shop_of(items: impl Iterator<Item = &'static Item>) -> Recommender {
    Recommender::new(&MODEL, Catalog::from_items(items.cloned()).unwrap()).unwrap()
}

fn has_five_of_a_kind(list: &[Found]) -> bool {
    let mut counts = HashMap::<_, usize>::new();
    for found in list {
        let garment = found.item.representation().unwrap();
        let kind = ["colour", "category"].map(|name| garment.most_likely(name).map(|own| own.0));
        *counts.entry(kind).or_default() += 1;
    }
    counts.values().any(|&count| count >= 5)
}

struct ListFigures {
    /// The share of the stylists' bottoms that are in their top's list.
    recall: f64,
    /// The share of lists with five of one colour and category.
    repetitive: f64,
}

fn list_figures(shop: &Recommender, pairs: &[Vec<String>], search: &Search) -> ListFigures {
    let tops = pairs.iter().map(|pair| &pair[0]);
    let lists = shop.recommend_batch(tops, search).unwrap();
    let mut recalled = 0;
    for (pair, list) in pairs.iter().zip(&lists) {
        recalled += usize::from(list.iter().any(|found| found.item.id() == pair[1]));
    }
    let repetitive = lists.iter().filter(|list| has_five_of_a_kind(list));
    ListFigures {
        recall: recalled as f64 / pairs.len() as f64,
        repetitive: repetitive.count() as f64 / pairs.len() as f64,
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn lists_are_varied_at_no_cost_in_recall() {
    let text = std::fs::read_to_string(data("mango/pairs-valid.csv")).unwrap();
    let rows = text.lines().skip(1);
    let pairs: Vec<Vec<String>> = rows
        .map(|row| row.split(',').map(Into::into).collect())
        .collect();
    let in_pairs = MANGO
        .iter()
        .filter(|item| pairs.iter().flatten().any(|id| id == item.id()));
    for (name, shop) in [
        ("the validation pairs' items", shop_of(in_pairs)),
        ("the whole range", shop_of(MANGO.iter())),
    ] {
        let varied = list_figures(&shop, &pairs, &Search::best(10));
        let exact = list_figures(&shop, &pairs, &Search::best(10).variety(0.0));
        println!(
            "Among {name}, unvaried lists have a Recall@10 of {:.4},",
            exact.recall
        );
        println!("and {:.4} of them hold five of a kind.", exact.repetitive);
        at_least("Recall@10", varied.recall, exact.recall - 0.01);
        at_least("lists without five of a kind", 1.0 - varied.repetitive, 0.9);
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn looks_are_spread_over_the_range() {
    for stride in [1, 11] {
        let shop = shop_of(MANGO.iter().step_by(stride));
        let coverage = shop
            .looks(&LooksOptions::new())
            .unwrap()
            .coverage(shop.catalog());
        println!("{coverage}");
        assert!(coverage.with_looks * 100 >= coverage.items * 97);
        assert!(coverage.commonest_share <= 0.03);
        assert!(coverage.shown.values().all(|&share| share >= 0.6));
    }
}

#[test]
#[ignore = "needs SARTOR_DATA and the encoder"]
fn words_find_what_they_describe() {
    let shop = shop_of(MANGO.iter());
    let mut right = 0;
    // The last word of each is a second name that the classifier has for such a colour.
    let phrases = [
        ["red", "dress", "burgundy"],
        ["black", "boots", "charcoal"],
        ["white", "shirt", "cream"],
        ["blue", "jeans", "navy"],
        ["green", "skirt", "olive"],
        ["pink", "blazer", "fuchsia"],
    ];
    for [colour, category, near_colour] in phrases {
        let words = format!("{colour} {category}");
        let found = shop.search_words(CLASSIFIER.encoder(), &words, &Search::best(5));
        for found in found.unwrap() {
            let garment = found.item.representation().unwrap();
            let (its_colour, _) = garment.most_likely("colour").unwrap();
            let (its_category, _) = garment.most_likely("category").unwrap();
            let has_colour = its_colour.contains(colour) || its_colour == near_colour;
            right += usize::from(has_colour && its_category.contains(category));
        }
    }
    at_least(
        "results with the colour and the category",
        right as f64 / 30.0,
        0.7,
    );
}
