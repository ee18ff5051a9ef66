//! A rotation that spreads a vector's outliers evenly over its elements.
//!
//! A transformer's activations have a few huge channels. Rounded to bytes as they are, those
//! would leave the other channels with no bits. So each run of 256 elements first goes through
//! fixed sign flips and a Walsh-Hadamard transform. The weights get the same rotation, which
//! leaves every product as it was.
//!
//! These are plain loops, which the compiler turns into the vector instructions of whichever
//! [`Simd::run`](super::Simd::run) they are inlined into.

/// The number of elements that are rotated together.
pub const RUN: usize = 256;

type Run = [f32; RUN];

/// Arbitrary signs, without which a vector's mean would pile up in one element. Their size of
/// 1/16 cancels the transform's gain.
static SIGNS: Run = {
    let mut signs = [0.0; RUN];
    let mut random: u32 = 1;
    let mut position = 0;
    while position < RUN {
        random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        signs[position] = if random >> 31 == 0 { 0.0625 } else { -0.0625 };
        position += 1;
    }
    signs
};

/// Rotates `values`, whose length is a multiple of [`RUN`].
///
/// The transform treats each of the eight bits of a position in turn, and a pass does two of
/// them. Vector instructions can only combine elements that lie far apart, so the first two
/// passes also move the bits that they have treated to the low end of the position.
#[inline(always)]
pub fn rotate(values: &mut [f32]) {
    let mut scratch = [0.0; RUN];
    for run in values.as_chunks_mut::<RUN>().0 {
        for (value, sign) in run.iter_mut().zip(&SIGNS) {
            *value *= sign;
        }
        mix_and_interleave(run, &mut scratch);
        mix_and_interleave(&scratch, run);
        mix_in_place::<64>(run);
        for quarter in run.as_chunks_mut::<64>().0 {
            mix_in_place::<16>(quarter);
        }
    }
}

/// The Walsh-Hadamard transform of four elements that lie `stride` apart.
#[inline(always)]
fn mix(values: &[f32], first: usize, stride: usize) -> [f32; 4] {
    let a = values[first];
    let b = values[first + stride];
    let c = values[first + 2 * stride];
    let d = values[first + 3 * stride];
    [
        (a + b) + (c + d),
        (a - b) + (c - d),
        (a + b) - (c + d),
        (a - b) - (c - d),
    ]
}

#[inline(always)]
fn mix_and_interleave(input: &Run, out: &mut Run) {
    for (first, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        *out = mix(input, first, RUN / 4);
    }
}

#[inline(always)]
fn mix_in_place<const STRIDE: usize>(values: &mut [f32]) {
    for first in 0..STRIDE {
        let [a, b, c, d] = mix(values, first, STRIDE);
        values[first] = a;
        values[first + STRIDE] = b;
        values[first + 2 * STRIDE] = c;
        values[first + 3 * STRIDE] = d;
    }
}
