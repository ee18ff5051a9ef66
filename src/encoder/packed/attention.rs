//! Attention on the bf16 kernel, a block of queries at a time so that scores stay in cache.

use std::arch::x86_64::*;
use std::cell::RefCell;

use bytemuck::{Zeroable, cast};
use rayon::prelude::*;

use super::isa::{Block, Isa, Left};
use super::lanes::{exp2, to_bf16};
use super::panels::{Line, PANEL, Panels, Steps, TILE, transpose};
use crate::encoder::ops::HEAD_WIDTH;

const HEAD_PANELS: usize = HEAD_WIDTH / PANEL;
const BLOCK_ROWS: usize = 2 * TILE;

#[derive(Default)]
struct Scratch {
    /// A head's keys and then its values.
    steps: Vec<[Line; 2]>,
    /// A block of scores for each panel of keys.
    scores: Vec<Block>,
    weights: Vec<[Line; BLOCK_ROWS]>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
pub fn attend(
    isa: Isa,
    queries: &Panels<Line>,
    memory: &Panels<Line>,
    width: usize,
    out: &mut Panels<Line>,
) {
    let (panels, key_panels, stride) = (width / PANEL, memory.rows.div_ceil(PANEL), queries.stride);
    out.resize(queries.rows, panels);
    out.cells
        .par_chunks_mut(HEAD_PANELS * stride)
        .enumerate()
        .for_each(|(head, out)| {
            let Scratch {
                mut steps,
                mut scores,
                mut weights,
            } = SCRATCH.take();
            steps.clear();
            steps.resize(2 * key_panels * HEAD_PANELS * TILE, Zeroable::zeroed());
            scores.resize(key_panels, Zeroable::zeroed());
            weights.resize(key_panels, Zeroable::zeroed());

            let part = |from_end: usize| {
                memory.span(
                    memory.panels() - from_end * panels + head * HEAD_PANELS,
                    HEAD_PANELS,
                )
            };
            let (keys, values) = steps.split_at_mut(key_panels * HEAD_PANELS * TILE);
            transpose(part(2), memory.stride, memory.rows, keys);
            for (panel, values) in part(1)
                .chunks(memory.stride)
                .zip(values.chunks_mut(key_panels * TILE))
            {
                interleave(&panel[..memory.rows], values);
            }

            let (multiplier, mut block, mut factors, mut row) =
                (isa.start(), Block::zeroed(), [0.0; BLOCK_ROWS], 0);
            while row < queries.rows {
                let cells = &queries.span(head * HEAD_PANELS, HEAD_PANELS)[row..];
                let mut rows = 0;
                for (keys, scores) in keys.chunks(HEAD_PANELS * TILE).zip(&mut scores) {
                    rows = multiplier.bf16(
                        Left {
                            cells,
                            stride,
                            rows: queries.rows - row,
                        },
                        0,
                        keys,
                        scores,
                    );
                }
                for (query, factor) in factors[..rows].iter_mut().enumerate() {
                    *factor = exponentiate(&mut scores, query, memory.rows, &mut weights).recip();
                }
                for (values, out) in values.chunks(key_panels * TILE).zip(out.chunks_mut(stride)) {
                    multiplier.bf16(
                        Left {
                            cells: weights.as_flattened(),
                            stride: BLOCK_ROWS,
                            rows,
                        },
                        0,
                        values,
                        &mut block,
                    );
                    for ((sums, &factor), out) in
                        block.iter().zip(&factors[..rows]).zip(&mut out[row..])
                    {
                        let factor = _mm512_set1_ps(factor);
                        *out = to_bf16([
                            _mm512_mul_ps(sums[0], factor),
                            _mm512_mul_ps(sums[1], factor),
                        ]);
                    }
                }
                row += rows;
            }
            SCRATCH.set(Scratch {
                steps,
                scores,
                weights,
            });
        });
}

/// One query's softmax before its division. Returns the divisor.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn exponentiate(
    scores: &mut [Block],
    query: usize,
    keys: usize,
    weights: &mut [[Line; BLOCK_ROWS]],
) -> f32 {
    let (lowest, real) = (
        _mm512_set1_ps(-1e30),
        u32::MAX >> (keys.next_multiple_of(PANEL) - keys),
    );
    let [low, high] = &mut scores[(keys - 1) / PANEL][query];
    *low = _mm512_mask_blend_ps(real as u16, lowest, *low);
    *high = _mm512_mask_blend_ps((real >> 16) as u16, lowest, *high);

    let mut largest = lowest;
    for scores in &*scores {
        largest = _mm512_max_ps(largest, _mm512_max_ps(scores[query][0], scores[query][1]));
    }
    let scale = std::f32::consts::LOG2_E / (HEAD_WIDTH as f32).sqrt();
    let shift = _mm512_set1_ps(_mm512_reduce_max_ps(largest) * scale);
    let mut total = _mm512_setzero_ps();
    for (scores, weights) in scores.iter().zip(weights) {
        let weight = |half: usize| {
            exp2(_mm512_fmsub_ps(
                scores[query][half],
                _mm512_set1_ps(scale),
                shift,
            ))
        };
        let (low, high) = (weight(0), weight(1));
        total = _mm512_add_ps(total, _mm512_add_ps(low, high));
        weights[query] = to_bf16([low, high]);
    }
    _mm512_reduce_add_ps(total)
}

/// Makes each two rows one step of depth.
#[inline]
#[target_feature(enable = "avx512bf16,avx512vnni,avx512dq")]
fn interleave(rows: &[Line], out: &mut Steps) {
    let order = |first: usize| {
        cast(std::array::from_fn::<_, PANEL, _>(|i| {
            (first + i / 2 + i % 2 * PANEL) as u16
        }))
    };
    let (low, high) = (order(0), order(TILE));
    for (pair, out) in rows.chunks(2).zip(out) {
        let (even, odd) = (pair[0], pair.get(1).copied().unwrap_or(Line::zeroed()));
        *out = [
            _mm512_permutex2var_epi16(even, low, odd),
            _mm512_permutex2var_epi16(even, high, odd),
        ];
    }
}
