//! Items that look like an item, a photo or some words.

mod common;

use common::{Garment, Result, Shopping, found_line};
use sartor::Report;
use serde_json::json;

/// Finds the items of a catalogue that look most like a garment, or that some words describe.
#[derive(clap::Parser)]
struct Arguments {
    /// A shop's export, a folder of photos or a saved catalogue [default: the samples]
    #[arg(requires = "query")]
    items: Option<String>,
    /// The garment; me.jpg#top is the top in a photo of a person
    #[arg(group = "query")]
    photo_or_id: Option<String>,
    /// Words to search for, such as "red floral midi dress"
    #[arg(long, value_name = "WORDS", group = "query")]
    text: Option<String>,
    /// How many to find
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// The role to find [default: the garment's own, and any for words]
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    shopping: Shopping,
}

fn similar(arguments: Arguments) -> Result {
    let shopping = &arguments.shopping;
    let mut search = shopping.filters.search(arguments.k)?;
    if let Some(role) = arguments.role {
        search = search.role(role);
    }

    let (classifier, _, shop) = shopping.open(arguments.items)?;
    let mut garment = None;
    let results = match &arguments.text {
        #[cfg(feature = "words")]
        Some(words) => shop.search_words(classifier.encoder(), words, &search)?,
        #[cfg(not(feature = "words"))]
        Some(_) => return Err("--text needs the feature `words`".into()),
        None => {
            let name = arguments.photo_or_id.as_deref().unwrap_or("white-shirt");
            let garment = garment.insert(Garment::find(name, shop.catalog(), &classifier)?);
            shop.similar(garment.likeness(), &search)?
        }
    };

    if let Some(path) = &shopping.html {
        let cards = results.iter().map(|found| (found.item, found.score));
        Report::new(arguments.text.as_deref().unwrap_or("Similar items"))
            .garments(garment.iter().map(Garment::card))
            .items("Most alike first", cards)
            .save(path)?;
    }
    let mut lines: Vec<String> = garment.iter().map(ToString::to_string).collect();
    for found in &results {
        lines.push(found_line(found.item, found.score));
    }
    if results.is_empty() {
        lines.push("No item passes the filters.".into());
    }
    let object = json!({ "results": results });
    shopping.common.print(lines.join("\n"), object)
}

fn main() -> std::process::ExitCode {
    common::run(similar)
}
