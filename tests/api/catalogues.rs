//! Reading catalogues.

use proptest::prelude::*;
use sartor::{Catalog, Columns, Error, Item, Labels, Schema};

use crate::{Scratch, assert_fails};

const CLEAN: &str =
    "id,role,category,colour,price\n007,top,shirt,white,19\n12,bottom,jeans,navy|black,\n";

fn read(text: impl AsRef<[u8]>) -> sartor::Result<Catalog> {
    Catalog::open(Scratch::new().write("items.csv", text))
}

fn summary(text: impl AsRef<[u8]>) -> Vec<String> {
    let mut catalog = read(text).unwrap();
    catalog.describe_labels(&Schema::builtin()).unwrap();
    let line = |item: &Item| {
        format!(
            "{} {:?}: {}; {}",
            item.id(),
            item.aliases(),
            item.representation().unwrap(),
            item.metadata("price").unwrap_or("-")
        )
    };
    catalog.iter().map(line).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = ["007 []: shirt, white; 19", "12 []: jeans, black, navy; -"];
    let variants = [
        CLEAN.into(),
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\n\n,,,,\n"),
        CLEAN.replace("12,", "12.0,"),
        CLEAN.to_uppercase().replace("COLOUR", "Color"),
        format!("\u{feff}{CLEAN}"),
        format!("Spring range, final\n\n{CLEAN}"),
    ];
    variants
        .iter()
        .for_each(|text| assert_eq!(summary(text), expected, "{text:?}"));
    assert_eq!(
        summary(Vec::from_iter(
            format!("\u{feff}{CLEAN}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
        )),
        expected
    );
}

#[test]
fn a_faulty_table_is_named_with_its_rows() {
    assert_fails(
        read(format!("{CLEAN}\n007,top,shirt,red,19\n")),
        &["items.csv", "rows 2 and 5", "007", "colour"],
    );
    assert_fails(
        read(format!("{CLEAN},top,shirt,red,19\n")),
        &["row 4", "id is blank"],
    );
    assert_fails(
        read(format!("{CLEAN}9,top,shirt,red,19,99\n")),
        &["row 4", "more cells"],
    );
    assert_fails(
        read(format!(
            "{CLEAN}9,top,\"shirt,red,19\n10,top,shirt,red,19\n"
        )),
        &["row 4", "never closed"],
    );
    assert_fails(read(b"id,name\n1,caf\xe9\n"), &["row 2", "UTF-8"]);
    assert_fails(read("code,colour\n1,red\n"), &["no id column", "code"]);
    assert_fails(read("id,colour\n"), &["no items"]);
    assert_fails(read(""), &["no rows"]);
}

#[test]
fn a_shopify_export_gives_an_item_for_each_product_and_colour() {
    let export = "Handle,Title,Type,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Price,Image Src,Variant Image
oxford,Oxford,Shirts,Size,S,Color,White,OX-W-S,30,https://shop.example/ox.jpg,
oxford,,,,M,,White,OX-W-M,30,https://shop.example/ox-back.jpg,
oxford,,,,S,,Navy,OX-N-S,32,,https://shop.example/ox-navy.jpg
oxford,,,,,,,,,https://shop.example/ox-cuff.jpg,
pleat,Pleat,Skirts,Title,Default Title,,,PL-1,45,https://shop.example/pleat.jpg,
";
    let expected = [
        r#"oxford/white ["OX-W-S", "OX-W-M"]: shirt, white; 30"#,
        r#"oxford/navy ["OX-N-S"]: shirt, navy; 32"#,
        r#"pleat ["PL-1"]: skirt; 45"#,
    ];
    assert_eq!(summary(export), expected);
    let catalog = read(export).unwrap();
    assert_eq!(
        [
            catalog.get("OX-W-M").unwrap().metadata("size"),
            catalog.get("OX-N-S").unwrap().metadata("title")
        ],
        [Some("S|M"), Some("Oxford")]
    );
}

#[test]
fn a_merchant_feed_gives_an_item_for_each_product_and_colour() {
    let feed = "id\titem_group_id\tproduct_type\tcolor\tsize\timage_link
1-s\t1\tWomen > Tops > Sweaters\tRed/Green\tS\thttps://shop.example/1.jpg
1-m\t1\tWomen > Tops > Sweaters\tRed/Green\tM\thttps://shop.example/1.jpg
1-b\t1\tWomen > Tops > Sweaters\tBlack\tM\thttps://shop.example/1b.jpg
2\t\tJeans\tBlue\t30\thttps://shop.example/2.jpg
";
    assert_eq!(
        summary(feed),
        [
            r#"1/red/green ["1-s", "1-m"]: sweater, green, red; -"#,
            r#"1/black ["1-b"]: sweater, black; -"#,
            "2 []: jeans, blue; -"
        ]
    );
}

#[test]
fn only_label_columns_become_attributes() {
    let scratch = Scratch::new();
    let path = scratch.write(
        "items.csv",
        "code,kind,farbe,colour,length,gender\n1,top,Rot,red,70,f\n2,bottom,rot|Blau,red,100,m\n",
    );
    let attributes = |columns: &Columns| {
        let schema = Catalog::open_with(&path, columns)?.infer_schema()?;
        Ok::<_, Error>(
            schema
                .attributes()
                .iter()
                .map(|attribute| format!("{} {}", attribute.name, attribute.elements.len()))
                .collect::<Vec<_>>(),
        )
    };
    let mut columns = Columns::default();
    (columns.id, columns.role) = (Some("Code".into()), Some("kind".into()));
    assert_eq!(attributes(&columns).unwrap(), ["colour 1"]);
    columns.attributes = Some(vec!["farbe=hue".into()]);
    assert_eq!(attributes(&columns).unwrap(), ["hue 2"]);
    columns.attributes = Some(vec!["size".into()]);
    assert_fails(attributes(&columns), &["size", "gender"]);
}

#[test]
fn a_folder_gives_its_photos_and_nothing_else() {
    let scratch = Scratch::new();
    assert_fails(Catalog::open(scratch.path("")), &["no photos"]);
    std::fs::create_dir(scratch.path("winter")).unwrap();
    [
        "a.JPG",
        "b.png",
        "b.jpg",
        "winter/a.webp",
        "notes.txt",
        "._a.JPG",
    ]
    .iter()
    .for_each(|name| _ = scratch.write(name, "x"));
    assert_eq!(
        Vec::from_iter(
            Catalog::open(scratch.path(""))
                .unwrap()
                .iter()
                .map(Item::id)
        ),
        ["a", "b.jpg", "b.png", "winter/a"]
    );
}

#[test]
fn a_failed_merge_changes_nothing() {
    let shirt = |id, colour| {
        Item::new(id).with_labels(Labels::new().category("shirt").with("colour", colour))
    };
    let mut catalog = Catalog::from_items([shirt("a", "red")]).unwrap();
    assert_fails(
        catalog.merge(Catalog::from_items([shirt("b", "red"), shirt("a", "blue")]).unwrap()),
        &["a: ", "another item"],
    );
    assert_eq!(catalog.len(), 1);
    catalog
        .merge(Catalog::from_items([shirt("b", "red"), shirt("a", "red")]).unwrap())
        .unwrap();
    assert_eq!(catalog.len(), 2);
}

proptest! {
    #![proptest_config(crate::cases(400))]

    #[test]
    fn any_text_gives_items_that_can_be_found_or_an_error_that_names_the_file(
        text in r#"(id|handle|sku|item_group_id|color|option1 name|option1 value|image|1|2|é|[,;\t"| \x00]|,|\n|\r){0,40}"#,
    ) {
        match read(&text) {
            Ok(catalog) => prop_assert!(catalog.iter().all(|item| catalog.get(item.id()).is_some_and(|found| std::ptr::eq(found, item)))),
            Err(error) => prop_assert!(error.to_string().contains("items.csv"), "{}", error),
        }
    }
}
