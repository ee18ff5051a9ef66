//! Items and stock that change while the catalogue is searched.

use std::sync::{RwLock, mpsc};
use std::time::Duration;

use proptest::prelude::*;
use rayon::prelude::*;
use sartor::{Facts, Item, Recommender, Search, Stock};

use super::{everything, exact, ids, plain, random_shop, scan, shop_of, size, sorted_ids};
use crate::assert_fails;

proptest! {
    #![proptest_config(crate::cases(8))]

    #[test]
    fn a_changed_catalogue_answers_as_a_rebuilt_one_does(
        seed: u64,
        changes in prop::collection::vec((0..3u8, 0..70usize), 1..40),
    ) {
        let mut shop = random_shop(70, seed);
        let spares = random_shop(70, seed.wrapping_add(1));
        let search = everything().having("stock", "yes").same("department");
        // These build the indexes that the changes then have to keep up.
        shop.recommend("top-0", &search).unwrap();
        shop.similar("bottom-0", &Search::new()).unwrap();
        for (change, number) in changes {
            let id = format!("bottom-{number}");
            match change {
                0 => _ = shop.remove(&id),
                1 => _ = shop.upsert(spares.catalog().get(&id).unwrap().clone()).unwrap(),
                _ => _ = shop.set_stock(&id, None, Stock::SoldOut),
            }
        }
        let rebuilt = Recommender::new(shop.model(), shop.catalog().clone()).unwrap();
        let found = shop.recommend("top-0", &search).unwrap();
        prop_assert!(!found.is_empty());
        prop_assert_eq!(ids(&found), ids(&rebuilt.recommend("top-0", &search).unwrap()));
        let garment = spares.catalog().representation("bottom-3").unwrap();
        prop_assert_eq!(
            ids(&shop.similar(garment, &Search::new()).unwrap()),
            ids(&rebuilt.similar(garment, &Search::new()).unwrap())
        );
    }
}

#[test]
fn items_come_and_go_without_a_rebuild() {
    let mut shop = random_shop(1200, 0);
    let best = scan(&shop, "top-0", |_| true)[0].to_string();
    let removed = [&best, "top-7", "bottom-1198"].map(|id| shop.remove(id).unwrap());
    assert_eq!(
        ids(&shop.recommend("top-0", &exact()).unwrap()),
        scan(&shop, "top-0", |_| true)
    );
    for item in &removed {
        shop.insert(item.clone()).unwrap();
    }
    assert_eq!(ids(&shop.recommend("top-0", &exact()).unwrap())[0], best);
    assert_fails(shop.insert(removed[0].clone()), &["already"]);
    assert_fails(shop.upsert(Item::new("top-7")), &["not been described"]);
    assert!(shop.recommend("top-7", &exact()).is_ok());
}

#[test]
fn the_stock_of_one_size_can_be_set() {
    let facts = Facts::new()
        .with_size(size("S", 9.0, Stock::InStock))
        .with_size(size("M", 9.0, Stock::InStock));
    let mut shop = shop_of([
        plain("shirt", "white", "shirt"),
        plain("jeans", "blue", "jeans").with_facts(facts),
    ]);
    let in_medium = everything().having("size", "M");
    assert_eq!(sorted_ids(&shop, "shirt", &in_medium), ["jeans"]);
    shop.set_stock("jeans", Some("M"), Stock::SoldOut).unwrap();
    assert!(sorted_ids(&shop, "shirt", &in_medium).is_empty());
    assert_eq!(sorted_ids(&shop, "shirt", &everything()), ["jeans"]);
    assert_fails(
        shop.set_stock("jeans", Some("XL"), Stock::SoldOut),
        &["XL", "S, M"],
    );
    assert_fails(shop.set_stock("hat", None, Stock::SoldOut), &["hat"]);
}

#[test]
fn rayon_workers_can_share_a_locked_recommender() {
    let (finished, has_finished) = mpsc::channel();
    std::thread::spawn(move || {
        let shop = RwLock::new(random_shop(2100, 0));
        let tops: Vec<String> = (0..64).map(|number| format!("top-{number}")).collect();
        (0..120).into_par_iter().with_max_len(1).for_each(|number| {
            if number % 3 == 0 {
                let mut shop = shop.write().unwrap();
                let item = shop.remove("bottom-5").unwrap();
                shop.insert(item).unwrap();
            } else {
                shop.read()
                    .unwrap()
                    .recommend_batch(&tops, &exact())
                    .unwrap();
            }
        });
        finished.send(()).unwrap();
    });
    assert!(has_finished.recv_timeout(Duration::from_secs(300)).is_ok());
}
