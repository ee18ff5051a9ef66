//! Tests on the real encoder, real data and other programs. Each prints the figures that it checks.
//!
//! `SARTOR_DATA=FOLDER cargo test --release --test real -- --ignored --nocapture`

mod advice;
mod attributes;
mod encoder;
mod models;
mod people;
#[cfg(unix)]
mod programs;
mod searching;
mod shops;
mod storing;
#[path = "../support/mod.rs"]
mod support;
mod wardrobe;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use half::f16;
use safetensors::SafeTensors;
use sartor::{
    AttributeClassifier, Catalog, CompatibilityModel, DescribeOptions, Embedding, Item, Labels,
    PairingOptions, Pairings, cpu,
};

static CLASSIFIER: LazyLock<AttributeClassifier> =
    LazyLock::new(|| AttributeClassifier::pretrained(&cpu()).unwrap());
static MODEL: LazyLock<CompatibilityModel> =
    LazyLock::new(|| CompatibilityModel::pretrained(&cpu()).unwrap());

/// Mango's items, with their roles and categories given.
static MANGO: LazyLock<Catalog> = LazyLock::new(|| described("mango/items.csv"));
/// The same items as their photos alone say. Those that are refused are left out.
static BARE_MANGO: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::new();
    for item in MANGO.iter() {
        if let Ok(garment) =
            CLASSIFIER.describe_embedding(item.embedding().unwrap(), &Labels::new())
        {
            let bare = Item::new(item.id()).with_group(item.group().unwrap());
            catalog.insert(bare.with_representation(garment)).unwrap();
        }
    }
    catalog
});

fn data(name: &str) -> PathBuf {
    let folder = std::env::var_os("SARTOR_DATA").expect("SARTOR_DATA names the data folder");
    PathBuf::from(folder).join(name)
}

/// The embeddings in a file that comes with the data, by id.
fn supplied_embeddings(path: &Path) -> HashMap<String, Embedding> {
    let bytes = std::fs::read(path).unwrap();
    let (_, header) = SafeTensors::read_metadata(&bytes).unwrap();
    let ids = header.metadata().as_ref().unwrap()["ids"].split(' ');
    let tensor = SafeTensors::deserialize(&bytes)
        .unwrap()
        .tensor("embeddings")
        .unwrap();
    let values: Vec<f16> = bytemuck::pod_collect_to_vec(tensor.data());

    // They are of the same tower as any photo that is encoded here, so that gives their form.
    let sample = CLASSIFIER
        .encoder()
        .embed(support::path("assets/samples/white-shirt.jpg"));
    let mut form = serde_json::to_value(sample.unwrap()).unwrap();
    let mut embeddings = HashMap::new();
    for (id, row) in ids.zip(values.chunks(tensor.shape()[1])) {
        form["values"] = row.iter().map(|value| value.to_f32()).collect();
        embeddings.insert(id.into(), serde_json::from_value(form.clone()).unwrap());
    }
    embeddings
}

/// A table of the data folder, described. Where its folder has embeddings, no photo is encoded.
/// Other photos' embeddings are kept under the target folder, so that each is encoded once.
fn described(name: &str) -> Catalog {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut catalog = Catalog::open(data(name)).unwrap();
    let supplied = data(name).with_file_name("siglip.safetensors");
    if supplied.exists() {
        let embeddings = supplied_embeddings(&supplied);
        let items = catalog
            .iter()
            .map(|item| item.clone().with_embedding(embeddings[item.id()].clone()));
        catalog = Catalog::from_items(items).unwrap();
        catalog.describe(&CLASSIFIER).unwrap();
        return catalog;
    }
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name.replace('/', "-"));
    let options = DescribeOptions::new().save_to(kept.with_extension("sartor"));
    catalog.describe_with(&CLASSIFIER, &options).unwrap();
    catalog
}

/// The rows of one of Mango's files whose items `catalog` has.
fn mango(name: &str, catalog: &Catalog) -> Pairings {
    let options = PairingOptions::new().skip_unknown(true);
    Pairings::read_with(data(&format!("mango/{name}.csv")), catalog, &options).unwrap()
}

fn mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    let values: Vec<f64> = values.into_iter().map(Into::into).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn at_least(name: &str, value: f64, least: f64) {
    println!("{name}: {value:.4}");
    assert!(value >= least, "{name} is {value}, under {least}");
}

#[track_caller]
fn at_most(name: &str, value: f64, most: f64) {
    println!("{name}: {value:.4}");
    assert!(value <= most, "{name} is {value}, over {most}");
}
