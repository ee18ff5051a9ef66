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
    match program(A::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", printable(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}

/// A file or folder among the sample garments.
pub fn sample(name: &str) -> String {
    format!("{}/assets/samples/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// One line for each item.
pub fn lines<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let lines: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    lines.join("\n")
}

/// A result, with what it is.
pub fn found_line(item: &sartor::Item, score: impl std::fmt::Display) -> String {
    let description = item.representation().map(ToString::to_string);
    format!(
        "  {}: {score} ({})",
        item.id(),
        description.unwrap_or_default()
    )
}
