//! Counting the live cells of a tile.

use super::vector::{Job, Vector};
use std::ops::Range;

/// Counts the bits under `mask` in some columns of vectors, by Harley and Seal's method: a tree of full
/// adders leaves only one vector in sixteen to be masked and counted.
pub(super) struct Count<'a> {
    /// Whole rows of `stride` vectors.
    pub rows: &'a [u64],
    pub stride: usize,
    pub columns: Range<usize>,
    pub mask: &'a [u64],
}

#[inline(always)]
fn bits<V: Vector>(vector: V) -> u64 {
    // Through memory, the words are counted on an integer port that the vector units leave idle.
    std::hint::black_box(&vector).words().iter().map(|word| u64::from(word.count_ones())).sum()
}

/// Adds two vectors to one digit of a bit-sliced counter, and returns the carry.
#[inline(always)]
fn add<V: Vector>(digit: &mut V, a: V, b: V) -> V {
    let carry;
    (*digit, carry) = V::add3(*digit, a, b);
    carry
}

/// Adds eight vectors, `step` apart, to a counter's three low digits, and returns the carry.
///
/// # Safety
/// The eight vectors must be valid.
#[inline(always)]
unsafe fn add_eight<V: Vector>([ones, twos, fours, _]: &mut [V; 4], at: *const V, step: usize) -> V {
    let mut carries = [V::splat(0); 4];
    for (i, carry) in carries.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *carry = unsafe { add(ones, *at.add(2 * i * step), *at.add((2 * i + 1) * step)) };
    }
    let (a, b) = (add(twos, carries[0], carries[1]), add(twos, carries[2], carries[3]));
    add(fours, a, b)
}

impl Job for Count<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        assert!(self.columns.end <= self.stride);
        let mask = V::load(self.mask);
        let mut digits = [V::splat(0); 4];
        let mut total = 0;
        let mut sixteens = bytemuck::cast_slice::<u64, V>(self.rows).chunks_exact(16 * self.stride);
        for rows in &mut sixteens {
            for x in self.columns.clone() {
                // SAFETY: `rows` is sixteen rows, and `x` is within a row.
                let (a, b) = unsafe {
                    let (top, middle) = (rows.as_ptr().add(x), rows.as_ptr().add(x + 8 * self.stride));
                    (add_eight(&mut digits, top, self.stride), add_eight(&mut digits, middle, self.stride))
                };
                total += 16 * bits(add(&mut digits[3], a, b).and(mask));
            }
        }
        for row in sixteens.remainder().chunks_exact(self.stride) {
            for vector in &row[self.columns.clone()] {
                total += bits(vector.and(mask));
            }
        }
        for (place, digit) in digits.into_iter().enumerate() {
            total += bits(digit.and(mask)) << place;
        }
        total
    }
}
