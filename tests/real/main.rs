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

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use sartor::{
    AttributeClassifier, Catalog, CompatibilityModel, DescribeOptions, Item, Labels, Pairings, cpu,
};

static CLASSIFIER: LazyLock<AttributeClassifier> =
    LazyLock::new(|| AttributeClassifier::pretrained(&cpu()).unwrap());
static MODEL: LazyLock<CompatibilityModel> =
    LazyLock::new(|| CompatibilityModel::pretrained(&cpu()).unwrap());

/// Mango's items, with their roles and categories given.
static MANGO: LazyLock<Catalog> = LazyLock::new(|| described("mango/items.csv"));
/// The same items as their photos alone say. Those that are refused are left out.
static BARE_MANGO: LazyLock<Catalog> = LazyLock::new(|| {
    let bare = |item: &Item| {
        let garment = CLASSIFIER
            .describe_embedding(item.embedding()?, &Labels::new())
            .ok()?;
        Some(
            Item::new(item.id())
                .with_group(item.group()?)
                .with_representation(garment),
        )
    };
    Catalog::from_items(MANGO.iter().filter_map(bare)).unwrap()
});

fn data(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("SARTOR_DATA").expect("SARTOR_DATA names the data folder"))
        .join(name)
}

/// Its embeddings are kept under the target folder, so each photo is encoded once.
fn described(name: &str) -> Catalog {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (_turn, mut catalog) = (ONE_AT_A_TIME.lock(), Catalog::open(data(name)).unwrap());
    let kept = PathBuf::from(env!("CARGO_TARGET_TMPDIR"))
        .join(name.replace('/', "-"))
        .with_extension("sartor");
    catalog
        .describe_with(&CLASSIFIER, &DescribeOptions::new().save_to(kept))
        .unwrap();
    catalog
}

/// The rows of one of Mango's files whose items `catalog` has.
fn mango(name: &str, catalog: &Catalog) -> Pairings {
    let mut options = sartor::PairingOptions::default();
    options.skip_unknown = true;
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
