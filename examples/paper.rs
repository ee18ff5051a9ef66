//! The paper's table on FashionVC, in one command.

mod common;

use std::path::PathBuf;
use std::time::Instant;

use common::{Common, Reading, Result, lines};
use sartor::{Catalog, Pairings, Recipe, TrainOptions};
use serde_json::{Value, json};

/// Trains both recipes, stops each on the validation triplets, and gives their test AUC.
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
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn paper(
    Arguments {
        train,
        valid,
        test,
        items,
        labels,
        seeds,
        reading,
        common,
    }: Arguments,
) -> Result {
    let files = labels.iter().map(|pair| {
        pair.split_once('=')
            .map(|(name, path)| (name, path.as_ref()))
            .ok_or("--labels: expected ATTRIBUTE=FILE")
    });
    let mut catalog = match items {
        Some(path) => reading.open(path)?,
        None => Catalog::from_label_files(&files.collect::<std::result::Result<Vec<_>, _>>()?)?,
    };
    let [train, valid, test] = [
        Pairings::read(train, &catalog)?,
        Pairings::read(valid, &catalog)?,
        Pairings::read(test, &catalog)?,
    ];
    [&train, &valid, &test]
        .into_iter()
        .for_each(|triplets| triplets.assign_roles(&mut catalog));
    reading.describe(&mut catalog, &common, &common.classifier()?, None)?;

    let mut item_loss_only = TrainOptions::new(Recipe::Paper);
    item_loss_only.prototype_weight = 0.0;
    let recipes = [
        ("default recipe", TrainOptions::default()),
        ("paper recipe", TrainOptions::new(Recipe::Paper)),
        ("paper recipe, item loss only", item_loss_only),
    ];
    let (mut rows, mut baselines) = (Vec::new(), Default::default());
    for (name, mut options) in recipes {
        options.validation = Some(valid.clone());
        let mut sum = 0.0;
        for seed in 0..seeds {
            options.seed = seed;
            let start = Instant::now();
            let trained = sartor::train(&catalog, &train, &options, &common.device()?)?;
            let evaluation = sartor::evaluate(&trained.model, &catalog, &test)?;
            eprintln!(
                "{name}, seed {seed}: valid {:.4}, test {:.4}, {:.0?}",
                trained.valid_auc,
                evaluation.auc,
                start.elapsed()
            );
            (sum, baselines) = (sum + evaluation.auc, evaluation.baselines);
        }
        rows.push((name.to_string(), sum / seeds as f64));
    }
    rows.extend(baselines);
    common.print(
        lines(rows.iter().map(|(name, auc)| format!("{name:<32}{auc:.4}"))),
        json!({ "auc": Value::from_iter(rows.clone()) }),
    )
}

fn main() -> std::process::ExitCode {
    common::run(paper)
}
