//! The sigmoid and its logarithm, for tracked tensors.
//!
//! Flex computes these one value at a time, which would be half of a training step. On it, a curve
//! is replaced by its tangent, which has the same value and gradient and is computed in SIMD.

use burn::tensor::{Tensor, activation};
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Softplus};

use crate::device::{download, is_native, upload};

/// `curve` turns two copies of the values into the curve's values and slopes.
fn tangent(input: &Tensor<2>, curve: impl Fn(&mut [f32], &mut [f32])) -> Option<Tensor<2>> {
    let device = Some(input.device().without_autodiff()).filter(is_native)?;
    let points = download(input.clone().inner()).ok()?;
    let (mut values, mut slopes) = (points.clone(), points.clone());
    curve(&mut values, &mut slopes);
    values
        .iter_mut()
        .zip(&slopes)
        .zip(points)
        .for_each(|((value, slope), point)| *value -= slope * point);
    let [slopes, intercepts] =
        [slopes, values].map(|values| upload(values, input.dims(), &device).autodiff());
    Some(input.clone() * slopes + intercepts)
}

pub fn sigmoid(input: Tensor<2>) -> Tensor<2> {
    let curve = |values: &mut [f32], slopes: &mut [f32]| {
        Sigmoid {}.map_mut(values);
        slopes
            .iter_mut()
            .zip(values)
            .for_each(|(slope, value)| *slope = *value * (1.0 - *value));
    };
    tangent(&input, curve).unwrap_or_else(|| activation::sigmoid(input))
}

/// -ln sigmoid(-x)
pub fn softplus(input: Tensor<2>) -> Tensor<2> {
    let curve = |values: &mut [f32], slopes: &mut [f32]| {
        Softplus {}.map_mut(values);
        Sigmoid {}.map_mut(slopes);
    };
    tangent(&input, curve).unwrap_or_else(|| -activation::log_sigmoid(-input))
}

#[test]
fn values_and_gradients_are_burns() {
    let at_points = |curve: fn(Tensor<2>) -> Tensor<2>| {
        let points = upload(
            vec![-256.0, -9.0, -0.5, 0.1, 2.0, 256.0],
            [2, 3],
            &crate::cpu(),
        )
        .autodiff()
        .require_grad();
        let values = curve(points.clone().transpose());
        let gradient = points
            .grad(&values.clone().square().sum().backward())
            .unwrap();
        [download(values).unwrap(), download(gradient).unwrap()].concat()
    };
    let found = [at_points(sigmoid), at_points(softplus)].concat();
    let expected = [
        at_points(activation::sigmoid),
        at_points(|x| -activation::log_sigmoid(-x)),
    ]
    .concat();
    assert!(
        found
            .iter()
            .zip(&expected)
            .all(|(a, b)| (a - b).abs() < 1e-5),
        "{found:?} {expected:?}"
    );
}
