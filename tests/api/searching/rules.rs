//! The rules that hold by default, and how each is lifted.

use sartor::{Audience, Facts, Item, Recommender, Search, Status, Stock};

use super::{everything, plain, shop_of, size, sorted_ids};

fn for_audience(item: Item, audience: Audience) -> Item {
    item.with_facts(Facts::new().audience(audience))
}

fn family_shop() -> Recommender {
    let mut items = vec![plain("unknown jeans", "blue", "jeans")];
    for audience in [
        Audience::MEN,
        Audience::WOMEN,
        Audience::UNISEX,
        Audience::GIRLS,
    ] {
        for category in ["t-shirt", "jeans", "trainers"] {
            let item = plain(&format!("{audience} {category}"), "blue", category);
            items.push(for_audience(item, audience));
        }
    }
    shop_of(items)
}

#[test]
fn results_are_for_the_querys_audience() {
    let shop = family_shop();
    let for_men = ["men jeans", "unisex jeans", "unknown jeans"];
    assert_eq!(sorted_ids(&shop, "men t-shirt", &everything()), for_men);
    assert_eq!(
        sorted_ids(&shop, "girls t-shirt", &everything()),
        ["girls jeans"]
    );
    assert_eq!(sorted_ids(&shop, "unisex t-shirt", &everything()).len(), 4);
    assert_eq!(
        sorted_ids(&shop, "men t-shirt", &everything().allow_any_audience(true)).len(),
        5
    );

    let photo = shop.catalog().representation("men t-shirt").unwrap();
    assert_eq!(shop.recommend(photo, &everything()).unwrap().len(), 4);
    let for_a_girl = shop
        .recommend(photo, &everything().audience(Audience::GIRLS))
        .unwrap();
    assert_eq!(super::ids(&for_a_girl), ["girls jeans"]);
}

#[test]
fn a_look_around_a_unisex_item_is_for_one_audience() {
    let shop = family_shop();
    let looks = shop
        .complete(["unisex t-shirt"], &Search::best(20).allow_clashes(true))
        .unwrap();
    assert!(looks.len() >= 4);
    for look in looks {
        let audiences: Vec<_> = look
            .items
            .iter()
            .filter_map(|item| item.facts().audience)
            .collect();
        assert!(!audiences.contains(&Audience::GIRLS));
        assert!(!(audiences.contains(&Audience::MEN) && audiences.contains(&Audience::WOMEN)));
    }
}

#[test]
fn results_are_on_sale_and_in_stock() {
    let sold_out = Facts::new().with_size(size("M", 9.0, Stock::SoldOut));
    let shop = shop_of([
        plain("shirt", "white", "shirt"),
        plain("active", "blue", "jeans"),
        plain("archived", "blue", "jeans").with_facts(Facts::new().status(Status::Archived)),
        plain("draft", "blue", "jeans").with_facts(Facts::new().status(Status::Draft)),
        plain("sold out", "blue", "jeans").with_facts(sold_out),
    ]);
    assert_eq!(sorted_ids(&shop, "shirt", &everything()), ["active"]);
    assert_eq!(
        sorted_ids(&shop, "shirt", &everything().allow_unavailable(true)).len(),
        4
    );
    assert_eq!(
        super::ids(&shop.similar("sold out", &Search::new()).unwrap()),
        ["active"]
    );
}

#[test]
fn a_cardigan_is_never_the_only_top() {
    let shop = shop_of([
        plain("cardigan", "grey", "cardigan"),
        plain("shirt", "white", "shirt"),
        plain("jeans", "blue", "jeans"),
    ]);
    assert_eq!(sorted_ids(&shop, "jeans", &everything()), ["shirt"]);
    assert_eq!(
        sorted_ids(&shop, "shirt", &everything().role("top")),
        ["cardigan"]
    );
    assert_eq!(
        sorted_ids(&shop, "jeans", &everything().allow_lone_layers(true)).len(),
        2
    );
    let asked_for = everything().having("category", "cardigan");
    assert_eq!(sorted_ids(&shop, "jeans", &asked_for), ["cardigan"]);

    let search = Search::best(5).allow_clashes(true);
    for (start, expected) in [
        ("jeans", vec!["shirt"]),
        ("cardigan", vec!["shirt", "jeans"]),
    ] {
        let looks = shop.complete([start], &search).unwrap();
        assert_eq!(looks.len(), 1);
        assert_eq!(sartor::Look::from(looks[0].clone()).items, expected);
    }
}
