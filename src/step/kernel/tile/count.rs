//! Counting the cells of a tile.
#![allow(unsafe_code)]

use crate::step::kernel::simd::{Kernel, LINE_WORDS, SimdOp, Vector};
use std::ops::Range;

/// A part of a tile: the bits under `mask`, in a range of its columns of vectors.
pub(super) struct Area<'a> {
    /// Whole rows of `stride` vectors.
    pub rows: &'a [u64],
    pub stride: usize,
    pub columns: Range<usize>,
    pub mask: &'a [u64],
}

#[inline(always)]
pub(crate) fn bits<V: Vector>(vector: V) -> u64 {
    vector.words().iter().map(|word| u64::from(word.count_ones())).sum()
}

/// Adds two vectors to one digit of a bit-sliced counter, and returns the carry.
#[inline(always)]
fn add<V: Vector>(digit: &mut V, a: V, b: V) -> V {
    let carry;
    (*digit, carry) = V::add3(*digit, a, b);
    carry
}

/// Adds eight vectors, `step` apart, to a counter's three low digits, and returns the carry. The digits
/// come in last, so that one call need not wait for the one before.
///
/// # Safety
/// The eight vectors must be valid.
#[inline(always)]
unsafe fn add_eight<V: Vector>([ones, twos, fours, _]: &mut [V; 4], at: *const V, step: usize) -> V {
    let mut vectors = [V::splat(0); 8];
    for (i, vector) in vectors.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *vector = unsafe { *at.add(i * step) };
    }
    let [a, b, c, d, e, f, g, h] = vectors;
    let (left, first) = V::add3(a, b, c);
    let (right, second) = V::add3(d, e, f);
    let (sum, third) = V::add3(left, right, g);
    let (pairs, carry) = V::add3(first, second, third);
    let fourth = add(ones, sum, h);
    add(fours, carry, add(twos, pairs, fourth))
}

/// Adds sixteen vectors, `step` apart, to a counter, and returns its carry.
#[inline(always)]
fn add_sixteen<V: Vector>(digits: &mut [V; 4], vectors: &[V], step: usize) -> V {
    assert!(15 * step < vectors.len());
    // SAFETY: the last vector was checked above.
    let (a, b) = unsafe {
        (add_eight(digits, vectors.as_ptr(), step), add_eight(digits, vectors.as_ptr().add(8 * step), step))
    };
    add(&mut digits[3], a, b)
}

/// Counts the bits under a mask by Harley and Seal's method: a tree of full adders leaves only one vector
/// in sixteen to be masked and counted.
pub(super) struct BitCounter<V> {
    mask: V,
    digits: [V; 4],
    /// The number of sixteens that have been counted in each word.
    totals: [u64; LINE_WORDS],
}

impl<V: Vector> BitCounter<V> {
    #[inline(always)]
    pub fn new(mask: &[u64]) -> Self {
        Self { mask: V::load(mask), digits: [V::splat(0); 4], totals: [0; LINE_WORDS] }
    }

    /// Adds column `x` of `rows`, whose number is a multiple of sixteen.
    #[inline(always)]
    pub fn add_column(&mut self, mut rows: &[V], stride: usize, x: usize) {
        while let Some((band, rest)) = rows.split_at_checked(16 * stride) {
            let carry = add_sixteen(&mut self.digits, &band[x..], stride).and(self.mask);
            self.totals
                .iter_mut()
                .zip(carry.words())
                .for_each(|(total, word)| *total += u64::from(word.count_ones()));
            rows = rest;
        }
    }

    #[inline(always)]
    pub fn total(self) -> u64 {
        let mut total = 16 * self.totals.iter().sum::<u64>();
        for place in 0..4 {
            total += bits(self.digits[place].and(self.mask)) << place;
        }
        total
    }
}

pub(super) struct Count<'a>(pub Area<'a>);

impl SimdOp for Count<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Area { rows, stride, columns, mask } = self.0;
        let mut counter = BitCounter::new(mask);
        let rows = bytemuck::cast_slice::<u64, V>(rows);
        let mut total = 0;
        for row in rows.chunks_exact(16 * stride).remainder().chunks_exact(stride) {
            for vector in &row[columns.clone()] {
                total += bits(vector.and(counter.mask));
            }
        }
        for x in columns {
            counter.add_column(rows, stride, x);
        }
        total + counter.total()
    }
}

impl Kernel {
    /// Counts the bits that are set in `words`.
    pub(crate) fn count_ones(self, words: &[u64]) -> u64 {
        let (head, rest) = words.split_at(words.as_ptr().align_offset(8 * LINE_WORDS).min(words.len()));
        let (rows, tail) = rest.split_at(rest.len() / LINE_WORDS * LINE_WORDS);
        let ends: u64 = head.iter().chain(tail).map(|word| u64::from(word.count_ones())).sum();
        if rows.is_empty() {
            return ends;
        }
        ends + self.run(Count(Area { rows, stride: 1, columns: 0..1, mask: &[u64::MAX; LINE_WORDS] }))
    }
}
