//! The nightly job: looks for every product page.

mod common;

use std::path::PathBuf;

use common::{Result, Shopping, progress_bar};
use sartor::{LooksOptions, Output, Report};
use serde_json::json;

/// Completes the look for every item of a catalogue.
#[derive(clap::Parser)]
struct Arguments {
    /// A shop's export, a folder of photos or a saved catalogue [default: the samples]
    items: Option<String>,
    /// Where to write the looks, as one line of JSON for each item
    #[arg(long, value_name = "F")]
    out: Option<PathBuf>,
    /// How many looks each item gets
    #[arg(short, default_value_t = 3)]
    k: usize,
    /// From 0 to 1, how far to hold back items that other pages already show
    #[arg(long, default_value_t = 0.5)]
    spread: f32,
    /// How many products the page of --html shows
    #[arg(long, value_name = "N", default_value_t = 40)]
    sample: usize,
    #[command(flatten)]
    shopping: Shopping,
}

fn looks(arguments: Arguments) -> Result {
    let shopping = &arguments.shopping;
    let options = LooksOptions::new()
        .search(shopping.filters.search(arguments.k)?)
        .spread(arguments.spread)
        .progress(progress_bar());
    if let Some(path) = &arguments.out {
        Output::Looks.check(path)?;
    }

    let (_, _, shop) = shopping.open(arguments.items)?;
    let looks = shop.looks(&options)?;

    if let Some(path) = &arguments.out {
        looks.save(path)?;
    }
    let coverage = looks.coverage(shop.catalog());
    if let Some(path) = &shopping.html {
        Report::new("Looks")
            .note(&coverage)
            .looks(&looks, shop.catalog(), arguments.sample)
            .save(path)?;
    }
    shopping.common.print(&coverage, json!(coverage))
}

fn main() -> std::process::ExitCode {
    common::run(looks)
}
