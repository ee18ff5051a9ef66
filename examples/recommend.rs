//! The best partners for a garment.

mod common;

use std::path::PathBuf;

use common::{Garment, Result, Shopping, found_line, lines};
use sartor::{Report, Search};
use serde_json::json;

/// Finds the best items of a catalogue to wear with a garment.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue [default: the samples]
    #[arg(requires = "photo_or_id")]
    items: Option<String>,
    /// The garment
    photo_or_id: Option<String>,
    /// How many to find
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// The role to find [default: bottoms for a top, tops for a bottom]
    #[arg(long)]
    role: Option<String>,
    /// From 0, the exact best, to 1, which holds back items that head many lists
    #[arg(long, default_value_t = 0.0)]
    variety: f32,
    /// Also write every item's latent vector, as JSON lines for a vector database
    #[arg(long, value_name = "F")]
    export: Option<PathBuf>,
    #[command(flatten)]
    shopping: Shopping,
}

fn recommend(
    Arguments {
        items,
        photo_or_id,
        k,
        role,
        variety,
        export,
        shopping,
    }: Arguments,
) -> Result {
    let search = role
        .into_iter()
        .fold(shopping.filters.search(k)?.variety(variety), Search::role);
    let (classifier, _, shop) = shopping.open(items)?;
    let garment = Garment::find(
        photo_or_id.as_deref().unwrap_or("white-shirt"),
        shop.catalog(),
        &classifier,
    )?;
    let results = shop.recommend(garment.query(), &search)?;

    export.map(|path| shop.export_vectors(path)).transpose()?;
    if let Some(path) = &shopping.html {
        let page = Report::new("What to wear with it").garments([garment.card()]);
        page.items(
            "Best first",
            results.iter().map(|found| (found.item, found.score)),
        )
        .save(path)?;
    }
    let text = if results.is_empty() {
        "No item passes the filters.".into()
    } else {
        lines(
            results
                .iter()
                .map(|found| found_line(found.item, found.score)),
        )
    };
    shopping
        .common
        .print(format!("{garment}\n{text}"), json!({ "results": results }))
}

fn main() -> std::process::ExitCode {
    common::run(recommend)
}
