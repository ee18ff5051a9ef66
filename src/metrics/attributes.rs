//! How well a classifier reads attributes from photos.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::statistics::{auc_between, or_dash};
use crate::catalog::Catalog;
use crate::classifier::AttributeClassifier;
use crate::error::{Error, Result};
use crate::representation::Segment;

/// A classifier's figures on labelled photos.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AttributeEvaluation {
    /// The mean of the attributes' accuracies.
    pub mean_accuracy: f64,
    /// The mean AUC of those attributes that have one. It is NaN, and null in JSON, if none has.
    pub mean_auc: f64,
    /// Each attribute that has labels, by name.
    pub attributes: IndexMap<String, AttributeFigures>,
}

/// The figures for one attribute.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct AttributeFigures {
    /// How often the most likely element is in the label.
    pub accuracy: f64,
    /// The AUC of each element against the rest, averaged. If all labels are the same there is
    /// none, and this is NaN, which is null in JSON.
    pub auc: f64,
    /// Photos with a label for it.
    pub photos: usize,
}

/// What the classifier said of one attribute of one photo, and the elements of its label.
struct Answered<'a> {
    guess: Segment<'a>,
    answers: Vec<usize>,
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

fn figures(photos: &[Answered], elements: usize) -> AttributeFigures {
    let mut right = 0;
    for photo in photos {
        if photo
            .guess
            .likeliest()
            .is_some_and(|element| photo.answers.contains(&element))
        {
            right += 1;
        }
    }
    let mut aucs = Vec::new();
    for element in 0..elements {
        let mut with = Vec::new();
        let mut without = Vec::new();
        for photo in photos {
            let probability = photo.guess.as_slice()[element];
            if photo.answers.contains(&element) {
                with.push(probability);
            } else {
                without.push(probability);
            }
        }
        aucs.extend(auc_between(&with, &without));
    }
    AttributeFigures {
        accuracy: f64::from(right) / photos.len() as f64,
        auc: mean(&aucs).unwrap_or(f64::NAN),
        photos: photos.len(),
    }
}

/// Judges a classifier on a described catalogue. It sees only the photos' embeddings: labels
/// and roles are the answers.
pub fn evaluate_attributes(
    classifier: &AttributeClassifier,
    catalog: &Catalog,
) -> Result<AttributeEvaluation> {
    let schema = classifier.schema();
    let mut photos = Vec::new();
    for item in catalog {
        if let Some(embedding) = item.embedding() {
            photos.push((
                classifier.guess(embedding)?,
                item.labels(schema).resolve(schema)?,
            ));
        }
    }
    let mut attributes = IndexMap::new();
    for (position, attribute) in schema.attributes().iter().enumerate() {
        let mut answered = Vec::new();
        for (guess, labels) in &photos {
            let answers: Vec<usize> = labels.of(position).collect();
            if !answers.is_empty() {
                let guess = guess.segment_at(position);
                answered.push(Answered { guess, answers });
            }
        }
        if !answered.is_empty() {
            attributes.insert(
                attribute.name.clone(),
                figures(&answered, attribute.elements.len()),
            );
        }
    }
    let accuracies: Vec<f64> = attributes
        .values()
        .map(|figures| figures.accuracy)
        .collect();
    let mut aucs: Vec<f64> = attributes.values().map(|figures| figures.auc).collect();
    aucs.retain(|auc| !auc.is_nan());
    let Some(mean_accuracy) = mean(&accuracies) else {
        return Err(Error::Empty(
            "no described photo has a label that the classifier's schema knows".into(),
        ));
    };
    Ok(AttributeEvaluation {
        mean_accuracy,
        mean_auc: mean(&aucs).unwrap_or(f64::NAN),
        attributes,
    })
}

impl fmt::Display for AttributeEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<20}accuracy  auc    photos", "")?;
        for (name, figures) in &self.attributes {
            let auc = or_dash(figures.auc);
            writeln!(
                f,
                "{name:<20}{:<10.3}{auc:<7}{}",
                figures.accuracy, figures.photos
            )?;
        }
        write!(
            f,
            "{:<20}{:<10.3}{}",
            "mean",
            self.mean_accuracy,
            or_dash(self.mean_auc)
        )
    }
}
