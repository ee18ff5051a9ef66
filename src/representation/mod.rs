//! f_i: a garment as a vector whose every dimension has a name.

mod align;
mod edit;
mod form;
mod labels;
mod segment;

use std::fmt;

use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::schema::Schema;
pub use labels::Labels;
pub(crate) use labels::ResolvedLabels;
pub(crate) use segment::is_known;
pub use segment::{Segment, State};

/// An element with less probability than this is not stated as a fact.
pub(crate) const SURE: f32 = 0.5;
/// How far from 1 a segment's sum may be, which allows for values that were rounded.
const SUM_TOLERANCE: f32 = 0.02;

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

impl SemanticRepresentation {
    /// A representation from labels alone. Attributes without a label are unknown.
    ///
    /// # Errors
    /// A name that the schema lacks, or labels that give neither a role nor a category with one.
    pub fn from_labels(schema: &Schema, labels: &Labels) -> Result<Self> {
        Self::from_given(schema, &labels.resolve(schema)?)
    }

    pub(crate) fn from_given(schema: &Schema, labels: &ResolvedLabels) -> Result<Self> {
        let Some(role) = labels.settled_role(schema) else {
            return Err(Error::invalid(
                "role",
                "not given, and no category implies one",
            ));
        };
        let mut garment = Self {
            schema: schema.clone(),
            role,
            values: vec![0.0; schema.dimensions()],
        };
        garment.overwrite(labels);
        Ok(garment)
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
            let reason = format!(
                "there are {}, and the schema has {}",
                values.len(),
                schema.dimensions()
            );
            return Err(Error::invalid("values", reason));
        }
        for (position, attribute) in schema.attributes().iter().enumerate() {
            let segment = &values[schema.segment(position)];
            let sum: f32 = segment.iter().sum();
            let is_distribution = segment.iter().all(|&value| value >= 0.0)
                && (sum == 0.0 || (sum - 1.0).abs() < SUM_TOLERANCE);
            require(
                is_distribution,
                &attribute.name,
                "its probabilities must be finite, not negative, and sum to 1 or all be 0",
            )?;
            require(
                sum == 0.0 || schema.applies(role, position),
                &attribute.name,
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
        let state = if is_known(values) {
            State::Known
        } else if self.schema.applies(self.role, attribute) {
            State::Unknown
        } else {
            State::NotApplicable
        };
        Segment {
            attribute: &self.schema.attributes()[attribute],
            values,
            state,
        }
    }

    /// One attribute, if the schema has it.
    pub fn segment(&self, attribute: &str) -> Option<Segment<'_>> {
        let position = self.schema.find_attribute(attribute)?;
        Some(self.segment_at(position))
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
            let length = segment.len();
            let known = is_known(&self.values[segment]);
            std::iter::repeat_n(f32::from(known), length)
        })
    }

    /// What to call the garment: its category where that is fairly sure, or else its role.
    pub(crate) fn noun(&self) -> &str {
        if let Some(category) = self.schema.category()
            && let Some((name, probability)) = self.segment_at(category).most_likely()
            && probability >= SURE
        {
            return name;
        }
        self.role()
    }
}

/// Equal in role and in every named probability, whatever their order.
impl PartialEq for SemanticRepresentation {
    fn eq(&self, other: &Self) -> bool {
        if self.values.len() != other.values.len() {
            return false;
        }
        match self.aligned(&other.schema) {
            Ok(own) => own.role == other.role && own.values == other.values,
            Err(_) => false,
        }
    }
}

/// The garment in words: what it is, and then each element that is fairly sure.
impl fmt::Display for SemanticRepresentation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.noun())?;
        for (position, segment) in self.segments().enumerate() {
            if Some(position) == self.schema.category() {
                continue;
            }
            for (element, &probability) in segment.attribute.elements.iter().zip(segment.values) {
                if probability >= SURE && element.is_notable() {
                    write!(f, ", {}", element.name)?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Debug for SemanticRepresentation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        map.entry(&"role", &self.role());
        for segment in self.segments() {
            if let Some(likeliest) = segment.most_likely() {
                map.entry(&segment.name(), &likeliest);
            }
        }
        map.finish()
    }
}
