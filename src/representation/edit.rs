//! Putting labels and corrections into a representation.

use super::{Labels, ResolvedLabels, SemanticRepresentation, is_known};
use crate::error::{Result, require};
use crate::math;

/// An attribute, and those that say the same thing in more detail. A navy shirt cannot keep the
/// shade "cherry" that was read from a photo of a red one.
struct Family {
    attribute: &'static str,
    details: &'static [&'static str],
}

const COLOUR: Family = Family {
    attribute: "colour",
    details: &["shade", "tone"],
};
const PATTERN: Family = Family {
    attribute: "pattern",
    details: &["motif", "boldness"],
};

/// A label contradicts the photo if the photo gives it less probability than this. Above it, the
/// two only draw the line in different places, as between navy and black.
const CONTRADICTED: f32 = 0.05;

impl SemanticRepresentation {
    /// Sets an attribute to a label, such as `navy` or `navy|white`. The role stays.
    ///
    /// If that changes the colour or the pattern, what described the old one in more detail (its
    /// shade and tone, or its motif) becomes unknown.
    pub fn set(&mut self, attribute: &str, label: &str) -> Result<()> {
        let mut labels = Labels::new().with(attribute, label).resolve(&self.schema)?;
        require(!labels.elements.is_empty(), attribute, "the label is empty")?;
        let position = self.schema.attribute_index(attribute)?;
        let applies = self.schema.applies(self.role, position);
        require(applies, attribute, "does not apply to this role")?;
        labels.role = Some(self.role);
        self.correct(&labels);
        Ok(())
    }

    /// Makes an attribute unknown.
    pub fn clear(&mut self, attribute: &str) -> Result<()> {
        let position = self.schema.attribute_index(attribute)?;
        self.segment_mut(position).fill(0.0);
        Ok(())
    }

    /// Lays a shop's labels over what was read from the photo.
    pub(crate) fn apply(&mut self, labels: &ResolvedLabels) {
        for family in [COLOUR, PATTERN] {
            if let Some(attribute) = self.labelled_attribute(&family, labels) {
                let values = self.segment_at(attribute).values;
                let support: f32 = labels.of(attribute).map(|element| values[element]).sum();
                if is_known(values) && support < CONTRADICTED {
                    self.clear_unlabelled(family.details, labels);
                }
            }
        }
        self.overwrite(labels);
    }

    /// Applies a correction, which says that what was there is wrong. It may change the role.
    pub(crate) fn correct(&mut self, corrections: &ResolvedLabels) {
        if let Some(role) = corrections.settled_role(&self.schema) {
            self.change_role(role);
        }
        for family in [COLOUR, PATTERN] {
            if let Some(attribute) = self.labelled_attribute(&family, corrections)
                && let Some(old) = self.segment_at(attribute).likeliest()
                && corrections.of(attribute).all(|element| element != old)
            {
                self.clear_unlabelled(family.details, corrections);
            }
        }
        self.overwrite(corrections);
    }

    /// Forgets all that the photo said about colour, and keeps what the labels say.
    pub(crate) fn forget_photo_colour(&mut self, labels: &ResolvedLabels) {
        self.clear_unlabelled(&[COLOUR.attribute], labels);
        self.clear_unlabelled(COLOUR.details, labels);
    }

    /// The labels that were [`set`](Self::set) on `earlier` to make this.
    pub(crate) fn labels_set_since(&self, earlier: &Self) -> Labels {
        let mut labels = Labels::new();
        let Ok(earlier) = earlier.aligned(&self.schema) else {
            return labels;
        };
        for (now, before) in self.segments().zip(earlier.segments()) {
            if now.values != before.values
                && let Some(label) = now.as_label()
            {
                labels = labels.with(now.name(), label);
            }
        }
        if !labels.is_empty() {
            labels = labels.role(self.role());
        }
        labels
    }

    fn labelled_attribute(&self, family: &Family, labels: &ResolvedLabels) -> Option<usize> {
        if labels.elements.is_empty() {
            return None;
        }
        let attribute = self.schema.find_attribute(family.attribute)?;
        labels.gives(attribute).then_some(attribute)
    }

    fn clear_unlabelled(&mut self, names: &[&str], labels: &ResolvedLabels) {
        for name in names {
            if let Some(attribute) = self.schema.find_attribute(name)
                && !labels.gives(attribute)
            {
                self.segment_mut(attribute).fill(0.0);
            }
        }
    }

    /// Replaces each labelled attribute that applies to the role.
    pub(super) fn overwrite(&mut self, labels: &ResolvedLabels) {
        for &(attribute, _) in &labels.elements {
            if !self.schema.applies(self.role, attribute) {
                continue;
            }
            let segment = self.segment_mut(attribute);
            segment.fill(0.0);
            for element in labels.of(attribute) {
                segment[element] = 1.0;
            }
            let total: f32 = segment.iter().sum();
            math::scale(segment, total.recip());
        }
    }

    /// An attribute with an element that the new role cannot have becomes unknown, as the
    /// category and the neckline do when a top turns out to be a skirt.
    fn change_role(&mut self, role: usize) {
        if role == self.role {
            return;
        }
        self.role = role;
        for attribute in 0..self.schema.attributes().len() {
            let impossible = self.schema.segment(attribute).any(|dimension| {
                self.values[dimension] > 0.0 && !self.schema.allows(role, dimension)
            });
            if impossible {
                self.segment_mut(attribute).fill(0.0);
            }
        }
    }

    fn segment_mut(&mut self, attribute: usize) -> &mut [f32] {
        &mut self.values[self.schema.segment(attribute)]
    }
}
