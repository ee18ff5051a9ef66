//! What can and cannot be told about a garment that was cut out of a photo of a person.

use std::sync::Arc;

use super::AttributeClassifier;
use super::heads::dot_rows;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::finder::{Correction, ROLES};
use crate::math;
use crate::photo::Cutout;
use crate::representation::{Labels, SemanticRepresentation};

/// A few dozen pixels do not show these, and a cut edge is mistaken for them.
const FINE_POINTS: &[&str] = &[
    "details",
    "texture",
    "fabric",
    "motif",
    "boldness",
    "shade",
    "fastening",
    "neckline",
    "sleeve shape",
    "fit",
    "season",
    "style",
    "aesthetic",
    "shoe style",
    "heel",
    "toe shape",
    "bag size",
];
/// A jacket hides these of what is under it.
const UNDER_A_LAYER: &[&str] = &[
    "sleeve length",
    "sleeve shape",
    "fit",
    "hem",
    "details",
    "season",
    "warmth",
];
const AT_THE_TOP: &[&str] = &["neckline", "waist"];
const AT_THE_BOTTOM: &[&str] = &["length", "hem", "cut"];
/// Cutting out from afar makes other garments look like these. A top that is tucked in looks
/// cropped, and a jacket with a soft edge looks padded.
const MADE_BY_CUTTING: &[&str] = &["crop top", "bodysuit", "puffer"];

/// Makes unknown each attribute that the photo could not show.
pub fn forget_unseen(garment: &mut SemanticRepresentation, cutout: &Cutout) {
    for (is_unseen, attributes) in [
        (cutout.distant, FINE_POINTS),
        (cutout.covered, UNDER_A_LAYER),
        (cutout.top_hidden, AT_THE_TOP),
        (cutout.bottom_hidden, AT_THE_BOTTOM),
    ] {
        if !is_unseen {
            continue;
        }
        for name in attributes {
            // A schema of the user's own may lack any of these.
            if let Some(attribute) = garment.schema.find_attribute(name) {
                garment.values[garment.schema.segment(attribute)].fill(0.0);
            }
        }
    }
    if cutout.distant {
        rule_out_categories(garment, MADE_BY_CUTTING);
    }
}

/// Shares the probability of some categories among the others.
fn rule_out_categories(garment: &mut SemanticRepresentation, names: &[&str]) {
    let Some(category) = garment.schema.category() else {
        return;
    };
    let probabilities = &mut garment.values[garment.schema.segment(category)];
    for name in names {
        if let Some(element) = garment.schema.find_element(category, name) {
            probabilities[element] = 0.0;
        }
    }
    let rest: f32 = probabilities.iter().sum();
    if rest.is_normal() {
        math::scale(probabilities, rest.recip());
    }
}

impl AttributeClassifier {
    /// This classifier, taught how garments that its finder cuts out differ from packshots.
    ///
    /// `cutouts` are the embeddings of found garments, with their categories where those are known.
    /// `packshots` are those of product photos, with their roles. Packshots are read as before, so
    /// models still work. What is learned belongs to the [`finder`](Self::finder), and is saved
    /// with it.
    pub fn fit_to_cutouts(
        &self,
        cutouts: &[(Embedding, Labels)],
        packshots: &[(Embedding, Labels)],
    ) -> Result<Self> {
        fn no_category() -> Error {
            Error::invalid("schema", "it has no head for the category")
        }

        let category = self.schema().category().ok_or_else(no_category)?;
        let attribute = &self.schema().attributes()[category];
        let replaces = attribute.head.clone().ok_or_else(no_category)?;

        let mut offsets = Vec::new();
        for role in ROLES {
            let mut offset = vec![0.0; self.heads.width];
            if let Some(cut) = self.mean_of_role(cutouts, role)?
                && let Some(whole) = self.mean_of_role(packshots, role)?
            {
                offset = cut;
                math::add_scaled(&mut offset, -1.0, &whole);
            }
            offsets.extend(offset);
        }
        let mut corrected = Vec::new();
        for (embedding, labels) in cutouts {
            let mut input = self.heads.input(embedding)?;
            remove_offset(&mut input, embedding, &offsets);
            corrected.push((Embedding::new(embedding.tower, input)?, labels));
        }
        let examples = corrected
            .iter()
            .map(|(embedding, labels)| (embedding, (*labels).clone()));
        let fitted = self.fit(examples)?.heads;

        let mut finder = self.finder.clone();
        finder.correction = Some(Arc::new(Correction {
            replaces,
            categories: attribute.elements.len(),
            weights: fitted.weights[fitted.span(category)].to_vec(),
            offsets,
        }));
        self.with_finder(finder)
    }

    /// The mean embedding of the examples of one role, if there are any.
    fn mean_of_role(
        &self,
        examples: &[(Embedding, Labels)],
        role: &str,
    ) -> Result<Option<Vec<f32>>> {
        let schema = self.schema();
        let mut sum = vec![0.0; self.heads.width];
        let mut count = 0.0_f32;
        for (embedding, labels) in examples {
            let own = labels.resolve(schema)?.settled_role(schema);
            if own.is_some() && own == schema.find_role(role) {
                math::add_scaled(&mut sum, 1.0, &self.heads.input(embedding)?);
                count += 1.0;
            }
        }
        if count == 0.0 {
            return Ok(None);
        }
        math::scale(&mut sum, count.recip());
        Ok(Some(sum))
    }

    /// The heads' logits for an embedding whose values are `input`.
    ///
    /// Small cut-outs all share a look, blurred and soft at the edge, which the heads would take for
    /// a pattern or a style. So that look is subtracted first, and the finder's own category head
    /// stands in for this classifier's, if it was made to.
    pub(super) fn logits(&self, embedding: &Embedding, input: &[f32]) -> Vec<f32> {
        let is_small = embedding.cutout().is_some_and(|cutout| cutout.distant);
        let applies = is_small && embedding.tower == self.finder.tower();
        let Some(correction) = self.finder.correction.as_ref().filter(|_| applies) else {
            return self.heads.logits(input);
        };
        let mut input = input.to_vec();
        remove_offset(&mut input, embedding, &correction.offsets);
        let mut logits = self.heads.logits(&input);
        let Some(category) = self.schema().category() else {
            return logits;
        };
        let attribute = &self.schema().attributes()[category];
        if attribute.head.as_ref() == Some(&correction.replaces) {
            let own = logits[self.schema().segment(category)].iter_mut();
            let products = dot_rows(&correction.weights, &input);
            for ((logit, product), element) in own.zip(products).zip(&attribute.elements) {
                *logit = product + element.bias;
            }
        }
        logits
    }
}

/// Subtracts from a cut-out's values the offset of its role.
fn remove_offset(input: &mut [f32], embedding: &Embedding, offsets: &[f32]) {
    let role = embedding.cutout().and_then(|cutout| cutout.role.as_deref());
    for (name, offset) in ROLES.iter().zip(offsets.chunks(input.len())) {
        if role == Some(name) {
            math::add_scaled(input, -1.0, offset);
            math::normalise(input);
        }
    }
}
