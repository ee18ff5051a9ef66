//! Looks for a whole catalogue.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use sartor::{Cancel, Item, ItemLooks, LooksOptions, Search, Verdict};

use super::{garments, wardrobe};
use crate::searching::{plain, shop_of};
use crate::{Scratch, assert_fails};

#[test]
fn every_item_gets_its_looks_and_the_range_is_spread() {
    let shop = wardrobe(50, 0);
    let done = Arc::new(AtomicU64::new(0));
    let counter = done.clone();
    let options = LooksOptions::new().progress(move |progress| {
        counter.store(progress.done, Ordering::Relaxed);
    });
    let looks = shop.looks(&options).unwrap();
    assert_eq!(done.load(Ordering::Relaxed), 300);
    assert_eq!(looks, shop.looks(&options).unwrap());

    for (entry, item) in looks.items.iter().zip(shop.catalog()) {
        assert_eq!(entry.id, item.id());
        assert_eq!(entry.looks.is_empty(), entry.reason.is_some());
        assert!(
            entry
                .looks
                .is_sorted_by(|a, b| a.score.value >= b.score.value)
        );
        for look in &entry.looks {
            assert!(!look.items.contains(&entry.id));
            let outfit = [look.items.clone(), vec![entry.id.clone()]].concat();
            let score = shop.model().score_outfit(garments(shop.catalog(), &outfit));
            assert_ne!(score.unwrap().verdict, Verdict::Clash);
        }
    }
    let spread = looks.coverage(shop.catalog());
    let unspread = shop.looks(&LooksOptions::new().spread(0.0)).unwrap();
    assert!(spread.with_looks > 250, "{spread}");
    assert!(spread.commonest_share < unspread.coverage(shop.catalog()).commonest_share);
}

#[test]
fn looks_are_saved_as_lines_with_the_reason_for_any_gap() {
    let shop = shop_of([
        plain("shirt", "white", "shirt"),
        plain("jeans", "blue", "jeans"),
        Item::new("gift card"),
    ]);
    let options = LooksOptions::new().search(Search::best(3).allow_clashes(true));
    let scratch = Scratch::new();
    shop.looks(&options)
        .unwrap()
        .save(scratch.path("looks.jsonl"))
        .unwrap();
    let text = std::fs::read_to_string(scratch.path("looks.jsonl")).unwrap();
    let lines = text.lines().map(|line| serde_json::from_str(line).unwrap());
    let lines: Vec<ItemLooks> = lines.collect();
    assert_eq!(lines[0].looks[0].items, ["jeans"]);
    assert_eq!(lines[1].looks[0].items, ["shirt"]);
    assert_eq!(
        lines[2].reason.as_deref(),
        Some("it has not been described")
    );
}

#[test]
fn looks_can_be_cancelled_and_refuse_a_bad_search() {
    let shop = wardrobe(3, 0);
    let cancel = Cancel::new();
    cancel.cancel();
    assert_fails(
        shop.looks(&LooksOptions::new().cancel(cancel)),
        &["cancelled"],
    );
    let misspelt = LooksOptions::new().search(Search::new().having("stok", "yes"));
    assert_fails(shop.looks(&misspelt), &["stok"]);
}
