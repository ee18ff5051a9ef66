//! What release 0.1.0 stored with its built-in heads, from the sample photos, which have gone.
//!
//! The model was trained on the catalogue, and `score.json` is its score of the shirt and jeans.

use std::path::PathBuf;

use sartor::schema::Attribute;
use sartor::{
    AttributeClassifier, Catalog, Columns, CompatibilityModel, Encoder, Item, Labels, Recommender,
    Schema, Search, SemanticRepresentation, State, cpu,
};

use crate::{Scratch, assert_fails, support};

fn fixture(name: &str) -> PathBuf {
    support::path("tests/fixtures/v1-built-in").join(name)
}

fn json<T: serde::de::DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

/// Garments that the built-in heads can describe with no photo and no encoder.
pub fn catalogue() -> Catalog {
    Catalog::load(fixture("catalogue.sartor")).unwrap()
}

fn trained_model() -> CompatibilityModel {
    CompatibilityModel::load(fixture("model.sartor"), &cpu()).unwrap()
}

pub fn built_in_heads() -> AttributeClassifier {
    let encoder = Encoder::builder(&cpu()).offline(true).build().unwrap();
    AttributeClassifier::pretrained_with(encoder).unwrap()
}

/// Asserts that `now` has every probability that `before` had.
#[track_caller]
fn assert_holds_all(now: &SemanticRepresentation, before: &SemanticRepresentation) {
    assert_eq!(now.role(), before.role());
    for segment in before.segments() {
        let mut expected = segment.ranked();
        let mut found = now.segment(segment.name()).unwrap().ranked();
        expected.sort_by_key(|&(name, _)| name);
        found.sort_by_key(|&(name, _)| name);
        assert_eq!(found, expected);
    }
}

#[test]
fn the_trained_model_gives_the_score_that_it_gave() {
    let [expected, _]: [f32; 2] = json("score.json");
    let stored = catalogue();
    let mut described_again = catalogue();
    assert_eq!(
        described_again.describe(&built_in_heads()).unwrap().items,
        6
    );

    let model = trained_model();
    let mut scores = vec![
        model
            .score(&json("shirt.json"), &json("jeans.json"))
            .unwrap(),
    ];
    for catalog in [stored, described_again] {
        let shirt = catalog.representation("white-shirt").unwrap();
        scores.push(
            model
                .score(shirt, catalog.representation("S-4").unwrap())
                .unwrap(),
        );
    }
    for score in scores {
        assert!(
            (score.value - expected).abs() < 1e-4,
            "{score} should be {expected}"
        );
    }
}

#[test]
fn the_built_in_model_searches_the_catalogue_and_scores_the_representations() {
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    let catalog = catalogue();
    let shirt = catalog.representation("white-shirt").unwrap();
    let jeans = catalog.representation("blue-jeans").unwrap();
    let from_json = model
        .score(&json("shirt.json"), &json("jeans.json"))
        .unwrap();
    assert_eq!(from_json, model.score(shirt, jeans).unwrap());

    let shop = Recommender::new(&model, catalog).unwrap();
    let found = shop
        .recommend("white-shirt", &Search::best(3).role("bottom"))
        .unwrap();
    assert!(found.iter().any(|found| found.item.id() == "blue-jeans"));
}

#[test]
fn representations_of_several_roles_make_one_catalogue() {
    let mut catalog = Catalog::new();
    for name in ["shirt", "jeans", "boots"] {
        let garment: SemanticRepresentation = json(&format!("{name}.json"));
        catalog
            .insert(Item::new(name).with_representation(garment.clone()))
            .unwrap();
        assert_holds_all(catalog.representation(name).unwrap(), &garment);
    }
    let heel = catalog
        .representation("shirt")
        .unwrap()
        .segment("heel")
        .unwrap();
    assert_eq!(heel.state(), State::NotApplicable);
    assert_eq!(
        catalog.schema().unwrap().outfits(),
        Schema::builtin().outfits()
    );
}

#[test]
fn the_catalogue_takes_items_with_more_attributes_and_loses_nothing() {
    let occasion = Attribute::new("occasion", ["office", "gym"]);
    let wider = Schema::builtin().extended([occasion]).unwrap();
    let labels = Labels::new().category("blazer").with("occasion", "office");
    let labelled = SemanticRepresentation::from_labels(&wider, &labels).unwrap();
    let old = catalogue();
    let embedding = old.get("blue-jeans").unwrap().embedding().unwrap();
    let photographed = built_in_heads()
        .describe_embedding(embedding, &Labels::new())
        .unwrap();
    let new = Catalog::from_items([
        Item::new("labelled").with_representation(labelled.clone()),
        Item::new("photographed").with_representation(photographed.clone()),
    ])
    .unwrap();

    let scratch = Scratch::new();
    for (first, second) in [(&old, &new), (&new, &old)] {
        let mut merged = first.clone();
        merged.merge(second.clone()).unwrap();
        merged.save(scratch.path("merged")).unwrap();
        let merged = Catalog::load(scratch.path("merged")).unwrap();

        assert_holds_all(merged.representation("labelled").unwrap(), &labelled);
        assert_holds_all(
            merged.representation("photographed").unwrap(),
            &photographed,
        );
        for item in &old {
            let now = merged.get(item.id()).unwrap();
            assert_holds_all(
                now.representation().unwrap(),
                item.representation().unwrap(),
            );
            assert_eq!(now.embedding(), item.embedding());
        }
    }
}

#[test]
fn a_labelled_item_that_comes_first_does_not_erase_the_heads_fingerprints() {
    let labels = Labels::new().category("shirt");
    let labelled = SemanticRepresentation::from_labels(&Schema::builtin(), &labels).unwrap();
    let mut catalog =
        Catalog::from_items([Item::new("labelled").with_representation(labelled)]).unwrap();
    catalog
        .insert(Item::new("jeans").with_representation(json("jeans.json")))
        .unwrap();

    let mut form: serde_json::Value = json("shirt.json");
    let kept = serde_json::to_value(catalog.representation("jeans").unwrap()).unwrap();
    assert_eq!(kept["heads"], form["heads"]);

    form["heads"]["colour"] = "0123456789abcdef".into();
    let other_heads = Item::new("shirt").with_representation(serde_json::from_value(form).unwrap());
    assert_fails(
        catalog.insert(other_heads),
        &["shirt", "another head", "colour"],
    );
}

#[test]
fn a_catalogue_keeps_only_the_columns_that_it_is_asked_to() {
    let columns = Columns::new().keep(["Stock"]);
    let catalog = Catalog::open_with(fixture("catalogue.sartor"), &columns).unwrap();
    let columns: Vec<_> = catalog.get("red-sweater").unwrap().columns().collect();
    assert_eq!(columns, [("colour", "red"), ("stock", "yes")]);
}

#[test]
fn its_facts_are_read_from_its_columns() {
    let catalog = catalogue();
    let shirt = catalog.get("white-shirt").unwrap().facts();
    assert_eq!(shirt.price().unwrap().amount, 39.90);
    assert!(shirt.is_for_sale());
    assert!(
        catalog
            .get("striped-t-shirt")
            .unwrap()
            .facts()
            .is_sold_out()
    );
}
