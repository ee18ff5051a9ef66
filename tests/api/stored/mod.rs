//! Saved files. Those under `tests/fixtures` are as format version 1 wrote them, and never change.

pub mod built_in;
mod outputs;

use std::assert_matches;
use std::collections::HashMap;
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
/// JSON that a damaged document might hold in any place.
const ODD_VALUES: [&str; 9] = [
    "0",
    "1",
    "7",
    "1e39",
    "4611686018427387904",
    "\"\"",
    "\"top\"",
    "null",
    "[]",
];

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
    let scratch = Scratch::new();
    let path = scratch.write("saved", bytes);
    // Once a file has opened, the work may fail but must not panic.
    match kind {
        "classifier" => {
            _ = classifier(&path)?.describe_embedding(&json("embedding.json"), &Labels::new());
        }
        "catalogue" => _ = Catalog::load(path)?.save(scratch.path("again")),
        _ => {
            let model = CompatibilityModel::load(path, &cpu())?;
            let mut random = support::random(0);
            for [first, second] in model.role_pairs() {
                let first = support::garment(model.schema(), first, 0.0, &mut random);
                let second = support::garment(model.schema(), second, 0.0, &mut random);
                if let Ok(explanation) = model.explain(&first, &second) {
                    _ = explanation.to_string();
                }
            }
        }
    }
    Ok(())
}

/// The file with another document, and a checksum that is right for it.
fn with_document(bytes: &[u8], edit: impl FnOnce(&mut Value)) -> Vec<u8> {
    let file = SafeTensors::deserialize(bytes).unwrap();
    let (_, header) = SafeTensors::read_metadata(bytes).unwrap();
    let mut notes = header.metadata().clone().unwrap();
    let mut document = serde_json::from_slice(file.tensor("document").unwrap().data()).unwrap();
    edit(&mut document);
    let document = document.to_string().into_bytes();
    notes.insert(
        "crc32 document".into(),
        crc32fast::hash(&document).to_string(),
    );
    let mut tensors = file.tensors();
    tensors.retain(|(name, _)| name != "document");
    let view = TensorView::new(Dtype::U8, vec![document.len()], &document).unwrap();
    tensors.push(("document".into(), view));
    safetensors::serialize(tensors, Some(notes)).unwrap()
}

/// The numbers and strings in a document, apart from a model's long table of counts.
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
    let catalog = Catalog::load(fixture("catalogue.sartor")).unwrap();
    let embedding: Embedding = json("embedding.json");
    let top: SemanticRepresentation = json("representation.json");
    assert_eq!(catalog.len(), 4);
    let item = catalog.get("SKU-0").unwrap();
    assert_eq!(item.id(), "00");
    assert_eq!(item.group(), Some("spring"));
    assert_eq!(item.metadata("price"), Some("19"));
    assert_eq!(item.embedding(), Some(&embedding));
    assert_eq!(item.representation(), Some(&top));

    let classifier = classifier(&fixture("classifier.sartor")).unwrap();
    let described = classifier
        .describe_embedding(&embedding, &Labels::new().role("top"))
        .unwrap();
    for (found, expected) in described.segments().zip(top.segments()) {
        let expected: HashMap<&str, f32> = expected.elements().collect();
        for (element, probability) in found.elements() {
            assert!((probability - expected[element]).abs() < 1e-4);
        }
    }

    let model = CompatibilityModel::load(fixture("model.sartor"), &cpu()).unwrap();
    let score = model
        .score(&top, catalog.representation("03").unwrap())
        .unwrap();
    let [value, probability]: [f32; 2] = json("score.json");
    assert!((score.value - value).abs() < 1e-5);
    assert!((score.probability - probability).abs() < 1e-5);
}

#[test]
fn a_stored_id_with_a_control_character_opens_and_is_written_out() {
    let edited = with_document(&bytes("catalogue"), |document| {
        document["items"][0]["record"]["id"] = "a\tb".into();
    });
    let catalog = Catalog::load(Scratch::new().write("saved", edited)).unwrap();
    assert_eq!(catalog.get("a\tb").unwrap().id(), r"a\tb");
}

#[test]
fn a_saved_model_is_the_same_model() {
    let scratch = Scratch::new();
    let catalog = planted::catalog(1);
    let top = catalog.representation("top-0").unwrap();
    let bottom = catalog.representation("bottom-1").unwrap();
    for model in &*MODELS {
        model.save(scratch.path("model")).unwrap();
        let loaded = CompatibilityModel::load(scratch.path("model"), &cpu()).unwrap();
        assert_eq!(
            serde_json::to_value(loaded.explain(top, bottom).unwrap()).unwrap(),
            serde_json::to_value(model.explain(top, bottom).unwrap()).unwrap()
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
        assert_matches!(open(kind, &newer), Err(Error::NewerFile { version: 3, .. }));
        assert_fails(
            open(kind, b"<html>Service unavailable</html>"),
            &["saved", "not a sartor"],
        );
        let header = br#"{"document":{"dtype":"U8","shape":[999999999999],"data_offsets":[0,999999999999]}}"#;
        let mut boastful = (header.len() as u64).to_le_bytes().to_vec();
        boastful.extend(header);
        assert_fails(open(kind, &boastful), &["truncated"]);
    }
    assert_fails(open("model", &bytes("classifier")), &["holds a classifier"]);
}

proptest! {
    #![proptest_config(crate::cases(300))]

    #[test]
    fn any_cut_or_changed_bit_is_an_error(
        kind in prop::sample::select(&KINDS),
        position: prop::sample::Index,
        bit in 0..8,
    ) {
        let mut bytes = bytes(kind);
        prop_assert!(open(kind, &bytes[..position.index(bytes.len())]).is_err());
        *position.get_mut(&mut bytes) ^= 1u8 << bit;
        prop_assert!(open(kind, &bytes).is_err());
    }

    #[test]
    fn any_document_works_or_is_called_damaged(
        kind in prop::sample::select(&KINDS),
        leaf: prop::sample::Index,
        value in prop::sample::select(&ODD_VALUES),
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
