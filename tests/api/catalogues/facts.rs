//! Prices, stock, status and audiences.

use proptest::prelude::*;
use sartor::{Audience, Facts, Item, Price, Size, Status, Stock};

use super::{assert_one_problem, read, sizes};
use crate::assert_fails;

#[test]
fn a_price_is_read_however_it_is_written() {
    let cases = [
        ("19.9", "19.90"),
        ("19,90 €", "19.90 EUR"),
        ("£1,299", "1299.00 GBP"),
        ("1.299,50", "1299.50"),
        ("1 299,50 sek", "1299.50 SEK"),
        ("USD 1,299.50", "1299.50 USD"),
        ("$15", "15.00"),
        ("£.99", "0.99 GBP"),
        ("Rs.499", "499.00"),
        ("₹1,23,456", "123456.00 INR"),
        ("1\u{a0}299\u{a0}000", "1299000.00"),
        ("１５．５", "15.50"),
        ("1.5E+01", "15.00"),
        ("52.000000", "52.00"),
        ("1.250 KWD", "1.250 KWD"),
    ];
    for (text, expected) in cases {
        assert_eq!(
            text.parse::<Price>().unwrap().to_string(),
            expected,
            "{text}"
        );
    }
    for text in [
        "",
        "ask us",
        "-5",
        "10-20",
        "#DIV/0!",
        "50% off",
        "19.99 24.99",
        "19,99, 24,99",
        "01.02.2026",
    ] {
        assert_fails(text.parse::<Price>(), &["price"]);
    }
}

#[test]
fn a_price_that_cannot_be_read_is_reported_and_its_item_is_kept() {
    let catalog = read("id,Price (EUR)\n1,ask us\n2,\"9,50\"\n").unwrap();
    assert_eq!(catalog.get("1").unwrap().facts().price(), None);
    assert_eq!(sizes(&catalog, "2"), ["- 9.50 EUR Unknown"]);
    assert_one_problem(&catalog, &["row 2", "ask us"]);
}

#[test]
fn a_yes_or_a_no_is_read_as_databases_and_spreadsheets_write_it() {
    let catalog = read("id,in_stock,active\n1,t,VERO\n2,f,1.0\n3,t,f\n").unwrap();
    let for_sale: Vec<bool> = catalog
        .iter()
        .map(|item| item.facts().is_for_sale())
        .collect();
    assert_eq!(for_sale, [true, false, false]);
}

#[test]
fn a_sale_price_counts_only_during_its_sale() {
    let catalog = read(
        "id,price,sale_price,sale_price_effective_date\n\
         past,50,30,2001-01-01T00:00Z/2001-02-01T00:00Z\n\
         now,50,30,2001-01-01/2999-01-01\nlater,50,30,2998-01-01/2999-01-01\n",
    )
    .unwrap();
    let prices: Vec<f64> = catalog
        .iter()
        .map(|item| item.facts().price().unwrap().amount)
        .collect();
    assert_eq!(prices, [50.0, 30.0, 50.0]);
}

#[test]
fn a_draft_keeps_its_stock_and_a_size_that_is_switched_off_has_none() {
    let catalog =
        read("id,size,stock,status\n1,S,2,draft\n1,M,2,draft\n2,S,2,draft\n2,M,2,active\n")
            .unwrap();
    assert_eq!(catalog.get("1").unwrap().facts().status, Status::Draft);
    assert_eq!(sizes(&catalog, "1"), ["S - InStock", "M - InStock"]);
    assert_eq!(catalog.get("2").unwrap().facts().status, Status::Active);
    assert_eq!(sizes(&catalog, "2"), ["S - SoldOut", "M - InStock"]);
}

#[test]
fn an_audience_comes_from_columns_and_then_from_words() {
    let cases = [
        ("female,,,Men's style shirt,", Some("women")),
        ("male,toddler,,,", Some("toddler boys")),
        ("female,kids; adults,,,", Some("women")),
        (",6-12 months,,,", Some("babies")),
        (",,Kids > Girls > Tops,Lost Boys tee,", Some("girls")),
        (",,Men > Tees|Women > Tees,,", Some("unisex")),
        (",,,Women's baby blue boyfriend jeans,", Some("women")),
        (",,,Baby Girl Romper,", Some("baby girls")),
        (",,,Parka for men & women,", Some("unisex")),
        (",,,Iron Man tee,", None),
        (",,,Parka,sale|mens", Some("men")),
        (",adult,,Parka,", None),
    ];
    for (cells, expected) in cases {
        let catalog = read(format!("id,gender,age_group,type,title,tags\n1,{cells}\n")).unwrap();
        let audience = catalog.get("1").unwrap().facts().audience;
        assert_eq!(audience.map(Audience::name), expected, "{cells}");
    }
}

#[test]
fn audiences_go_together_only_if_one_person_could_wear_both() {
    assert!(Audience::WOMEN.goes_with(Audience::UNISEX));
    assert!(Audience::KIDS.goes_with(Audience::BOYS));
    assert!(!Audience::WOMEN.goes_with(Audience::MEN));
    assert!(!Audience::WOMEN.goes_with(Audience::GIRLS));
    assert!(!Audience::UNISEX.goes_with(Audience::KIDS));
    for audience in Audience::all() {
        let json = serde_json::to_string(&audience).unwrap();
        assert_eq!(serde_json::from_str::<Audience>(&json).unwrap(), audience);
    }
    assert_fails("cats".parse::<Audience>(), &["cats", "women"]);
}

#[test]
fn metadata_gives_an_item_its_facts() {
    let item = Item::new("a")
        .with_metadata("gender", "male")
        .with_metadata("price", "20 EUR")
        .with_metadata("stock", "3");
    assert_eq!(item.facts().audience, Some(Audience::MEN));
    assert_eq!(item.facts().price(), Some(&Price::new(20.0, "EUR")));
    assert!(item.facts().is_for_sale());
    assert!(
        item.clone()
            .with_metadata("stock", "no")
            .facts()
            .is_sold_out()
    );
    assert_eq!(
        item.with_metadata("status", "draft").facts().status,
        Status::Draft
    );
}

#[test]
fn new_metadata_wins_over_a_tables_column_of_another_name() {
    let catalog = read("id,availability,Regular price\n1,in stock,20\n").unwrap();
    let item = catalog.get("1").unwrap().clone();
    let item = item
        .with_metadata("stock", "0")
        .with_metadata("price", "15");
    assert!(item.facts().is_sold_out());
    assert_eq!(item.facts().price().unwrap().amount, 15.0);
}

#[test]
fn stock_is_set_by_sku_or_by_size() {
    let mut facts = Facts::new()
        .with_size(Size::new().name("Small").sku("A1"))
        .with_size(Size::new().name("M/L").sku("A2"));
    assert!(facts.set_size_stock("A1", Stock::SoldOut));
    assert!(!facts.size("s").unwrap().is_available());
    assert!(facts.is_for_sale());
    assert!(!facts.set_size_stock("XL", Stock::SoldOut));
    assert!(facts.set_size_stock("large", Stock::SoldOut));
    assert!(facts.is_sold_out());
    facts.set_stock(Stock::InStock);
    assert!(facts.is_for_sale());
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn a_price_reads_back_from_its_own_text(cents in 0..100_000_000u32) {
        let price = Price::new(f64::from(cents) / 100.0, "EUR");
        prop_assert_eq!(price.to_string().parse::<Price>().unwrap(), price.clone());
        prop_assert_eq!(price.to_string().replace('.', ",").parse::<Price>().unwrap(), price);
    }

    #[test]
    fn any_text_is_a_finite_price_or_an_error(text in "[0-9.,' €$a-cé-]{0,12}") {
        if let Ok(price) = text.parse::<Price>() {
            prop_assert!(price.amount.is_finite() && price.amount >= 0.0);
        }
    }
}
