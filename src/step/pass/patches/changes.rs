//! Where cells have changed: a bit for each square of 8×8, set if any of its cells differs from two generations before.

use crate::base::bits;
use std::ops::Range;

/// A row of bits for each slab, with a bit for each square.
pub(super) struct ChangedSquares {
    bits: Vec<u64>,
    row_words: usize,
}

impl ChangedSquares {
    pub fn new(slabs: usize, words: usize, have_changed: bool) -> Self {
        let row_words = words.div_ceil(8);
        Self { bits: vec![bits::word_of(have_changed); slabs * row_words], row_words }
    }

    #[inline(always)]
    pub fn row(&self, place: usize) -> &[u64] {
        &self.bits[place * self.row_words..][..self.row_words]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, place: usize) -> &mut [u64] {
        &mut self.bits[place * self.row_words..][..self.row_words]
    }

    /// Marks the square of each non-zero byte of `columns`, from square `byte` on.
    #[inline(always)]
    pub fn mark(&mut self, place: usize, byte: usize, columns: u64) {
        let squares = u128::from(nonzero_bytes(columns)) << (byte % 64);
        let row = self.row_mut(place);
        row[byte / 64] |= squares as u64;
        if let Some(next) = row.get_mut(byte / 64 + 1) {
            *next |= (squares >> 64) as u64;
        }
    }
}

#[inline(always)]
fn nonzero_bytes(word: u64) -> u64 {
    const LOW: u64 = 0x7F7F_7F7F_7F7F_7F7F;
    let high_bits = (((word & LOW) + LOW) | word) & !LOW;
    (high_bits >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56
}

/// Returns the first square from `from` on that has changed, or is beside one that has. The row has `length` squares,
/// and its last is beside its first.
#[inline(always)]
pub(super) fn next_disturbed(row: &[u64], from: usize, length: usize) -> usize {
    let is_set = |square: usize| row[square / 64] >> (square % 64) & 1 == 1;
    if is_set(from.checked_sub(1).unwrap_or(length - 1)) {
        return from;
    }
    match bits::find(row, from, 0) {
        found if found < length => found.saturating_sub(1).max(from),
        _ if is_set(0) => length - 1,
        _ => length,
    }
}

/// Returns a mask of the bits that lie in `columns`, for a word that starts at column `left`.
#[inline(always)]
pub(super) fn mask_of(columns: &Range<i64>, left: i64) -> u64 {
    let below = |column: i64| bits::low_bits((column - left).clamp(0, 64) as usize);
    below(columns.end) & !below(columns.start)
}
