//! The lasting serde form of a representation. Nothing in it depends on the order of keys.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{SemanticRepresentation, State};
use crate::error::{Error, Result, require};
use crate::schema::{Attribute, Role, Schema};

const VERSION: u32 = 1;
/// The form records only the garment's own role. Where that is not a built-in one, this stands
/// for the roles that have the attributes which the garment does not.
const OTHER_ROLE: &str = "(other)";

/// Each element's name, with its probability.
type Probabilities = IndexMap<String, f32>;

#[derive(Serialize, Deserialize)]
pub struct Form {
    version: u32,
    role: String,
    attributes: IndexMap<String, Probabilities>,
    not_applicable: Vec<String>,
    /// The fingerprint of each attribute's head.
    heads: IndexMap<String, String>,
}

impl From<SemanticRepresentation> for Form {
    fn from(garment: SemanticRepresentation) -> Self {
        let mut form = Self {
            version: VERSION,
            role: garment.role().into(),
            attributes: IndexMap::new(),
            not_applicable: Vec::new(),
            heads: IndexMap::new(),
        };
        for segment in garment.segments() {
            let name = segment.name().to_string();
            if segment.state() == State::NotApplicable {
                form.not_applicable.push(name.clone());
            }
            if let Some(head) = &segment.attribute.head {
                form.heads.insert(name.clone(), head.clone());
            }
            let mut probabilities = Probabilities::new();
            for (element, probability) in segment.elements() {
                probabilities.insert(element.into(), probability);
            }
            form.attributes.insert(name, probabilities);
        }
        form
    }
}

impl TryFrom<Form> for SemanticRepresentation {
    type Error = Error;

    fn try_from(form: Form) -> Result<Self> {
        require(
            form.version == VERSION,
            "representation",
            "its version is not one that this release reads; upgrade sartor",
        )?;
        let schema = form.schema()?;
        let mut values = Vec::with_capacity(schema.dimensions());
        for attribute in schema.attributes() {
            let probabilities = &form.attributes[&attribute.name];
            for element in &attribute.elements {
                values.push(probabilities[&element.name]);
            }
        }
        Self::from_values(&schema, &form.role, values)
    }
}

impl Form {
    /// A schema with exactly the form's attributes and elements.
    ///
    /// The form holds only names. Whatever matches the built-in schema gets its definition back,
    /// so that garments of different roles come back in one schema, which knows their synonyms
    /// and which roles are worn together.
    fn schema(&self) -> Result<Schema> {
        let builtin = Schema::builtin();
        let mut attributes = Vec::new();
        let Some(role) = builtin.roles().iter().position(|own| own.name == self.role) else {
            for name in self.attributes.keys() {
                attributes.push(self.plain_attribute(name, vec![OTHER_ROLE.into()]));
            }
            let roles = vec![Role::new(&self.role), Role::new(OTHER_ROLE)];
            return Schema::with_roles(roles, attributes);
        };

        for (position, attribute) in builtin.attributes().iter().enumerate() {
            if self.has_attribute(attribute, builtin.applies(role, position)) {
                let mut attribute = attribute.clone();
                attribute.head = self.heads.get(&attribute.name).cloned();
                attributes.push(attribute);
            }
        }
        for name in self.attributes.keys() {
            if attributes.iter().all(|attribute| attribute.name != *name) {
                let mut other_roles: Vec<String> =
                    builtin.roles().iter().map(|own| own.name.clone()).collect();
                other_roles.remove(role);
                attributes.push(self.plain_attribute(name, other_roles));
            }
        }
        Schema::new(attributes)
    }

    /// Whether the form has this attribute, with the same elements and the same applicability.
    fn has_attribute(&self, attribute: &Attribute, applies: bool) -> bool {
        let Some(probabilities) = self.attributes.get(&attribute.name) else {
            return false;
        };
        let mut elements = attribute.elements.iter();
        applies != self.not_applicable.contains(&attribute.name)
            && probabilities.len() == elements.len()
            && elements.all(|element| probabilities.contains_key(&element.name))
    }

    /// An attribute from its names alone. It is left to `other_roles` if it does not apply.
    fn plain_attribute(&self, name: &String, other_roles: Vec<String>) -> Attribute {
        let mut attribute = Attribute::new(name, self.attributes[name].keys());
        attribute.head = self.heads.get(name).cloned();
        if self.not_applicable.contains(name) {
            attribute.roles = other_roles;
        }
        attribute
    }
}
