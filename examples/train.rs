//! A model of your own, from pairs, triplets, outfits, orders or ratings.

mod common;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use common::{Common, PairingFlags, Reading, Result};
use sartor::{
    CompatibilityModel, Device, Epoch, Output, PairingOptions, Pairings, Ratings, Recipe,
    TrainOptions,
};
use serde_json::json;

/// Trains a compatibility model.
#[derive(clap::Parser)]
struct Arguments {
    /// A table, a folder of photos or a saved catalogue
    items: PathBuf,
    /// Pairs, triplets, ratings, or a row for each member of an outfit or order
    #[arg(required_unless_present = "ratings")]
    pairs_or_outfits: Option<PathBuf>,
    /// Rows of first, second, rating and, if you like, reason; they teach what clashes and why
    #[arg(long, value_name = "F")]
    ratings: Option<PathBuf>,
    /// Where to save the model
    #[arg(long, value_name = "F")]
    out: PathBuf,
    /// What to stop early and calibrate on [default: a tenth of the training data]
    #[arg(long, value_name = "TRIPLETS")]
    valid: Option<PathBuf>,
    /// Linear towers, or the paper's method
    #[arg(long, default_value = "default", value_parser = ["default", "paper"], conflicts_with_all = ["from", "model"])]
    recipe: String,
    /// The source of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Fine-tune this model: a file, or `builtin`
    #[arg(long, value_name = "F", conflicts_with = "model")]
    from: Option<PathBuf>,
    /// The most passes over the pairs or outfits
    #[arg(long)]
    epochs: Option<usize>,
    /// Refuse to train if less than this share of the listed items can be used [default: 0.5]
    #[arg(long, value_name = "SHARE")]
    least_share_used: Option<f32>,
    #[command(flatten)]
    pairing: PairingFlags,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

impl Arguments {
    fn options(&self, device: &Device) -> Result<TrainOptions> {
        let mut options = match self.from.as_ref().or(self.common.model.as_ref()) {
            Some(name) if name.as_os_str() == "builtin" => {
                TrainOptions::fine_tuning(&CompatibilityModel::pretrained(device)?)
            }
            Some(path) => TrainOptions::fine_tuning(&CompatibilityModel::load(path, device)?),
            None if self.recipe == "paper" => TrainOptions::new(Recipe::Paper),
            None => TrainOptions::default(),
        };
        if let Some(epochs) = self.epochs {
            options = options.epochs(epochs);
        }
        if let Some(share) = self.least_share_used {
            options = options.least_share_used(share);
        }
        if let Some(path) = &self.ratings {
            options = options.ratings(Ratings::read(path)?);
        }
        Ok(options.seed(self.seed))
    }
}

fn show_epoch(epoch: &Epoch) -> ControlFlow<()> {
    eprintln!(
        "epoch {}: validation AUC {:.4}",
        epoch.number, epoch.valid_auc
    );
    ControlFlow::Continue(())
}

fn train(arguments: Arguments) -> Result {
    Output::Model.check(&arguments.out)?;
    let common = &arguments.common;
    let device = common.device()?;
    let mut options = arguments.options(&device)?;
    let mut catalog = arguments.reading.open(&arguments.items)?;

    let mut pairings = Pairings::default();
    if let Some(path) = &arguments.pairs_or_outfits {
        if options.ratings.is_none() && Ratings::are_in(path) {
            options = options.ratings(Ratings::read(path)?);
        } else {
            pairings = Pairings::read_with(path, &catalog, &arguments.pairing.options())?;
            pairings.assign_roles(&mut catalog);
        }
    }
    if let Some(path) = &arguments.valid {
        let columns = PairingOptions::new().skip_unknown(arguments.pairing.skip_unknown);
        let validation = Pairings::read_with(path, &catalog, &columns)?;
        validation.assign_roles(&mut catalog);
        options = options.validation(validation);
    }
    let classifier = common.classifier()?;
    arguments
        .reading
        .describe(&mut catalog, common, &classifier, options.start.as_ref())?;

    let start = Instant::now();
    let trained = sartor::train_with(&catalog, &pairings, &options, &device, show_epoch)?;
    let seconds = start.elapsed().as_secs_f64();
    trained.model.save(&arguments.out)?;

    let mut text = format!("{trained}\nit took {seconds:.1} s");
    if pairings.bad() + pairings.cancelled() > 0 {
        text += &format!(
            "\nnot learned from as good: {} rows labelled bad, and {} of cancelled or refunded orders",
            pairings.bad(),
            pairings.cancelled()
        );
    }
    let mut object = json!(trained);
    object["seconds"] = json!(seconds);
    object["bad"] = json!(pairings.bad());
    object["cancelled"] = json!(pairings.cancelled());
    common.print(text, object)
}

fn main() -> std::process::ExitCode {
    common::run(train)
}
