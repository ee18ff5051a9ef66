//! A rotation that spreads a vector's outliers evenly over its elements.
//!
//! A transformer's activations have a few huge channels. Rounded to bytes as they are, those
//! would leave the other channels with no bits. So each run of 256 elements first goes through
//! fixed sign flips and a Walsh-Hadamard transform. The weights get the same rotation, which
//! leaves every product as it was.
//!
//! The transform is eight rounds of butterflies. A butterfly replaces two elements with their sum
//! and their difference, and each round pairs elements that lie twice as far apart as the last.

/// The number of elements that are rotated together.
pub const RUN: usize = 256;

/// Arbitrary signs, without which a vector's mean would pile up in one element. Their size of
/// 1/16 cancels the transform's gain.
static SIGNS: [f32; RUN] = {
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

/// A vector register of `f32`. Any bits are a valid value of it.
///
/// # Safety
/// Every method needs the CPU to have the register's instructions.
pub trait FloatRegister: Copy {
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn subtract(self, other: Self) -> Self;
    unsafe fn multiply(self, other: Self) -> Self;
    /// All the rounds of butterflies whose two elements are both in this register.
    unsafe fn mix_lanes(self) -> Self;
}

/// Rotates each whole run of `values`.
///
/// # Safety
/// The CPU has `R`'s instructions.
#[inline(always)]
pub unsafe fn rotate<R: FloatRegister>(values: &mut [f32]) {
    let count = size_of_val(&SIGNS) / size_of::<R>();
    let signs = SIGNS.as_ptr().cast::<R>();
    for run in values.as_chunks_mut::<RUN>().0 {
        let run = run.as_mut_ptr().cast::<R>();
        // SAFETY: a run and the signs are both `count` registers long.
        unsafe {
            for index in 0..count {
                let sign = signs.add(index).read_unaligned();
                let signed = run.add(index).read_unaligned().multiply(sign);
                run.add(index).write_unaligned(signed.mix_lanes());
            }
            for round in 0..count.ilog2() {
                let distance = 1 << round;
                for butterfly in 0..count / 2 {
                    let first = run.add(butterfly / distance * 2 * distance + butterfly % distance);
                    let second = first.add(distance);
                    let a = first.read_unaligned();
                    let b = second.read_unaligned();
                    first.write_unaligned(a.add(b));
                    second.write_unaligned(a.subtract(b));
                }
            }
        }
    }
}

/// A register of one lane, for any CPU.
impl FloatRegister for f32 {
    unsafe fn add(self, other: Self) -> Self {
        self + other
    }

    unsafe fn subtract(self, other: Self) -> Self {
        self - other
    }

    unsafe fn multiply(self, other: Self) -> Self {
        self * other
    }

    unsafe fn mix_lanes(self) -> Self {
        self
    }
}
