//! Refines heads with labelled photos.
//!
//! A head's change has a Gaussian prior, so a few labels move it little. Elements that no label
//! names are left out of the softmax, so that labels for some elements do not suppress the rest.

use burn::tensor::activation::softmax;
use burn::tensor::{Device, Tensor};

use super::heads::Heads;
use crate::device::{download, upload};
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::math;
use crate::optimiser::Parameter;
use crate::representation::ResolvedLabels;

const STEPS: usize = 250;
const RATE: f32 = 0.1;
/// A logit that is low enough to take an element out of a softmax.
const LEFT_OUT: f32 = -1e4;

/// The least precision of the prior. It suits heads that will see photos like those that they are
/// fitted to.
pub const CAUTION: f32 = 0.1;

/// A photo's embedding, and what is known of its garment.
pub struct LabelledPhoto<'a> {
    pub embedding: &'a Embedding,
    pub labels: ResolvedLabels,
}

/// The fewer the labels, the firmer the prior. The constant was chosen by cross-validation on 3 to
/// 1,200 labels.
fn prior_precision(caution: f32, labels: usize) -> f32 {
    caution + 30.0 / labels as f32
}

/// Refits the head of each attribute that some photo has a label for.
pub fn fit(
    heads: &Heads,
    photos: &[LabelledPhoto],
    caution: f32,
    device: &Device,
) -> Result<Heads> {
    let mut fitted = heads.clone();
    let mut changed = Vec::new();
    for (position, attribute) in heads.schema.attributes().iter().enumerate() {
        let labelled: Vec<_> = photos
            .iter()
            .filter(|photo| photo.labels.of(position).next().is_some())
            .collect();
        if labelled.is_empty() {
            continue;
        }
        let precision = prior_precision(caution, labelled.len());
        let head = fit_head(heads, position, &labelled, precision, device)?;
        let fingerprint = math::fingerprint([bytemuck::cast_slice::<f32, u8>(&head)]);
        let mut attribute = attribute.clone();
        attribute.head = Some(format!("{fingerprint:016x}"));
        changed.push(attribute);
        fitted.weights[heads.span(position)].copy_from_slice(&head);
    }
    if changed.is_empty() {
        return Err(Error::Empty(
            "no photo has a label that the classifier's schema knows".into(),
        ));
    }
    fitted.schema = heads.schema.extended(changed)?;
    Ok(fitted)
}

/// What is added to each photo's logit for each element: its bias, or [`LEFT_OUT`].
///
/// An element competes for a photo if it is the photo's label, or if some other photo has it as a
/// label and this photo's role allows it.
fn offsets(heads: &Heads, attribute: usize, photos: &[&LabelledPhoto]) -> Vec<f32> {
    let schema = &heads.schema;
    let elements = &schema.attributes()[attribute].elements;
    let first_dimension = schema.segment(attribute).start;
    let mut is_named = vec![false; elements.len()];
    for photo in photos {
        for element in photo.labels.of(attribute) {
            is_named[element] = true;
        }
    }
    let mut offsets = Vec::with_capacity(photos.len() * elements.len());
    for LabelledPhoto { labels, .. } in photos {
        for (position, element) in elements.iter().enumerate() {
            let dimension = first_dimension + position;
            let is_allowed = labels
                .role
                .is_none_or(|role| schema.allows(role, dimension));
            let is_label = labels.of(attribute).any(|own| own == position);
            let competes = is_label || (is_named[position] && is_allowed);
            offsets.push(if competes { element.bias } else { LEFT_OUT });
        }
    }
    offsets
}

fn fit_head(
    heads: &Heads,
    attribute: usize,
    photos: &[&LabelledPhoto],
    precision: f32,
    device: &Device,
) -> Result<Vec<f32>> {
    let elements = heads.schema.segment(attribute).len();
    let mut inputs = Vec::with_capacity(photos.len() * heads.width);
    let mut answers = vec![0.0; photos.len() * elements];
    for (photo, answers) in photos.iter().zip(answers.chunks_mut(elements)) {
        inputs.extend(heads.input(photo.embedding)?);
        for element in photo.labels.of(attribute) {
            answers[element] = 1.0;
        }
    }

    let device = &device.clone().without_autodiff();
    let shape = [photos.len(), elements];
    let start = heads.weights[heads.span(attribute)].to_vec();
    let start = upload(start, [elements, heads.width], device);
    let inputs = upload(inputs, [photos.len(), heads.width], device);
    let offsets = upload(offsets(heads, attribute, photos), shape, device);
    let start_logits = (inputs.clone().matmul(start.clone().transpose()) + offsets).autodiff();
    let inputs = inputs.autodiff();
    let answers = upload(answers, shape, device).autodiff();

    let mut change = Parameter::new(Tensor::zeros_like(&start), 0.0);
    for step in 0..STEPS {
        let logits = start_logits.clone() + inputs.clone().matmul(change.tracked().transpose());
        // With several elements in a label, any of them is right.
        let right = (softmax(logits, 1) * answers.clone()).sum_dim(1);
        let log_likelihood = (right + 1e-12).log().sum();
        let loss = change.tracked().square().sum() * (precision / 2.0) - log_likelihood;
        let rate = RATE * (1.0 - step as f32 / STEPS as f32);
        change.step(&mut loss.backward(), rate);
    }
    download(start + change.untracked())
}
