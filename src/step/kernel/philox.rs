//! Random cells from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), a counter in each word.
//!
//! The cells are fixed for good: `notes/board-format.md` defines them.

use super::simd::{Kernel, LINE_WORDS, SimdOp, Vector};
use crate::base::Size;
use crate::base::bits::{low_bits, word_of};

/// The number of vectors of counters in flight at once, which hides the latency of multiplying.
const ABREAST: usize = 4;

/// The two keys of each round.
type Keys<V> = [[V; 2]; 10];

#[inline(always)]
fn keys_of<V: Vector>(seed: V) -> Keys<V> {
    let mut keys = [[seed, seed.shr(32)]; 10];
    for round in 1..10 {
        let [low, high] = keys[round - 1];
        keys[round] = [low.add(V::splat(0x9E37_79B9)), high.add(V::splat(0xBB67_AE85))];
    }
    keys
}

/// A pair of words of a soup, in each word of a vector.
#[derive(Clone, Copy)]
struct Pairs<'a, V> {
    keys: &'a Keys<V>,
    y: V,
    /// The pair's first column, in units of 128.
    pair: V,
    /// The cells that must come out right, in the even word and in the odd word.
    wanted: [V; 2],
}

/// Returns bit `31 - plane` of the random number of each cell in `pairs`, as the even words and the odd words.
#[inline(always)]
fn random_plane<V: Vector>(pairs: &[Pairs<'_, V>; ABREAST], plane: u32) -> [[V; 2]; ABREAST] {
    // Only the low half of each word counts; the high half may hold anything.
    let mut states = [[V::splat(0); 4]; ABREAST];
    for (state, Pairs { y, pair, .. }) in states.iter_mut().zip(pairs) {
        *state = [*pair, pair.shr(32).or(V::splat(u64::from(plane) << 24)), *y, y.shr(32)];
    }
    for round in 0..10 {
        for (state, Pairs { keys, .. }) in states.iter_mut().zip(pairs) {
            let key = keys[round];
            let first = state[0].mul_low(V::splat(0xD251_1F53));
            let second = state[2].mul_low(V::splat(0xCD9E_8D57));
            let mixed = second.shr(32).xor(state[1]).xor(key[0]);
            *state = [mixed, second, first.shr(32).xor(state[3]).xor(key[1]), first];
        }
    }
    let low = V::splat(0xFFFF_FFFF);
    let mut words = [[low; 2]; ABREAST];
    for (words, [a, b, c, d]) in words.iter_mut().zip(states) {
        *words = [low.select(a, b.shl(32)), low.select(c, d.shl(32))];
    }
    words
}

/// Returns the wanted cells of `pairs`, as the even words and the odd words. A cell is alive if its 32-bit number is below
/// `threshold`.
///
/// The two are compared from the top bit down. Each bit settles half of the cells that are still level, so a dozen or so
/// planes do for any density.
#[inline(always)]
fn random_cells<V: Vector>(pairs: &[Pairs<'_, V>; ABREAST], threshold: u32) -> [[V; 2]; ABREAST] {
    let mut alive = [[V::splat(0); 2]; ABREAST];
    let mut level = [V::splat(0); 2 * ABREAST];
    for (i, level) in level.iter_mut().enumerate() {
        *level = pairs[i / 2].wanted[i % 2];
    }
    for plane in 0..32 - threshold.trailing_zeros() {
        let bit = V::splat(word_of(threshold << plane >> 31 == 1));
        let random = random_plane(pairs, plane);
        let mut unsettled = V::splat(0);
        for (i, level) in level.iter_mut().enumerate() {
            let random = random[i / 2][i % 2];
            let alive = &mut alive[i / 2][i % 2];
            *alive = alive.or(level.and(bit).and_not(random));
            *level = level.and_not(random.xor(bit));
            unsettled = unsettled.or(*level);
        }
        if plane >= 6 && unsettled.words().iter().fold(0, |any, word| any | word) == 0 {
            break;
        }
    }
    alive
}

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
}

impl SimdOp for Random<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let wanted = [V::splat(u64::MAX); 2];
        let keys = &keys_of(V::splat(self.seed));
        let in_row = Pairs { keys, y: V::splat(self.y), pair: V::splat(0), wanted };
        let mut pair = self.first_pair;
        for chunk in self.words.chunks_mut(2 * ABREAST * V::WORDS) {
            let mut pairs = [in_row; ABREAST];
            for pairs in &mut pairs {
                for word in bytemuck::cast_slice_mut::<V, u64>(std::slice::from_mut(&mut pairs.pair)) {
                    *word = pair;
                    pair += 1;
                }
            }
            let mut words = [0; 2 * ABREAST * LINE_WORDS];
            for (i, [even, odd]) in random_cells(&pairs, self.threshold).into_iter().enumerate() {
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

/// The work of making whole soups that have consecutive seeds, and lie one after another as packed rows. Their rows may
/// be far narrower than a vector, so each word of a vector makes a different row.
pub(crate) struct RandomBoards<'a> {
    pub first_seed: u64,
    /// The threshold below which a cell's 32-bit number makes it alive.
    pub threshold: u32,
    pub size: Size,
    pub words: &'a mut [u64],
}

impl RandomBoards<'_> {
    pub fn fill(self, kernel: Kernel) {
        kernel.run(self);
    }
}

impl SimdOp for RandomBoards<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Size { width, height } = self.size;
        let row_words = width.div_ceil(64) as usize;
        for column in (0..row_words).step_by(2) {
            let wanted_of = |word: usize| low_bits((width as usize).saturating_sub(64 * word).min(64));
            let wanted = [V::splat(wanted_of(column)), V::splat(wanted_of(column + 1))];
            let mut place = (self.first_seed, 0);
            for rows in self.words.chunks_mut(ABREAST * V::WORDS * row_words) {
                let [mut seeds, mut ys] = [[0; ABREAST * LINE_WORDS]; 2];
                for i in 0..ABREAST * V::WORDS {
                    (seeds[i], ys[i]) = place;
                    place = if place.1 + 1 < height {
                        (place.0, place.1 + 1)
                    } else {
                        (place.0.wrapping_add(1), 0)
                    };
                }
                let pair = V::splat(column as u64 / 2);
                let mut keys = [[[pair; 2]; 10]; ABREAST];
                for (i, keys) in keys.iter_mut().enumerate() {
                    *keys = keys_of(V::load(&seeds[i * V::WORDS..]));
                }
                let mut pairs = [Pairs { keys: &keys[0], y: pair, pair, wanted }; ABREAST];
                for (i, pairs) in pairs.iter_mut().enumerate() {
                    (pairs.keys, pairs.y) = (&keys[i], V::load(&ys[i * V::WORDS..]));
                }
                let cells = random_cells(&pairs, self.threshold);
                for (i, row) in rows.chunks_exact_mut(row_words).enumerate() {
                    for (word, made) in row[column..].iter_mut().zip(&cells[i / V::WORDS]) {
                        *word = made.words()[i % V::WORDS];
                    }
                }
            }
        }
    }
}
