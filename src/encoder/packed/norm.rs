//! LayerNorm, from the residual stream to bf16.

use std::arch::x86_64::*;

use super::lanes::{add, multiply_add, splat, to_bf16, total};
use super::panels::{Floats, Line, PANEL, Panels};
use crate::encoder::ops::NORM_EPSILON;

pub struct Norm {
    gain: Vec<Floats>,
    bias: Vec<Floats>,
}

impl Norm {
    pub fn new(gain: &[f32], bias: &[f32]) -> Self {
        Self {
            gain: bytemuck::pod_collect_to_vec(gain),
            bias: bytemuck::pod_collect_to_vec(bias),
        }
    }

    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    pub fn apply(&self, input: &Panels<Floats>, out: &mut Panels<Line>) {
        let panels = self.gain.len();
        let width = (panels * PANEL) as f32;
        out.resize(input.rows, panels);
        for row in 0..input.rows {
            let mut sums = [_mm512_setzero_ps(); 2];
            let mut squares = sums;
            for panel in 0..panels {
                let values = input.cells[panel * input.stride + row];
                sums = add(sums, values);
                squares = multiply_add(values, values, squares);
            }
            let mean = total(sums) / width;
            let variance = (total(squares) / width - mean * mean).max(0.0);
            let scale = (variance + NORM_EPSILON).sqrt().recip();
            for (panel, (&gain, &bias)) in self.gain.iter().zip(&self.bias).enumerate() {
                let values = input.cells[panel * input.stride + row];
                let standard = multiply_add(values, splat(scale), splat(-mean * scale));
                out.cells[panel * out.stride + row] = to_bf16(multiply_add(standard, gain, bias));
            }
        }
    }
}
