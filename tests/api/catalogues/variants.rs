//! Which rows become one item.

use sartor::{Catalog, cpu};

use super::{assert_one_problem, described, ids, label, read, sizes, summary};
use crate::tiny;

const OPTIONS: &str =
    "Handle,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant Image\n";

fn looks(rows: &str) -> Vec<String> {
    let catalog = read(format!("{OPTIONS}{rows}")).unwrap();
    ids(&catalog).into_iter().map(String::from).collect()
}

#[test]
fn there_is_an_item_for_each_look_whatever_the_option_is_called() {
    assert_eq!(
        looks("a,Farbe,Rot,Größe,S,\na,,Rot,,M,\na,,Blau,,S,\n"),
        ["a/rot", "a/blau"]
    );
    assert_eq!(
        looks("a,Wash,Rinse,Waist,30,\na,,Rinse,,32,\na,,Bleach,,30,\n"),
        ["a/rinse", "a/bleach"]
    );
    assert_eq!(looks("a,Design,1,,,1.jpg\na,,2,,,2.jpg\n"), ["a/1", "a/2"]);
    assert_eq!(looks("a,Color,01,,,\na,,02,,,\n"), ["a/01", "a/02"]);
    assert_eq!(
        looks("a,Length,Mini,,,\na,,Maxi,,,\n"),
        ["a/mini", "a/maxi"]
    );
}

#[test]
fn sizes_merge_whatever_the_option_is_called() {
    assert_eq!(looks("a,Title,S,,,\na,,XL,,,\n"), ["a"]);
    assert_eq!(looks("a,Rozmiar,Maly,,,\na,,Duzy,,,\n"), ["a"]);
    let catalog = read(format!("{OPTIONS}a,Waist,30,Leg,Short,\na,,32,,Long,\n")).unwrap();
    assert_eq!(
        sizes(&catalog, "a"),
        ["30 / Short - Unknown", "32 / Long - Unknown"]
    );
}

#[test]
fn a_feeds_variants_may_differ_in_pattern_or_material() {
    let catalog = described(
        "id,item_group_id,product_type,color,pattern,size\n\
         1,g,Skirts,Red,Plain,S\n2,g,Skirts,Red,Plain,M\n3,g,Skirts,Red,Tartan,S\n",
    );
    assert_eq!(ids(&catalog), ["g/red/plain", "g/red/tartan"]);
    assert_eq!(label(catalog.get("3").unwrap(), "pattern"), "checked");
}

#[test]
fn rows_of_a_plain_table_may_be_sizes_of_one_id() {
    let catalog = read("id,type,size,stock\n1,Tee,S,0\n1,Tee,M,3\n").unwrap();
    assert_eq!(sizes(&catalog, "1"), ["S - SoldOut", "M - InStock"]);
}

#[test]
fn a_placeholder_groups_nothing() {
    for placeholder in ["N/A", "0", "null", "-", "ALL-1"] {
        let rows = format!("1,{placeholder},Tees,Red\n2,{placeholder},Skirts,Red\n");
        let catalog = read(format!("id,item_group_id,product_type,color\n{rows}")).unwrap();
        assert_eq!(ids(&catalog), ["1", "2"], "{placeholder}");
    }
    let catalog = read("id,item_group_id,title\n1,X,Elm tee\n2,X,Oak tee\n").unwrap();
    assert_eq!(ids(&catalog), ["1", "2"]);
    assert_one_problem(&catalog, &["\"X\"", "not variants of one product"]);
}

#[test]
fn a_repeated_sku_is_reported_and_finds_nothing() {
    let catalog = described(
        "Handle,Type,Option1 Name,Option1 Value,Variant SKU\n\
         bay,Jeans,Size,30,55\nbay,,,32,56\ncove,Skirts,Size,S,56\ndune,Coats,Size,S,N/A\n\
         elm,Coats,Size,S,N/A\n",
    );
    assert_eq!(summary(&catalog).len(), 4);
    assert_eq!(catalog.get("55").unwrap().id(), "bay");
    assert!(catalog.get("56").is_none());
    assert_one_problem(&catalog, &["\"56\"", "bay and cove"]);
}

#[test]
fn a_colourway_takes_no_colour_from_anothers_photo() {
    let (scratch, classifier) = tiny::classifier(&cpu());
    for (number, name) in ["first.png", "own.png", "fog.png"].iter().enumerate() {
        scratch.write(name, tiny::png(number));
    }
    let table = "Handle,Role,Option1 Name,Option1 Value,Image Src,Variant Image\n\
        a,top,Color,Dawn,first.png,\na,,,Dusk,,\na,,,Noon,,own.png\n\
        b,top,Color,Mist,fog.png,\nb,,,Fog,,\n";
    let mut catalog = Catalog::open(scratch.write("items.csv", table)).unwrap();
    catalog.describe(&classifier).unwrap();
    let mut coloured = Vec::new();
    for item in &catalog {
        if label(item, "colour") != "-" {
            coloured.push(item.id());
        }
    }
    assert_eq!(coloured, ["a/dawn", "a/noon", "b/fog"]);
}
