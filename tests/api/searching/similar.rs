//! Items that look like an item, a garment or an embedding.

use sartor::{Item, Recommender, Search};

use super::{ids, model, plain, shop_of};
use crate::{assert_fails, support};

#[test]
fn similar_items_are_those_whose_photos_are_nearest() {
    let model = model();
    let catalog = support::wardrobe(model.schema(), &["top", "bottom"], 300, 0);
    let mut random = support::random(0);
    let mut items: Vec<Item> = vec![plain("no photo", "red", "shirt")];
    for item in &catalog {
        items.push(item.clone().with_embedding(super::embedding(&mut random)));
    }
    let shop = shop_of(items);
    let query = shop.catalog().get("top-4").unwrap().embedding().unwrap();

    let in_stock = Search::best(5)
        .having("stock", "yes")
        .allow_any_audience(true);
    let mut expected = nearest(&shop, query);
    expected.retain(|item| item.metadata("stock") == Some("yes"));
    let of_any_role: Vec<_> = expected.iter().map(|item| item.id()).take(5).collect();
    assert_eq!(ids(&shop.similar(query, &in_stock).unwrap()), of_any_role);

    expected.retain(|item| item.id().starts_with("top") && item.id() != "top-4");
    let other_tops: Vec<_> = expected.iter().map(|item| item.id()).take(5).collect();
    assert_eq!(ids(&shop.similar("top-4", &in_stock).unwrap()), other_tops);
    assert_eq!(
        shop.similar(
            "top-4",
            &Search::best(1000)
                .allow_any_audience(true)
                .allow_unavailable(true)
        )
        .unwrap()
        .len(),
        299
    );
}

fn nearest<'a>(shop: &'a Recommender, query: &sartor::Embedding) -> Vec<&'a Item> {
    let mut items: Vec<&Item> = shop.catalog().iter().collect();
    items.retain(|item| item.embedding().is_some());
    items.sort_by_cached_key(|item| (-1e7 * query.cosine(item.embedding().unwrap())) as i64);
    items
}

#[test]
fn without_photos_attributes_are_compared() {
    let shop = shop_of([
        plain("navy shirt", "navy", "shirt"),
        plain("red sweater", "red", "sweater"),
        plain("red shirt", "red", "shirt"),
        plain("navy jeans", "navy", "jeans"),
    ]);
    let found = shop.similar("navy shirt", &Search::new()).unwrap();
    assert_eq!(ids(&found), ["red shirt", "red sweater"]);
    let embedding = super::embedding(&mut support::random(0));
    assert_fails(shop.similar(&embedding, &Search::new()), &["no photos"]);
    assert_fails(shop.similar("hat", &Search::new()), &["hat"]);
}
