//! Real shops' exports and titles.

use std::collections::HashSet;

use sartor::{
    Age, Catalog, Gender, Item, Pairings, Platform, Schema, SemanticRepresentation, TrainOptions,
    Verdict, cpu,
};

use crate::{MODEL, at_least, data, mean};

fn from_words(name: &str, schema: &Schema) -> Catalog {
    let mut catalog = Catalog::open(data(name)).unwrap();
    catalog.describe_labels(schema).unwrap();
    catalog
}

fn role(item: &Item) -> &str {
    item.representation()
        .map_or("none", |garment| garment.role())
}

/// Each row of a small CSV file that has no quotes, without its header.
fn rows(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(data(name)).unwrap();
    let mut rows = Vec::new();
    for line in text.lines().skip(1) {
        rows.push(line.split(',').map(String::from).collect());
    }
    rows
}

/// An export, and how its garments are told from its other goods without the vocabulary.
struct Export {
    file: &'static str,
    platform: Platform,
    column: &'static str,
    /// A product is a garment if that column has one of these.
    garments: &'static [&'static str],
}

const EXPORTS: &[Export] = &[
    Export {
        file: "shopify-fashion.csv",
        platform: Platform::Shopify,
        column: "Type",
        garments: &[
            "top",
            "dress",
            "coat",
            "pant",
            "shoe",
            "skirt",
            "button",
            "shirt",
            "knit",
            "bag",
            "trouser",
            "short",
            "jumpsuit",
            "vest",
            "denim",
            "outerwear",
            "cardigan",
        ],
    },
    Export {
        file: "shopify-apparel.csv",
        platform: Platform::Shopify,
        column: "Type",
        garments: &["mens"],
    },
    Export {
        file: "woocommerce.csv",
        platform: Platform::WooCommerce,
        column: "Categories",
        garments: &["tshirts", "hoodies"],
    },
    Export {
        file: "magento.csv",
        platform: Platform::Magento,
        column: "attribute_set_code",
        garments: &["top", "bottom"],
    },
    Export {
        file: "mango-products.csv",
        platform: Platform::Table,
        column: "des_product_category",
        garments: &["tops", "bottoms", "dresses", "outerwear"],
    },
];

#[test]
#[ignore = "needs SARTOR_DATA"]
fn every_export_opens_and_its_garments_get_roles_from_their_words() {
    for export in EXPORTS {
        let catalog = from_words(&format!("shops/{}", export.file), &Schema::builtin());
        let report = catalog.import_report().unwrap();
        assert_eq!(report.platform, export.platform);
        assert!(report.bad_rows.is_empty(), "{:?}", report.bad_rows);
        let mut has_role = Vec::new();
        for item in &catalog {
            let cell = item.metadata(export.column).unwrap_or("").to_lowercase();
            if export.garments.iter().any(|word| cell.contains(word)) {
                has_role.push(role(item) != "none");
            }
        }
        let name = format!(
            "{}: of {} garments, with a role",
            export.file,
            has_role.len()
        );
        at_least(&name, mean(has_role), 0.95);
    }
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn titles_alone_give_roles_and_audiences() {
    let catalog = from_words("titles/items-valid.csv", &Schema::builtin());
    let mut garments = Vec::new();
    let mut others = Vec::new();
    let mut audiences = Vec::new();
    for answer in rows("titles/answers-valid.csv") {
        let item = catalog.get(&answer[0]).unwrap();
        let found = match role(item) {
            "top" | "outerwear" => "upper",
            other => other,
        };
        if answer[1] == "none" {
            others.push(found == "none");
        } else {
            garments.push(found == answer[1]);
        }
        if let Some(audience) = item.facts().audience {
            // The answers call children's unisex things unisex.
            let is_unisex = audience.gender == Gender::Unisex && audience.age != Age::Adult;
            audiences.push(answer[2] == if is_unisex { "unisex" } else { audience.name() });
        }
    }
    at_least(
        "titles that give an audience",
        audiences.len() as f64 / catalog.len() as f64,
        0.9,
    );
    at_least("garments with the right role", mean(garments), 0.95);
    at_least("other things with no role", mean(others), 0.98);
    at_least("right audiences", mean(audiences), 0.95);
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn real_mens_outfits_in_words_are_seldom_called_a_clash() {
    let catalog = from_words("men/items.csv", MODEL.schema());
    let members = rows("men/outfits-valid.csv");
    let mut passes = Vec::new();
    for outfit in members.chunk_by(|first, second| first[0] == second[0]) {
        let items = outfit.iter().filter_map(|member| catalog.get(&member[1]));
        let garments: Vec<&SemanticRepresentation> =
            items.filter_map(Item::representation).collect();
        for (position, first) in garments.iter().enumerate() {
            for second in &garments[position + 1..] {
                // Two garments that cannot be worn together, such as two coats, have no verdict.
                if let Ok(score) = MODEL.score(first, second) {
                    passes.push(score.verdict != Verdict::Clash);
                }
            }
        }
    }
    assert!(passes.len() > 500, "only {} pairs", passes.len());
    at_least(
        &format!("of {} pairs, not a clash", passes.len()),
        mean(passes),
        0.95,
    );
}

#[test]
#[ignore = "needs SARTOR_DATA"]
fn title_words_are_features_on_fashionvc() {
    let mut catalog = Catalog::open(data("fashionvc/titled.csv")).unwrap();
    let schema = catalog.infer_schema().unwrap();
    let names: HashSet<&str> = schema
        .attributes()
        .iter()
        .map(|own| own.name.as_str())
        .collect();
    assert!(names.contains("fabric") && names.contains("title word"));
    catalog.describe_labels(&schema).unwrap();
    let train = Pairings::read(data("fashionvc/triplets-train.csv"), &catalog).unwrap();
    let valid = Pairings::read(data("fashionvc/triplets-valid.csv"), &catalog).unwrap();
    let test = Pairings::read(data("fashionvc/triplets-test.csv"), &catalog).unwrap();
    let mut options = TrainOptions::default();
    options.validation = Some(valid);
    let model = sartor::train(&catalog, &train, &options, &cpu())
        .unwrap()
        .model;
    let auc = sartor::evaluate(&model, &catalog, &test).unwrap().auc;
    at_least("FashionVC with title words, one seed", auc, 0.735);
}
