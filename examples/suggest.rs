//! What clashes in a pair, and what to wear instead.

mod common;

use common::{Garment, Result, Shopping, found_line, lines};
use sartor::Report;
use serde_json::json;

/// Names what clashes in a pair, and finds items that mend it.
#[derive(clap::Parser)]
struct Arguments {
    /// A table, a folder of photos or a saved catalogue [default: the samples]
    #[arg(requires = "bottom")]
    items: Option<String>,
    /// A photo or an id
    top: Option<String>,
    /// A photo or an id
    bottom: Option<String>,
    /// The garment that must stay
    #[arg(long, value_parser = ["top", "bottom"])]
    keep: Option<String>,
    /// How many to find
    #[arg(short, default_value_t = 5)]
    k: usize,
    #[command(flatten)]
    shopping: Shopping,
}

fn suggest(arguments: Arguments) -> Result {
    let shopping = &arguments.shopping;
    let mut search = shopping.filters.search(arguments.k)?;
    match arguments.keep.as_deref() {
        Some("top") => search = search.keep(0),
        Some(_) => search = search.keep(1),
        None => {}
    }
    let (classifier, _, shop) = shopping.open(arguments.items)?;
    let top = arguments.top.as_deref().unwrap_or("striped-t-shirt");
    let top = Garment::find(top, shop.catalog(), &classifier)?;
    let bottom = arguments.bottom.as_deref().unwrap_or("floral-skirt");
    let bottom = Garment::find(bottom, shop.catalog(), &classifier)?;
    let suggestions = shop.suggest(top.query(), bottom.query(), &search)?;

    if let Some(path) = &shopping.html {
        let mut page = Report::new("What to wear instead")
            .garments([top.card(), bottom.card()])
            .explanation(&suggestions.explanation);
        if suggestions.discordant.is_some() {
            let alternatives = suggestions.alternatives.iter();
            page = page.items(
                "Alternatives",
                alternatives.map(|found| (found.item, found.score)),
            );
        }
        page.save(path)?;
    }
    let mut text = vec![
        top.to_string(),
        bottom.to_string(),
        suggestions.explanation.to_string(),
    ];
    for found in &suggestions.alternatives {
        text.push(found_line(found.item, found.score));
    }
    if suggestions.discordant.is_none() {
        text.push("Nothing needs to change.".into());
    } else if suggestions.alternatives.is_empty() {
        text.push("The catalogue has no such item that would go.".into());
    }
    shopping.common.print(lines(text), json!(suggestions))
}

fn main() -> std::process::ExitCode {
    common::run(suggest)
}
