//! A model's figures, beside baselines.

mod common;

use std::path::PathBuf;

use common::{Common, Reading, Result};
use sartor::{Blanks, PairingOptions, Pairings};
use serde_json::json;

/// Measures a model on triplets or on fill-in-the-blank questions.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue
    items: PathBuf,
    /// Rows of top, bottom, negative; for pairs or outfits, negatives are drawn
    #[arg(required_unless_present = "blanks", conflicts_with = "blanks")]
    triplets: Option<PathBuf>,
    /// Rows of outfit, answer, wrong1, wrong2 and so on
    #[arg(long, value_name = "F")]
    blanks: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn evaluate(
    Arguments {
        items,
        triplets,
        blanks,
        reading,
        common,
    }: Arguments,
) -> Result {
    let (model, mut catalog, mut options) = (
        common.model()?,
        reading.open(items)?,
        PairingOptions::default(),
    );
    options.skip_unknown = true;
    let triplets = triplets
        .map(|path| Pairings::read_with(path, &catalog, &options))
        .transpose()?;
    let blanks = blanks.map(Blanks::read).transpose()?.unwrap_or_default();
    if !catalog.has_photos() {
        triplets
            .iter()
            .for_each(|triplets| triplets.assign_roles(&mut catalog));
    }
    reading.describe(&mut catalog, &common, &common.classifier()?, Some(&model))?;
    if let Some(triplets) = triplets {
        let evaluation = sartor::evaluate(&model, &catalog, &triplets)?;
        return common.print(&evaluation, json!(evaluation));
    }
    let evaluation = sartor::evaluate_blanks(&model, &catalog, &blanks)?;
    common.print(&evaluation, json!(evaluation))
}

fn main() -> std::process::ExitCode {
    common::run(evaluate)
}
