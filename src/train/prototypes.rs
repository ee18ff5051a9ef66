//! Compatible and incompatible prototypes for one pair of roles, while they are learned.

use burn::tensor::{Device, Gradients, Tensor};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::losses::{bpr, factorisation, scores};
use super::network::Network;
use crate::device::{download, upload};
use crate::error::Result;
use crate::metrics::dataset::{Dataset, Pair};
use crate::optimiser::Parameter;
use crate::schema::Schema;

/// A segment with less than this share of its prototype's heaviest one says nothing.
const FAINT: f32 = 0.3;

/// The columns of G_p and of G_u for one step. Row by row, they share their first item.
pub type Sample = [Vec<Pair>; 2];

pub struct Prototypes<'a> {
    data: &'a Dataset<'a>,
    /// P and U, each `[prototypes, 2 M]`.
    factors: [Parameter; 2],
    device: Device,
}

fn joined(data: &Dataset, pairs: &[Pair]) -> Vec<f32> {
    pairs
        .as_flattened()
        .iter()
        .map(|&item| data.garment(item).as_slice())
        .collect::<Vec<_>>()
        .concat()
}

/// What each value must be multiplied by to make every segment a distribution, or zeros.
/// Factorisation fixes no scale, so raw prototypes cannot be compared with pairs.
fn normalisers(schema: &Schema, values: &[f32]) -> Vec<f32> {
    let mut factors = Vec::with_capacity(values.len());
    for half in values.chunks(schema.dimensions()) {
        let masses: Vec<f32> = schema
            .segments()
            .map(|segment| half[segment].iter().sum())
            .collect();
        let least = FAINT * masses.iter().fold(1e-6f32, |most, &mass| most.max(mass));
        for (segment, mass) in schema.segments().zip(masses) {
            factors.extend(std::iter::repeat_n(
                if mass > least { mass.recip() } else { 0.0 },
                segment.len(),
            ));
        }
    }
    factors
}

impl<'a> Prototypes<'a> {
    /// Starts each prototype at a real pair. `sample` has a row for each.
    pub fn new(
        data: &'a Dataset,
        sample: &Sample,
        device: &Device,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let factors = sample.each_ref().map(|pairs| {
            // The noise parts prototypes that start at equal pairs.
            let values = joined(data, pairs)
                .into_iter()
                .map(|value| value * random.random_range(0.5..1.0))
                .collect();
            Parameter::new(
                upload(values, [pairs.len(), 2 * data.schema.dimensions()], device),
                0.0,
            )
            .non_negative()
        });
        Self {
            data,
            factors,
            device: device.clone(),
        }
    }

    fn pairs(&self, values: Vec<f32>) -> Tensor<2> {
        let width = 2 * self.data.schema.dimensions();
        let shape = [values.len() / width, width];
        upload(values, shape, &self.device)
    }

    /// L_nmf.
    pub fn factorisation_loss(&self, sample: &Sample) -> Tensor<1> {
        let [compatible, incompatible] = [0, 1].map(|kind| {
            factorisation(
                self.pairs(joined(self.data, &sample[kind])),
                self.factors[kind].tracked(),
            )
        });
        compatible + incompatible
    }

    /// L_proto: the compatible prototype nearest each pair should outscore the incompatible one
    /// nearest its negative pair.
    pub fn ranking_loss(
        &self,
        sample: &Sample,
        roles: [usize; 2],
        network: &Network,
    ) -> Result<Tensor<1>> {
        let (schema, dimensions) = (self.data.schema, self.data.schema.dimensions());
        let nearest_scores = |kind: usize| {
            let raw = download(self.factors[kind].untracked())?;
            let factors = normalisers(schema, &raw);
            let count = raw.len() / (2 * dimensions);
            let prototypes =
                self.factors[kind].tracked() * network.constant(factors.clone(), count);

            // The squared distance over the pair's known attributes, less the pair's own length.
            let known = self.pairs(
                sample[kind]
                    .as_flattened()
                    .iter()
                    .flat_map(|&item| self.data.garment(item).known_mask())
                    .collect(),
            );
            let fixed = prototypes.clone().inner().transpose();
            let distances = known.matmul(fixed.clone().square())
                - self.pairs(joined(self.data, &sample[kind])).matmul(fixed) * 2.0;

            // The towers see each half's input. The gradient passes its transform as if that were not there.
            let mut shifts: Vec<f32> = raw
                .iter()
                .zip(&factors)
                .map(|(value, factor)| value * factor)
                .collect();
            for (half, shift) in shifts.chunks_mut(dimensions).enumerate() {
                let before = shift.to_vec();
                network.inputs.transform(schema, roles[half % 2], shift);
                crate::math::add_scaled(shift, -1.0, &before);
            }
            let inputs = prototypes + network.constant(shifts, count);
            let [left, right] = [0, 1].map(|side| {
                let half = vec![
                    inputs.clone().narrow(1, side * dimensions, dimensions),
                    network.constant(vec![1.0; count], count),
                ];
                network.latents(Tensor::cat(half, 1), network.tower(roles[side]))
            });
            Result::<_>::Ok(
                scores(left, right).select(0, distances.argmin(1).squeeze_dim(1).autodiff()),
            )
        };
        let rows = sample[0].len();
        Ok(bpr(
            nearest_scores(0)?,
            nearest_scores(1)?,
            network.constant(vec![(rows as f32).recip(); rows], rows),
        ))
    }

    pub fn step(&mut self, gradients: &mut Gradients, rate: f32) {
        self.factors
            .iter_mut()
            .for_each(|factor| factor.step(gradients, rate));
    }

    /// P and U as a model holds them.
    pub fn finished(&self, roles: [usize; 2]) -> Result<[Vec<f32>; 2]> {
        let schema = self.data.schema;
        let finish = |factor: &Parameter| {
            let mut values = download(factor.untracked())?;
            for (half, values) in values.chunks_mut(schema.dimensions()).enumerate() {
                let foreign = schema
                    .segments()
                    .enumerate()
                    .filter(|(attribute, _)| !schema.applies(roles[half % 2], *attribute));
                foreign.for_each(|(_, segment)| values[segment].fill(0.0));
            }
            Result::<_>::Ok(
                normalisers(schema, &values)
                    .into_iter()
                    .zip(values)
                    .map(|(factor, value)| factor * value)
                    .collect(),
            )
        };
        Ok([finish(&self.factors[0])?, finish(&self.factors[1])?])
    }
}
