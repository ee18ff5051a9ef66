//! The kernels' instructions on 64-bit Arm, which multiply signed bytes by signed ones.

use std::arch::aarch64::*;
use std::arch::asm;

use super::rotate::FloatRegister;
use super::tile::Lanes;

/// The dot product extension. Every CPU with i8mm has it too.
pub struct DotProduct;

impl Lanes for DotProduct {
    type Register = int32x4_t;
    type Floats = float32x4_t;
    const COUNT: usize = 4;

    #[inline(always)]
    unsafe fn splat(word: i32) -> int32x4_t {
        unsafe { vdupq_n_s32(word) }
    }

    /// This is assembly because the instruction's intrinsic is not yet stable.
    #[inline]
    #[target_feature(enable = "dotprod")]
    unsafe fn add_products(mut sums: int32x4_t, left: int32x4_t, right: int32x4_t) -> int32x4_t {
        unsafe {
            asm!(
                "sdot {sums:v}.4s, {left:v}.16b, {right:v}.16b",
                sums = inout(vreg) sums,
                left = in(vreg) left,
                right = in(vreg) right,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        sums
    }

    #[inline(always)]
    unsafe fn greater(values: int32x4_t, bound: int32x4_t) -> u32 {
        const LANE_BITS: [u32; 4] = [1, 2, 4, 8];
        unsafe {
            let bits = vld1q_u32(LANE_BITS.as_ptr());
            vaddvq_u32(vandq_u32(vcgtq_s32(values, bound), bits))
        }
    }
}

impl FloatRegister for float32x4_t {
    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        unsafe { vaddq_f32(self, other) }
    }

    #[inline(always)]
    unsafe fn subtract(self, other: Self) -> Self {
        unsafe { vsubq_f32(self, other) }
    }

    #[inline(always)]
    unsafe fn multiply(self, other: Self) -> Self {
        unsafe { vmulq_f32(self, other) }
    }

    #[inline(always)]
    unsafe fn mix_lanes(self) -> Self {
        unsafe {
            // Each lane adds itself, or its negative, to its partner.
            let neighbour_signs = vld1q_f32([1.0, -1.0, 1.0, -1.0].as_ptr());
            let half_signs = vld1q_f32([1.0, 1.0, -1.0, -1.0].as_ptr());
            let x = vfmaq_f32(vrev64q_f32(self), self, neighbour_signs);
            vfmaq_f32(vextq_f32::<2>(x, x), x, half_signs)
        }
    }
}

/// Compiles inlined work for the extension.
#[target_feature(enable = "dotprod")]
pub fn with_dot_product<T>(work: impl FnOnce() -> T) -> T {
    work()
}
