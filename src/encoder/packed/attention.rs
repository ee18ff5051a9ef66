//! Attention on the bf16 kernel, a block of queries at a time so that scores stay in cache.

use std::arch::x86_64::*;
use std::cell::RefCell;

use bytemuck::{Zeroable, cast};
use rayon::prelude::*;

use super::isa::{Block, Isa, Left};
use super::lanes::{add, exp2, multiply, multiply_add, splat, to_bf16, total};
use super::panels::{Line, PANEL, Panels, Steps, TILE, transpose};
use crate::encoder::ops::HEAD_WIDTH;

const HEAD_PANELS: usize = HEAD_WIDTH / PANEL;
const BLOCK_ROWS: usize = 2 * TILE;

/// One head's keys and values, and its working memory.
#[derive(Default)]
struct Head {
    key_count: usize,
    /// The right side of the first product, whose outputs are the keys.
    keys: Vec<[Line; 2]>,
    /// The right side of the second product, whose inputs are the keys.
    values: Vec<[Line; 2]>,
    /// A block of scores for each panel of keys.
    scores: Vec<Block>,
    /// The same after the exponential, as the left side of the second product.
    weights: Vec<[Line; BLOCK_ROWS]>,
}

thread_local! {
    static HEAD: RefCell<Head> = RefCell::default();
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn attend(
    isa: Isa,
    queries: &Panels<Line>,
    memory: &Panels<Line>,
    width: usize,
    out: &mut Panels<Line>,
) {
    let panels = width / PANEL;
    out.resize(queries.rows, panels);
    let heads = out.cells.par_chunks_mut(HEAD_PANELS * queries.stride);
    heads.enumerate().for_each(|(number, out)| {
        let first_panel = number * HEAD_PANELS;
        let first_value_panel = memory.panels() - panels + first_panel;
        let mut head = HEAD.take();
        head.load(memory, first_value_panel - panels, first_value_panel);
        head.attend(isa, queries, first_panel, out);
        HEAD.set(head);
    });
}

impl Head {
    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn load(&mut self, memory: &Panels<Line>, first_key_panel: usize, first_value_panel: usize) {
        self.key_count = memory.rows;
        let key_panels = memory.rows.div_ceil(PANEL);
        for steps in [&mut self.keys, &mut self.values] {
            steps.clear();
            steps.resize(key_panels * HEAD_PANELS * TILE, Zeroable::zeroed());
        }
        self.scores.resize(key_panels, Zeroable::zeroed());
        self.weights.resize(key_panels, Zeroable::zeroed());

        let keys = memory.span(first_key_panel, HEAD_PANELS);
        transpose(keys, memory.stride, memory.rows, &mut self.keys);
        for (panel, steps) in self.values.chunks_mut(key_panels * TILE).enumerate() {
            let values = memory.span(first_value_panel + panel, 1);
            interleave(&values[..memory.rows], steps);
        }
    }

    /// Takes its queries from `first_panel` on, and writes its two panels of `out`.
    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn attend(&mut self, isa: Isa, queries: &Panels<Line>, first_panel: usize, out: &mut [Line]) {
        let multiplier = isa.start();
        let mut block = Block::zeroed();
        let mut divisors = [0.0; BLOCK_ROWS];
        let mut row = 0;
        while row < queries.rows {
            let left = Left {
                cells: &queries.span(first_panel, HEAD_PANELS)[row..],
                stride: queries.stride,
                rows: queries.rows - row,
            };
            let mut rows = 0;
            for (keys, scores) in self.keys.chunks(HEAD_PANELS * TILE).zip(&mut self.scores) {
                rows = multiplier.bf16(left, 0, keys, scores);
            }
            for (query, divisor) in divisors[..rows].iter_mut().enumerate() {
                *divisor = self.exponentiate(query);
            }
            let weights = Left {
                cells: self.weights.as_flattened(),
                stride: BLOCK_ROWS,
                rows,
            };
            let value_panels = self.values.chunks(self.weights.len() * TILE);
            for (values, out) in value_panels.zip(out.chunks_mut(queries.stride)) {
                multiplier.bf16(weights, 0, values, &mut block);
                for (query, divisor) in divisors[..rows].iter().enumerate() {
                    out[row + query] = to_bf16(multiply(block[query], splat(divisor.recip())));
                }
            }
            row += rows;
        }
    }

    /// Writes one query's softmax before its division, and returns the divisor.
    #[inline]
    #[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
    fn exponentiate(&mut self, query: usize) -> f32 {
        // The last panel is padded with keys that do not exist, which must get no weight.
        let lowest = _mm512_set1_ps(-1e30);
        let real_keys = u32::MAX >> (self.key_count.next_multiple_of(PANEL) - self.key_count);
        let [low, high] = &mut self.scores[(self.key_count - 1) / PANEL][query];
        *low = _mm512_mask_blend_ps(real_keys as u16, lowest, *low);
        *high = _mm512_mask_blend_ps((real_keys >> 16) as u16, lowest, *high);

        let mut largest = lowest;
        for scores in &self.scores {
            let [low, high] = scores[query];
            largest = _mm512_max_ps(largest, _mm512_max_ps(low, high));
        }
        let scale = std::f32::consts::LOG2_E / (HEAD_WIDTH as f32).sqrt();
        let shift = splat(-_mm512_reduce_max_ps(largest) * scale);
        let mut sums = splat(0.0);
        for (scores, weights) in self.scores.iter().zip(&mut self.weights) {
            let [low, high] = multiply_add(scores[query], splat(scale), shift);
            let powers = [exp2(low), exp2(high)];
            sums = add(sums, powers);
            weights[query] = to_bf16(powers);
        }
        total(sums)
    }
}

/// Makes each two rows one step of depth.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn interleave(rows: &[Line], out: &mut Steps) {
    let low_order = interleaving_order(0);
    let high_order = interleaving_order(TILE);
    for (pair, out) in rows.chunks(2).zip(out) {
        let even = pair[0];
        let odd = pair.get(1).copied().unwrap_or(Line::zeroed());
        *out = [
            _mm512_permutex2var_epi16(even, low_order, odd),
            _mm512_permutex2var_epi16(even, high_order, odd),
        ];
    }
}

/// The indices that take columns from two rows in turn, starting at column `first`.
#[inline]
fn interleaving_order(first: usize) -> Line {
    let mut indices = [0u16; PANEL];
    for (position, index) in indices.iter_mut().enumerate() {
        *index = (first + position / 2 + position % 2 * PANEL) as u16;
    }
    cast(indices)
}
