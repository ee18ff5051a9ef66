//! Heads for a shop's own attributes, and how well they read its photos.

mod common;

use std::path::PathBuf;

use common::{Common, Reading, Result};
use sartor::{AttributeClassifier, Catalog};
use serde_json::json;

/// Measures how well attributes are read from photos. Without --classifier, heads are made from
/// the words of the files' own labels, or of --schema.
#[derive(clap::Parser)]
struct Arguments {
    /// Labelled photos to measure on; their labels are only the answers
    test: PathBuf,
    /// Labelled photos to fit the heads to
    #[arg(long)]
    train: Option<PathBuf>,
    /// Save the classifier
    #[arg(long, value_name = "F")]
    out: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    common: Common,
}

fn attributes(
    Arguments {
        test,
        train,
        out,
        reading,
        common,
    }: Arguments,
) -> Result {
    let (mut test, train) = (
        reading.open(test)?,
        train.map(|path| reading.open(path)).transpose()?,
    );
    let mut classifier = match common.classifier {
        Some(_) => common.classifier()?,
        None => {
            let unseen = train
                .iter()
                .flatten()
                .filter(|item| test.get(item.id()).is_none());
            let both = Catalog::from_items(test.iter().chain(unseen).cloned())?;
            AttributeClassifier::from_words(
                common.encoder()?,
                &common::label_schema(&both, &common)?,
            )?
        }
    };
    common::warn(&test.describe_with(&classifier, &reading.options())?);
    if let Some(mut train) = train {
        common::warn(&train.describe_with(&classifier, &reading.options())?);
        classifier = classifier.fit(
            train
                .iter()
                .filter_map(|item| Some((item.embedding()?, item.labels(classifier.schema())))),
        )?;
    }
    out.map(|path| classifier.save(path)).transpose()?;
    let evaluation = sartor::evaluate_attributes(&classifier, &test)?;
    common.print(&evaluation, json!(evaluation))
}

fn main() -> std::process::ExitCode {
    common::run(attributes)
}
