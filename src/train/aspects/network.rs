//! The aspects while they are trained, and their loss.

use burn::tensor::{Device, Tensor};
use rand::rngs::ChaCha8Rng;

use crate::dataset::{Dataset, RatedPair};
use crate::device::{download, upload};
use crate::error::Result;
use crate::math;
use crate::model::aspects::{ASPECT_COUNT, ASPECT_WIDTH, constants_row};
use crate::model::scorer::aspect_terms;
use crate::model::towers::Towers;
use crate::model::{Aspect, Verdict};
use crate::optimiser::Parameter;
use crate::ratings::Rating;
use crate::schema::Schema;
use crate::train::draft::FittedAspects;
use crate::train::losses::{constant, log_loss};

const WIDTH: usize = ASPECT_COUNT * ASPECT_WIDTH;
// These three were chosen by cross-validation on the built-in model's training ratings.
const RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.2;
/// How much more slowly a role's own weights learn than those that all roles share.
const OWN_RATE: f32 = 0.2;
/// Aspects that are already trained learn at this share of the rate.
const FINE_TUNING_RATE: f32 = 0.3;
/// Where an aspect starts: at log-odds that say that a fault in it is rare.
const FIRST_CONSTANT: f32 = 3.5;
/// The first guess at the scores that part the five ratings, relative to the sum of those constants.
const FIRST_STEPS: [f32; Rating::BEST as usize - 1] = [-6.0, -3.5, -0.5, 3.5];

/// What training has made.
pub struct Weights {
    pub towers: Towers,
    pub constants: Vec<[f32; ASPECT_COUNT]>,
}

/// A role's tower is a layer that all roles share plus a small one of its own, so that what is
/// learned of tops with bottoms also serves coats with dresses. The same goes for the constants.
/// The parameters are added to a fixed start, which weight decay therefore pulls back to.
pub struct Network<'a> {
    data: &'a Dataset<'a>,
    device: &'a Device,
    rate: f32,
    /// Whether any rating has a reason. If none has, nothing says what each aspect alone should be.
    has_reasons: bool,
    /// `[M + 1, WIDTH]`
    shared: Parameter,
    /// `[M + 1, roles * WIDTH]`, like `start` and `mask`.
    own: Parameter,
    start: Tensor<2>,
    /// 1 where an aspect may read an input, and 0 where it may not.
    mask: Tensor<2>,
    /// `[1, aspects]`
    shared_constants: Parameter,
    /// `[roles * roles, aspects]`, like `start_constants`.
    own_constants: Parameter,
    start_constants: Tensor<2>,
    /// `[1, 4]`: the scores at which a rating above 1, 2, 3 and 4 becomes likely.
    steps: Parameter,
    /// `[WIDTH, aspects]`: these sum the products and the single terms of each aspect.
    products: Tensor<2>,
    singles: Tensor<2>,
}

/// `[M + 1, WIDTH]`: which aspect may read which input. The last row is the bias, which all have.
fn reading_mask(schema: &Schema) -> Vec<f32> {
    let mut mask = Vec::new();
    for attribute in schema.attributes() {
        let readers = Aspect::reading(&attribute.name);
        for _ in &attribute.elements {
            for aspect in Aspect::ALL {
                mask.extend([f32::from(readers.contains(&aspect)); ASPECT_WIDTH]);
            }
        }
    }
    mask.extend([1.0; WIDTH]);
    mask
}

impl<'a> Network<'a> {
    pub fn new(
        data: &'a Dataset<'a>,
        start: Option<&FittedAspects>,
        rated: &[&RatedPair],
        device: &'a Device,
        random: &mut ChaCha8Rng,
    ) -> Self {
        let roles = data.schema.roles().len();
        let rows = data.schema.dimensions() + 1;
        let mut shared = vec![0.0; rows * WIDTH];
        let mut start_towers = vec![0.0; roles * rows * WIDTH];
        let mut start_constants = vec![[FIRST_CONSTANT; ASPECT_COUNT]; roles * roles];
        let mut steps = FIRST_STEPS.map(|step| step + FIRST_CONSTANT * ASPECT_COUNT as f32);
        let mut rate = RATE;
        match start {
            Some(start) => {
                start_towers.clone_from(&start.towers.weights);
                start_constants.clone_from(&start.aspects.constants);
                // The step from 3 to 4 goes where the start begins to call a pair good.
                let good_from = start.aspects.scale.good_from;
                steps = FIRST_STEPS.map(|step| step - FIRST_STEPS[2] + good_from);
                rate *= FINE_TUNING_RATE;
            }
            // A product of two zeros has no gradient, so new weights start at random.
            None => shared = math::random_weights(rows * WIDTH, 0.1, random),
        }
        let start_towers = upload(start_towers, [roles, rows, WIDTH], device).swap_dims(0, 1);

        let mut products = Vec::new();
        let mut singles = Vec::new();
        for term in aspect_terms(WIDTH, 0, &[0.0; ASPECT_COUNT]) {
            products.extend(term.products);
            singles.extend(term.singles);
        }
        let mask = upload(reading_mask(data.schema), [rows, WIDTH], device);
        let start_constants = upload(
            start_constants.into_flattened(),
            [roles * roles, ASPECT_COUNT],
            device,
        );
        let start_towers = start_towers.reshape([rows, roles * WIDTH]);
        Self {
            data,
            device,
            rate,
            has_reasons: rated.iter().any(|rated| !rated.rating.reasons.is_empty()),
            shared: Parameter::new(upload(shared, [rows, WIDTH], device), WEIGHT_DECAY),
            own: Parameter::new(start_towers.zeros_like(), WEIGHT_DECAY / OWN_RATE),
            start: start_towers.autodiff(),
            mask: mask.repeat_dim(1, roles).autodiff(),
            shared_constants: Parameter::new(
                upload(vec![0.0; ASPECT_COUNT], [1, ASPECT_COUNT], device),
                0.0,
            ),
            own_constants: Parameter::new(start_constants.zeros_like(), 1.0),
            start_constants: start_constants.autodiff(),
            steps: Parameter::new(upload(steps.to_vec(), [1, steps.len()], device), 0.0),
            products: upload(products, [ASPECT_COUNT, WIDTH], device)
                .transpose()
                .autodiff(),
            singles: upload(singles, [ASPECT_COUNT, WIDTH], device)
                .transpose()
                .autodiff(),
        }
    }

    fn role_count(&self) -> usize {
        self.data.schema.roles().len()
    }

    /// Every role's tower, side by side: `[M + 1, roles * WIDTH]`.
    fn towers(&self) -> Tensor<2> {
        let shared = Tensor::cat(vec![self.shared.tracked(); self.role_count()], 1);
        (self.own.tracked() + shared) * self.mask.clone() + self.start.clone()
    }

    fn constants(&self) -> Tensor<2> {
        self.own_constants.tracked()
            + self.shared_constants.tracked()
            + self.start_constants.clone()
    }

    fn indices(&self, indices: &[i32]) -> Tensor<1, burn::tensor::Int> {
        Tensor::from_ints(indices, self.device).autodiff()
    }

    /// Each aspect of each pair: `[pairs, aspects]`. `inputs` has the first garments and then the second.
    fn aspects(&self, batch: &[&RatedPair], inputs: Vec<f32>) -> Tensor<2> {
        let count = batch.len();
        let roles = self.role_count();
        // Each garment goes through every role's tower, and then the result for its own is picked.
        let through_all = constant(inputs, 2 * count, self.device).matmul(self.towers());
        let through_all = through_all.reshape([2 * count * roles, WIDTH]);
        let mut first_rows = Vec::new();
        let mut second_rows = Vec::new();
        let mut constant_rows = Vec::new();
        for (row, rated) in batch.iter().enumerate() {
            let [first_role, second_role] = self.data.roles(rated.pair);
            first_rows.push((row * roles + first_role) as i32);
            second_rows.push(((count + row) * roles + second_role) as i32);
            constant_rows.push(constants_row(self.data.schema, first_role, second_role) as i32);
        }
        let first = through_all.clone().select(0, self.indices(&first_rows));
        let second = through_all.select(0, self.indices(&second_rows));
        let products = (first.clone() * second.clone()).matmul(self.products.clone());
        let singles = (first + second).matmul(self.singles.clone());
        products + singles + self.constants().select(0, self.indices(&constant_rows))
    }

    /// The loss has two parts. The sum of the aspects should tell which ratings a pair is above,
    /// and each aspect should tell whether it was given as a reason.
    fn loss(&self, batch: &[&RatedPair], aspects: Tensor<2>) -> Tensor<1> {
        let mut is_above = Vec::new();
        let mut is_fine = Vec::new();
        let mut reasons_known = Vec::new();
        for RatedPair { rating, .. } in batch {
            is_above.extend((1..Rating::BEST).map(|step| f32::from(rating.rating > step)));
            is_fine.extend(Aspect::ALL.map(|aspect| f32::from(!rating.reasons.contains(&aspect))));
            let is_unexplained = rating.verdict() == Verdict::Clash && rating.reasons.is_empty();
            reasons_known.push(f32::from(self.has_reasons && !is_unexplained));
        }
        let count = batch.len();
        let margins = aspects.clone().sum_dim(1) - self.steps.tracked();
        let of_ratings = log_loss(margins, constant(is_above, count, self.device));
        let of_reasons = log_loss(aspects, constant(is_fine, count, self.device))
            * constant(reasons_known, count, self.device);
        (of_ratings.sum() + of_reasons.sum()) / count as f32
    }

    /// One step on a batch, at a share `pace` of the full learning rate.
    pub fn step(&mut self, batch: &[&RatedPair], inputs: Vec<f32>, pace: f32) {
        let mut gradients = self.loss(batch, self.aspects(batch, inputs)).backward();
        let rate = self.rate * pace;
        self.shared.step(&mut gradients, rate);
        self.own.step(&mut gradients, rate * OWN_RATE);
        self.shared_constants.step(&mut gradients, rate);
        self.own_constants.step(&mut gradients, rate);
        self.steps.step(&mut gradients, rate);
    }

    pub fn weights(&self) -> Result<Weights> {
        let rows = self.data.schema.dimensions() + 1;
        let by_role = self
            .towers()
            .inner()
            .reshape([rows, self.role_count(), WIDTH])
            .swap_dims(0, 1);
        let constants = download(self.constants().inner())?;
        Ok(Weights {
            towers: Towers {
                width: WIDTH,
                weights: download(by_role)?,
            },
            constants: constants.as_chunks().0.to_vec(),
        })
    }
}
