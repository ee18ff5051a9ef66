//! The best partners for a garment.

mod common;

use std::path::PathBuf;

use common::{Garment, Result, Shopping, found_line};
use sartor::{Output, Report};
use serde_json::json;

/// Finds the best items of a catalogue to wear with a garment.
#[derive(clap::Parser)]
struct Arguments {
    /// A shop's export, a folder of photos or a saved catalogue [default: the samples]
    #[arg(requires = "photo_or_id")]
    items: Option<String>,
    /// The garment; me.jpg#top is the top in a photo of a person
    photo_or_id: Option<String>,
    /// How many to find
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// The role to find [default: bottoms for a top, tops for a bottom]
    #[arg(long)]
    role: Option<String>,
    /// From 0, the exact best, to 1, which most holds back repeated colours and categories
    #[arg(long, default_value_t = 0.5)]
    variety: f32,
    /// Also write every item's vectors, as JSON lines for a vector database
    #[arg(long, value_name = "F")]
    export: Option<PathBuf>,
    #[command(flatten)]
    shopping: Shopping,
}

fn recommend(arguments: Arguments) -> Result {
    let shopping = &arguments.shopping;
    let mut search = shopping.filters.search(arguments.k)?;
    search = search.variety(arguments.variety);
    if let Some(role) = arguments.role {
        search = search.role(role);
    }
    if let Some(path) = &arguments.export {
        Output::Vectors.check(path)?;
    }

    let (classifier, _, shop) = shopping.open(arguments.items)?;
    let name = arguments.photo_or_id.as_deref().unwrap_or("white-shirt");
    let garment = Garment::find(name, shop.catalog(), &classifier)?;
    let results = shop.recommend(garment.query(), &search)?;

    if let Some(path) = &arguments.export {
        shop.export_vectors(path)?;
    }
    if let Some(path) = &shopping.html {
        let cards = results.iter().map(|found| (found.item, found.score));
        Report::new("What to wear with it")
            .garments([garment.card()])
            .items("Best first", cards)
            .save(path)?;
    }
    let mut lines = vec![garment.to_string()];
    for found in &results {
        lines.push(found_line(found.item, found.score));
    }
    if results.is_empty() {
        lines.push("No item goes with it and passes the filters.".into());
    }
    let object = json!({ "results": results });
    shopping.common.print(lines.join("\n"), object)
}

fn main() -> std::process::ExitCode {
    common::run(recommend)
}
