//! The small network that reads occasions and weather from a garment's named attributes.

use std::path::Path;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{OUTPUTS, Suitability};
use crate::error::Result;
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::store::{self, Array, Saved};
use crate::wardrobe::per_schema::PerSchema;

const KIND: &str = "occasion model";
/// The width of the first layer. Its first `OUTPUTS` units go straight to the logits, and the
/// others are rectified and go through the second layer.
pub(super) const WIDTH: usize = 64;
pub(super) const HIDDEN: usize = WIDTH - OUTPUTS;

static BUILTIN: LazyLock<OccasionModel> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../assets/occasions.sartor");
    let model = Saved::embedded(bytes, KIND).and_then(|saved| OccasionModel::from_saved(&saved));
    model.expect("the built-in occasion model is valid")
});

/// The names of the network's inputs: each role, and then each element of each attribute.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Inputs {
    roles: Vec<String>,
    attributes: Vec<InputAttribute>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct InputAttribute {
    name: String,
    elements: Vec<String>,
}

impl Inputs {
    pub fn of(schema: &Schema) -> Self {
        let mut attributes = Vec::new();
        for attribute in schema.attributes() {
            let elements = attribute.elements.iter();
            attributes.push(InputAttribute {
                name: attribute.name.clone(),
                elements: elements.map(|element| element.name.clone()).collect(),
            });
        }
        Self {
            roles: schema.roles().iter().map(|own| own.name.clone()).collect(),
            attributes,
        }
    }

    pub fn count(&self) -> usize {
        let elements = self.attributes.iter().map(|own| own.elements.len());
        self.roles.len() + elements.sum::<usize>()
    }
}

/// The first layer in the order of one schema, with zeros for what the network does not know.
#[derive(Clone, Debug)]
struct FirstLayer {
    by_role: Vec<f32>,
    by_dimension: Vec<f32>,
}

/// Says which occasions and weather a garment suits, from its attributes.
///
/// Most callers need only [`Suitability::of`], which uses the built-in one. Attributes are matched
/// by name and any may be unknown or absent, so it reads garments described by words, stored
/// representations, and schemas with attributes added.
#[derive(Clone, Debug)]
pub struct OccasionModel {
    inputs: Inputs,
    /// `[input][WIDTH]`. A garment always has a role, so the roles' rows serve as the bias.
    first: Vec<f32>,
    /// `[HIDDEN][OUTPUTS]`
    second: Vec<f32>,
    by_schema: PerSchema<FirstLayer>,
}

impl OccasionModel {
    /// The one that is embedded in the crate.
    pub fn builtin() -> &'static Self {
        &BUILTIN
    }

    /// Reads one that was [saved](Self::save).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_saved(&Saved::open(path.as_ref(), KIND)?)
    }

    /// Writes it to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let arrays = [
            Array::new("first", [&self.first[..]]),
            Array::new("second", [&self.second[..]]),
        ];
        store::save(path.as_ref(), KIND, &self.inputs, &arrays)
    }

    /// What a garment suits.
    pub fn suitability(&self, garment: &SemanticRepresentation) -> Suitability {
        let schema = garment.schema();
        let layer = self.by_schema.get(schema, || self.first_layer(schema));
        let mut units = [0.0; WIDTH];
        units.copy_from_slice(row(&layer.by_role, garment.role));
        let inputs: Vec<f32> = garment.as_slice().iter().copied().map(input).collect();
        math::add_product(&mut units, &inputs, &layer.by_dimension);

        let mut logits = [0.0; OUTPUTS];
        logits.copy_from_slice(&units[..OUTPUTS]);
        for (unit, weights) in units[OUTPUTS..].iter().zip(self.second.chunks(OUTPUTS)) {
            math::add_scaled(&mut logits, unit.max(0.0), weights);
        }
        Suitability::from_outputs(logits.map(math::sigmoid))
    }

    pub(super) fn new(inputs: Inputs, first: Vec<f32>, second: Vec<f32>) -> Self {
        Self {
            inputs,
            first,
            second,
            by_schema: PerSchema::default(),
        }
    }

    fn from_saved(saved: &Saved) -> Result<Self> {
        let inputs: Inputs = saved.document()?;
        let first = saved.weights("first", &[inputs.count(), WIDTH])?;
        let second = saved.weights("second", &[HIDDEN, OUTPUTS])?;
        Ok(Self::new(inputs, first, second))
    }

    fn first_layer(&self, schema: &Schema) -> FirstLayer {
        let mut by_role = vec![0.0; schema.roles().len() * WIDTH];
        for (number, name) in self.inputs.roles.iter().enumerate() {
            if let Some(role) = schema.find_role(name) {
                by_role[role * WIDTH..][..WIDTH].copy_from_slice(row(&self.first, number));
            }
        }

        let mut by_dimension = vec![0.0; schema.dimensions() * WIDTH];
        let mut number = self.inputs.roles.len();
        for attribute in &self.inputs.attributes {
            for element in &attribute.elements {
                if let Some(dimension) = find_dimension(schema, &attribute.name, element) {
                    let weights = row(&self.first, number);
                    by_dimension[dimension * WIDTH..][..WIDTH].copy_from_slice(weights);
                }
                number += 1;
            }
        }
        FirstLayer {
            by_role,
            by_dimension,
        }
    }
}

/// The network's input for an element's probability. The square root lets a runner-up be heard,
/// and the many elements that are all but ruled out become zeros, which cost no time.
pub(super) fn input(probability: f32) -> f32 {
    (probability - 0.001).max(0.0).sqrt()
}

fn row(weights: &[f32], number: usize) -> &[f32] {
    &weights[number * WIDTH..][..WIDTH]
}

fn find_dimension(schema: &Schema, attribute: &str, element: &str) -> Option<usize> {
    let attribute = schema.find_attribute(attribute)?;
    Some(schema.segment(attribute).start + schema.find_element(attribute, element)?)
}
