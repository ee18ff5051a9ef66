//! Reading pairs, triplets, outfits and orders.

use proptest::prelude::*;
use sartor::{Blanks, Catalog, PairingOptions, Pairings, Schema};

use crate::{Scratch, assert_fails};

const ITEMS: &str = "id,sku,category\n01,T-1,shirt\n2,B-2,jeans\n3,B-3,skirt\n4,T-4,sweater\n\
                     5,S-5,boots\n6,S-6,sandals\n";
const SHOPIFY: &str = "Handle,Title,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU\n\
                       tee,Tee - Boxy,T-Shirts,Color,Red,Size,S,R-S\n\
                       tee,,,,Red,,M,\n\
                       tee,,,,Dark Red,,S,\n\
                       jean,Jean,Jeans,Size,30,,,J-30\n\
                       boot,Chelsea boot,Boots,Title,Default Title,,,\n";

fn open(items: &str) -> Catalog {
    Catalog::open(Scratch::new().write("items.csv", items)).unwrap()
}

fn read_for(catalog: &Catalog, text: &str, options: &PairingOptions) -> sartor::Result<Pairings> {
    Pairings::read_with(Scratch::new().write("pairs.csv", text), catalog, options)
}

fn read(text: &str) -> sartor::Result<Pairings> {
    read_for(&open(ITEMS), text, &PairingOptions::new())
}

fn sets(pairings: &Pairings) -> Vec<Vec<&str>> {
    pairings.iter().collect()
}

fn triplets(pairings: &Pairings) -> Vec<[&str; 3]> {
    pairings.triplets().collect()
}

fn roles(catalog: &Catalog) -> Vec<&str> {
    catalog
        .iter()
        .map(|item| item.representation().unwrap().role())
        .collect()
}

#[test]
fn every_layout_gives_the_same_pairs() {
    for text in [
        "top,bottom\n01,2\n4,3\n",
        "Looks for spring\n\nNote;Bottom;TOP\nnice;B-2;T-1\n;3.0;4\n",
        "01,2\n4,3\n",
        "shirt,trousers\n01,2\n4,3\n",
        "product_id,related_product_id\n01,2\n4,3\n",
        ",item_a,item_b,count\n2,01,2,5\n3,4,3,6\n",
        "outfit_id,top_id,bottom_id\n5,01,2\n6,4,3\n",
        "outfit,item\na,01\nb,4\na,2\nb,3\n",
        "outfit,id,role\na,01,top\nb,4,top\na,2,bottom\nb,3,bottom\n",
        "ticket,thing\nx,T-1\nx,B-2\ny,T-4\ny,B-3\n",
        "transaction_id,article_id\n5,01\n5,2\n6,4\n6,3\n",
        "order_id,order_item_id,product_id\na,2,01\na,3,2\nb,4,4\nb,5,3\n",
        "date,item\n2026-03-01,01\n2026-03-01,2\n2026-03-02,4\n2026-03-02,3\n",
        "InvoiceNo,StockCode,Quantity\n5,T-1,2\n5,B-2,3\n5,S-5,-1\n6,T-4,4\n6,B-3,2\n",
        "Name,Email,Lineitem sku\n#1,,T-1\n#1,,B-2\n#2,,T-4\n#2,,B-3\n",
    ] {
        let pairings = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(sets(&pairings), [["01", "2"], ["4", "3"]], "{text:?}");
        assert!(triplets(&pairings).is_empty(), "{text:?}");
    }
}

#[test]
fn the_headers_say_which_item_is_the_negative() {
    for text in [
        "top,bottom,negative\n01,2,3\n4,3,2\n",
        "anchor,negative,positive\n01,3,2\n4,2,3\n",
        "neg_bottom_id,pos_bottom_id,top_id\n3,2,01\n2,3,4\n",
        "Positive,Negative,Query\n2,3,01\n3,2,4\n",
        "k,i,j\n3,01,2\n2,4,3\n",
        "01\t2.0\t3.0\n4.0\t3.0\t2.0\n",
    ] {
        let pairings = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(
            triplets(&pairings),
            [["01", "2", "3"], ["4", "3", "2"]],
            "{text:?}"
        );
    }
    let negative_top = read("top,bottom,negative_top\n01,2,4\n").unwrap();
    assert_eq!(triplets(&negative_top), [["2", "01", "4"]]);
    let several = read("top,bottom,neg1,neg2\n01,2,3,5\n").unwrap();
    assert_eq!(triplets(&several), [["01", "2", "3"], ["01", "2", "5"]]);
}

#[test]
fn a_row_labelled_bad_is_only_ever_a_negative() {
    for text in [
        "top,bottom,label\n4,3,1\n01,2,1\n01,3,0\n",
        "item1,item2,is_match\n4,3,TRUE\n01,2,TRUE\n01,3,FALSE\n",
        "top;bottom;label\n4;3;WAHR\n01;2;1,0\n01;3;FALSCH\n",
        "compatible,top,bottom\nyes,4,3\nyes,01,2\nno,01,3\n",
        "4,3,1\n01,2,1\n01,3,0\n",
    ] {
        let pairings = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(sets(&pairings), [["01", "2"], ["4", "3"]], "{text:?}");
        assert_eq!(triplets(&pairings), [["01", "2", "3"]], "{text:?}");
        assert_eq!(pairings.bad(), 1);
    }
    let outfits = read("outfit,item,label\na,01,1\na,2,1\nb,4,0\nb,3,0\n").unwrap();
    assert_eq!(sets(&outfits), [["01", "2"]]);
    let named = PairingOptions::new().pair_columns(["top", "bottom"]);
    let smudged = "top,bottom,label\n01,2,0\n4,3,n/a\n";
    assert_fails(read_for(&open(ITEMS), smudged, &named), &["row 3", "n/a"]);
    assert_fails(read("top,bottom,label\n01,2,0\n"), &["labelled as bad"]);
}

#[test]
fn a_third_item_is_a_member_of_the_outfit() {
    for text in [
        "item1,item2,item3\n01,2,5\n4,3,\n",
        "top,bottom,shoes\n01,2,5\n4,3,\n",
        "01,2,5\n4,3,\n",
    ] {
        let pairings = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(sets(&pairings), [vec!["01", "2", "5"], vec!["4", "3"]]);
        assert!(triplets(&pairings).is_empty());
    }
}

#[test]
fn unclear_columns_are_refused_until_they_are_named() {
    let choices = ["pairs.csv", "--pair-columns", "--outfit-column"];
    for text in [
        "worn,with,instead\n01,2,3\n4,3,2\n",
        "top,bottom,rating\n01,2,5\n4,3,2\n",
        "top,bottom,ok\n01,2,1\n4,3,0\n",
        "top,bottom,is_negative\n01,2,yes\n4,3,no\n",
        "outfit,item,is_negative\na,01,1\na,2,1\nb,4,0\nb,3,0\n",
        "customer_id,article_id\nx,01\nx,2\n",
        "till,thing\n2,01\n2,2\n3,4\n3,3\n",
    ] {
        assert_fails(read(text), &choices);
    }

    let catalog = open(ITEMS);
    let options = PairingOptions::new()
        .pair_columns(["worn", "3"])
        .negative_column("with");
    let named = read_for(&catalog, "worn,with,instead\n01,2,3\n", &options).unwrap();
    assert_eq!(triplets(&named), [["01", "3", "2"]]);
    let options = PairingOptions::new().label_column("ok");
    let named = read_for(&catalog, "top,bottom,ok\n01,2,1\n4,3,0\n", &options).unwrap();
    assert_eq!(sets(&named), [["01", "2"]]);
    let options = PairingOptions::new().outfit_column("till");
    let named = read_for(&catalog, "till,thing\n2,01\n2,2\n", &options).unwrap();
    assert_eq!(sets(&named), [["01", "2"]]);
}

#[test]
fn an_unknown_id_is_an_error_unless_it_is_skipped_and_counted() {
    let orders = "order,sku\n1,T-1\n1,GIFT-CARD\n1,B-2\n";
    assert_fails(read(orders), &["pairs.csv", "row 3", "GIFT-CARD"]);
    let options = PairingOptions::new().skip_unknown(true);
    let pairings = read_for(&open(ITEMS), orders, &options).unwrap();
    assert_eq!(sets(&pairings), [["01", "2"]]);
    assert_eq!(pairings.skipped(), 1);

    // A spreadsheet has dropped the leading zero.
    assert_fails(read("top,bottom\n1,2\n"), &["row 2", "expected one of: 01"]);
}

#[test]
fn orders_that_fell_through_are_not_learned_from() {
    let shopify = "Name,Financial Status,Fulfillment Status,Lineitem sku,Cancelled at\n\
                   #1,paid,fulfilled,T-1,\n#1,,,B-2,\n\
                   #2,paid,unfulfilled,T-4,2026-03-01\n#2,,,GONE,\n\
                   #3,refunded,fulfilled,T-4,\n#3,,,B-2,\n\
                   #4,voided,,T-1,\n#4,,,B-3,\n\
                   #5,partially_refunded,fulfilled,T-4,\n#5,,,B-3,\n";
    let pairings = read(shopify).unwrap();
    assert_eq!(sets(&pairings), [["01", "2"], ["4", "3"]]);
    assert_eq!(pairings.cancelled(), 6);

    let by_line = "order_id,sku,status\n1,T-1,wc-completed\n1,B-2,wc-completed\n1,S-5,Returned\n\
                   2,T-4,wc-cancelled\n2,B-3,wc-cancelled\n";
    assert_eq!(sets(&read(by_line).unwrap()), [["01", "2"]]);
}

#[test]
fn an_orders_lines_find_their_products_by_name() {
    let catalog = open(SHOPIFY);
    let orders = "Name,Lineitem name,Lineitem sku\n\
                  #1,Tee - Boxy - Red / M,\n#1,JEAN - 32,\n#1,Chelsea boot,\n\
                  #2,Tee - Boxy - Dark Red / S,\n#2,Renamed since,J-30\n";
    let pairings = read_for(&catalog, orders, &PairingOptions::new()).unwrap();
    let red = catalog.get("R-S").unwrap().id();
    let dark_red = catalog.iter().nth(1).unwrap().id();
    let jean = catalog.get("J-30").unwrap().id();
    assert_eq!(
        sets(&pairings),
        [vec![red, jean, "boot"], vec![dark_red, jean]]
    );

    // A colour that is no longer sold is not another colour, and a bare title is neither.
    for name in ["Tee - Boxy - Green / S", "Tee - Boxy"] {
        let orders = format!("Name,Lineitem name\n#1,Jean\n#1,{name}\n");
        assert_fails(
            read_for(&catalog, &orders, &PairingOptions::new()),
            &["row 3", name],
        );
    }
}

#[test]
fn position_gives_a_role_only_where_nothing_else_does() {
    let mut catalog = open(ITEMS);
    for text in ["outfit,item\na,5\na,01\n", "item1,item2\n2,01\n5,4\n"] {
        read(text).unwrap().assign_roles(&mut catalog);
    }
    catalog.describe_labels(&Schema::builtin()).unwrap();
    assert_eq!(
        roles(&catalog),
        ["top", "bottom", "bottom", "top", "shoes", "shoes"]
    );

    let mut catalog = open("id,category,colour\na,shirt,red\nb,,blue\nc,,black\nd,boots,black\n");
    let pairings = read_for(&catalog, "top,bottom,bag\na,b,c\n", &PairingOptions::new()).unwrap();
    pairings.assign_roles(&mut catalog);
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    assert_eq!(roles(&catalog), ["top", "bottom", "bag", "shoes"]);
}

#[test]
fn the_papers_files_load_as_they_are_distributed() {
    let scratch = Scratch::new();
    let categories = scratch.write("c.txt", "11\tTank Tops\n22\tSkirts\n33\tOddments\n");
    let colours = scratch.write("k.txt", "11\tBlack\n33\tBlue\n");
    let mut catalog =
        Catalog::from_label_files(&[("category", &categories), ("colour", &colours)]).unwrap();
    let pairings = read_for(&catalog, "11.0\t22.0\t33.0\n", &PairingOptions::new()).unwrap();
    assert_eq!(triplets(&pairings), [["11", "22", "33"]]);

    pairings.assign_roles(&mut catalog);
    catalog
        .describe_labels(&catalog.infer_schema().unwrap())
        .unwrap();
    assert_eq!(roles(&catalog), ["top", "bottom", "bottom"]);
    assert_eq!(
        catalog.representation("11").unwrap().to_string(),
        "tank tops, black"
    );
}

#[test]
fn a_blank_question_names_its_row() {
    let scratch = Scratch::new();
    let questions = "outfit,answer,wrong1,wrong2\n01 2,5,6,3\n4 3,6,5,\n";
    assert_fails(
        Blanks::read(scratch.write("blanks.csv", questions)),
        &["row 3", "wrong2"],
    );
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_text_gives_known_ids_or_an_error_that_names_the_file(
        text in r#"(top|bottom|negative|label|order|sku|status|void|01|2|3|0|1|x|[,;\t"]|,|\n){0,30}"#,
        skip: bool,
    ) {
        let catalog = open(ITEMS);
        match read_for(&catalog, &text, &PairingOptions::new().skip_unknown(skip)) {
            Ok(pairings) => {
                for id in pairings.iter().flatten() {
                    prop_assert_eq!(catalog.get(id).map(|item| item.id()), Some(id));
                }
            }
            Err(error) => prop_assert!(error.to_string().contains("pairs.csv"), "{}", error),
        }
    }
}
