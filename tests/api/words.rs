//! What types, titles, tags and compositions say about a product.

use proptest::prelude::*;
use sartor::schema::{Attribute, Role, Term};
use sartor::{Audience, Catalog, Gender, Item, Labels, Schema, SemanticRepresentation, cpu};

use crate::catalogues::{described, label};
use crate::{Scratch, assert_fails, tiny};

/// The one item of a table with these headers and cells, described from its words.
fn item(headers: &str, cells: &str) -> Item {
    // A catalogue in which nothing can be described is an error, so there is a second item.
    let text = format!("id\trole\tfit\t{headers}\n1\t\t\t{cells}\n2\ttop\tloose\n");
    described(text).get("1").unwrap().clone()
}

/// An item's role and category.
fn kind(item: &Item) -> String {
    let role = item.representation().map_or("-", |garment| garment.role());
    format!("{role}, {}", label(item, "category"))
}

#[test]
fn a_title_says_what_its_product_is() {
    let cases = [
        ("Women's cargo pants", "bottom, trousers"),
        ("Shirt dress", "dress, dress"),
        ("Dress shirt", "top, shirt"),
        ("Boot-cut jeans", "bottom, jeans"),
        ("Short Sleeve TSHIRT", "top, t-shirt"),
        ("Trail Short", "bottom, shorts"),
        ("High top sneakers", "shoes, trainers"),
        ("Sneaker shoes", "shoes, trainers"),
        ("Pepe Jeans Men Polo", "top, polo shirt"),
        ("Trench coat with belt", "outerwear, trench coat"),
        ("Tie-dye hoodie | Hat Club", "top, hoodie"),
        ("Shirt and tie set", "top, shirt"),
        ("Belt bag", "bag, crossbody bag"),
        ("Pantalón vaquero", "bottom, jeans"),
        ("Classic Oxford", "top, shirt"),
        ("Oxford street map", "-, -"),
        ("Dress watch", "-, -"),
        ("Boxer shorts", "-, -"),
        ("Tote bag charm", "-, -"),
        ("Boot socks", "-, -"),
        ("The Complete Snowboard", "-, -"),
    ];
    for (title, expected) in cases {
        assert_eq!(kind(&item("title", title)), expected, "{title}");
    }
}

#[test]
fn a_type_or_a_path_says_what_its_products_are() {
    let cases = [
        ("Ladies Blouses", "top, blouse"),
        ("Summer Dresses", "dress, dress"),
        ("Coats & Jackets", "outerwear, jacket|coat"),
        ("Apparel & Accessories > Clothing > Shirts & Tops", "top, -"),
        ("Apparel & Accessories > Shoes", "shoes, -"),
        (
            "Apparel & Accessories > Handbags, Wallets & Cases > Handbags",
            "bag, handbag",
        ),
        ("Home > Men > Jackets > Denim", "outerwear, jacket"),
        ("Women/Bottoms/Leggings", "bottom, leggings"),
        ("Shoes > Accessories", "-, -"),
        ("Pet Supplies > Coats", "-, -"),
    ];
    for (text, expected) in cases {
        assert_eq!(kind(&item("product_type", text)), expected, "{text}");
    }
    for (number, expected) in [
        ("2271", "dress, dress"),
        ("187.0", "shoes, -"),
        ("201", "-, -"),
    ] {
        assert_eq!(kind(&item("google_product_category", number)), expected);
    }
}

#[test]
fn a_column_beats_the_title_and_the_title_beats_tags() {
    let cases = [
        ("Skirts\tTennis dress\t", "bottom, skirt"),
        ("Jeans\tSlim chinos\t", "bottom, jeans"),
        ("Hats\tBeach tee\t", "-, -"),
        ("Tops\tElm cardigan\tsweaters", "top, cardigan"),
        ("Coats & Jackets\tElm coat\t", "outerwear, coat"),
        ("Bras & Tanks\tElm tank\t", "top, tank top"),
        ("Accessories\tElm tote\t", "bag, tote"),
        ("Bags\tElm wallet\t", "-, -"),
        ("Womens\tElm\tsale, Sweaters", "top, sweater"),
        ("Womens\tElm\tSkirts, Sweaters", "-, -"),
    ];
    for (cells, expected) in cases {
        assert_eq!(kind(&item("type\ttitle\ttags", cells)), expected, "{cells}");
    }
    assert_eq!(
        label(&item("colour\ttitle", "Navy\tRed shirt"), "colour"),
        "navy"
    );
}

#[test]
fn a_brand_or_a_name_is_not_a_colour() {
    let cases = [
        ("Red Tape Men Brown Shoes", "brown"),
        ("Red Tape Shoes", "-"),
        ("Blue Heron Women's Sandals", "-"),
        ("Black Heron sandals", "black"),
        ("Navy blue & white tee", "white|navy"),
        ("Grey coat with red buttons", "grey"),
        ("Parka in Olive", "olive"),
    ];
    for (title, expected) in cases {
        assert_eq!(label(&item("title", title), "colour"), expected, "{title}");
    }
    assert_eq!(
        label(
            &item("vendor\ttitle", "Green Mill\tGreen Mill tee"),
            "colour"
        ),
        "-"
    );
    assert_eq!(
        label(&item("type\ttitle", "Tees\tBlue Monday"), "colour"),
        "-"
    );
    assert_eq!(
        label(&item("type\tcolor", "Tees\tHeather Grey"), "colour"),
        "grey"
    );
}

#[test]
fn a_composition_gives_its_main_fibre() {
    let cases = [
        ("100% linen", "linen"),
        ("30% Cotton, 70% Wool", "wool"),
        ("Linen 55% Cotton 45%", "linen"),
        ("Shell: 60% wool, 40% silk; lining: 100% cotton", "wool"),
        ("95% polyester 5% wool", "-"),
    ];
    for (text, expected) in cases {
        let coat = item("type\tcomposition", &format!("Coats\t{text}"));
        assert_eq!(label(&coat, "fabric"), expected, "{text}");
    }
    assert_eq!(
        label(&item("title", "Leather trim wool coat"), "fabric"),
        "wool"
    );
}

#[test]
fn words_beat_the_photo_on_role_and_the_photo_fills_in_the_rest() {
    let (scratch, classifier) = tiny::classifier(&cpu());
    scratch.write("look.png", tiny::png(0));
    let table =
        "id,title,image\n1,Red skirt,look.png\n2,Red shirt,look.png\n3,Red gloves,look.png\n";
    let mut catalog = Catalog::open(scratch.write("items.csv", table)).unwrap();
    let described = catalog.describe(&classifier).unwrap();
    assert_eq!(catalog.representation("1").unwrap().role(), "bottom");
    let shirt = catalog.representation("2").unwrap();
    assert_eq!(shirt.role(), "top");
    assert!(shirt.segment("colour").unwrap().ranked().len() > 1);
    assert_eq!(described.skipped.len(), 1);
    assert_fails(
        Err::<(), _>(&described.skipped[0].1),
        &["gloves", "no role"],
    );
}

#[test]
fn a_column_named_like_a_type_may_be_an_attribute_of_its_own() {
    let schema = Schema::builtin()
        .extended([Attribute::new("family", ["core", "studio"])])
        .unwrap();
    let scratch = Scratch::new();
    let mut catalog =
        Catalog::open(scratch.write("items.csv", "id,type,family\n1,Tees,Studio\n")).unwrap();
    catalog.describe_labels(&schema).unwrap();
    assert_eq!(
        catalog.representation("1").unwrap().to_string(),
        "t-shirt, studio"
    );
}

#[test]
fn a_phrase_alone_gives_a_garment() {
    let schema = Schema::builtin();
    let garment = SemanticRepresentation::from_words(&schema, "black V-neck long-sleeved sweater");
    let labels = Labels::new()
        .category("sweater")
        .with("colour", "black")
        .with("neckline", "v-neck")
        .with("sleeve length", "long sleeves");
    assert_eq!(
        garment.unwrap(),
        SemanticRepresentation::from_labels(&schema, &labels).unwrap()
    );
    assert_fails(
        SemanticRepresentation::from_words(&schema, "gold watch"),
        &["watch", "no role"],
    );
    assert_fails(
        SemanticRepresentation::from_words(&schema, "lovely"),
        &["names no garment"],
    );
}

#[test]
fn a_schema_file_adds_words_of_its_own() {
    let scratch = Scratch::new();
    let file = r#"{"vocabulary": [
        {"words": ["spodnie", "ズボン"], "labels": {"category": "trousers"}},
        {"words": ["czarne"], "labels": {"colour": "black"}},
        {"words": ["damskie"], "gender": "female"},
        {"words": ["vest"], "labels": {"category": "tank top"}}
    ]}"#;
    let schema = Schema::read(scratch.write("words.json", file)).unwrap();
    let table = "id,title\n1,Czarne spodnie damskie\n2,Rib vests\n3,黒いズボン\n";
    let mut catalog = Catalog::open(scratch.write("items.csv", table)).unwrap();
    catalog.describe_labels(&schema).unwrap();
    let kinds: Vec<String> = catalog.iter().map(kind).collect();
    assert_eq!(
        kinds,
        ["bottom, trousers", "top, tank top", "bottom, trousers"]
    );
    let trousers = catalog.get("1").unwrap();
    assert_eq!(label(trousers, "colour"), "black");
    assert_eq!(trousers.facts().audience, Some(Audience::WOMEN));

    let saved: Schema = serde_json::from_str(&serde_json::to_string(&schema).unwrap()).unwrap();
    assert_eq!(
        saved.vocabulary()[2],
        Term::new(["damskie"]).gender(Gender::Female)
    );
    let misspelt = Term::new(["kjol"]).label("category", "skrit");
    assert_fails(schema.with_vocabulary([misspelt]), &["kjol", "skrit"]);
}

#[test]
fn a_schemas_own_roles_and_elements_are_words_too() {
    let roles = vec![Role::new("top"), Role::new("hat")];
    let occasion = Attribute::new("occasion", ["festival", "office"]);
    let schema = Schema::with_roles(roles, vec![occasion]).unwrap();
    let hat = SemanticRepresentation::from_words(&schema, "Festival hats").unwrap();
    assert_eq!(hat.to_string(), "hat, festival");
}

/// The built-in terms are not checked when they are loaded, since a schema may lack what they name.
#[test]
fn the_built_in_vocabulary_names_only_what_the_built_in_schema_has() {
    let text = std::fs::read_to_string(crate::support::path("assets/vocabulary.json")).unwrap();
    let terms: Vec<Term> = serde_json::from_str(&text).unwrap();
    Schema::builtin().with_vocabulary(terms).unwrap();
}

proptest! {
    #![proptest_config(crate::cases(500))]

    #[test]
    fn case_and_spacing_change_nothing_that_words_say(
        words in prop::collection::vec("red|tape|shirt|dress|men|with|and|&|-|,|50%|wool|trim|café|x|top", 0..8),
    ) {
        let schema = Schema::builtin();
        let plain = SemanticRepresentation::from_words(&schema, &words.join(" "));
        let shouted = SemanticRepresentation::from_words(&schema, &words.join("  ").to_uppercase());
        prop_assert_eq!(plain.ok(), shouted.ok());
    }
}
