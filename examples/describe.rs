//! A catalogue in; described items out, saved.

mod common;

use std::path::PathBuf;
use std::time::Instant;

use common::{Common, Reading, Result};
use serde_json::{Value, json};

/// Describes a catalogue and saves it. Run again, it encodes only new and changed photos.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue; several are merged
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

fn describe(
    Arguments {
        items,
        out,
        reading,
        common,
    }: Arguments,
) -> Result {
    let mut catalog = reading.open(&items[0])?;
    for path in &items[1..] {
        catalog.merge(reading.open(path)?)?;
    }
    let classifier = common.classifier()?;
    if catalog.has_photos() && catalog.schema().is_none() {
        classifier.encoder().load()?;
    }
    let start = Instant::now();
    let described = match catalog.has_photos() {
        true => catalog.describe_with(&classifier, &reading.options().save_to(&out))?,
        false => {
            let described = catalog.describe_labels(&common::label_schema(&catalog, &common)?)?;
            catalog.save(&out).map(|()| described)?
        }
    };
    let photos_per_s = described.encoded as f64 / start.elapsed().as_secs_f64();

    common::warn(&described);
    let roles: Value = catalog
        .iter()
        .filter_map(|item| Some((item.id(), item.representation()?.role())))
        .collect();
    let skipped: Value = described
        .skipped
        .iter()
        .map(|(id, why)| json!({ "id": id, "reason": why.to_string() }))
        .collect();
    let (items, encoded) = (described.items, described.encoded);
    common.print(
        format!(
            "{items} items described in {}, {} skipped; {encoded} photos encoded, {photos_per_s:.1} a second",
            out.display(),
            described.skipped.len()
        ),
        json!({
            "items": items, "roles": roles, "skipped": skipped, "unknown_labels": described.unknown_labels,
            "encoded": encoded, "photos_per_s": photos_per_s, "kernel": format!("{:?}", classifier.encoder().kernel()),
        }),
    )
}

fn main() -> std::process::ExitCode {
    common::run(describe)
}
