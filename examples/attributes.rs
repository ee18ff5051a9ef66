//! Heads for a shop's own attributes, and how well they read its photos.

mod common;

use std::path::PathBuf;

use common::{Common, Reading, Result};
use sartor::{AttributeClassifier, Catalog, Item, Output};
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

/// Heads from the words of the labels that either catalogue has.
fn from_words(
    test: &Catalog,
    train: Option<&Catalog>,
    common: &Common,
) -> Result<AttributeClassifier> {
    let mut items: Vec<Item> = test.iter().cloned().collect();
    for item in train.into_iter().flatten() {
        if test.get(item.id()).is_none() {
            items.push(item.clone());
        }
    }
    let schema = common::label_schema(&Catalog::from_items(items)?, common)?;
    Ok(AttributeClassifier::from_words(common.encoder()?, &schema)?)
}

fn attributes(arguments: Arguments) -> Result {
    let Arguments {
        test,
        train,
        out,
        reading,
        common,
    } = arguments;
    if let Some(path) = &out {
        Output::Classifier.check(path)?;
    }
    let mut test = reading.open(test)?;
    let train = train.map(|path| reading.open(path)).transpose()?;
    let mut classifier = match common.classifier {
        Some(_) => common.classifier()?,
        None => from_words(&test, train.as_ref(), &common)?,
    };
    let options = reading.options();
    common::warn(&test.describe_with(&classifier, &options)?);

    if let Some(mut train) = train {
        common::warn(&train.describe_with(&classifier, &options)?);
        let mut examples = Vec::new();
        for item in &train {
            if let Some(embedding) = item.embedding() {
                examples.push((embedding, item.labels(classifier.schema())));
            }
        }
        classifier = classifier.fit(examples)?;
    }
    if let Some(path) = out {
        classifier.save(path)?;
    }
    let evaluation = sartor::evaluate_attributes(&classifier, &test)?;
    common.print(&evaluation, json!(evaluation))
}

fn main() -> std::process::ExitCode {
    common::run(attributes)
}
