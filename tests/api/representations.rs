//! Schemas and representations.

use proptest::prelude::*;
use sartor::schema::{Attribute, Role};
use sartor::{
    AttributeClassifier, Catalog, CompatibilityModel, Encoder, Item, Labels, Schema,
    SemanticRepresentation, State, cpu,
};

use crate::{Scratch, assert_fails, support};

fn skirt() -> SemanticRepresentation {
    let labels = Labels::new().category("Skirts").with("COLOR", " Gray ");
    SemanticRepresentation::from_labels(&Schema::builtin(), &labels).unwrap()
}

#[test]
fn a_segment_is_known_unknown_or_not_applicable() {
    let mut skirt = skirt();
    let states = ["colour", "pattern", "sleeve"].map(|name| skirt.segment(name).unwrap().state());
    assert_eq!(states, [State::Known, State::Unknown, State::NotApplicable]);
    assert_eq!(skirt.role(), "bottom");
    assert_eq!(skirt.most_likely("colour"), Some(("grey", 1.0)));
    assert_fails(skirt.set("sleeve", "long"), &["does not apply"]);
    skirt.set("pattern", "floral").unwrap();
    skirt.clear("colour").unwrap();
    assert_eq!(skirt.to_string(), "skirt, floral");
}

#[test]
fn values_are_checked() {
    let schema = Schema::builtin();
    let values = skirt().as_slice().to_vec();
    assert_eq!(
        SemanticRepresentation::from_tensor(&schema, "bottom", skirt().to_tensor(&cpu())).unwrap(),
        skirt()
    );
    assert_fails(
        SemanticRepresentation::from_values(&schema, "bottom", values[1..].to_vec()),
        &["values"],
    );
    for bad in [f32::NAN, f32::INFINITY, -1.0, 0.5] {
        assert_fails(
            SemanticRepresentation::from_values(&schema, "bottom", [&[bad], &values[1..]].concat()),
            &["category"],
        );
    }
    assert_fails(
        SemanticRepresentation::from_labels(&schema, &Labels::new().with("colour", "red")),
        &["role"],
    );
}

#[test]
fn a_vector_from_other_heads_or_a_later_release_is_refused() {
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    let top = support::garment(model.schema(), "top", 0.0, &mut support::random(0));
    let mut form = serde_json::to_value(&top).unwrap();
    form["heads"]["colour"] = "0123456789abcdef".into();
    assert_fails(
        model.score(&serde_json::from_value(form.clone()).unwrap(), &skirt()),
        &["another head", "colour"],
    );
    form["version"] = 2.into();
    assert_fails(
        serde_json::from_value::<SemanticRepresentation>(form),
        &["upgrade"],
    );
}

#[test]
fn the_built_in_files_agree_with_each_other() {
    let classifier = AttributeClassifier::pretrained_with(
        Encoder::builder(&cpu()).offline(true).build().unwrap(),
    )
    .unwrap();
    let model = CompatibilityModel::pretrained(&cpu()).unwrap();
    let mut form = serde_json::to_value(classifier.schema()).unwrap();
    assert_eq!(form, serde_json::to_value(model.schema()).unwrap());
    for attribute in form["attributes"].as_array_mut().unwrap() {
        attribute.as_object_mut().unwrap().remove("head");
    }
    assert_eq!(form, serde_json::to_value(Schema::builtin()).unwrap());
}

/// Reads a schema file with these attributes, saved with a byte-order mark.
fn read(attributes: &str) -> sartor::Result<Schema> {
    let text = format!("\u{feff}{{\"attributes\": [{attributes}]}}");
    Schema::read(Scratch::new().write("schema.json", text))
}

#[test]
fn a_schema_file_needs_only_names_and_its_faults_are_named() {
    let occasion =
        r#"{"name": "occasion", "elements": ["office", {"name": "gym", "words": ["sportswear"]}]}"#;
    assert_eq!(read(occasion).unwrap().dimensions(), 2);
    assert_fails(
        read(r#"{"name": "occasion", "elements": ["gym", "Gym"]}"#),
        &["schema.json", "Gym", "twice"],
    );
    assert_fails(
        read(r#"{"name": "brim", "roles": ["hat"], "elements": ["wide"]}"#),
        &["hat"],
    );
    assert_fails(
        read(r#"{"name": "occasion", "element": ["gym"]}"#),
        &["unknown field"],
    );
    assert_fails(
        Schema::new([Attribute::new(
            "code",
            (0..5000).map(|number| number.to_string()),
        )]),
        &["4096"],
    );
}

#[test]
fn deserialised_garments_with_roles_of_their_own_share_a_catalogue() {
    let mut brim = Attribute::new("brim", ["wide", "narrow"]);
    brim.roles = vec!["hat".into()];
    let colour = Attribute::new("colour", ["red", "blue"]);
    let schema = Schema::with_roles(
        vec![Role::new("scarf"), Role::new("hat")],
        vec![brim, colour],
    )
    .unwrap();

    let mut catalog = Catalog::new();
    for role in ["scarf", "hat"] {
        let garment = support::garment(&schema, role, 0.0, &mut support::random(0));
        let stored = serde_json::from_value(serde_json::to_value(&garment).unwrap()).unwrap();
        catalog
            .insert(Item::new(role).with_representation(stored))
            .unwrap();
        assert_eq!(*catalog.representation(role).unwrap(), garment);
    }
}

proptest! {
    #![proptest_config(crate::cases(32))]

    #[test]
    fn the_serde_form_keeps_the_score_whatever_the_order_of_its_keys(seed: u64, unknown in 0.0..1.0) {
        let model = CompatibilityModel::pretrained(&cpu()).unwrap();
        let top = support::garment(model.schema(), "top", unknown, &mut support::random(seed));
        // A `Value` sorts the keys, as a database may.
        let form = serde_json::to_value(&top).unwrap();
        let stored: SemanticRepresentation = serde_json::from_value(form).unwrap();
        prop_assert_eq!(&stored, &top);
        for segment in top.segments() {
            prop_assert_eq!(stored.segment(segment.name()).unwrap().state(), segment.state());
        }
        prop_assert_eq!(model.score(&stored, &skirt()).unwrap(), model.score(&top, &skirt()).unwrap());
    }
}
