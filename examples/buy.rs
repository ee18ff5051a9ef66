//! What to buy so that a wardrobe makes more good outfits.

mod common;

use common::{Dressing, Result, Shopping, lines, with_taste};
use sartor::Report;
use serde_json::json;

/// Finds the shop's items that add the most good outfits to a wardrobe. Filters apply to the shop.
#[derive(clap::Parser)]
struct Arguments {
    /// What is owned: a folder of photos, a table or a saved catalogue
    wardrobe: String,
    /// What is for sale, in any of the same forms
    shop: String,
    /// How many items to find
    #[arg(short, default_value_t = 10)]
    k: usize,
    /// Only items of this role
    #[arg(long)]
    role: Option<String>,
    #[command(flatten)]
    dressing: Dressing,
    #[command(flatten)]
    shopping: Shopping,
}

fn buy(arguments: Arguments) -> Result {
    let Arguments {
        dressing, shopping, ..
    } = &arguments;
    let day = dressing.day(0, 1)?;
    let mut search = shopping.filters.search(arguments.k)?;
    if let Some(role) = &arguments.role {
        search = search.role(role);
    }
    let (_, _, wardrobe) = shopping.open(Some(arguments.wardrobe.clone()))?;
    let (_, _, shop) = shopping.open(Some(arguments.shop.clone()))?;
    let search = with_taste(search, dressing.taste(&wardrobe)?.as_ref());
    let purchases = wardrobe.buy(&shop, day, &search)?;

    if let Some(path) = &shopping.html {
        Report::new("What to buy")
            .purchases(&purchases, wardrobe.catalog(), shop.catalog())
            .save(path)?;
    }
    let text = if purchases.is_empty() {
        "Nothing in the shop adds a good outfit.".into()
    } else {
        lines(&purchases)
    };
    shopping.common.print(text, json!({ "results": purchases }))
}

fn main() -> std::process::ExitCode {
    common::run(buy)
}
