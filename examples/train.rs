//! A model of your own, from pairs, triplets, outfits or orders.

mod common;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use common::{Common, Reading, Result};
use sartor::{CompatibilityModel, PairingOptions, Pairings, Recipe, TrainOptions, Trained};
use serde_json::json;

/// Trains a compatibility model.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue
    items: PathBuf,
    /// Pairs, triplets, or a row for each member of an outfit or order
    pairs_or_outfits: PathBuf,
    /// Where to save the model
    #[arg(long, value_name = "F")]
    out: PathBuf,
    /// What to stop early and calibrate on [default: a tenth of the training data]
    #[arg(long, value_name = "TRIPLETS")]
    valid: Option<PathBuf>,
    /// Linear towers, or the paper's method
    #[arg(long, default_value = "default", value_parser = ["default", "paper"], conflicts_with = "from")]
    recipe: String,
    /// The source of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Fine-tune this model: a file, or `builtin`
    #[arg(long, value_name = "F")]
    from: Option<PathBuf>,
    /// The most epochs
    #[arg(long)]
    epochs: Option<usize>,
    /// The column that names the outfit or order
    #[arg(long, value_name = "COLUMN")]
    outfit_column: Option<String>,
    /// The column that names its member
    #[arg(long, value_name = "COLUMN")]
    item_column: Option<String>,
    /// Skip and count rows with unknown ids, as order history has
    #[arg(long)]
    skip_unknown: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn train(arguments: Arguments) -> Result {
    let Arguments {
        reading, common, ..
    } = &arguments;
    let device = common.device()?;
    let mut options = match arguments.from.as_ref().or(common.model.as_ref()) {
        Some(name) if name.as_os_str() == "builtin" => {
            TrainOptions::fine_tuning(&CompatibilityModel::pretrained(&device)?)
        }
        Some(path) => TrainOptions::fine_tuning(&CompatibilityModel::load(path, &device)?),
        None => TrainOptions::new(if arguments.recipe == "paper" {
            Recipe::Paper
        } else {
            Recipe::Default
        }),
    };
    (options.seed, options.epochs) = (arguments.seed, arguments.epochs.unwrap_or(options.epochs));

    let (mut catalog, mut columns) = (reading.open(&arguments.items)?, PairingOptions::default());
    columns.skip_unknown = arguments.skip_unknown;
    options.validation = arguments
        .valid
        .as_ref()
        .map(|path| Pairings::read_with(path, &catalog, &columns))
        .transpose()?;
    (columns.outfit_column, columns.item_column) = (
        arguments.outfit_column.clone(),
        arguments.item_column.clone(),
    );
    let pairings = Pairings::read_with(&arguments.pairs_or_outfits, &catalog, &columns)?;
    if !catalog.has_photos() {
        options
            .validation
            .iter()
            .chain([&pairings])
            .for_each(|pairings| pairings.assign_roles(&mut catalog));
    }
    reading.describe(
        &mut catalog,
        common,
        &common.classifier()?,
        options.start.as_ref(),
    )?;

    let start = Instant::now();
    let Trained {
        model,
        valid_auc,
        epoch,
        pairs,
        skipped,
        ..
    } = sartor::train_with(&catalog, &pairings, &options, &device, |epoch| {
        eprintln!(
            "epoch {}: validation AUC {:.4}",
            epoch.number, epoch.valid_auc
        );
        ControlFlow::Continue(())
    })?;
    let seconds = start.elapsed().as_secs_f64();
    model.save(&arguments.out)?;
    common.print(
        format!("trained on {pairs} pairs in {seconds:.1} s, {skipped} rows skipped; epoch {epoch} was kept, with a validation AUC of {valid_auc:.4}"),
        json!({ "seconds": seconds, "valid_auc": valid_auc, "epoch": epoch, "pairs": pairs, "skipped": skipped }),
    )
}

fn main() -> std::process::ExitCode {
    common::run(train)
}
