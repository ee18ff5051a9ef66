//! Attention in `f32`, with a task for each head.

use rayon::prelude::*;
use rten_gemm::{GemmInputB, GemmOptions};

use super::matrix::{Tokens, multiply, view};
use crate::encoder::ops::HEAD_WIDTH;
use crate::math;

pub fn attend(queries: &Tokens, memory: &Tokens, width: usize, out: &mut Tokens) {
    let scratch_per_head = queries.count * (HEAD_WIDTH + memory.count);
    out.resize(queries.count, width);
    out.scratch
        .resize(width / HEAD_WIDTH * scratch_per_head, 0.0);
    out.scratch
        .par_chunks_mut(scratch_per_head)
        .enumerate()
        .for_each(|(head, scratch)| attend_head(queries, memory, width, head, scratch));

    for (head, scratch) in out.scratch.chunks(scratch_per_head).enumerate() {
        let results = scratch.chunks(HEAD_WIDTH);
        for (token, result) in out.values.chunks_mut(width).zip(results) {
            token[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(result);
        }
    }
}

/// Leaves the head's result for each query at the start of `scratch`.
fn attend_head(queries: &Tokens, memory: &Tokens, width: usize, head: usize, scratch: &mut [f32]) {
    let (results, scores) = scratch.split_at_mut(queries.count * HEAD_WIDTH);
    let first = head * HEAD_WIDTH;
    let keys = memory.columns(memory.width - 2 * width + first, HEAD_WIDTH);
    let values = memory.columns(memory.width - width + first, HEAD_WIDTH);
    let scaled = GemmOptions {
        alpha: (HEAD_WIDTH as f32).sqrt().recip(),
        ..Default::default()
    };
    multiply(
        scores,
        queries.columns(first, HEAD_WIDTH),
        GemmInputB::Unpacked(keys.transposed()),
        scaled,
    );
    for scores_of_query in scores.chunks_mut(memory.count) {
        math::softmax(scores_of_query);
    }
    multiply(
        results,
        view(scores, queries.count, memory.count, memory.count),
        GemmInputB::Unpacked(values),
        GemmOptions::default(),
    );
}
