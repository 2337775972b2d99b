//! Random cells from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), a counter in each word.
//!
//! The cells are fixed for good: `notes/board-format.md` defines them.

use super::simd::{Kernel, LINE_WORDS, SimdOp, Vector};
use crate::base::bits::word_of;

/// The number of vectors of counters in flight at once, which hides the latency of multiplying.
const ABREAST: usize = 4;

/// The work of filling part of one row with random cells.
pub(crate) struct Random<'a> {
    pub seed: u64,
    /// The threshold below which a cell's 32-bit number makes it alive.
    pub threshold: u32,
    pub y: u64,
    /// The first column, in units of 128.
    pub first_pair: u64,
    pub words: &'a mut [u64],
}

impl Random<'_> {
    pub fn fill(self, kernel: Kernel) {
        kernel.run(self);
    }

    /// Returns bit `31 - plane` of the random number of each cell in `pairs`, as the even words and the odd words.
    #[inline(always)]
    fn plane<V: Vector>(&self, pairs: [V; ABREAST], plane: u32) -> [[V; 2]; ABREAST] {
        // Only the low half of each word counts; the high half may hold anything.
        let mut states = [[V::splat(0); 4]; ABREAST];
        for (state, pair) in states.iter_mut().zip(pairs) {
            let high = pair.shr(32).or(V::splat(u64::from(plane) << 24));
            *state = [pair, high, V::splat(self.y), V::splat(self.y >> 32)];
        }
        let mut key = [self.seed, self.seed >> 32];
        for _ in 0..10 {
            for state in &mut states {
                let first = state[0].mul_low(V::splat(0xD251_1F53));
                let second = state[2].mul_low(V::splat(0xCD9E_8D57));
                let mixed = second.shr(32).xor(state[1]).xor(V::splat(key[0]));
                *state = [mixed, second, first.shr(32).xor(state[3]).xor(V::splat(key[1])), first];
            }
            key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
        }
        let low = V::splat(0xFFFF_FFFF);
        let mut words = [[low; 2]; ABREAST];
        for (words, [a, b, c, d]) in words.iter_mut().zip(states) {
            *words = [low.select(a, b.shl(32)), low.select(c, d.shl(32))];
        }
        words
    }

    /// Compares each cell's number with the threshold, from the top bit down. Each bit settles half of
    /// the cells that are still level, so a dozen or so planes do for any density.
    #[inline(always)]
    fn cells<V: Vector>(&self, pairs: [V; ABREAST]) -> [[V; 2]; ABREAST] {
        let mut alive = [[V::splat(0); 2]; ABREAST];
        let mut level = [V::splat(u64::MAX); 2 * ABREAST];
        for plane in 0..32 - self.threshold.trailing_zeros() {
            let bit = V::splat(word_of(self.threshold << plane >> 31 == 1));
            let random = self.plane(pairs, plane);
            let mut unsettled = V::splat(0);
            for (i, level) in level.iter_mut().enumerate() {
                let random = random[i / 2][i % 2];
                let alive = &mut alive[i / 2][i % 2];
                *alive = alive.or(level.and(bit).and_not(random));
                *level = level.and_not(random.xor(bit));
                unsettled = unsettled.or(*level);
            }
            if plane >= 6 && unsettled.words().iter().all(|word| *word == 0) {
                break;
            }
        }
        alive
    }
}

impl SimdOp for Random<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(mut self) {
        let mut pair = self.first_pair;
        for chunk in std::mem::take(&mut self.words).chunks_mut(2 * ABREAST * V::WORDS) {
            let mut pairs = [V::splat(0); ABREAST];
            for word in bytemuck::cast_slice_mut::<V, u64>(&mut pairs) {
                *word = pair;
                pair += 1;
            }
            let mut words = [0; 2 * ABREAST * LINE_WORDS];
            for (i, [even, odd]) in self.cells(pairs).into_iter().enumerate() {
                let (first, second) = even.zip(odd);
                first.store(&mut words[2 * i * V::WORDS..]);
                second.store(&mut words[(2 * i + 1) * V::WORDS..]);
            }
            // With a constant length, the usual case needs no call.
            match chunk.get_mut(..2 * ABREAST * V::WORDS) {
                Some(whole) => whole.copy_from_slice(&words[..2 * ABREAST * V::WORDS]),
                None => chunk.copy_from_slice(&words[..chunk.len()]),
            }
        }
    }
}
