//! What a caller already knows about a garment.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::schema::{CATEGORY, Schema, fold};

/// What is already known about a garment. A label wins over the photo.
///
/// Names match in any case or spacing, and through the schema's synonyms. `a|b` means both.
///
/// ```
/// let labels = sartor::Labels::new().category("shirt").with("colour", "navy|white");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    pub(crate) role: Option<String>,
    /// Each attribute's name, with its label.
    pub(crate) values: Vec<(String, String)>,
}

impl Labels {
    /// No labels.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the role, such as `top`.
    pub fn role(mut self, role: impl Into<String>) -> Self {
        self.role = Some(role.into());
        self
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

    pub(crate) fn is_empty(&self) -> bool {
        self.role.is_none() && self.values.is_empty()
    }

    /// Adds `newer` labels, which replace those for the same attributes. With a schema, `color`
    /// is known to be the same attribute as `colour`.
    pub(crate) fn update(&mut self, newer: Self, schema: Option<&Schema>) {
        for (name, _) in &newer.values {
            let attribute = attribute_key(name, schema);
            self.values
                .retain(|(own, _)| attribute_key(own, schema) != attribute);
            if attribute == CATEGORY {
                // The role that went with the old category must not outvote the new one.
                self.role = None;
            }
        }
        self.values.extend(newer.values);
        if newer.role.is_some() {
            self.role = newer.role;
        }
    }

    /// Finds the labels in a schema. Any name that it lacks is an error.
    pub(crate) fn resolve(&self, schema: &Schema) -> Result<ResolvedLabels> {
        let mut resolved = ResolvedLabels::default();
        if let Some(role) = &self.role {
            resolved.role = Some(schema.role_index(role)?);
        }
        for (attribute, label) in &self.values {
            let attribute = schema.attribute_index(attribute)?;
            for element in schema.find_elements(attribute, label) {
                let element = element.or_else(|name| schema.element_index(attribute, name))?;
                resolved.elements.push((attribute, element));
            }
        }
        Ok(resolved)
    }

    /// Finds the labels that a schema knows. `unknown` gets the name and the label of each other.
    pub(crate) fn resolve_known<'a>(
        &'a self,
        schema: &Schema,
        mut unknown: impl FnMut(&'a str, &'a str),
    ) -> ResolvedLabels {
        let mut resolved = ResolvedLabels::default();
        if let Some(role) = &self.role {
            resolved.role = schema.find_role(role);
            if resolved.role.is_none() {
                unknown("role", role);
            }
        }
        for (name, label) in &self.values {
            match Self::new().with(name, label).resolve(schema) {
                Ok(one) => resolved.elements.extend(one.elements),
                Err(_) => unknown(name, label),
            }
        }
        resolved
    }
}

/// Text that is equal for all the names of one attribute.
fn attribute_key(name: &str, schema: Option<&Schema>) -> String {
    match schema.and_then(|schema| schema.attribute(name)) {
        Some(attribute) => fold(&attribute.name),
        None => fold(name),
    }
}

/// Labels as positions in a schema.
#[derive(Clone, Debug, Default)]
pub struct ResolvedLabels {
    pub role: Option<usize>,
    /// Each labelled attribute's position, with the element's position within it.
    pub elements: Vec<(usize, usize)>,
    /// What the item's own words call it, if that is something with no role, such as gloves.
    pub not_clothes: Option<String>,
}

impl ResolvedLabels {
    /// The elements that are given for one attribute.
    pub fn of(&self, attribute: usize) -> impl Iterator<Item = usize> {
        self.elements
            .iter()
            .filter(move |(labelled, _)| *labelled == attribute)
            .map(|&(_, element)| element)
    }

    /// Whether any element is given for this attribute.
    pub fn gives(&self, attribute: usize) -> bool {
        self.of(attribute).next().is_some()
    }

    /// The role that was given, or else the one that the category implies.
    pub fn settled_role(&self, schema: &Schema) -> Option<usize> {
        if self.role.is_some() {
            return self.role;
        }
        let category = schema.category()?;
        let start = schema.segment(category).start;
        self.of(category)
            .find_map(|element| schema.only_role(start + element))
    }
}
