//! Typical compatible and incompatible pairs, learned by non-negative factorisation.

use serde::Serialize;

use super::{CompatibilityModel, RolePair, Score};
use crate::error::Result;
use crate::math;
use crate::representation::SemanticRepresentation;

/// A typical pair: a column of P, or of U if it is incompatible.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prototype {
    /// Whether it was learned from pairs that go together.
    pub compatible: bool,
    /// Its number among the prototypes of its kind for these roles.
    pub index: usize,
    /// Its two halves, in the schema's order of roles. They print their leading elements.
    pub garments: [SemanticRepresentation; 2],
    /// The towers' score for it.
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

impl Serialize for NearestPrototype {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Prototype {
            index,
            garments,
            score,
            ..
        } = &self.prototype;
        let garments = garments.each_ref().map(ToString::to_string);
        serde_json::json!({ "index": index, "garments": garments, "score": score.value, "distance": self.distance })
            .serialize(serializer)
    }
}

impl std::fmt::Display for Prototype {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "[{}] with [{}]: {}",
            self.garments[0], self.garments[1], self.score
        )
    }
}

impl Prototype {
    /// The `count` of `pairs` that are nearest to it, each with its distance. A pair is anything
    /// to name it by, and its garments; pairs of other roles are passed over.
    pub fn nearest_pairs<'a, T>(
        &self,
        pairs: impl IntoIterator<Item = (T, [&'a SemanticRepresentation; 2])>,
        count: usize,
    ) -> Result<Vec<(T, f32)>> {
        let mut nearest = Vec::new();
        for (name, [first, second]) in pairs {
            let mut pair = [
                first.aligned(&self.garments[0].schema)?,
                second.aligned(&self.garments[0].schema)?,
            ];
            pair.sort_by_key(|garment| garment.role);
            if pair
                .iter()
                .zip(&self.garments)
                .all(|(own, half)| own.role == half.role)
            {
                let squared: f32 = pair
                    .iter()
                    .zip(&self.garments)
                    .map(|(own, half)| math::squared_distance(&own.values, &half.values))
                    .sum();
                nearest.push((name, squared.sqrt()));
            }
        }
        nearest.sort_by(|a, b| a.1.total_cmp(&b.1));
        nearest.truncate(count);
        Ok(nearest)
    }
}

impl CompatibilityModel {
    /// The compatible and then the incompatible prototypes for two roles.
    pub fn prototypes(&self, first_role: &str, second_role: &str) -> Result<Vec<Prototype>> {
        let pair = self.role_pair(
            self.schema().role_index(first_role)?,
            self.schema().role_index(second_role)?,
        )?;
        let count = self.learned.prototype_count();
        Ok([true, false]
            .into_iter()
            .flat_map(|compatible| {
                (0..count).map(move |index| self.prototype(pair, compatible, index))
            })
            .collect())
    }

    fn prototype(&self, pair: &RolePair, compatible: bool, index: usize) -> Prototype {
        let (schema, dimensions) = (self.schema(), self.schema().dimensions());
        let garments = [0, 1].map(|half| {
            let values = pair.prototypes[usize::from(!compatible)]
                [(2 * index + half) * dimensions..][..dimensions]
                .to_vec();
            SemanticRepresentation {
                schema: schema.clone(),
                role: pair.roles[half],
                values,
            }
        });
        let score = pair.score(math::dot(
            &self.encode(&garments[0]),
            &self.encode(&garments[1]),
        ));
        Prototype {
            compatible,
            index,
            garments,
            score,
        }
    }

    pub(super) fn nearest_prototype(
        &self,
        pair: &RolePair,
        compatible: bool,
        mut garments: [&SemanticRepresentation; 2],
    ) -> NearestPrototype {
        garments.sort_by_key(|garment| garment.role);
        let values = [garments[0].as_slice(), garments[1].as_slice()].concat();
        let known: Vec<f32> = garments
            .iter()
            .flat_map(|garment| garment.known_mask())
            .collect();
        let mut seen = vec![0.0; values.len()];
        let mut distance = |prototype: &[f32]| {
            seen.iter_mut()
                .zip(prototype)
                .zip(&known)
                .for_each(|((seen, value), known)| *seen = value * known);
            math::squared_distance(&seen, &values)
        };
        let distances: Vec<_> = pair.prototypes[usize::from(!compatible)]
            .chunks(values.len())
            .map(&mut distance)
            .collect();
        let index = math::argmax(distances.iter().map(|distance| -distance)).unwrap_or(0);
        NearestPrototype {
            prototype: self.prototype(pair, compatible, index),
            distance: distances[index].sqrt(),
        }
    }
}
