//! Labels from the words around a product, for the attributes that no column has settled.

use super::texts::Texts;
use crate::representation::ResolvedLabels;
use crate::schema::{Label, Phrase, Schema, main_fibre};

/// Adds labels to an item's. For each attribute, the first source that has any counts.
pub struct Gaps<'a> {
    schema: &'a Schema,
    given: &'a mut ResolvedLabels,
    /// Whether a photo of this very item will fill in the attributes that a photo can show.
    pub has_photo: bool,
}

impl<'a> Gaps<'a> {
    pub fn new(schema: &'a Schema, given: &'a mut ResolvedLabels) -> Self {
        Self {
            schema,
            given,
            has_photo: false,
        }
    }

    pub fn fill(&mut self, labels: &[Label]) {
        let schema = self.schema;
        let settled = self.given.elements.len();
        for &label in labels {
            if self.has_photo && schema.attributes()[label.attribute].is_read_from_photos() {
                continue;
            }
            let mut earlier = self.given.elements[..settled].iter();
            let is_settled = earlier.any(|&(attribute, _)| attribute == label.attribute);
            let dimension = schema.dimension(label);
            let suits_role = self
                .given
                .role
                .is_none_or(|role| schema.allows(role, dimension));
            let entry = (label.attribute, label.element);
            if suits_role && !is_settled && !self.given.elements.contains(&entry) {
                self.given.elements.push(entry);
            }
        }
    }

    /// If the title has a composition, its main fibre is the fabric. A title that names no garment,
    /// such as `Long Walk`, is only a name, and says nothing.
    pub fn fill_from_title(&mut self, title: &Phrase, texts: &Texts) {
        let mut labels = title.labels();
        if let Some(fibre) = texts.title.and_then(main_fibre) {
            let fabric = self.schema.fabric();
            let main = Phrase::new(self.schema, fibre).all_labels();
            labels.retain(|label| Some(label.attribute) != fabric || main.contains(label));
        } else if title.heads().is_empty() {
            return;
        }
        self.fill(&labels);
    }

    /// Reads the last step of each type, such as `Summer Dresses`.
    pub fn fill_from_types(&mut self, texts: &Texts) {
        for cell in &texts.kinds {
            let last_step = cell.text.rsplit('>').next().unwrap_or(cell.text);
            self.fill(&agreed(&Phrase::new(self.schema, last_step).labels()));
        }
    }

    /// Reads tags such as `linen` and `colour:red`. They are the whole product's, so they say
    /// nothing of an attribute for which this item has a cell, even one that could not be read.
    pub fn fill_from_tags(&mut self, texts: &Texts, attributes_with_cells: &[usize]) {
        let mut labels = Vec::new();
        for tag in &texts.tags {
            for label in Phrase::new(self.schema, tag).all_labels() {
                if !attributes_with_cells.contains(&label.attribute) && !labels.contains(&label) {
                    labels.push(label);
                }
            }
        }
        self.fill(&agreed(&labels));
    }
}

/// The labels whose attribute has no other element in the list. A product's tags name every colour
/// that it comes in, and that says nothing about this one.
fn agreed(labels: &[Label]) -> Vec<Label> {
    let mut agreed = Vec::new();
    for label in labels {
        let is_contradicted = labels
            .iter()
            .any(|other| other.attribute == label.attribute && other.element != label.element);
        if !is_contradicted {
            agreed.push(*label);
        }
    }
    agreed
}
