//! Conditions on attributes, columns, prices and sizes.

use sartor::schema::Attribute;
use sartor::{Condition, Facts, Item, Labels, Recommender, Search, SemanticRepresentation, Stock};

use super::{everything, exact, ids, model, plain, random_shop, scan, shop_of, size, sorted_ids};
use crate::assert_fails;

#[test]
fn every_filter_holds() {
    let shop = random_shop(1200, 0);
    let search = exact()
        .having("Color", "black|NAVY")
        .having("stock", "yes")
        .same("department")
        .filter(|item| !item.id().ends_with('1'));
    let expected = scan(&shop, "top-1", |item| {
        let (colour, _) = item
            .representation()
            .unwrap()
            .most_likely("colour")
            .unwrap();
        ["black", "navy"].contains(&colour)
            && item.metadata("stock") == Some("yes")
            && item.metadata("department") == Some("men")
            && !item.id().ends_with('1')
    });
    assert!(!expected.is_empty());
    assert_eq!(ids(&shop.recommend("top-1", &search).unwrap()), expected);
}

fn trousers(id: &str, sizes: [sartor::Size; 2]) -> Item {
    let [first, second] = sizes;
    plain(id, "black", "trousers").with_facts(Facts::new().with_size(first).with_size(second))
}

fn sized_shop() -> Recommender {
    use Stock::{InStock, SoldOut};
    shop_of([
        plain("shirt", "white", "shirt").with_metadata("brand", "Ash"),
        trousers("a", [size("S", 30.0, InStock), size("M", 60.0, InStock)])
            .with_metadata("brand", "Ash")
            .with_metadata("rating", "4.5"),
        trousers("b", [size("S", 50.0, InStock), size("M", 20.0, SoldOut)])
            .with_metadata("brand", "Elm")
            .with_metadata("rating", "3"),
        trousers(
            "c",
            [size("Medium", 45.0, InStock), size("L", 45.0, InStock)],
        ),
    ])
}

#[track_caller]
fn assert_finds(conditions: &[&str], expected: &[&str]) {
    let mut search = everything();
    for condition in conditions {
        search = search.condition(condition.parse().unwrap());
    }
    assert_eq!(sorted_ids(&sized_shop(), "shirt", &search), expected);
}

#[test]
fn numbers_are_compared() {
    assert_finds(&["price<50"], &["a", "c"]);
    assert_finds(&["price <= 50"], &["a", "b", "c"]);
    assert_finds(&["price>30", "price<=49,90"], &["c"]);
    assert_finds(&["price=45"], &["c"]);
    assert_finds(&["rating>=4"], &["a"]);
    assert_finds(&["brand!=ash"], &["b", "c"]);
    let typed_as_a_value = everything().having("price", "<50");
    assert_eq!(
        sorted_ids(&sized_shop(), "shirt", &typed_as_a_value),
        ["a", "c"]
    );
}

#[test]
fn a_size_must_be_in_stock_and_has_its_own_price() {
    assert_finds(&["size=M"], &["a", "c"]);
    assert_finds(&["size=M", "price<50"], &["c"]);
    assert_finds(&["size=S|M", "price<50"], &["a", "c"]);
    assert_finds(&["size=XXL"], &[]);
    let sold_out_too = everything().having("size", "m").allow_unavailable(true);
    assert_eq!(
        sorted_ids(&sized_shop(), "shirt", &sold_out_too),
        ["a", "b", "c"]
    );
}

#[test]
fn a_condition_for_one_role_leaves_the_others_alone() {
    assert_finds(&["shoes:price<1"], &["a", "b", "c"]);
    assert_finds(&["bottom:price<40"], &["a"]);
}

#[test]
fn a_condition_that_cannot_apply_is_an_error() {
    let shop = sized_shop();
    let cases = [
        ("brnad=Ash", ["brnad", "brand"]),
        ("colour=puce", ["puce", "colour"]),
        ("colour<3", ["colour", "not numbers"]),
        ("brand>3", ["brand", "not numbers"]),
        ("weight<3", ["unknown", "weight"]),
        ("hat:price<3", ["role", "hat"]),
        ("shoes:colour=puce", ["puce", "colour"]),
        ("price=cheap", ["cheap", "not a number"]),
    ];
    for (condition, parts) in cases {
        let search = Search::new().condition(condition.parse().unwrap());
        assert_fails(shop.recommend("shirt", &search), &parts);
    }
    assert_fails("price<cheap".parse::<Condition>(), &["cheap"]);
    assert_fails("price".parse::<Condition>(), &["NAME=VALUE"]);
    let no_test = Search::new().condition(Condition::new("price"));
    assert_fails(shop.recommend("shirt", &no_test), &["no test"]);
    assert_fails(
        shop.recommend("shirt", &Search::new().same("rating")),
        &["no value"],
    );
}

#[test]
fn a_search_is_data() {
    let json = r#"{"k": 5, "allow_clashes": true, "conditions": [
        {"name": "size", "is": ["S", "M"]}, {"name": "price", "below": 50, "role": "bottom"},
        {"name": "brand", "same": true}]}"#;
    let search: Search = serde_json::from_str(json).unwrap();
    let again = serde_json::from_value(serde_json::to_value(&search).unwrap()).unwrap();
    assert_eq!(sorted_ids(&sized_shop(), "shirt", &search), ["a"]);
    assert_eq!(sorted_ids(&sized_shop(), "shirt", &again), ["a"]);
    let misspelt = r#"{"conditions": [{"name": "price", "bellow": 50}]}"#;
    assert_fails(serde_json::from_str::<Search>(misspelt), &["bellow"]);
}

fn with_attribute(item: Item, attribute: &str, element: &str) -> Item {
    let mut garment = item.representation().unwrap().clone();
    garment.set(attribute, element).unwrap();
    item.with_representation(garment)
}

#[test]
fn same_prefers_the_shops_column_to_the_photos_guess() {
    let shirt = plain("shirt", "white", "shirt").with_metadata("Season", "SS27");
    let same_column = plain("same column", "blue", "jeans").with_metadata("Season", "SS27");
    let same_guess = plain("same guess", "blue", "jeans").with_metadata("Season", "AW26");
    let shop = shop_of([
        with_attribute(shirt, "season", "summer"),
        with_attribute(same_column, "season", "winter"),
        with_attribute(same_guess, "season", "summer"),
    ]);
    assert_eq!(
        sorted_ids(&shop, "shirt", &everything().same("season")),
        ["same column"]
    );
}

#[test]
fn an_attribute_that_the_model_lacks_is_kept_and_can_be_filtered_on() {
    let occasion = Attribute::new("occasion", ["work", "party"]);
    let schema = model().schema().extended([occasion]).unwrap();
    let mut items = Vec::new();
    for [id, category, occasion] in [
        ["shirt", "shirt", "work"],
        ["chinos", "trousers", "work"],
        ["mini", "skirt", "party"],
    ] {
        let labels = Labels::new().category(category).with("occasion", occasion);
        let garment = SemanticRepresentation::from_labels(&schema, &labels).unwrap();
        items.push(Item::new(id).with_representation(garment));
    }
    let shop = shop_of(items);
    assert_eq!(
        sorted_ids(&shop, "shirt", &everything().having("occasion", "party")),
        ["mini"]
    );
    assert_eq!(
        sorted_ids(&shop, "shirt", &everything().same("occasion")),
        ["chinos"]
    );
    let kept = shop.catalog().representation("mini").unwrap();
    assert_eq!(kept.most_likely("occasion"), Some(("party", 1.0)));
}
