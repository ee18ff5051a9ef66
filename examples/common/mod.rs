//! What the example programs share.

#![allow(dead_code, unused_imports, reason = "each program uses a part of this")]

mod dressing;
mod query;
mod reading;
mod settings;
mod shop;

use std::process::ExitCode;

pub use dressing::*;
pub use query::*;
pub use reading::*;
pub use settings::*;
pub use shop::*;

pub type Result<T = ()> = std::result::Result<T, sartor::Cause>;

/// Runs a program, and prints its failure as one line.
pub fn run<A: clap::Parser>(program: impl FnOnce(A) -> Result) -> ExitCode {
    program(A::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A file or folder among the sample garments.
pub fn sample(name: &str) -> String {
    format!("{}/assets/samples/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// One line for each item.
pub fn lines<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join("\n")
}

/// A result, with what it is.
pub fn found_line(item: &sartor::Item, score: impl std::fmt::Display) -> String {
    format!(
        "  {}: {score} ({})",
        item.id(),
        item.representation()
            .map(ToString::to_string)
            .unwrap_or_default()
    )
}
