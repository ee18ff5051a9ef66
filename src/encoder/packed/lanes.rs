//! Element-wise arithmetic on AVX-512 registers.

use std::arch::x86_64::*;
use std::f32::consts::LOG2_E;

use super::panels::{Floats, Line};

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn to_bf16([low, high]: Floats) -> Line {
    bytemuck::cast(_mm512_cvtne2ps_pbh(high, low))
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn splat(value: f32) -> Floats {
    [_mm512_set1_ps(value); 2]
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn add(a: Floats, b: Floats) -> Floats {
    [_mm512_add_ps(a[0], b[0]), _mm512_add_ps(a[1], b[1])]
}

#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn multiply(a: Floats, b: Floats) -> Floats {
    [_mm512_mul_ps(a[0], b[0]), _mm512_mul_ps(a[1], b[1])]
}

/// `a * b + c`
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn multiply_add(a: Floats, b: Floats, c: Floats) -> Floats {
    [
        _mm512_fmadd_ps(a[0], b[0], c[0]),
        _mm512_fmadd_ps(a[1], b[1], c[1]),
    ]
}

/// The sum of all 32 values.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn total([low, high]: Floats) -> f32 {
    _mm512_reduce_add_ps(_mm512_add_ps(low, high))
}

/// 2^x, to a relative 4e-6. It overflows to infinity and underflows to zero.
///
/// A polynomial gives the power of the fraction, and the whole part goes into the exponent.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn exp2(x: __m512) -> __m512 {
    let whole = _mm512_roundscale_ps::<0>(x);
    let fraction = _mm512_sub_ps(x, whole);
    let mut sum = _mm512_fmadd_ps(
        _mm512_set1_ps(0.009_570_1),
        fraction,
        _mm512_set1_ps(0.055_917_86),
    );
    sum = _mm512_fmadd_ps(sum, fraction, _mm512_set1_ps(0.240_247_45));
    sum = _mm512_fmadd_ps(sum, fraction, _mm512_set1_ps(0.693_121_8));
    _mm512_scalef_ps(
        _mm512_fmadd_ps(sum, fraction, _mm512_set1_ps(0.999_999_3)),
        whole,
    )
}

/// The tanh GELU, as x sigmoid(2u) with u = sqrt(2 / pi) (x + 0.044715 x^3).
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn gelu(x: __m512) -> __m512 {
    const LINEAR: f32 = -2.0 * 0.797_884_6 * LOG2_E;
    let slope = _mm512_fmadd_ps(
        _mm512_mul_ps(x, x),
        _mm512_set1_ps(LINEAR * 0.044_715),
        _mm512_set1_ps(LINEAR),
    );
    let odds_against = exp2(_mm512_mul_ps(x, slope));
    _mm512_mul_ps(
        x,
        _mm512_rcp14_ps(_mm512_add_ps(odds_against, _mm512_set1_ps(1.0))),
    )
}
