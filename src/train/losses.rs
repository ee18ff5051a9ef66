//! The losses, as Burn tensor code.

use burn::tensor::{Device, Tensor};

use super::curves::softplus;
use crate::device::upload;

/// A matrix that takes part in a loss and is not learned.
pub fn constant(values: Vec<f32>, rows: usize, device: &Device) -> Tensor<2> {
    let shape = [rows, values.len() / rows];
    upload(values, shape, device).autodiff()
}

/// Bayesian personalised ranking: the weighted sum of -ln sigmoid(positive - negative). `positives` may be one row or column.
pub fn bpr(positives: Tensor<2>, negatives: Tensor<2>, weights: Tensor<2>) -> Tensor<1> {
    (softplus(negatives - positives) * weights).sum()
}

/// The log loss of each of some log-odds, whose outcomes are from 0 to 1.
pub fn log_loss(log_odds: Tensor<2>, outcomes: Tensor<2>) -> Tensor<2> {
    softplus(log_odds.clone()) - log_odds * outcomes
}

/// s for each row of two sets of latent vectors, as a column.
pub fn scores(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
    (left * right).sum_dim(1)
}

/// |G - H P|^2 for each row of G, on average. H is solved for and then held fixed, so that only
/// P is stored and a step costs the same however many pairs there are.
pub fn factorisation(pairs: Tensor<2>, prototypes: Tensor<2>) -> Tensor<1> {
    const STEPS: usize = 12;
    let fixed = prototypes.clone().inner();
    let wanted = pairs.clone().matmul(fixed.clone().transpose());
    let overlaps = fixed.clone().matmul(fixed.transpose());
    // Multiplicative updates keep H non-negative.
    let mut mixes = wanted.ones_like();
    for _ in 0..STEPS {
        mixes = mixes.clone() * wanted.clone() / (mixes.matmul(overlaps.clone()) + 1e-6);
    }
    let rows = pairs.dims()[0] as f32;
    (pairs.autodiff() - mixes.autodiff().matmul(prototypes))
        .square()
        .sum()
        / rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::download;

    fn matrix(rows: usize, values: &[f32]) -> Tensor<2> {
        upload(values.to_vec(), [rows, values.len() / rows], &crate::cpu())
    }

    #[test]
    fn bpr_matches_hand_values() {
        let positives = scores(
            matrix(2, &[1.0, 2.0, 0.0, 1.0]),
            matrix(2, &[1.0, 1.0, 5.0, 1.0]),
        );
        let loss = bpr(
            positives,
            matrix(2, &[3.0, 2.0, 3.0, 9.0]),
            matrix(2, &[1.0, 1.0, 0.5, 0.0]),
        );
        // Margins of 0, 1 and -2: ln 2 + ln(1 + 1/e) + ln(1 + e^2) / 2.
        assert!((download(loss).unwrap()[0] - 2.069_873).abs() < 1e-5);
    }

    #[test]
    fn bpr_and_its_gradient_are_finite_at_the_largest_margins() {
        let positives = matrix(1, &[256.0, -256.0]).autodiff().require_grad();
        let loss = bpr(
            positives.clone(),
            matrix(1, &[0.0; 2]).autodiff(),
            matrix(1, &[1.0; 2]).autodiff(),
        );
        assert_eq!(
            download(positives.grad(&loss.backward()).unwrap()).unwrap(),
            [0.0, -1.0]
        );
        assert_eq!(download(loss).unwrap(), [256.0]);
    }

    #[test]
    fn factorisation_matches_hand_values() {
        // Each row keeps its third value as the residue: (2^2 + 0) / 2.
        let loss = factorisation(
            matrix(2, &[3.0, 1.0, 2.0, 0.0, 5.0, 0.0]),
            matrix(2, &[1.0, 0.0, 0.0, 0.0, 2.0, 0.0]).autodiff(),
        );
        assert!((download(loss).unwrap()[0] - 2.0).abs() < 1e-4);
    }
}
