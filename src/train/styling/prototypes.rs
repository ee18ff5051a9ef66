//! Compatible and incompatible prototypes for one pair of roles, while they are learned.

use burn::tensor::{Device, Gradients, Int, Tensor};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::network::Network;
use crate::dataset::{Dataset, Pair};
use crate::device::{download, upload};
use crate::error::Result;
use crate::math;
use crate::model::prototype::PrototypeMatrices;
use crate::optimiser::Parameter;
use crate::representation::SemanticRepresentation;
use crate::schema::Schema;
use crate::train::losses::{bpr, constant, factorisation, scores};

/// A prototype leaves an attribute unknown if the sum of that segment is less than this share of
/// its largest segment's sum.
const FAINT: f32 = 0.3;

/// The pairs of one step. Row by row, a positive and a negative share their first item.
#[derive(Default)]
pub struct Sample {
    /// The columns of the paper's G_p.
    pub positives: Vec<Pair>,
    /// The columns of G_u.
    pub negatives: Vec<Pair>,
}

pub struct Prototypes<'a> {
    data: &'a Dataset<'a>,
    roles: [usize; 2],
    /// P, `[prototypes, 2 M]`.
    compatible: Parameter,
    /// U, of the same shape.
    incompatible: Parameter,
    device: &'a Device,
}

/// The garments of some pairs, two by two.
fn garments<'a>(data: &'a Dataset, pairs: &[Pair]) -> Vec<&'a SemanticRepresentation> {
    pairs
        .as_flattened()
        .iter()
        .map(|&item| data.garment(item))
        .collect()
}

/// `[pairs, 2 M]`: the values of garments that come two by two.
fn pair_values(garments: &[&SemanticRepresentation], device: &Device) -> Tensor<2> {
    let mut values = Vec::new();
    for garment in garments {
        values.extend_from_slice(garment.as_slice());
    }
    upload(
        values,
        [garments.len() / 2, 2 * garments[0].values.len()],
        device,
    )
}

/// For each pair of garments, the nearest prototype over the attributes that are known of the pair.
/// It is [`nearest_row`](crate::model::prototype::nearest_row) for a whole batch.
fn nearest_rows(
    prototypes: Tensor<2>,
    garments: &[&SemanticRepresentation],
    device: &Device,
) -> Tensor<1, Int> {
    let values = pair_values(garments, device);
    let known = garments
        .iter()
        .flat_map(|garment| garment.known_mask())
        .collect();
    let known = upload(known, values.dims(), device);
    let columns = prototypes.transpose();
    // This is the squared distance less the pair's own squared length, which all prototypes share.
    let distances = known.matmul(columns.clone().square()) - values.matmul(columns) * 2.0;
    distances.argmin(1).squeeze_dim(1)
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
        let least = FAINT * masses.iter().copied().fold(1e-6, f32::max);
        for (segment, mass) in schema.segments().zip(masses) {
            let factor = if mass > least { mass.recip() } else { 0.0 };
            factors.extend(std::iter::repeat_n(factor, segment.len()));
        }
    }
    factors
}

fn multiplied(values: &[f32], factors: &[f32]) -> Vec<f32> {
    values
        .iter()
        .zip(factors)
        .map(|(value, factor)| value * factor)
        .collect()
}

/// Starts a prototype at each pair. Without the noise, two that start at equal pairs would stay
/// equal.
fn starting_at(
    data: &Dataset,
    pairs: &[Pair],
    device: &Device,
    random: &mut ChaCha8Rng,
) -> Parameter {
    let values = pair_values(&garments(data, pairs), device);
    let mut noise = vec![0.0; pairs.len() * 2 * data.schema.dimensions()];
    noise.fill_with(|| random.random_range(0.5..1.0));
    let noise = upload(noise, values.dims(), device);
    Parameter::new(values * noise, 0.0).non_negative()
}

impl<'a> Prototypes<'a> {
    /// `sample` has a row for each prototype.
    pub fn new(
        data: &'a Dataset,
        sample: &Sample,
        device: &'a Device,
        random: &mut ChaCha8Rng,
    ) -> Self {
        Self {
            data,
            roles: data.roles(sample.positives[0]),
            compatible: starting_at(data, &sample.positives, device, random),
            incompatible: starting_at(data, &sample.negatives, device, random),
            device,
        }
    }

    /// The paper's L_nmf.
    pub fn factorisation_loss(&self, sample: &Sample) -> Tensor<1> {
        let positives = pair_values(&garments(self.data, &sample.positives), self.device);
        let negatives = pair_values(&garments(self.data, &sample.negatives), self.device);
        factorisation(positives, self.compatible.tracked())
            + factorisation(negatives, self.incompatible.tracked())
    }

    /// The paper's L_proto: the compatible prototype nearest each pair should outscore the
    /// incompatible one nearest its negative pair.
    pub fn ranking_loss(&self, sample: &Sample, network: &Network) -> Result<Tensor<1>> {
        let rows = sample.positives.len();
        Ok(bpr(
            self.nearest_scores(&self.compatible, &sample.positives, network)?,
            self.nearest_scores(&self.incompatible, &sample.negatives, network)?,
            constant(vec![(rows as f32).recip(); rows], rows, self.device),
        ))
    }

    /// For each pair, the towers' score of the prototype that is nearest to it.
    fn nearest_scores(
        &self,
        matrix: &Parameter,
        pairs: &[Pair],
        network: &Network,
    ) -> Result<Tensor<2>> {
        let schema = self.data.schema;
        let dimensions = schema.dimensions();
        let raw = download(matrix.untracked())?;
        let count = raw.len() / (2 * dimensions);
        let factors = normalisers(schema, &raw);

        // The towers need each half as an input. Adding the difference that the transform makes,
        // as a constant, gives them that while the gradient passes straight to the prototype.
        let mut differences = multiplied(&raw, &factors);
        for (half, values) in differences.chunks_mut(dimensions).enumerate() {
            let before = values.to_vec();
            network
                .inputs
                .transform(schema, self.roles[half % 2], values);
            math::add_scaled(values, -1.0, &before);
        }
        let prototypes = matrix.tracked() * constant(factors, count, self.device);
        let inputs = prototypes.clone() + constant(differences, count, self.device);
        let [first, second] = [0, 1].map(|side| {
            let half = inputs.clone().narrow(1, side * dimensions, dimensions);
            let bias = constant(vec![1.0; count], count, self.device);
            network.latents(Tensor::cat(vec![half, bias], 1), self.roles[side])
        });
        let nearest = nearest_rows(prototypes.inner(), &garments(self.data, pairs), self.device);
        Ok(scores(first, second).select(0, nearest.autodiff()))
    }

    pub fn step(&mut self, gradients: &mut Gradients, rate: f32) {
        self.compatible.step(gradients, rate);
        self.incompatible.step(gradients, rate);
    }

    /// P and U as a model holds them.
    pub fn finished(&self) -> Result<PrototypeMatrices> {
        Ok(PrototypeMatrices {
            compatible: self.normalised(&self.compatible)?,
            incompatible: self.normalised(&self.incompatible)?,
        })
    }

    fn normalised(&self, matrix: &Parameter) -> Result<Vec<f32>> {
        let schema = self.data.schema;
        let mut values = download(matrix.untracked())?;
        for (half, values) in values.chunks_mut(schema.dimensions()).enumerate() {
            for (attribute, segment) in schema.segments().enumerate() {
                if !schema.applies(self.roles[half % 2], attribute) {
                    values[segment].fill(0.0);
                }
            }
        }
        Ok(multiplied(&values, &normalisers(schema, &values)))
    }
}

#[test]
fn training_and_explanations_find_the_same_nearest_prototype() {
    use rand::SeedableRng;

    let schema = Schema::builtin();
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut matrix = vec![0.0; 20 * 2 * schema.dimensions()];
    matrix.fill_with(|| random.random());
    let device = crate::cpu();
    let prototypes = upload(matrix.clone(), [20, 2 * schema.dimensions()], &device);
    for colour in &schema.attribute("colour").unwrap().elements {
        let [top, bottom] = ["shirt", "skirt"].map(|category| {
            let labels = crate::Labels::new()
                .category(category)
                .with("colour", &colour.name);
            SemanticRepresentation::from_labels(&schema, &labels).unwrap()
        });
        let on_tensors =
            download(nearest_rows(prototypes.clone(), &[&top, &bottom], &device).float()).unwrap();
        let on_slices = crate::model::prototype::nearest_row(&matrix, [&top, &bottom]);
        assert_eq!(on_tensors, [on_slices.index as f32]);
    }
}
