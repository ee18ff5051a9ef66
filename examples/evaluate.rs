//! A model's figures, beside baselines.

mod common;

use std::path::PathBuf;

use common::{Common, PairingFlags, Reading, Result};
use sartor::{Blanks, Catalog, CompatibilityModel, Pairings, Ratings};
use serde_json::json;

/// Measures a model on real pairs or outfits, on rated pairs, or on fill-in-the-blank questions.
#[derive(clap::Parser)]
#[command(group = clap::ArgGroup::new("test").required(true))]
struct Arguments {
    /// A table, a folder of photos or a saved catalogue
    items: PathBuf,
    /// Rows of top, bottom, negative; for pairs or outfits, negatives are drawn
    #[arg(group = "test")]
    triplets: Option<PathBuf>,
    /// Rows of outfit, answer, wrong1, wrong2 and so on
    #[arg(long, value_name = "F", group = "test")]
    blanks: Option<PathBuf>,
    /// Rows of first, second, rating and, if you like, reason
    #[arg(long, value_name = "F", group = "test")]
    ratings: Option<PathBuf>,
    #[command(flatten)]
    pairing: PairingFlags,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    fn describe(&self, catalog: &mut Catalog, model: &CompatibilityModel) -> Result {
        let classifier = self.common.classifier()?;
        self.reading
            .describe(catalog, &self.common, &classifier, Some(model))
    }
}

fn evaluate(arguments: Arguments) -> Result {
    let common = &arguments.common;
    let model = common.model()?;
    let mut catalog = arguments.reading.open(&arguments.items)?;

    if let Some(path) = &arguments.ratings {
        let ratings = Ratings::read(path)?;
        arguments.describe(&mut catalog, &model)?;
        let evaluation = sartor::evaluate_ratings(&model, &catalog, &ratings)?;
        common.print(&evaluation, json!(evaluation))?;
    }
    if let Some(path) = &arguments.blanks {
        let blanks = Blanks::read(path)?;
        arguments.describe(&mut catalog, &model)?;
        let evaluation = sartor::evaluate_blanks(&model, &catalog, &blanks)?;
        common.print(&evaluation, json!(evaluation))?;
    }
    if let Some(path) = &arguments.triplets {
        let options = arguments.pairing.options().skip_unknown(true);
        let pairings = Pairings::read_with(path, &catalog, &options)?;
        pairings.assign_roles(&mut catalog);
        arguments.describe(&mut catalog, &model)?;
        let evaluation = sartor::evaluate(&model, &catalog, &pairings)?;
        common.print(&evaluation, json!(evaluation))?;
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    common::run(evaluate)
}
