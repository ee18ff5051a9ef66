//! A catalogue in; described items out, saved.

mod common;

use std::path::{Path, PathBuf};
use std::time::Instant;

use common::{Common, Reading, Result};
use sartor::Output;
use serde_json::{Map, json};

/// Describes a catalogue and saves it. Run again, it encodes only new and changed photos.
#[derive(clap::Parser)]
struct Arguments {
    /// A table or a shop's export, a folder of photos or a saved catalogue; several are merged
    #[arg(required = true)]
    items: Vec<PathBuf>,
    /// Where to save it
    #[arg(long, value_name = "F")]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn describe(arguments: Arguments) -> Result {
    let Arguments {
        items,
        out,
        reading,
        common,
    } = arguments;
    Output::Catalog.check(&out)?;
    let mut catalog = reading.open(&items[0])?;
    let mut reports = Vec::from_iter(catalog.import_report().cloned());
    for path in &items[1..] {
        let part = reading.open(path)?;
        reports.extend(part.import_report().cloned());
        catalog.merge(part)?;
    }
    let classifier = common.classifier()?;
    let options = reading.all_options(&common)?.save_to(&out);
    // The encoder would load itself when it is needed, but that would count against its speed.
    let has_photo_files = catalog
        .iter()
        .any(|item| item.photo().is_some_and(Path::exists));
    if has_photo_files && catalog.schema().is_none() && !out.exists() {
        classifier.encoder().load()?;
    }

    let start = Instant::now();
    let described = catalog.prepare(&classifier, None, &options)?;
    let photos_per_s = described.encoded as f64 / start.elapsed().as_secs_f64();
    common::warn(&described);

    let mut lines: Vec<String> = reports.iter().map(ToString::to_string).collect();
    lines.push(format!(
        "{} items described in {}, {} skipped; {} photos encoded, {photos_per_s:.1} a second",
        described.items,
        out.display(),
        described.skipped.len(),
        described.encoded,
    ));
    let mut roles = Map::new();
    for item in &catalog {
        if let Some(garment) = item.representation() {
            roles.insert(item.id().into(), garment.role().into());
        }
    }
    let mut object = json!(described);
    object["roles"] = roles.into();
    object["tables"] = json!(reports);
    object["photos_per_s"] = json!(photos_per_s);
    object["kernel"] = json!(format!("{:?}", classifier.encoder().kernel()));
    common.print(lines.join("\n"), object)
}

fn main() -> std::process::ExitCode {
    common::run(describe)
}
