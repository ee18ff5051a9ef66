//! Rebuilds the weights that are embedded in the crate.

#[path = "../common/mod.rs"]
mod common;
mod data;
mod finder;
mod heads;
mod model;
mod occasions;
mod settings;
mod words;

use std::path::PathBuf;

use common::{Common, Result, lines};
use data::Data;
use serde_json::json;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Every head, afresh. What users have stored would not work with the result
    Heads,
    /// The heads of the optional attributes
    Attributes,
    /// The compatibility model
    Model,
    /// The network that reads occasions and weather from attributes
    Occasions,
    /// The finder of garments in photos of people
    Finder,
}

/// Rebuilds the files in assets/ from the training data.
#[derive(clap::Parser)]
struct Arguments {
    /// The folder that holds the training data
    data: PathBuf,
    /// The parts to rebuild
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "attributes,model,occasions,finder"
    )]
    only: Vec<Part>,
    /// Where to write the files
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/assets"))]
    out: PathBuf,
    /// A folder to keep the photos' embeddings in between runs
    #[arg(long, default_value_os_t = std::env::temp_dir())]
    cache: PathBuf,
    #[command(flatten)]
    common: Common,
}

fn rebuild(arguments: Arguments) -> Result {
    let Arguments {
        only, out, common, ..
    } = &arguments;
    let data = Data {
        folder: arguments.data.clone(),
        cache: arguments.cache.clone(),
    };
    std::fs::create_dir_all(out)?;
    std::fs::create_dir_all(&data.cache)?;
    let mut done = Vec::new();

    let mut classifier = common.classifier()?;
    if only.contains(&Part::Heads) {
        classifier = heads::fit_all(&data, common.encoder()?)?;
    }
    if only.contains(&Part::Heads) || only.contains(&Part::Attributes) {
        classifier = heads::add_optional(&classifier)?;
        classifier.save(out.join("classifier.sartor"))?;
        done.push(format!(
            "the classifier has {} attributes",
            classifier.schema().attributes().len()
        ));
    }
    if only.contains(&Part::Model) {
        done.push(model::rebuild(&data, out, &classifier, &common.device()?)?);
    }
    if only.contains(&Part::Occasions) {
        let judged = data.described("judged/items.csv", &classifier)?;
        let garments =
            occasions::rebuild(&data.folder, out, &judged, &classifier, &common.device()?)?;
        done.push(format!("occasions were learned from {garments} garments"));
    }
    if only.contains(&Part::Finder) {
        finder::rebuild_finder(&data.folder, out, &classifier)?;
        done.push("the finder was trained".into());
    }
    common.print(lines(&done), json!({ "done": done }))
}

fn main() -> std::process::ExitCode {
    common::run(rebuild)
}
