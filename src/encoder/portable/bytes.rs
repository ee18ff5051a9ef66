//! A linear layer that rotates its input, rounds it to bytes, and multiplies those.

use std::cell::RefCell;

use rayon::prelude::*;

use super::matrix::Tokens;
use crate::simd::{Columns, PANEL, Rows, Side, Simd, Sums, quantise};

/// Each task reads all the weights, so it should have at least this many tokens to use them on.
const MIN_TOKENS_PER_TASK: usize = 28;

pub struct ByteWeights {
    simd: Simd,
    columns: Columns,
    /// For each output, what one unit of its weights is worth.
    steps: Vec<f32>,
}

#[derive(Default)]
struct Scratch {
    token: Vec<f32>,
    rows: Rows,
    sums: Vec<Sums>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl ByteWeights {
    /// `weight` is `[outputs, inputs]`.
    pub fn new(simd: Simd, mut weight: Vec<f32>, inputs: usize) -> Self {
        let mut bytes = vec![0; weight.len()];
        let mut steps = Vec::new();
        simd.run(
            #[inline(always)]
            || {
                for (row, out) in weight.chunks_mut(inputs).zip(bytes.chunks_mut(inputs)) {
                    simd.rotate(row);
                    steps.push(quantise(simd, Side::Right, row, inputs, out));
                }
            },
        );
        Self {
            simd,
            columns: Columns::new(simd, &bytes, inputs),
            steps,
        }
    }

    /// Writes `input W + bias` to `out`, or adds it to what is there.
    pub fn apply(&self, input: &Tokens, bias: &[f32], add: bool, out: &mut [f32]) {
        let share = input.count.div_ceil(rayon::current_num_threads());
        let tokens_per_task = share.max(MIN_TOKENS_PER_TASK).next_multiple_of(2);
        let inputs = input.values.par_chunks(tokens_per_task * input.width);
        let outputs = out.par_chunks_mut(tokens_per_task * bias.len());
        inputs.zip(outputs).for_each(|(tokens, out)| {
            SCRATCH.with_borrow_mut(|scratch| {
                self.simd.run(
                    #[inline(always)]
                    || {
                        self.round(tokens, input.width, scratch);
                        self.multiply(scratch, bias, add, out);
                    },
                );
            });
        });
    }

    #[inline(always)]
    fn round(&self, tokens: &[f32], width: usize, scratch: &mut Scratch) {
        scratch.rows.clear();
        scratch.token.resize(width, 0.0);
        for token in tokens.chunks(width) {
            scratch.token.copy_from_slice(token);
            self.simd.rotate(&mut scratch.token);
            scratch.rows.push(self.simd, &scratch.token);
        }
    }

    #[inline(always)]
    fn multiply(&self, scratch: &mut Scratch, bias: &[f32], add: bool, out: &mut [f32]) {
        let Scratch { rows, sums, .. } = scratch;
        sums.resize(rows.steps().len(), [0; PANEL]);
        let (output_steps, _) = self.steps.as_chunks::<PANEL>();
        let (biases, _) = bias.as_chunks::<PANEL>();
        let (cells, _) = out.as_chunks_mut::<PANEL>();
        let panels = self.columns.panels();
        for panel in 0..panels {
            self.columns.multiply(panel, rows, 0, sums);
            let output_steps = output_steps[panel];
            let biases = biases[panel];
            for (row, (sums, row_step)) in sums.iter().zip(rows.steps()).enumerate() {
                let cell = &mut cells[row * panels + panel];
                let mut values = if add { *cell } else { [0.0; PANEL] };
                for column in 0..PANEL {
                    let unit = row_step * output_steps[column];
                    values[column] += sums[column] as f32 * unit + biases[column];
                }
                *cell = values;
            }
        }
    }
}
