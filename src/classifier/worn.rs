//! What can and cannot be told about a garment that was cut out of a photo of a person.

use std::sync::Arc;

use super::AttributeClassifier;
use super::heads::dot_rows;
use crate::encoder::Embedding;
use crate::error::{Error, Result};
use crate::finder::WornCategories;
use crate::photo::Cutout;
use crate::representation::{Labels, SemanticRepresentation};

/// A few dozen pixels do not show these, and a cut edge is mistaken for them.
const FINE_POINTS: &[&str] = &[
    "details",
    "texture",
    "fabric",
    "fastening",
    "style",
    "aesthetic",
    "toe shape",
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
}

impl AttributeClassifier {
    /// This classifier, with a category head of its own for garments that were cut out of photos of
    /// people. The examples are the embeddings of such garments, labelled with their categories.
    ///
    /// Packshots are read as before, so models that were trained on them still work. The new head
    /// belongs to the [`finder`](Self::finder), and is saved with it.
    pub fn fit_worn_categories<'a>(
        &self,
        examples: impl IntoIterator<Item = (&'a Embedding, Labels)>,
    ) -> Result<Self> {
        let no_category = || Error::invalid("schema", "it has no head for the category");
        let category = self.schema().category().ok_or_else(no_category)?;
        let attribute = &self.schema().attributes()[category];
        let replaces = attribute.head.clone().ok_or_else(no_category)?;
        let fitted = self.fit(examples)?.heads;
        let mut finder = self.finder.clone();
        finder.categories = Some(Arc::new(WornCategories {
            replaces,
            categories: attribute.elements.len(),
            weights: fitted.weights[fitted.span(category)].to_vec(),
        }));
        self.with_finder(finder)
    }

    /// Replaces a cut-out's category logits, if the finder has a head that stands in for this
    /// classifier's.
    pub(super) fn use_worn_categories(&self, input: &[f32], logits: &mut [f32]) {
        let (Some(worn), Some(category)) = (&self.finder.categories, self.schema().category())
        else {
            return;
        };
        let attribute = &self.schema().attributes()[category];
        if attribute.head.as_ref() != Some(&worn.replaces) {
            return;
        }
        let logits = &mut logits[self.schema().segment(category)];
        let products = dot_rows(&worn.weights, input);
        for ((logit, product), element) in logits.iter_mut().zip(products).zip(&attribute.elements)
        {
            *logit = product + element.bias;
        }
    }
}
