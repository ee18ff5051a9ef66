//! Typical compatible and incompatible pairs, learned by non-negative factorisation.

use serde::Serialize;

use super::{CompatibilityModel, Score};
use crate::error::Result;
use crate::math;
use crate::representation::SemanticRepresentation;

/// The prototypes of one pair of roles. Each matrix is `[prototypes, 2 M]`, with the garment of the
/// lower role first, and each segment in it is a distribution or all zeros.
#[derive(Clone, Debug, Default)]
pub struct PrototypeMatrices {
    /// P in the paper.
    pub compatible: Vec<f32>,
    /// U in the paper.
    pub incompatible: Vec<f32>,
}

impl PrototypeMatrices {
    fn of_kind(&self, compatible: bool) -> &[f32] {
        if compatible {
            &self.compatible
        } else {
            &self.incompatible
        }
    }
}

/// A typical pair: a column of the paper's P, or of U if it is incompatible.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Prototype {
    /// Whether it was learned from pairs that go together.
    pub compatible: bool,
    /// Its number among the prototypes of its kind for these roles.
    pub index: usize,
    /// Its two halves, in the schema's order of roles. They print their leading elements.
    pub garments: [SemanticRepresentation; 2],
    /// The model's score for it.
    pub score: Score,
}

/// The prototype of one kind that is nearest to a pair.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NearestPrototype {
    /// The prototype.
    pub prototype: Prototype,
    /// The Euclidean distance to it, over the attributes that are known of the pair.
    pub distance: f32,
}

/// Writes the garments in words, because their values would swamp an explanation.
impl Serialize for NearestPrototype {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [first, second] = &self.prototype.garments;
        let summary = serde_json::json!({
            "index": self.prototype.index,
            "garments": [first.to_string(), second.to_string()],
            "score": self.prototype.score.value,
            "distance": self.distance,
        });
        summary.serialize(serializer)
    }
}

impl std::fmt::Display for Prototype {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [first, second] = &self.garments;
        write!(f, "[{first}] with [{second}]: {}", self.score)
    }
}

impl Prototype {
    /// The `count` of `pairs` that are nearest to it, each with its distance. A pair is anything
    /// to name it by, and its garments. Pairs of other roles are passed over.
    pub fn nearest_pairs<'a, T>(
        &self,
        pairs: impl IntoIterator<Item = (T, [&'a SemanticRepresentation; 2])>,
        count: usize,
    ) -> Result<Vec<(T, f32)>> {
        let [first_half, second_half] = &self.garments;
        let schema = &first_half.schema;
        let mut nearest = Vec::new();
        for (name, [first, second]) in pairs {
            let mut pair = [first.aligned(schema)?, second.aligned(schema)?];
            pair.sort_by_key(|garment| garment.role);
            let [first, second] = &pair;
            if first.role == first_half.role && second.role == second_half.role {
                let squared = math::squared_distance(&first.values, &first_half.values)
                    + math::squared_distance(&second.values, &second_half.values);
                nearest.push((name, squared.sqrt()));
            }
        }
        nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
        nearest.truncate(count);
        Ok(nearest)
    }
}

/// A row of a matrix of prototypes, and how far it is from a pair.
pub struct NearestRow {
    pub index: usize,
    pub distance: f32,
}

/// Finds the row that is nearest to a pair, over the attributes that are known of the pair.
pub fn nearest_row(matrix: &[f32], [first, second]: [&SemanticRepresentation; 2]) -> NearestRow {
    let values = [first.as_slice(), second.as_slice()].concat();
    let known: Vec<f32> = first.known_mask().chain(second.known_mask()).collect();
    let mut seen = vec![0.0; values.len()];
    let mut nearest = NearestRow {
        index: 0,
        distance: f32::INFINITY,
    };
    for (index, row) in matrix.chunks(values.len()).enumerate() {
        for ((seen, value), known) in seen.iter_mut().zip(row).zip(&known) {
            *seen = value * known;
        }
        let distance = math::squared_distance(&seen, &values).sqrt();
        if distance < nearest.distance {
            nearest = NearestRow { index, distance };
        }
    }
    nearest
}

impl CompatibilityModel {
    /// The compatible and then the incompatible prototypes for two roles.
    pub fn prototypes(&self, first_role: &str, second_role: &str) -> Result<Vec<Prototype>> {
        let first_role = self.schema().role_index(first_role)?;
        let second_role = self.schema().role_index(second_role)?;
        let position = self.pair_position(first_role, second_role)?;
        let mut prototypes = Vec::new();
        for compatible in [true, false] {
            for index in 0..self.learned.prototype_count() {
                prototypes.push(self.prototype(position, compatible, index));
            }
        }
        Ok(prototypes)
    }

    /// `position` is that of the two roles among the model's pairs.
    fn prototype(&self, position: usize, compatible: bool, index: usize) -> Prototype {
        let pair = &self.learned.pairs[position];
        let dimensions = self.schema().dimensions();
        let row = &pair.prototypes.of_kind(compatible)[index * 2 * dimensions..];
        let garments = [0, 1].map(|half| SemanticRepresentation {
            schema: self.schema().clone(),
            role: pair.roles[half],
            values: row[half * dimensions..][..dimensions].to_vec(),
        });
        let first = self.encode_query(&garments[0]);
        let second = self.encode_query(&garments[1]);
        Prototype {
            compatible,
            index,
            garments,
            score: self.scorers[position].score(&first, &second),
        }
    }

    pub(super) fn nearest_prototype(
        &self,
        mut garments: [&SemanticRepresentation; 2],
        compatible: bool,
    ) -> Result<NearestPrototype> {
        garments.sort_by_key(|garment| garment.role);
        let position = self.pair_position(garments[0].role, garments[1].role)?;
        let matrix = self.learned.pairs[position].prototypes.of_kind(compatible);
        let nearest = nearest_row(matrix, garments);
        Ok(NearestPrototype {
            prototype: self.prototype(position, compatible, nearest.index),
            distance: nearest.distance,
        })
    }
}
