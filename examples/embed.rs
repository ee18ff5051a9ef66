//! Prints the embeddings of some photos, and how fast this machine encodes them.
//!
//! `cargo run --release --example embed -- assets/samples/*.jpg`

mod common;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use common::{Common, Result};
use sartor::Embedding;
use serde_json::json;

/// Encodes photos, and says how fast. With --json it also prints their embeddings.
#[derive(Parser)]
struct Arguments {
    #[arg(required = true)]
    photos: Vec<PathBuf>,
    /// Encode this many photos in each call, and not all in one
    #[arg(long, value_name = "N")]
    at_once: Option<std::num::NonZero<usize>>,
    /// Encode them this many times, and report the fastest
    #[arg(long, value_name = "N", default_value = "1")]
    repeat: std::num::NonZero<usize>,
    #[command(flatten)]
    common: Common,
}

fn main() -> ExitCode {
    common::run(embed)
}

fn embed(arguments: Arguments) -> Result {
    let photos = &arguments.photos;
    let at_once = arguments.at_once.map_or(photos.len(), usize::from);
    let encoder = arguments.common.encoder()?;
    encoder.load()?;

    let mut embeddings = Vec::new();
    let mut photos_per_s: f64 = 0.0;
    for _ in 0..arguments.repeat.get() {
        let start = Instant::now();
        embeddings.clear();
        for batch in photos.chunks(at_once) {
            for outcome in encoder.embed_batch(batch)? {
                embeddings.push(outcome?);
            }
        }
        photos_per_s = photos_per_s.max(photos.len() as f64 / start.elapsed().as_secs_f64());
    }

    let kernel = encoder.kernel();
    let instruction_set = format!("{:?}", encoder.instruction_set());
    let text = format!(
        "{photos_per_s:.1} photos a second, on the {kernel:?} kernel; the CPU has {instruction_set}"
    );
    let object = json!({
        "photos_per_s": photos_per_s,
        "kernel": kernel,
        "instruction_set": instruction_set,
        "embeddings": embeddings.iter().map(Embedding::to_vec).collect::<Vec<_>>(),
    });
    arguments.common.print(text, object)
}
