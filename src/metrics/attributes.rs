//! How well a classifier reads attributes from photos.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::classifier::AttributeClassifier;
use crate::error::{Error, Result};

/// A classifier's figures on labelled photos.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AttributeEvaluation {
    /// The mean of the attributes' accuracies.
    pub mean_accuracy: f64,
    /// The mean of the attributes' AUCs.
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
    /// The AUC of each element against the rest, averaged. It is 0.5 where all labels are the same.
    pub auc: f64,
    /// Photos with a label for it.
    pub photos: usize,
}

/// Judges a classifier on a described catalogue. It sees only the photos' embeddings: labels
/// and roles are the answers.
pub fn evaluate_attributes(
    classifier: &AttributeClassifier,
    catalog: &Catalog,
) -> Result<AttributeEvaluation> {
    let schema = classifier.schema();
    let photos = catalog
        .iter()
        .filter_map(|item| Some((item.embedding()?, item.given(schema, |_, _| ()))));
    let guesses = photos
        .map(|(embedding, given)| Ok((classifier.guess(embedding)?, given)))
        .collect::<Result<Vec<_>>>()?;
    let figures = |attribute: usize| {
        let rows = guesses.iter().map(|(guess, given)| {
            (
                guess.segment_at(attribute),
                given.of(attribute).collect::<Vec<_>>(),
            )
        });
        let rows: Vec<_> = rows.filter(|(_, answers)| !answers.is_empty()).collect();
        let right = rows
            .iter()
            .filter(|(guess, answers)| guess.likeliest().is_some_and(|top| answers.contains(&top)));
        let one_against_rest = |element| {
            auc(rows
                .iter()
                .map(|(guess, answers)| (guess.as_slice()[element], answers.contains(&element))))
        };
        let aucs: Vec<_> = (0..rows.first()?.0.as_slice().len())
            .filter_map(one_against_rest)
            .collect();
        let auc = if aucs.is_empty() {
            0.5
        } else {
            aucs.iter().sum::<f64>() / aucs.len() as f64
        };
        let figures = AttributeFigures {
            accuracy: right.count() as f64 / rows.len() as f64,
            auc,
            photos: rows.len(),
        };
        Some((schema.attributes()[attribute].name.clone(), figures))
    };
    let attributes: IndexMap<_, _> = (0..schema.attributes().len()).filter_map(figures).collect();
    if attributes.is_empty() {
        return Err(Error::Empty(
            "no described photo has a label that the classifier's schema knows".into(),
        ));
    }
    let mean = |figure: fn(&AttributeFigures) -> f64| {
        attributes.values().map(figure).sum::<f64>() / attributes.len() as f64
    };
    Ok(AttributeEvaluation {
        mean_accuracy: mean(|figures| figures.accuracy),
        mean_auc: mean(|figures| figures.auc),
        attributes,
    })
}

/// Over all pairs of a positive and a negative, if there are both.
fn auc(rows: impl Iterator<Item = (f32, bool)>) -> Option<f64> {
    let (positives, mut negatives): (Vec<_>, Vec<_>) = rows.partition(|(_, positive)| *positive);
    negatives.sort_by(|a, b| a.0.total_cmp(&b.0));
    let doubled_wins = |&(score, _): &(f32, bool)| {
        negatives.partition_point(|other| other.0 < score)
            + negatives.partition_point(|other| other.0 <= score)
    };
    let pairs = positives.len() * negatives.len();
    (pairs > 0)
        .then(|| positives.iter().map(doubled_wins).sum::<usize>() as f64 / (2 * pairs) as f64)
}

impl fmt::Display for AttributeEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:<20}accuracy  auc    photos", "")?;
        for (
            name,
            AttributeFigures {
                accuracy,
                auc,
                photos,
            },
        ) in &self.attributes
        {
            writeln!(f, "{name:<20}{accuracy:<10.3}{auc:<7.3}{photos}")?;
        }
        write!(
            f,
            "{:<20}{:<10.3}{:.3}",
            "mean", self.mean_accuracy, self.mean_auc
        )
    }
}

#[test]
fn auc_counts_a_tie_as_half() {
    assert_eq!(
        auc([(0.9, true), (0.5, true), (0.5, false), (0.1, false)].into_iter()),
        Some(3.5 / 4.0)
    );
    assert_eq!(auc([(0.9, true)].into_iter()), None);
}
