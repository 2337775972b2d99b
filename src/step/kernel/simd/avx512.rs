//! 512-bit vectors with three-input logic.
#![allow(unsafe_code)]

use super::vector::{SimdOp, Vector, intrinsics};
use std::arch::x86_64::*;

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,popcnt")]
pub(super) fn run<O: SimdOp>(op: O) -> O::Output {
    op.run::<Avx512>()
}

/// Returns whether the processor also counts the bits of each word in one instruction, as all but the first do.
pub(super) fn counts_bits() -> bool {
    is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,popcnt,avx512vpopcntdq")]
pub(super) fn run_counting_bits<O: SimdOp>(op: O) -> O::Output {
    op.run::<Avx512>()
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Avx512(__m512i);

impl Avx512 {
    /// Picks words by number from the sixteen of `self` and `other`.
    #[inline(always)]
    fn pick(self, other: Self, words: [u64; 8]) -> Self {
        // SAFETY: the processor has this instruction set; see `Vector`.
        Self(unsafe { _mm512_permutex2var_epi64(self.0, bytemuck::cast(words), other.0) })
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn opaque(mut vector: __m512i) -> __m512i {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

impl Vector for Avx512 {
    const WORDS: usize = 8;
    const HAS_TERNARY: bool = true;
    const MANY_REGISTERS: bool = true;

    intrinsics! {
        fn splat(word: u64) -> Self { Self(_mm512_set1_epi64(word as i64)) }
        fn and(self, other: Self) -> Self { Self(_mm512_and_si512(self.0, other.0)) }
        fn or(self, other: Self) -> Self { Self(_mm512_or_si512(self.0, other.0)) }
        fn xor(self, other: Self) -> Self { Self(_mm512_xor_si512(self.0, other.0)) }
        fn and_not(self, other: Self) -> Self { Self(_mm512_andnot_si512(other.0, self.0)) }
        fn shl(self, bits: u32) -> Self { Self(_mm512_sll_epi64(self.0, _mm_cvtsi32_si128(bits as i32))) }
        fn shr(self, bits: u32) -> Self { Self(_mm512_srl_epi64(self.0, _mm_cvtsi32_si128(bits as i32))) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_epi64(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm512_sub_epi64(self.0, other.0)) }
        fn mul_low(self, other: Self) -> Self { Self(_mm512_mul_epu32(self.0, other.0)) }
        fn mul(self, other: Self) -> Self { Self(_mm512_mullo_epi64(self.0, other.0)) }
        fn rotate_words_up(self) -> Self { Self(_mm512_alignr_epi64::<7>(self.0, self.0)) }
        fn rotate_words_down(self) -> Self { Self(_mm512_alignr_epi64::<1>(self.0, self.0)) }
        fn opaque(self) -> Self { Self(opaque(self.0)) }
        fn pack(bytes: &[u8; 64]) -> (u64, bool) {
            let bytes = bytemuck::cast(*bytes);
            let one = _mm512_set1_epi8(1);
            (_mm512_cmpeq_epi8_mask(bytes, one), _mm512_cmpgt_epu8_mask(bytes, one) != 0)
        }
        fn unpack(word: u64) -> [u8; 64] { bytemuck::cast(_mm512_maskz_set1_epi8(word, 1)) }
        fn ternary<const TABLE: i32>(a: Self, b: Self, c: Self) -> Self {
            Self(_mm512_ternarylogic_epi64::<TABLE>(a.0, b.0, c.0))
        }
    }

    #[inline(always)]
    fn zip(self, other: Self) -> (Self, Self) {
        (self.pick(other, [0, 8, 1, 9, 2, 10, 3, 11]), self.pick(other, [4, 12, 5, 13, 6, 14, 7, 15]))
    }

    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        (self.pick(other, [0, 2, 4, 6, 8, 10, 12, 14]), self.pick(other, [1, 3, 5, 7, 9, 11, 13, 15]))
    }
}
