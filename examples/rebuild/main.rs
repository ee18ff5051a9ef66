//! Rebuilds the heads and the model that are embedded in the crate.

#[path = "../common/mod.rs"]
mod common;

use std::collections::HashSet;
use std::path::PathBuf;

use common::{Common, Result};
use sartor::{
    AttributeClassifier, Catalog, DescribeOptions, Item, Labels, Pairings, Schema, TrainOptions,
};
use serde_json::json;

/// Rebuilds assets/classifier.sartor and assets/model.sartor from the training data.
#[derive(clap::Parser)]
struct Arguments {
    /// The folder that holds mango/ and hm/
    data: PathBuf,
    /// Where to write the two files
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/assets"))]
    out: PathBuf,
    /// A folder to keep the photos' embeddings in between runs
    #[arg(long, default_value_os_t = std::env::temp_dir())]
    cache: PathBuf,
    #[command(flatten)]
    common: Common,
}

/// The retailers' labels that are coarser than the schema, and the elements that each may mean.
/// One that means none of them for sure is not used.
const COARSE: &[(&str, &str, &str)] = &[
    ("colour", "blue", "blue|navy|light blue|turquoise"),
    ("colour", "white", "white|cream"),
    ("colour", "beige", "beige|camel|cream"),
    ("colour", "brown", "brown|camel"),
    ("colour", "grey", "grey|charcoal"),
    ("colour", "green", "green|olive|turquoise"),
    ("colour", "red", "red|burgundy"),
    ("colour", "pink", "pink|fuchsia"),
    (
        "pattern",
        "all-over print",
        "floral|polka-dot|animal-print|geometric|paisley|abstract-print",
    ),
    ("pattern", "graphic print", "graphic-print|slogan"),
    ("neckline", "shirt collar", "shirt collar|lapels"),
    ("category", "trousers", "trousers|jeans|joggers"),
    ("category", "sweater", "sweater|sweatshirt"),
    ("category", "t-shirt", "t-shirt|tank top|crop top"),
    ("category", "tank top", "tank top|camisole|crop top"),
    (
        "category",
        "top",
        "t-shirt|tank top|camisole|crop top|blouse",
    ),
    ("category", "blouse", "blouse|shirt|camisole"),
    ("category", "sweatshirt", "sweatshirt|hoodie"),
    (
        "category",
        "jacket",
        "jacket|leather jacket|puffer|blazer|waistcoat",
    ),
    ("category", "coat", "coat|trench coat|puffer"),
    ("category", "vest", "waistcoat"),
    (
        "category",
        "shoes",
        "court shoes|flats|loafers|sandals|trainers",
    ),
    (
        "category",
        "handbag",
        "handbag|shoulder bag|crossbody bag|tote|clutch|backpack",
    ),
];

/// The colours that the codes at the end of Mango's ids stand for, model-labelled from their photos.
const COLOUR_CODES: &str = "01=white 02=white|cream 04,05=cream 06,07,08=beige|cream 09,CU=camel|brown 31=camel \
    30,32=brown 11,12,14,15=yellow 20,28=orange 37=olive 43,49=green 46=turquoise 50,TC=light-blue 52=blue|light-blue \
    TM=blue TO=blue|navy 56,57,69=navy 65=purple 70=red 76,77,78=burgundy 81,85=pink 88=fuchsia 91,92=grey \
    94=grey|charcoal 95,96,TU=charcoal 99=black";

/// Heads that are fitted freely to one retailer's colours do worse than words on the other's.
const CAUTION: f32 = 2.0;

fn coded_colour(item: &Item) -> Option<&str> {
    let (_, code) = item.id().split_once('-')?;
    let mut entries = COLOUR_CODES
        .split(' ')
        .filter_map(|entry| entry.split_once('='));
    entries
        .find(|(codes, _)| codes.split(',').any(|own| own == code))
        .map(|(_, colours)| colours)
}

fn training_labels(item: &Item, schema: &Schema) -> Labels {
    let label = |column: &'static str| {
        let label = item.metadata(column)?;
        let coarse = COARSE
            .iter()
            .find(|(own, name, _)| *own == column && name.eq_ignore_ascii_case(label));
        let label = coarse.map_or(label, |(.., elements)| elements);
        let known = Labels::new().role("top").with(column, label);
        sartor::SemanticRepresentation::from_labels(schema, &known)
            .is_ok()
            .then_some((column, label))
    };
    let labels = ["category", "colour", "pattern", "sleeve", "neckline"]
        .into_iter()
        .filter_map(label);
    labels
        .chain(coded_colour(item).map(|colour| ("colour", colour)))
        .fold(Labels::new(), |labels, (column, label)| {
            labels.with(column, label)
        })
}

fn rebuild(
    Arguments {
        data,
        out,
        cache,
        common,
    }: Arguments,
) -> Result {
    let words = AttributeClassifier::from_words(common.encoder()?, &Schema::builtin())?;
    let [mut mango, mut hm] = [
        Catalog::open(data.join("mango/items.csv"))?,
        Catalog::open(data.join("hm/items-train.csv"))?,
    ];
    mango.describe_with(
        &words,
        &DescribeOptions::new().save_to(cache.join("mango.sartor")),
    )?;
    hm.describe_with(
        &words,
        &DescribeOptions::new().save_to(cache.join("hm-train.sartor")),
    )?;
    let [outfits, pairs] = [
        Pairings::read(data.join("mango/outfits-train.csv"), &mango)?,
        Pairings::read(data.join("mango/pairs-train.csv"), &mango)?,
    ];
    let training: Vec<_> = outfits.iter().chain(pairs.iter()).collect();
    let seen: HashSet<_> = training.iter().flatten().copied().collect();
    let mango: Vec<_> = mango
        .iter()
        .filter(|item| seen.contains(item.id()))
        .collect();

    let examples = mango
        .iter()
        .copied()
        .chain(&hm)
        .filter_map(|item| Some((item.embedding()?, training_labels(item, words.schema()))));
    let classifier = words.fit_with(examples, CAUTION)?;

    // The model learns from what the photos alone say, as most callers will use it.
    let bare = |item: &&Item| {
        let role = Labels::new().role(item.representation()?.role());
        let garment = classifier
            .describe_embedding(item.embedding()?, &role)
            .ok()?;
        Some(
            Item::new(item.id())
                .with_group(item.group()?)
                .with_representation(garment),
        )
    };
    let catalog = Catalog::from_items(mango.iter().filter_map(bare))?;
    let mut options = TrainOptions::default();
    (options.refit, options.validation_share, options.patience) = (true, 0.2, 8);
    let trained = sartor::train(
        &catalog,
        &Pairings::from_outfits(training),
        &options,
        &common.device()?,
    )?;
    classifier.save(out.join("classifier.sartor"))?;
    trained.model.save(out.join("model.sartor"))?;
    let text = format!(
        "trained on {} pairs; epoch {} was kept, with an AUC of {:.4} on those held out",
        trained.pairs, trained.epoch, trained.valid_auc
    );
    common.print(
        text,
        json!({ "pairs": trained.pairs, "valid_auc": trained.valid_auc }),
    )
}

fn main() -> std::process::ExitCode {
    common::run(rebuild)
}
