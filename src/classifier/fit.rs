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
use crate::representation::Given;

const STEPS: usize = 250;
const RATE: f32 = 0.1;

/// The least precision of the prior, where heads are for photos like those that they are fitted to.
pub const CAUTION: f32 = 0.1;

/// Chosen by cross-validation on 3 to 1,200 labels.
fn prior_precision(caution: f32, labels: usize) -> f32 {
    caution + 30.0 / labels as f32
}

pub fn fit(
    heads: &Heads,
    examples: &[(&Embedding, Given)],
    caution: f32,
    device: &Device,
) -> Result<Heads> {
    let (mut fitted, mut changed) = (heads.clone(), Vec::new());
    for (position, attribute) in heads.schema.attributes().iter().enumerate() {
        let labelled: Vec<_> = examples
            .iter()
            .filter(|(_, given)| given.of(position).next().is_some())
            .collect();
        if labelled.is_empty() {
            continue;
        }
        let head = fit_one(
            heads,
            position,
            &labelled,
            prior_precision(caution, labelled.len()),
            device,
        )?;
        let mut attribute = attribute.clone();
        attribute.head = Some(format!(
            "{:016x}",
            math::fingerprint([bytemuck::cast_slice::<_, u8>(&head)])
        ));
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

fn fit_one(
    heads: &Heads,
    attribute: usize,
    examples: &[&(&Embedding, Given)],
    precision: f32,
    device: &Device,
) -> Result<Vec<f32>> {
    let (schema, segment) = (&heads.schema, heads.schema.segment(attribute));
    let (count, elements, width) = (examples.len(), segment.len(), heads.width);
    let (mut inputs, mut answers, mut named) = (
        Vec::new(),
        vec![0.0; count * elements],
        vec![false; elements],
    );
    for ((embedding, given), answers) in examples.iter().zip(answers.chunks_mut(elements)) {
        inputs.extend(heads.input(embedding)?);
        given
            .of(attribute)
            .for_each(|element| (answers[element], named[element]) = (1.0, true));
    }
    let mut offsets = vec![0.0; count * elements];
    for (position, offset) in offsets.iter_mut().enumerate() {
        let (role, element) = (examples[position / elements].1.role, position % elements);
        let rival =
            named[element] && role.is_none_or(|role| schema.allows(role, segment.start + element));
        let bias = schema.attributes()[attribute].elements[element].bias;
        *offset = if rival || answers[position] > 0.0 {
            bias
        } else {
            -1e4
        };
    }
    let device = &device.clone().without_autodiff();
    let start = upload(
        heads.weights[heads.span(attribute)].to_vec(),
        [elements, width],
        device,
    );
    let inputs = upload(inputs, [count, width], device);
    let logits = (inputs.clone().matmul(start.clone().transpose())
        + upload(offsets, [count, elements], device))
    .autodiff();
    let (inputs, answers) = (
        inputs.autodiff(),
        upload(answers, [count, elements], device).autodiff(),
    );

    let mut change = Parameter::new(Tensor::zeros_like(&start), 0.0);
    for step in 0..STEPS {
        let probabilities = softmax(
            logits.clone() + inputs.clone().matmul(change.tracked().transpose()),
            1,
        );
        // With several elements in a label, any of them is right.
        let likelihood = ((probabilities * answers.clone()).sum_dim(1) + 1e-12)
            .log()
            .sum();
        let loss = change.tracked().square().sum() * (precision / 2.0) - likelihood;
        change.step(
            &mut loss.backward(),
            RATE * (1.0 - step as f32 / STEPS as f32),
        );
    }
    download(start + change.untracked())
}
