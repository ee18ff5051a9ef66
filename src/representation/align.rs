//! Moving a representation into another schema, by the names of its parts.

use std::borrow::Cow;

use super::{Segment, SemanticRepresentation, State};
use crate::error::{Error, Result};
use crate::schema::{Attribute, Role, Schema};

impl SemanticRepresentation {
    /// This garment as a model with `schema` reads it. Attributes that it lacks are dropped.
    ///
    /// # Errors
    /// The model needs an attribute that the garment lacks, was trained with other heads, or does
    /// not know the garment's role or one of its elements.
    pub(crate) fn aligned(&self, schema: &Schema) -> Result<Cow<'_, Self>> {
        if self.schema.same_layout(schema) {
            return Ok(Cow::Borrowed(self));
        }
        for (position, attribute) in schema.attributes().iter().enumerate() {
            if !attribute.optional && self.matching_segment(position, attribute).is_none() {
                let name = &attribute.name;
                return Err(mismatch(format!("it needs the attribute {name:?}")));
            }
        }
        Ok(Cow::Owned(self.rewritten(schema)?))
    }

    /// This garment in `schema`, with the attributes that it lacks unknown.
    pub(crate) fn rewritten(&self, schema: &Schema) -> Result<Self> {
        let Some(role) = schema.find_role(self.role()) else {
            return Err(mismatch(format!("it has no role {:?}", self.role())));
        };
        let mut values = vec![0.0; schema.dimensions()];
        for (position, attribute) in schema.attributes().iter().enumerate() {
            let Some(own) = self.matching_segment(position, attribute) else {
                continue;
            };
            let name = &attribute.name;
            if heads_differ(attribute, own.attribute) {
                return Err(mismatch(format!(
                    "it was trained with another head for {name:?}; describe the photo with the \
                     classifier that the model was trained with, or train a model with this one"
                )));
            }
            if own.state != State::Known || !schema.applies(role, position) {
                continue;
            }
            let segment = &mut values[schema.segment(position)];
            for (place, (element, probability)) in own.elements().enumerate() {
                if probability == 0.0 {
                    continue;
                }
                let Some(found) = matching_element(schema, position, place, element) else {
                    return Err(mismatch(format!("it has no {name} {element:?}")));
                };
                segment[found] += probability;
            }
        }
        Ok(Self {
            schema: schema.clone(),
            role,
            values,
        })
    }

    /// The smallest extension of `schema` that holds all of this garment: its role, attributes,
    /// elements and the fingerprints of its heads. It is `None` if `schema` does already.
    ///
    /// # Errors
    /// Other heads made this garment than those that `schema` records.
    pub(crate) fn widen(&self, schema: &Schema) -> Result<Option<Schema>> {
        if self.schema.same_layout(schema) || self.fits(schema)? {
            return Ok(None);
        }
        let mut roles = schema.roles().to_vec();
        let known_role = schema.find_role(self.role());
        if known_role.is_none() {
            roles.push(self.schema.roles()[self.role].clone());
        }
        let role = &roles[known_role.unwrap_or(roles.len() - 1)].name;

        let mut attributes = schema.attributes().to_vec();
        for own in self.segments() {
            match schema.find_attribute(own.name()) {
                Some(position) => {
                    widen_attribute(&mut attributes[position], schema, position, own, role);
                }
                None => attributes.push(added_attribute(own, &roles)),
            }
        }
        let wider = match known_role {
            Some(_) => schema.extended(attributes)?,
            None => Schema::with_roles(roles, attributes)?,
        };
        Ok(Some(wider))
    }

    /// Whether rewriting this garment in `schema` would lose nothing.
    fn fits(&self, schema: &Schema) -> Result<bool> {
        let role = schema.find_role(self.role());
        let mut fits = role.is_some();
        for own in self.segments() {
            let Some(position) = schema.find_attribute(own.name()) else {
                fits = false;
                continue;
            };
            let attribute = &schema.attributes()[position];
            if heads_differ(attribute, own.attribute) {
                return Err(Error::Mismatch(format!(
                    "another head read its {:?} than read the other items'; describe them all \
                     with one classifier",
                    own.name()
                )));
            }
            fits &= attribute.head.is_some() || own.attribute.head.is_none();
            if own.state == State::Known {
                fits &= role.is_some_and(|role| schema.applies(role, position));
                for (place, (element, probability)) in own.elements().enumerate() {
                    fits &= probability == 0.0
                        || matching_element(schema, position, place, element).is_some();
                }
            }
        }
        Ok(fits)
    }

    /// Its segment for another schema's attribute. Two schemas usually list things in the same
    /// order, and looking in the same place is much faster than looking up a name.
    fn matching_segment(&self, position: usize, attribute: &Attribute) -> Option<Segment<'_>> {
        match self.schema.attributes().get(position) {
            Some(own) if own.name == attribute.name => Some(self.segment_at(position)),
            _ => self.segment(&attribute.name),
        }
    }
}

/// Where `schema` has the element `name`, which is likely to be at `place`.
fn matching_element(schema: &Schema, attribute: usize, place: usize, name: &str) -> Option<usize> {
    match schema.attributes()[attribute].elements.get(place) {
        Some(element) if element.name == name => Some(place),
        _ => schema.find_element(attribute, name),
    }
}

/// An attribute that comes from labels has no head, and goes with any.
fn heads_differ(first: &Attribute, second: &Attribute) -> bool {
    first.head.is_some() && second.head.is_some() && first.head != second.head
}

fn mismatch(reason: String) -> Error {
    Error::Mismatch(format!(
        "the model was not made for this representation: {reason}"
    ))
}

/// Adds to a copy of the attribute at `position` what a garment's segment has and it lacks.
fn widen_attribute(
    attribute: &mut Attribute,
    schema: &Schema,
    position: usize,
    own: Segment,
    role: &str,
) {
    if attribute.head.is_none() {
        attribute.head = own.attribute.head.clone();
    }
    for element in &own.attribute.elements {
        if schema.find_element(position, &element.name).is_none() {
            let mut element = element.clone();
            element.roles.clear();
            attribute.elements.push(element);
        }
    }
    let applies = schema
        .find_role(role)
        .is_some_and(|role| schema.applies(role, position));
    if own.state != State::Known || applies {
        return;
    }
    permit(&mut attribute.roles, role);
    for (name, _) in own.ranked() {
        if let Some(element) = schema.find_element(position, name) {
            permit(&mut attribute.elements[element].roles, role);
        }
    }
}

/// An empty list of roles permits them all.
fn permit(roles: &mut Vec<String>, role: &str) {
    if !roles.is_empty() {
        roles.push(role.into());
    }
}

/// A garment's attribute, for a schema that has these roles and lacks the attribute.
fn added_attribute(own: Segment, roles: &[Role]) -> Attribute {
    let mut attribute = own.attribute.clone();
    keep_known_roles(&mut attribute.roles, roles);
    for element in &mut attribute.elements {
        keep_known_roles(&mut element.roles, roles);
    }
    // The items that were there before do not have it.
    attribute.optional = true;
    attribute
}

fn keep_known_roles(names: &mut Vec<String>, roles: &[Role]) {
    names.retain(|name| roles.iter().any(|role| role.name == *name));
}
