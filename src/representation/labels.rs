//! What a caller already knows about a garment.

use crate::error::Result;
use crate::schema::{CATEGORY, Schema};

/// What is already known about a garment. A label wins over the photo.
///
/// Names match in any case or spacing, and through the schema's synonyms. `a|b` means both.
///
/// ```
/// let labels = sartor::Labels::new().category("shirt").with("colour", "navy|white");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    pub(crate) role: Option<String>,
    pub(crate) values: Vec<(String, String)>,
}

impl Labels {
    /// No labels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the role, such as `top`.
    pub fn role(self, role: impl Into<String>) -> Self {
        Self {
            role: Some(role.into()),
            ..self
        }
    }

    /// Gives the category, which also settles the role where none is given.
    pub fn category(self, category: impl Into<String>) -> Self {
        self.with(CATEGORY, category)
    }

    /// Gives any attribute.
    pub fn with(mut self, attribute: impl Into<String>, label: impl Into<String>) -> Self {
        self.values.push((attribute.into(), label.into()));
        self
    }

    /// Any name that the schema lacks is an error.
    pub(crate) fn resolve(&self, schema: &Schema) -> Result<ResolvedLabels> {
        let mut given = ResolvedLabels {
            role: self
                .role
                .as_deref()
                .map(|role| schema.role_index(role))
                .transpose()?,
            ..ResolvedLabels::default()
        };
        for (attribute, label) in &self.values {
            let attribute = schema.attribute_index(attribute)?;
            for element in schema.find_elements(attribute, label) {
                given.elements.push((
                    attribute,
                    element.or_else(|name| schema.element_index(attribute, name))?,
                ));
            }
        }
        Ok(given)
    }
}

/// Labels as positions in a schema.
#[derive(Clone, Debug, Default)]
pub struct ResolvedLabels {
    pub role: Option<usize>,
    /// `(attribute, element within it)`
    pub elements: Vec<(usize, usize)>,
    /// What the item's own words call it, if that is something with no role, such as gloves.
    pub not_clothes: Option<String>,
}

impl ResolvedLabels {
    pub fn of(&self, attribute: usize) -> impl Iterator<Item = usize> {
        self.elements
            .iter()
            .filter(move |(labelled, _)| *labelled == attribute)
            .map(|&(_, element)| element)
    }

    /// The role that was given, or else the one that the category implies.
    pub fn settled_role(&self, schema: &Schema) -> Option<usize> {
        self.role.or_else(|| {
            let category = schema.category()?;
            self.of(category)
                .find_map(|element| schema.only_role(schema.segment(category).start + element))
        })
    }
}
