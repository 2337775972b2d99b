//! The hash by which a generation is recognised when it comes again. Checkpoints keep such fingerprints, so they are
//! fixed for good.

use super::simd::{Kernel, Vector};
use crate::base::Point;

const MULTIPLIERS: [u64; 2] = [0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB];

/// Scrambles a word with the finaliser of SplitMix64.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(MULTIPLIERS[0]);
    let word = (word ^ word >> 27).wrapping_mul(MULTIPLIERS[1]);
    word ^ word >> 31
}

const KEY_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

/// Returns the key that is hashed with the word of cells that starts at a place.
#[inline(always)]
pub(crate) fn key_at(Point { x, y }: Point) -> u64 {
    mix(y as u64 ^ KEY_STEP).wrapping_add(((x >> 6) as u64).wrapping_mul(KEY_STEP))
}

/// Returns the key of the word that lies `words` to the right of the one that has `key`.
#[inline(always)]
pub(crate) fn key_after(key: u64, words: usize) -> u64 {
    key.wrapping_add((words as u64).wrapping_mul(KEY_STEP))
}

#[inline(always)]
pub(crate) fn word_fingerprint(word: u64, key: u64, background: u64) -> u64 {
    if word == background { 0 } else { mix(word.wrapping_add(key)) }
}

/// Returns [`word_fingerprint`] of each word, on a dead background.
#[inline(always)]
pub(super) fn word_fingerprints<V: Vector>(words: V, keys: V) -> V {
    let mixed = words.add(keys);
    let mixed = mixed.xor(mixed.shr(30)).mul(V::splat(MULTIPLIERS[0]));
    let mixed = mixed.xor(mixed.shr(27)).mul(V::splat(MULTIPLIERS[1]));
    // A word or its negative has the top bit, unless the word is 0.
    let has_cells = words.or(V::splat(0).sub(words)).shr(63);
    mixed.xor(mixed.shr(31)).and(V::splat(0).sub(has_cells))
}

/// Returns the fingerprint of words of cells, of which the first has `key`. It is a sum over the words that differ from
/// `background`, so it depends neither on the strips nor on how much background surrounds them.
pub(crate) fn fingerprint(words: &[u64], mut key: u64, background: u64, kernel: Kernel) -> u64 {
    kernel.vectorise(
        #[inline(always)]
        move || {
            let mut sum = 0u64;
            for word in words {
                sum = sum.wrapping_add(word_fingerprint(*word, key, background));
                key = key_after(key, 1);
            }
            sum
        },
    )
}
