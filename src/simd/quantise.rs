//! Rounds vectors to bytes, within the range that a CPU's kernel can multiply exactly.
//!
//! CPUs without VNNI add up products in 16 bits. Widening each of those sums at once would cost
//! half of the speed, so the kernel lets a 16-bit lane gather 32 products first. By the
//! Cauchy-Schwarz inequality, that sum fits if the lengths of the two sets of 32 factors have a
//! product under 2^15. So on these CPUs the step of the rounding limits those lengths too, which
//! leaves evenly spread vectors about seven and a half bits.

use super::dispatch::{NARROW_LEFT_LIMIT, Simd};
use super::tile::{CHUNK_DEPTH, STEP_DEPTH};

/// Which side of a product a vector is on. The kernels treat the two differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    /// Activations and queries, which change with every call.
    Left,
    /// Weights and items, which are packed once.
    Right,
}

/// The limits on a rounded vector where sums are 16 bits wide.
///
/// The two sides share a budget. The right side gets a little more of it, because the encoder is
/// more sensitive to errors in its weights than in its activations.
struct NarrowLimits {
    /// The instruction adds two products with saturation. With its offset a left byte is at most
    /// 170, and 2 x 170 x 96 is under 2^15.
    element: f32,
    /// Rounding can add 2.83 to this, and (167 + 2.83) x (190 + 2.83) is under 2^15.
    lane_length: f32,
}

impl Side {
    fn narrow_limits(self) -> NarrowLimits {
        match self {
            Self::Left => NarrowLimits {
                element: NARROW_LEFT_LIMIT.into(),
                lane_length: 167.0,
            },
            Self::Right => NarrowLimits {
                element: 96.0,
                lane_length: 190.0,
            },
        }
    }
}

/// Writes each value as a whole number of steps, and returns the size of a step.
///
/// `values` holds one or more vectors that share the step. If there are several, each is padded
/// to a multiple of 4. The bytes are signed, but the left side has [`Simd::left_offset`] added.
#[inline(always)]
pub fn quantise(simd: Simd, side: Side, values: &[f32], depth: usize, out: &mut [u8]) -> f32 {
    let mut step = largest_magnitude(values) / 127.0;
    if simd.has_narrow_sums() {
        let limits = side.narrow_limits();
        step *= 127.0 / limits.element;
        for vector in values.chunks(depth) {
            step = step.max(longest_lane(vector) / limits.lane_length);
        }
    }
    // An all-zero vector must not be divided by zero.
    let step = step + 1e-20;

    // Adding 1.5 x 2^23 rounds a float to a whole number, and leaves that in its lowest bits.
    let mut rounder = 12_582_912.0;
    if side == Side::Left {
        rounder += f32::from(simd.left_offset());
    }
    let steps_per_unit = step.recip();
    for (byte, value) in out.iter_mut().zip(values) {
        *byte = (value * steps_per_unit + rounder).to_bits() as u8;
    }
    step
}

/// Floats that are not negative sort as their bits do, and integers are easier to vectorise.
#[inline(always)]
fn largest_magnitude(values: &[f32]) -> f32 {
    let mut largest = 0;
    for value in values {
        largest = largest.max(value.abs().to_bits());
    }
    f32::from_bits(largest)
}

/// The greatest length of any set of elements whose products share a 16-bit sum. In each chunk,
/// one sum takes the first two of every four elements, and another takes the last two.
#[inline(always)]
fn longest_lane(vector: &[f32]) -> f32 {
    let mut longest = 0;
    for chunk in vector.chunks(CHUNK_DEPTH) {
        let mut squares = [0.0; STEP_DEPTH];
        for step in chunk.as_chunks::<STEP_DEPTH>().0 {
            for position in 0..STEP_DEPTH {
                squares[position] += step[position] * step[position];
            }
        }
        let [a, b, c, d]: [f32; STEP_DEPTH] = squares;
        longest = longest.max((a + b).to_bits()).max((c + d).to_bits());
    }
    f32::from_bits(longest).sqrt()
}
