//! f_i: a garment as a vector whose every dimension has a name.

mod form;
mod labels;

use std::borrow::Cow;
use std::fmt;

use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::math;
use crate::schema::{Attribute, Schema};
pub use labels::Labels;
pub(crate) use labels::{ResolvedLabels, ResolvedLabels as Given};

/// A garment as named attributes, f_i: for each attribute, a probability for each element.
///
/// It is plain data, with no device. Its serde form is versioned and goes by names, so it can
/// be kept in a database and scored by later releases.
///
/// ```
/// use sartor::{Labels, Schema, SemanticRepresentation};
///
/// let labels = Labels::new().category("shirt").with("Color", "gray");
/// let mut shirt = SemanticRepresentation::from_labels(&Schema::builtin(), &labels)?;
/// shirt.set("pattern", "striped")?;
/// assert_eq!(shirt.role(), "top");
/// assert_eq!(shirt.to_string(), "shirt, grey, striped");
/// # Ok::<(), sartor::Error>(())
/// ```
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "form::Form", try_from = "form::Form")]
pub struct SemanticRepresentation {
    pub(crate) schema: Schema,
    pub(crate) role: usize,
    /// A known segment sums to 1, and any other is all zeros.
    pub(crate) values: Vec<f32>,
}

/// What a representation says about one attribute. Only a known one affects a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Its probabilities sum to 1.
    Known,
    /// Neither a photo nor a label gave it.
    Unknown,
    /// The role has no such thing, as a skirt has no sleeves.
    NotApplicable,
}

/// One attribute's part of a [`SemanticRepresentation`].
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    attribute: &'a Attribute,
    values: &'a [f32],
    state: State,
}

impl<'a> Segment<'a> {
    /// The attribute's name.
    pub fn name(&self) -> &'a str {
        &self.attribute.name
    }

    /// Whether it is known.
    pub fn state(&self) -> State {
        self.state
    }

    /// The probabilities, in the schema's order. All are zero unless it is known.
    pub fn as_slice(&self) -> &'a [f32] {
        self.values
    }

    /// Each element's name and probability.
    pub fn elements(&self) -> impl Iterator<Item = (&'a str, f32)> + use<'a> {
        self.attribute
            .elements
            .iter()
            .map(|element| &*element.name)
            .zip(self.values.iter().copied())
    }

    /// The elements that have any probability, most likely first.
    pub fn ranked(&self) -> Vec<(&'a str, f32)> {
        let mut ranked: Vec<_> = self
            .elements()
            .filter(|(_, probability)| *probability > 0.0)
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// The most likely element, if the attribute is known.
    pub fn most_likely(&self) -> Option<(&'a str, f32)> {
        self.elements().nth(self.likeliest()?)
    }

    /// Its position among the elements.
    pub(crate) fn likeliest(&self) -> Option<usize> {
        math::argmax(self.values.iter().copied()).filter(|_| self.state == State::Known)
    }
}

/// Below this an element is not stated as a fact.
pub(crate) const SURE: f32 = 0.5;

pub(crate) fn is_known(segment: &[f32]) -> bool {
    segment.iter().any(|&value| value > 0.0)
}

impl SemanticRepresentation {
    /// A representation from labels alone. Attributes without a label are unknown.
    ///
    /// # Errors
    /// A name that the schema lacks, or labels that give neither a role nor a category with one.
    pub fn from_labels(schema: &Schema, labels: &Labels) -> Result<Self> {
        Self::from_given(schema, &labels.resolve(schema)?)
    }

    pub(crate) fn from_given(schema: &Schema, given: &Given) -> Result<Self> {
        let role = given
            .settled_role(schema)
            .ok_or_else(|| Error::invalid("role", "not given, and no category implies one"))?;
        let mut representation = Self {
            schema: schema.clone(),
            role,
            values: vec![0.0; schema.dimensions()],
        };
        representation.apply(given);
        Ok(representation)
    }

    /// Overwrites each labelled attribute that applies to the role.
    pub(crate) fn apply(&mut self, given: &Given) {
        for &(attribute, _) in given
            .elements
            .iter()
            .filter(|(attribute, _)| self.schema.applies(self.role, *attribute))
        {
            let segment = &mut self.values[self.schema.segment(attribute)];
            segment.fill(0.0);
            given
                .of(attribute)
                .for_each(|element| segment[element] = 1.0);
            math::scale(segment, segment.iter().sum::<f32>().recip());
        }
    }

    /// A representation from its values, in the schema's order.
    ///
    /// # Errors
    /// A wrong length, or a segment that is neither a distribution nor all zeros.
    pub fn from_values(schema: &Schema, role: &str, values: Vec<f32>) -> Result<Self> {
        Self::checked(schema, schema.role_index(role)?, values)
    }

    pub(crate) fn checked(schema: &Schema, role: usize, values: Vec<f32>) -> Result<Self> {
        if values.len() != schema.dimensions() {
            return Err(Error::invalid(
                "values",
                format!(
                    "there are {}, and the schema has {}",
                    values.len(),
                    schema.dimensions()
                ),
            ));
        }
        for (position, (attribute, segment)) in schema
            .attributes()
            .iter()
            .zip(schema.segments())
            .enumerate()
        {
            let (name, segment) = (&attribute.name, &values[segment]);
            let sum: f32 = segment.iter().sum();
            let valid = segment.iter().all(|&value| value >= 0.0)
                && (sum == 0.0 || (sum - 1.0).abs() < 0.02);
            require(
                valid,
                name,
                "its probabilities must be finite, not negative, and sum to 1 or all be 0",
            )?;
            require(
                sum == 0.0 || schema.applies(role, position),
                name,
                "does not apply to this role",
            )?;
        }
        Ok(Self {
            schema: schema.clone(),
            role,
            values,
        })
    }

    /// As [`from_values`](Self::from_values), from a Burn tensor.
    pub fn from_tensor(schema: &Schema, role: &str, tensor: Tensor<1>) -> Result<Self> {
        Self::from_values(schema, role, crate::device::download(tensor)?)
    }

    /// The values as a Burn tensor.
    pub fn to_tensor(&self, device: &Device) -> Tensor<1> {
        crate::device::upload(self.values.clone(), [self.values.len()], device)
    }

    /// The role, such as `top`.
    pub fn role(&self) -> &str {
        &self.schema.roles()[self.role].name
    }

    /// What the dimensions mean.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// All M values, in the order of [`schema`](Self::schema).
    pub fn as_slice(&self) -> &[f32] {
        &self.values
    }

    pub(crate) fn segment_at(&self, attribute: usize) -> Segment<'_> {
        let values = &self.values[self.schema.segment(attribute)];
        let state = match is_known(values) {
            true => State::Known,
            false if self.schema.applies(self.role, attribute) => State::Unknown,
            false => State::NotApplicable,
        };
        Segment {
            attribute: &self.schema.attributes()[attribute],
            values,
            state,
        }
    }

    /// One attribute, if the schema has it.
    pub fn segment(&self, attribute: &str) -> Option<Segment<'_>> {
        self.schema
            .find_attribute(attribute)
            .map(|attribute| self.segment_at(attribute))
    }

    /// Every attribute.
    pub fn segments(&self) -> impl Iterator<Item = Segment<'_>> {
        (0..self.schema.attributes().len()).map(|attribute| self.segment_at(attribute))
    }

    /// An attribute's most likely element and its probability, if the attribute is known.
    pub fn most_likely(&self, attribute: &str) -> Option<(&str, f32)> {
        self.segment(attribute)?.most_likely()
    }

    /// For each dimension, 1 if its attribute is known and 0 if not.
    pub(crate) fn known_mask(&self) -> impl Iterator<Item = f32> {
        self.schema.segments().flat_map(|segment| {
            std::iter::repeat_n(
                f32::from(is_known(&self.values[segment.clone()])),
                segment.len(),
            )
        })
    }

    /// What to call the garment: its category where that is fairly sure, or else its role.
    pub(crate) fn noun(&self) -> &str {
        let category = self
            .schema
            .category()
            .and_then(|category| self.segment_at(category).most_likely());
        category
            .filter(|(_, probability)| *probability >= SURE)
            .map_or(self.role(), |(name, _)| name)
    }

    /// Sets an attribute to a label, such as `navy` or `navy|white`. The role stays.
    pub fn set(&mut self, attribute: &str, label: &str) -> Result<()> {
        let given = Labels::new().with(attribute, label).resolve(&self.schema)?;
        require(!given.elements.is_empty(), attribute, "the label is empty")?;
        require(
            self.schema.applies(self.role, given.elements[0].0),
            attribute,
            "does not apply to this role",
        )?;
        self.apply(&given);
        Ok(())
    }

    /// Makes an attribute unknown.
    pub fn clear(&mut self, attribute: &str) -> Result<()> {
        self.values[self.schema.segment(self.schema.attribute_index(attribute)?)].fill(0.0);
        Ok(())
    }

    /// This garment in another schema's order, matched by names. Extra attributes are dropped.
    pub(crate) fn aligned(&self, schema: &Schema) -> Result<Cow<'_, Self>> {
        if self.schema.same_layout(schema) {
            return Ok(Cow::Borrowed(self));
        }
        let mismatch = |reason| {
            Error::Mismatch(format!(
                "the model was not made for this representation: {reason}"
            ))
        };
        let role = schema
            .find_role(self.role())
            .ok_or_else(|| mismatch(format!("it has no role {:?}", self.role())))?;
        let mut values = vec![0.0; schema.dimensions()];
        for (position, attribute) in schema.attributes().iter().enumerate() {
            let Attribute { name, head, .. } = attribute;
            if attribute.optional && self.segment(name).is_none() {
                continue;
            }
            let own = self
                .segment(name)
                .ok_or_else(|| mismatch(format!("it needs the attribute {name:?}")))?;
            if head.is_some() && own.attribute.head.is_some() && *head != own.attribute.head {
                return Err(mismatch(format!(
                    "it was trained with another head for {name:?}; describe the photo with the classifier \
                     that the model was trained with, or train a model with this one"
                )));
            }
            for (element, probability) in own
                .elements()
                .filter(|own| own.1 > 0.0 && schema.applies(role, position))
            {
                let found = schema
                    .find_element(position, element)
                    .ok_or_else(|| mismatch(format!("it has no {name} {element:?}")))?;
                values[schema.segment(position).start + found] += probability;
            }
        }
        Ok(Cow::Owned(Self {
            schema: schema.clone(),
            role,
            values,
        }))
    }
}

/// Equal in role and in every named probability, whatever their order.
impl PartialEq for SemanticRepresentation {
    fn eq(&self, other: &Self) -> bool {
        self.values.len() == other.values.len()
            && self
                .aligned(&other.schema)
                .is_ok_and(|own| own.role == other.role && own.values == other.values)
    }
}

/// The garment in words: what it is, and then each element that is fairly sure.
impl fmt::Display for SemanticRepresentation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.noun())?;
        for attribute in (0..self.schema.attributes().len())
            .filter(|&attribute| Some(attribute) != self.schema.category())
        {
            let Segment {
                attribute, values, ..
            } = self.segment_at(attribute);
            let mut told = attribute
                .elements
                .iter()
                .zip(values)
                .filter(|(element, value)| **value >= SURE && element.is_notable());
            told.try_for_each(|(element, _)| write!(f, ", {}", element.name))?;
        }
        Ok(())
    }
}

impl fmt::Debug for SemanticRepresentation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let likeliest = self
            .segments()
            .filter_map(|segment| Some((segment.name(), segment.most_likely()?)));
        f.debug_map()
            .entry(&"role", &self.role())
            .entries(likeliest)
            .finish()
    }
}
