//! The paper's table on FashionVC, in one command.

mod common;

use std::path::{Path, PathBuf};
use std::time::Instant;

use common::{Common, Reading, Result};
use sartor::{Catalog, Pairings, Recipe, TrainOptions};
use serde_json::{Map, json};

/// Trains each recipe, stops it on the validation triplets, and gives its test AUC.
#[derive(clap::Parser)]
struct Arguments {
    /// Training triplets
    train: PathBuf,
    /// Validation triplets
    valid: PathBuf,
    /// Test triplets
    test: PathBuf,
    /// A catalogue of the items
    #[arg(long, required_unless_present = "labels")]
    items: Option<PathBuf>,
    /// Or the authors' files of id and label, such as category=category.txt
    #[arg(long, value_name = "ATTRIBUTE=FILE", conflicts_with = "items")]
    labels: Vec<String>,
    /// How many seeds to average over
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The recipes to train
    #[arg(long, value_delimiter = ',', default_value = "default,paper,item-loss")]
    recipes: Vec<Contender>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

/// A row of the table.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Contender {
    /// The default recipe
    Default,
    /// The paper's recipe
    Paper,
    /// The paper's recipe without its prototype losses
    ItemLoss,
}

impl Contender {
    fn name(self) -> &'static str {
        match self {
            Self::Default => "default recipe",
            Self::Paper => "paper recipe",
            Self::ItemLoss => "paper recipe, item loss only",
        }
    }

    fn options(self) -> TrainOptions {
        match self {
            Self::Default => TrainOptions::default(),
            Self::Paper => TrainOptions::new(Recipe::Paper),
            Self::ItemLoss => TrainOptions::new(Recipe::Paper).prototype_weight(0.0),
        }
    }
}

fn open_items(arguments: &Arguments) -> Result<Catalog> {
    if let Some(path) = &arguments.items {
        return arguments.reading.open(path);
    }
    let mut files = Vec::new();
    for argument in &arguments.labels {
        let (attribute, path) = argument
            .split_once('=')
            .ok_or("--labels: expected ATTRIBUTE=FILE")?;
        files.push((attribute, Path::new(path)));
    }
    Ok(Catalog::from_label_files(&files)?)
}

fn paper(arguments: Arguments) -> Result {
    let common = &arguments.common;
    let mut catalog = open_items(&arguments)?;
    let train = Pairings::read(&arguments.train, &catalog)?;
    let valid = Pairings::read(&arguments.valid, &catalog)?;
    let test = Pairings::read(&arguments.test, &catalog)?;
    for triplets in [&train, &valid, &test] {
        triplets.assign_roles(&mut catalog);
    }
    let classifier = common.classifier()?;
    arguments
        .reading
        .describe(&mut catalog, common, &classifier, None)?;

    let mut rows = Vec::new();
    let mut baselines = None;
    for contender in &arguments.recipes {
        let mut sum = 0.0;
        for seed in 0..arguments.seeds {
            let options = contender.options().validation(valid.clone()).seed(seed);
            let start = Instant::now();
            let trained = sartor::train(&catalog, &train, &options, &common.device()?)?;
            let evaluation = sartor::evaluate(&trained.model, &catalog, &test)?;
            eprintln!(
                "{}, seed {seed}: valid {:.4}, test {:.4}, {:.0?}",
                contender.name(),
                trained.valid_auc,
                evaluation.auc,
                start.elapsed()
            );
            sum += evaluation.auc;
            baselines = Some(evaluation.baselines);
        }
        rows.push((contender.name().to_string(), sum / arguments.seeds as f64));
    }
    rows.extend(baselines.unwrap_or_default());

    let mut lines = Vec::new();
    let mut table = Map::new();
    for (name, auc) in rows {
        lines.push(format!("{name:<32}{auc:.4}"));
        table.insert(name, json!(auc));
    }
    common.print(lines.join("\n"), json!({ "auc": table }))
}

fn main() -> std::process::ExitCode {
    common::run(paper)
}
