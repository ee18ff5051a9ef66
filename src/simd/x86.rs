//! The kernels' instructions on x86-64. Each multiplies unsigned bytes by signed ones.

use std::arch::x86_64::*;

use super::tile::Lanes;

/// Implements [`Lanes`] for one width of register and one way to multiply.
macro_rules! lanes {
    ($name:ident, $register:ty, $count:literal, $splat:ident, $greater:ident, { $($rest:item)* }) => {
        pub struct $name;

        impl Lanes for $name {
            type Register = $register;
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

lanes!(Avx2, __m256i, 8, _mm256_set1_epi32, greater_256, {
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

lanes!(AvxVnni, __m256i, 8, _mm256_set1_epi32, greater_256, {
    #[inline(always)]
    unsafe fn add_products(sums: __m256i, left: __m256i, right: __m256i) -> __m256i {
        unsafe { _mm256_dpbusd_avx_epi32(sums, left, right) }
    }
});

lanes!(
    Avx512,
    __m512i,
    16,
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
    _mm512_set1_epi32,
    _mm512_cmpgt_epi32_mask,
    {
        #[inline(always)]
        unsafe fn add_products(sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
            unsafe { _mm512_dpbusd_epi32(sums, left, right) }
        }
    }
);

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
