//! The kernels' instructions on x86-64. Each multiplies unsigned bytes by signed ones.

use std::arch::x86_64::*;

use super::rotate::FloatRegister;
use super::tile::Lanes;

/// Implements [`Lanes`] for one width of register and one way to multiply.
macro_rules! lanes {
    ($name:ident, $register:ty, $count:literal, $floats:ty, $splat:ident, $greater:ident, { $($rest:item)* }) => {
        pub struct $name;

        impl Lanes for $name {
            type Register = $register;
            type Floats = $floats;
            const COUNT: usize = $count;

            #[inline(always)]
            unsafe fn splat(word: i32) -> $register {
                unsafe { $splat(word) }
            }

            #[inline(always)]
            unsafe fn greater(values: $register, bound: $register) -> u32 {
                unsafe { $greater(values, bound) as u32 }
            }

            $($rest)*
        }
    };
}

#[inline]
#[target_feature(enable = "avx2")]
fn greater_256(values: __m256i, bound: __m256i) -> i32 {
    _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(values, bound)))
}

lanes!(Avx2, __m256i, 8, __m256, _mm256_set1_epi32, greater_256, {
    const NARROW: bool = true;

    #[inline(always)]
    unsafe fn add_products(sums: __m256i, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_add_epi16(sums, _mm256_maddubs_epi16(left, right)) }
    }

    #[inline(always)]
    unsafe fn finish(sums: __m256i, total: __m256i) -> __m256i {
        unsafe { _mm256_add_epi32(total, _mm256_madd_epi16(sums, _mm256_set1_epi16(1))) }
    }
});

lanes!(
    AvxVnni,
    __m256i,
    8,
    __m256,
    _mm256_set1_epi32,
    greater_256,
    {
        #[inline(always)]
        unsafe fn add_products(sums: __m256i, left: __m256i, right: __m256i) -> __m256i {
            unsafe { _mm256_dpbusd_avx_epi32(sums, left, right) }
        }
    }
);

lanes!(
    Avx512,
    __m512i,
    16,
    __m512,
    _mm512_set1_epi32,
    _mm512_cmpgt_epi32_mask,
    {
        const NARROW: bool = true;

        #[inline(always)]
        unsafe fn add_products(sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
            unsafe { _mm512_add_epi16(sums, _mm512_maddubs_epi16(left, right)) }
        }

        #[inline(always)]
        unsafe fn finish(sums: __m512i, total: __m512i) -> __m512i {
            unsafe { _mm512_add_epi32(total, _mm512_madd_epi16(sums, _mm512_set1_epi16(1))) }
        }
    }
);

lanes!(
    Avx512Vnni,
    __m512i,
    16,
    __m512,
    _mm512_set1_epi32,
    _mm512_cmpgt_epi32_mask,
    {
        #[inline(always)]
        unsafe fn add_products(sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
            unsafe { _mm512_dpbusd_epi32(sums, left, right) }
        }
    }
);

/// One round of butterflies within a register. `partners` holds each lane's partner, and the bits
/// of `SECOND` mark the lanes that take the difference.
#[inline]
#[target_feature(enable = "avx2,fma")]
fn butterflies_256<const SECOND: i32>(values: __m256, partners: __m256) -> __m256 {
    let signs = _mm256_blend_ps::<SECOND>(_mm256_set1_ps(1.0), _mm256_set1_ps(-1.0));
    _mm256_fmadd_ps(values, signs, partners)
}

#[inline]
#[target_feature(enable = "avx512f")]
fn butterflies_512<const SECOND: u16>(values: __m512, partners: __m512) -> __m512 {
    let signs = _mm512_mask_blend_ps(SECOND, _mm512_set1_ps(1.0), _mm512_set1_ps(-1.0));
    _mm512_fmadd_ps(values, signs, partners)
}

// These two orders of four things swap neighbours, and swap halves.
const NEIGHBOURS: i32 = 0b10_11_00_01;
const HALVES: i32 = 0b01_00_11_10;

impl FloatRegister for __m256 {
    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        unsafe { _mm256_add_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn subtract(self, other: Self) -> Self {
        unsafe { _mm256_sub_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn multiply(self, other: Self) -> Self {
        unsafe { _mm256_mul_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn mix_lanes(self) -> Self {
        unsafe {
            let x = butterflies_256::<0xaa>(self, _mm256_permute_ps::<NEIGHBOURS>(self));
            let x = butterflies_256::<0xcc>(x, _mm256_permute_ps::<HALVES>(x));
            butterflies_256::<0xf0>(x, _mm256_permute2f128_ps::<1>(x, x))
        }
    }
}

impl FloatRegister for __m512 {
    #[inline(always)]
    unsafe fn add(self, other: Self) -> Self {
        unsafe { _mm512_add_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn subtract(self, other: Self) -> Self {
        unsafe { _mm512_sub_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn multiply(self, other: Self) -> Self {
        unsafe { _mm512_mul_ps(self, other) }
    }

    #[inline(always)]
    unsafe fn mix_lanes(self) -> Self {
        unsafe {
            let x = butterflies_512::<0xaaaa>(self, _mm512_permute_ps::<NEIGHBOURS>(self));
            let x = butterflies_512::<0xcccc>(x, _mm512_permute_ps::<HALVES>(x));
            let x = butterflies_512::<0xf0f0>(x, _mm512_shuffle_f32x4::<NEIGHBOURS>(x, x));
            butterflies_512::<0xff00>(x, _mm512_shuffle_f32x4::<HALVES>(x, x))
        }
    }
}

// These compile inlined work for an instruction set. `InstructionSet::is_available` must check
// for every feature that they enable.

#[target_feature(enable = "avx2,fma")]
pub fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx2,fma,avxvnni")]
pub fn with_avx_vnni<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
pub fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")]
pub fn with_avx512_vnni<T>(work: impl FnOnce() -> T) -> T {
    work()
}
