//! How two latent vectors become a score, for one pair of roles.

use std::ops::Range;

use super::aspects::{ASPECT_WIDTH, Aspect, PRODUCT_SIGNS, constants_row};
use super::learned::{Learned, RolePair};
use super::{Linear, Scale, Score, Verdict};
use crate::math;

/// The weight of styling in s_ij, where there are aspects. It is small because styling says what
/// stylists happen to choose, which is a poor guide to what clashes.
const STYLING_IN_SCORE: f32 = 0.3;
/// The weight of the aspects in the order of lists. It was chosen on held-out training outfits.
const ASPECTS_IN_ORDER: f32 = 0.1;

/// A number that depends on two latent vectors, x and y, in the same way:
/// `constant + Σ products[d] x[d] y[d] + Σ singles[d] (x[d] + y[d])`.
#[derive(Clone, Debug)]
pub struct Term {
    pub products: Vec<f32>,
    pub singles: Vec<f32>,
    pub constant: f32,
}

impl Term {
    fn zero(width: usize) -> Self {
        Self {
            products: vec![0.0; width],
            singles: vec![0.0; width],
            constant: 0.0,
        }
    }

    /// The inner product of some dimensions.
    fn inner_product(width: usize, dimensions: Range<usize>) -> Self {
        let mut term = Self::zero(width);
        term.products[dimensions].fill(1.0);
        term
    }

    /// An aspect whose dimensions begin at `start`.
    fn aspect(width: usize, start: usize, constant: f32) -> Self {
        let mut term = Self::zero(width);
        term.products[start..][..PRODUCT_SIGNS.len()].copy_from_slice(&PRODUCT_SIGNS);
        term.singles[start + PRODUCT_SIGNS.len()] = 1.0;
        term.constant = constant;
        term
    }

    fn add(&mut self, weight: f32, other: &Self) {
        math::add_scaled(&mut self.products, weight, &other.products);
        math::add_scaled(&mut self.singles, weight, &other.singles);
        self.constant += weight * other.constant;
    }

    /// Its value. Swapping the vectors gives the same result to the last bit.
    pub fn of(&self, first: &[f32], second: &[f32]) -> f32 {
        let mut sum = f64::from(self.constant);
        for d in 0..self.products.len() {
            let product = self.products[d] * (first[d] * second[d]);
            let single = self.singles[d] * (first[d] + second[d]);
            sum += f64::from(product + single);
        }
        sum as f32
    }

    /// The term as a function of the second vector, once the first is known.
    pub fn given(&self, first: &[f32]) -> Linear {
        let first = &first[..self.products.len()];
        let mut vector = self.singles.clone();
        for ((factor, weight), value) in vector.iter_mut().zip(&self.products).zip(first) {
            *factor += weight * value;
        }
        Linear {
            vector,
            constant: self.constant + math::dot(&self.singles, first),
        }
    }
}

/// Each aspect of two roles, for towers whose aspects begin at `start`.
pub fn aspect_terms(width: usize, start: usize, constants: &[f32]) -> Vec<Term> {
    let mut terms = Vec::new();
    for (number, &constant) in constants.iter().enumerate() {
        terms.push(Term::aspect(width, start + number * ASPECT_WIDTH, constant));
    }
    terms
}

#[derive(Clone, Debug)]
pub struct Scorer {
    /// In the order of [`Aspect::ALL`]. A model that was trained without ratings has none.
    pub aspects: Vec<Term>,
    /// The part of s_ij that was learned from pairs and outfits.
    pub styling: Term,
    /// s_ij, which is the sum of those.
    pub compatibility: Term,
    /// What lists are ordered by, before an item's reach is taken from it.
    pub order: Term,
    pub scale: Scale,
}

impl Scorer {
    pub fn new(learned: &Learned, pair: &RolePair) -> Self {
        let width = learned.towers.width;
        let mut block = Term::inner_product(width, learned.styling_range(pair.block));
        let Some(aspects) = &learned.aspects else {
            return Self {
                aspects: Vec::new(),
                styling: block.clone(),
                compatibility: block.clone(),
                order: block,
                scale: Scale::against_random(pair.calibration, pair.clash_log_odds),
            };
        };

        let [first_role, second_role] = pair.roles;
        let constants = aspects.constants[constants_row(&learned.schema, first_role, second_role)];
        let terms = aspect_terms(width, learned.aspects_range().start, &constants);
        let mut order = block.clone();
        for term in &terms {
            order.add(ASPECTS_IN_ORDER, term);
        }
        // Its calibration supplies whatever constant the order needs.
        order.constant = 0.0;

        // Styling is zero for an average pair, so it shifts no verdict by itself.
        let spread = &learned.spreads[pair.block];
        block.constant = -math::dot(spread.mean(first_role), spread.mean(second_role));
        let mut styling = Term::zero(width);
        styling.add(STYLING_IN_SCORE, &block);
        let mut compatibility = styling.clone();
        for term in &terms {
            compatibility.add(1.0, term);
        }
        Self {
            aspects: terms,
            styling,
            compatibility,
            order,
            scale: aspects.scale,
        }
    }

    pub fn score(&self, first: &[f32], second: &[f32]) -> Score {
        self.scale.score(self.compatibility.of(first, second))
    }

    /// The lowest aspect of a clash.
    pub fn reason(&self, first: &[f32], second: &[f32]) -> Option<Aspect> {
        if self.score(first, second).verdict != Verdict::Clash {
            return None;
        }
        let (lowest, _) = *self.aspects_by_value(first, second).first()?;
        Some(lowest)
    }

    /// The value of each aspect, lowest first.
    pub fn aspects_by_value(&self, first: &[f32], second: &[f32]) -> Vec<(Aspect, f32)> {
        let mut values = Vec::new();
        for (aspect, term) in Aspect::ALL.into_iter().zip(&self.aspects) {
            values.push((aspect, term.of(first, second)));
        }
        values.sort_by(|a, b| a.1.total_cmp(&b.1));
        values
    }
}
