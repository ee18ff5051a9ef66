//! What clashes in a pair, and what to wear instead.

mod common;

use common::{Garment, Result, Shopping, found_line, lines};
use sartor::{Report, Search};
use serde_json::json;

/// Names what clashes in a pair, and finds items that mend it.
#[derive(clap::Parser)]
struct Arguments {
    /// A CSV file, a folder of photos or a saved catalogue [default: the samples]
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

fn suggest(
    Arguments {
        items,
        top,
        bottom,
        keep,
        k,
        shopping,
    }: Arguments,
) -> Result {
    let search = keep
        .map(|keep| usize::from(keep == "bottom"))
        .into_iter()
        .fold(shopping.filters.search(k)?, Search::keep);
    let (classifier, model, shop) = shopping.open(items)?;
    let top = Garment::find(
        top.as_deref().unwrap_or("striped-t-shirt"),
        shop.catalog(),
        &classifier,
    )?;
    let bottom = Garment::find(
        bottom.as_deref().unwrap_or("floral-skirt"),
        shop.catalog(),
        &classifier,
    )?;
    let suggestions = shop.suggest(top.query(), bottom.query(), &search)?;
    let mut explanation = model.explain(&top.representation, &bottom.representation)?;
    explanation.discordant = suggestions.discordant.clone();

    let alternatives = || {
        suggestions
            .alternatives
            .iter()
            .map(|found| (found.item, found.score))
    };
    if let Some(path) = &shopping.html {
        let page = Report::new("What to wear instead")
            .garments([top.card(), bottom.card()])
            .explanation(&explanation);
        page.items("Alternatives", alternatives()).save(path)?;
    }
    let text = match (&suggestions.discordant, suggestions.alternatives.len()) {
        (None, _) => "Nothing needs to change.".into(),
        (_, 0) => "No item of the catalogue does better.".into(),
        _ => lines(alternatives().map(|(item, score)| found_line(item, score))),
    };
    shopping.common.print(
        format!("{top}\n{bottom}\n{explanation}\n{text}"),
        json!(suggestions),
    )
}

fn main() -> std::process::ExitCode {
    common::run(suggest)
}
