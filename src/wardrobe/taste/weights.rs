//! A taste in one schema's order, so that scoring a garment is an inner product and a look-up.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Record;
use super::kinds::{CATEGORY, COLOUR, Kind, PATTERN, PLAIN};
use crate::math;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;

/// A [`Kind`] as positions in a schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Code {
    role: usize,
    category: Option<usize>,
    colour: Option<usize>,
    pattern: Option<usize>,
}

/// Where a schema keeps one of the attributes that make a kind.
#[derive(Clone, Debug, Default)]
struct Span {
    attribute: Option<usize>,
    dimensions: Range<usize>,
}

impl Span {
    fn new(schema: &Schema, name: &str) -> Self {
        let attribute = schema.find_attribute(name);
        Self {
            attribute,
            dimensions: attribute.map_or(0..0, |attribute| schema.segment(attribute)),
        }
    }

    fn likeliest(&self, garment: &SemanticRepresentation) -> Option<usize> {
        let values = &garment.as_slice()[self.dimensions.clone()];
        math::argmax(values.iter().copied()).filter(|&position| values[position] > 0.0)
    }

    /// An element that the schema lacks gets a position that no garment has.
    fn position(&self, schema: &Schema, element: Option<&str>) -> Option<usize> {
        let found = schema.find_element(self.attribute?, element?);
        Some(found.unwrap_or(usize::MAX))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Weights {
    /// One for each of the schema's dimensions.
    pub elements: Vec<f32>,
    category: Span,
    colour: Span,
    pattern: Span,
    plain: Option<usize>,
    kinds: BTreeMap<Code, f32>,
    /// The number of each kind that is in some pair. A kind has the same number in every schema.
    numbers: BTreeMap<Code, usize>,
    /// By the numbers of the two kinds, the lower first.
    pairs: BTreeMap<(usize, usize), f32>,
}

impl Weights {
    pub fn new(record: &Record, schema: &Schema) -> Self {
        let pattern = Span::new(schema, PATTERN);
        let mut weights = Self {
            elements: element_weights(record, schema),
            category: Span::new(schema, CATEGORY),
            colour: Span::new(schema, COLOUR),
            plain: pattern.position(schema, Some(PLAIN)),
            pattern,
            kinds: BTreeMap::new(),
            numbers: BTreeMap::new(),
            pairs: BTreeMap::new(),
        };
        for entry in &record.kinds {
            if let Some(code) = weights.code_of_kind(schema, &entry.kind) {
                weights.kinds.insert(code, entry.votes.weight());
            }
        }

        let mut numbers: BTreeMap<&Kind, usize> = BTreeMap::new();
        for entry in &record.pairs {
            let first = number_of(&mut numbers, &entry.first);
            let second = number_of(&mut numbers, &entry.second);
            let key = (first.min(second), first.max(second));
            weights.pairs.insert(key, entry.votes.weight());
        }
        for (kind, number) in numbers {
            if let Some(code) = weights.code_of_kind(schema, kind) {
                weights.numbers.insert(code, number);
            }
        }
        weights
    }

    /// The part of a garment's term that comes from its elements one by one.
    pub fn of_elements(&self, garment: &SemanticRepresentation) -> f32 {
        math::dot(&self.elements, garment.as_slice())
    }

    /// The part of a garment's term that comes from votes on garments of its very kind.
    pub fn of_kind(&self, garment: &SemanticRepresentation) -> f32 {
        if self.kinds.is_empty() {
            return 0.0;
        }
        self.kinds.get(&self.code(garment)).copied().unwrap_or(0.0)
    }

    /// The number of a garment's kind, if that is in a pair that was voted on.
    pub fn kind_number(&self, garment: &SemanticRepresentation) -> Option<usize> {
        self.numbers.get(&self.code(garment)).copied()
    }

    pub fn of_pair(&self, first: usize, second: usize) -> f32 {
        let key = (first.min(second), first.max(second));
        self.pairs.get(&key).copied().unwrap_or(0.0)
    }

    fn code(&self, garment: &SemanticRepresentation) -> Code {
        let pattern = self.pattern.likeliest(garment);
        Code {
            role: garment.role,
            category: self.category.likeliest(garment),
            colour: self.colour.likeliest(garment),
            pattern: pattern.filter(|_| pattern != self.plain),
        }
    }

    fn code_of_kind(&self, schema: &Schema, kind: &Kind) -> Option<Code> {
        Some(Code {
            role: schema.find_role(&kind.role)?,
            category: self.category.position(schema, kind.category.as_deref()),
            colour: self.colour.position(schema, kind.colour.as_deref()),
            pattern: self.pattern.position(schema, kind.pattern.as_deref()),
        })
    }
}

fn number_of<'a>(numbers: &mut BTreeMap<&'a Kind, usize>, kind: &'a Kind) -> usize {
    let next = numbers.len();
    *numbers.entry(kind).or_insert(next)
}

fn element_weights(record: &Record, schema: &Schema) -> Vec<f32> {
    let mut weights = vec![0.0; schema.dimensions()];
    for (position, attribute) in schema.attributes().iter().enumerate() {
        let Some(tallies) = record.elements.get(&attribute.name) else {
            continue;
        };
        let segment = &mut weights[schema.segment(position)];
        for (weight, element) in segment.iter_mut().zip(&attribute.elements) {
            if let Some(tally) = tallies.get(&element.name) {
                *weight = tally.weight(&attribute.name);
            }
        }
    }
    weights
}
