//! Plain 64-bit words, for any processor.

use super::vector::{SimdOp, Vector};

#[inline(never)]
pub(super) fn run<O: SimdOp>(op: O) -> O::Output {
    op.run::<Word>()
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Word(u64);

impl Vector for Word {
    const WORDS: usize = 1;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(word)
    }
    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
    #[inline(always)]
    fn shl(self, bits: u32) -> Self {
        Self(self.0.unbounded_shl(bits))
    }
    #[inline(always)]
    fn shr(self, bits: u32) -> Self {
        Self(self.0.unbounded_shr(bits))
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
    #[inline(always)]
    fn mul_low(self, other: Self) -> Self {
        Self((self.0 & 0xFFFF_FFFF) * (other.0 & 0xFFFF_FFFF))
    }
    #[inline(always)]
    fn rotate_words_up(self) -> Self {
        self
    }
    #[inline(always)]
    fn rotate_words_down(self) -> Self {
        self
    }
    #[inline(always)]
    fn zip(self, other: Self) -> (Self, Self) {
        (self, other)
    }
    #[inline(always)]
    fn unzip(self, other: Self) -> (Self, Self) {
        (self, other)
    }
}
