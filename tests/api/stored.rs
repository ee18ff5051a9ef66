//! Saved files. Those under `tests/fixtures` are as format version 1 wrote them, and never change.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use safetensors::SafeTensors;
use safetensors::tensor::{Dtype, TensorView};
use sartor::{
    AttributeClassifier, Catalog, CompatibilityModel, Embedding, Encoder, Error, Labels,
    SemanticRepresentation, cpu,
};
use serde_json::Value;

use crate::planted::{self, MODELS};
use crate::{Scratch, assert_fails, support};

const KINDS: [&str; 3] = ["classifier", "model", "catalogue"];

fn fixture(name: &str) -> PathBuf {
    support::path("tests/fixtures/v1").join(name)
}

fn bytes(kind: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("{kind}.sartor"))).unwrap()
}

fn json<T: serde::de::DeserializeOwned>(name: &str) -> T {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

fn classifier(path: &Path) -> sartor::Result<AttributeClassifier> {
    AttributeClassifier::load(path, Encoder::builder(&cpu()).offline(true).build()?)
}

/// Opens a file, and puts what it holds to work.
fn open(kind: &str, bytes: &[u8]) -> sartor::Result<()> {
    let (scratch, mut random) = (Scratch::new(), support::random(0));
    let path = scratch.write("saved", bytes);
    match kind {
        "classifier" => {
            _ = classifier(&path)?.describe_embedding(&json("embedding.json"), &Labels::new())
        }
        "catalogue" => _ = Catalog::load(path)?.save(scratch.path("again")),
        _ => {
            let model = CompatibilityModel::load(path, &cpu())?;
            for roles in model.role_pairs() {
                let [first, second] =
                    roles.map(|role| support::garment(model.schema(), role, 0.0, &mut random));
                _ = model
                    .explain(&first, &second)
                    .map(|explanation| explanation.to_string());
            }
        }
    }
    Ok(())
}

/// The file with another document, and a checksum that is right for it.
fn with_document(bytes: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let (file, mut notes) = (
        SafeTensors::deserialize(bytes).unwrap(),
        SafeTensors::read_metadata(bytes)
            .unwrap()
            .1
            .metadata()
            .clone()
            .unwrap(),
    );
    let mut document = serde_json::from_slice(file.tensor("document").unwrap().data()).unwrap();
    edit(&mut document);
    let document = document.to_string().into_bytes();
    notes.insert(
        "crc32 document".into(),
        crc32fast::hash(&document).to_string(),
    );
    let others = file.iter().filter(|(name, _)| *name != "document");
    safetensors::serialize(
        others.chain([(
            "document",
            TensorView::new(Dtype::U8, vec![document.len()], &document).unwrap(),
        )]),
        Some(notes),
    )
    .unwrap()
}

fn leaves(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(values) => values.iter_mut().flat_map(leaves).collect(),
        Value::Object(values) => values
            .iter_mut()
            .filter(|(name, _)| *name != "counts")
            .flat_map(|(_, value)| leaves(value))
            .collect(),
        leaf => vec![leaf],
    }
}

#[test]
fn version_1_opens_whole() {
    let (catalog, model) = (
        Catalog::load(fixture("catalogue.sartor")).unwrap(),
        CompatibilityModel::load(fixture("model.sartor"), &cpu()).unwrap(),
    );
    let (item, embedding, top): (_, Embedding, SemanticRepresentation) = (
        catalog.get("SKU-0").unwrap(),
        json("embedding.json"),
        json("representation.json"),
    );
    assert_eq!(
        (
            catalog.len(),
            item.id(),
            item.group(),
            item.metadata("price")
        ),
        (4, "00", Some("spring"), Some("19"))
    );
    assert_eq!(
        (item.embedding(), item.representation()),
        (Some(&embedding), Some(&top))
    );

    let described = classifier(&fixture("classifier.sartor"))
        .unwrap()
        .describe_embedding(&embedding, &Labels::new().role("top"))
        .unwrap();
    assert!(
        described
            .as_slice()
            .iter()
            .zip(top.as_slice())
            .all(|(a, b)| (a - b).abs() < 1e-4)
    );
    let (found, expected) = (
        model
            .score(&top, catalog.representation("03").unwrap())
            .unwrap(),
        json::<[f32; 2]>("score.json"),
    );
    assert!(
        (found.value - expected[0]).abs() < 1e-5 && (found.probability - expected[1]).abs() < 1e-5
    );
}

#[test]
fn a_saved_model_is_the_same_model() {
    let (scratch, catalog) = (Scratch::new(), planted::catalog(1));
    let explain = |model: &CompatibilityModel| {
        serde_json::to_value(
            model
                .explain(
                    catalog.representation("top-0").unwrap(),
                    catalog.representation("bottom-1").unwrap(),
                )
                .unwrap(),
        )
        .unwrap()
    };
    for model in &*MODELS {
        model.save(scratch.path("model")).unwrap();
        assert_eq!(
            explain(&CompatibilityModel::load(scratch.path("model"), &cpu()).unwrap()),
            explain(model)
        );
    }
}

#[test]
fn a_newer_foreign_or_boastful_file_is_refused() {
    for kind in KINDS {
        let mut newer = bytes(kind);
        let version = newer
            .windows(13)
            .position(|window| window == br#""version":"1""#)
            .unwrap();
        newer[version + 11] = b'3';
        assert!(matches!(
            open(kind, &newer),
            Err(Error::NewerFile { version: 3, .. })
        ));
        assert_fails(
            open(kind, b"<html>Service unavailable</html>"),
            &["saved", "not a sartor"],
        );
        let header = br#"{"document":{"dtype":"U8","shape":[999999999999],"data_offsets":[0,999999999999]}}"#;
        assert_fails(
            open(
                kind,
                &[&(header.len() as u64).to_le_bytes(), &header[..]].concat(),
            ),
            &["truncated"],
        );
    }
    assert_fails(open("model", &bytes("classifier")), &["holds a classifier"]);
}

#[test]
fn saving_never_replaces_a_file_of_another_kind() {
    let scratch = Scratch::new();
    for contents in [b"id,image\n".to_vec(), bytes("catalogue")] {
        assert_fails(
            MODELS[0].save(scratch.write("precious", &contents)),
            &["precious", "not replaced"],
        );
        assert_eq!(std::fs::read(scratch.path("precious")).unwrap(), contents);
    }
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_cut_or_changed_bit_is_an_error(kind in prop::sample::select(&KINDS), position: prop::sample::Index, bit in 0..8) {
        let mut bytes = bytes(kind);
        prop_assert!(open(kind, &bytes[..position.index(bytes.len())]).is_err());
        *position.get_mut(&mut bytes) ^= 1u8 << bit;
        prop_assert!(open(kind, &bytes).is_err());
    }

    #[test]
    fn any_document_works_or_is_called_damaged(
        kind in prop::sample::select(&KINDS), leaf: prop::sample::Index, value in prop::sample::select(&["0", "1", "7", "1e39", "4611686018427387904", "\"\"", "\"top\"", "null", "[]"]),
    ) {
        let edited = with_document(&bytes(kind), |document| {
            let mut leaves = leaves(document);
            leaves.retain(|leaf| leaf.is_number() || !value.starts_with(|c: char| c.is_ascii_digit()));
            **leaf.get_mut(&mut leaves) = value.parse().unwrap();
        });
        if let Err(error) = open(kind, &edited) {
            prop_assert!(matches!(error, Error::File { .. }), "{}", error);
        }
    }
}
