//! The sigmoid and the softplus, for tensors whose gradients are tracked.
//!
//! Burn's CPU backend computes these one value at a time, which would take half of a training step.
//! On that backend a curve is replaced by its tangent at each value. The tangent has the same value
//! and the same gradient there, and both can be computed with vector instructions.

use burn::tensor::{Tensor, activation};
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Softplus};

use crate::device::{download, is_native, upload};

/// The values of a tensor, if it is on the backend that needs the tangent.
fn points_on_cpu(input: &Tensor<2>) -> Option<Vec<f32>> {
    if !is_native(&input.device()) {
        return None;
    }
    download(input.clone().inner()).ok()
}

/// The straight lines that have these heights and slopes at the input's own points.
fn tangent(input: Tensor<2>, points: &[f32], heights: Vec<f32>, slopes: Vec<f32>) -> Tensor<2> {
    let mut intercepts = heights;
    for ((intercept, slope), point) in intercepts.iter_mut().zip(&slopes).zip(points) {
        *intercept -= slope * point;
    }
    let device = input.device().without_autodiff();
    let slopes = upload(slopes, input.dims(), &device).autodiff();
    let intercepts = upload(intercepts, input.dims(), &device).autodiff();
    input * slopes + intercepts
}

pub fn sigmoid(input: Tensor<2>) -> Tensor<2> {
    let Some(points) = points_on_cpu(&input) else {
        return activation::sigmoid(input);
    };
    let mut heights = points.clone();
    Sigmoid {}.map_mut(&mut heights);
    let slopes = heights
        .iter()
        .map(|height| height * (1.0 - height))
        .collect();
    tangent(input, &points, heights, slopes)
}

/// ln(1 + e^x), which is -ln sigmoid(-x).
pub fn softplus(input: Tensor<2>) -> Tensor<2> {
    let Some(points) = points_on_cpu(&input) else {
        return -activation::log_sigmoid(-input);
    };
    let mut heights = points.clone();
    Softplus {}.map_mut(&mut heights);
    let mut slopes = points.clone();
    Sigmoid {}.map_mut(&mut slopes);
    tangent(input, &points, heights, slopes)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A curve's values at some points, and then the gradient of their squares.
    fn values_and_gradient(curve: fn(Tensor<2>) -> Tensor<2>) -> Vec<f32> {
        let points = vec![-256.0, -9.0, -0.5, 0.1, 2.0, 256.0];
        let points = upload(points, [2, 3], &crate::cpu())
            .autodiff()
            .require_grad();
        let values = curve(points.clone().transpose());
        let gradient = points
            .grad(&values.clone().square().sum().backward())
            .unwrap();
        [download(values).unwrap(), download(gradient).unwrap()].concat()
    }

    #[test]
    fn values_and_gradients_are_burns() {
        let mut found = values_and_gradient(sigmoid);
        found.extend(values_and_gradient(softplus));
        let mut expected = values_and_gradient(activation::sigmoid);
        expected.extend(values_and_gradient(|x| -activation::log_sigmoid(-x)));
        for (found, expected) in found.iter().zip(&expected) {
            assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
        }
    }
}
