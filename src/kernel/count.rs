//! Counting and comparing the cells of a tile.

use super::vector::{Job, Vector};
use std::ops::Range;

/// The bits under `mask` in some columns of vectors.
pub(super) struct Area<'a> {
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

/// By Harley and Seal's method: a tree of full adders leaves only one vector in sixteen to be masked and
/// counted.
pub(super) struct Count<'a>(pub Area<'a>);

impl Job for Count<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self(area) = self;
        assert!(area.columns.end <= area.stride);
        let mask = V::load(area.mask);
        let mut digits = [V::splat(0); 4];
        let mut total = 0;
        let mut sixteens = bytemuck::cast_slice::<u64, V>(area.rows).chunks_exact(16 * area.stride);
        for rows in &mut sixteens {
            for x in area.columns.clone() {
                // SAFETY: `rows` is sixteen rows, and `x` is within a row.
                let (a, b) = unsafe {
                    let (top, middle) = (rows.as_ptr().add(x), rows.as_ptr().add(x + 8 * area.stride));
                    (add_eight(&mut digits, top, area.stride), add_eight(&mut digits, middle, area.stride))
                };
                total += 16 * bits(add(&mut digits[3], a, b).and(mask));
            }
        }
        for row in sixteens.remainder().chunks_exact(area.stride) {
            for vector in &row[area.columns.clone()] {
                total += bits(vector.and(mask));
            }
        }
        for (place, digit) in digits.into_iter().enumerate() {
            total += bits(digit.and(mask)) << place;
        }
        total
    }
}

/// Whether an area is the same in other rows.
pub(super) struct Compare<'a> {
    pub area: Area<'a>,
    pub other: &'a [u64],
}

impl Job for Compare<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Area { rows, stride, columns, mask } = self.area;
        let [ours, theirs] =
            [rows, self.other].map(|rows| bytemuck::cast_slice::<u64, V>(rows).chunks_exact(stride));
        let mut differences = V::splat(0);
        for (ours, theirs) in ours.zip(theirs) {
            for (a, b) in ours[columns.clone()].iter().zip(&theirs[columns.clone()]) {
                differences = differences.or(a.xor(*b));
            }
        }
        differences.and(V::load(mask)).words().iter().all(|word| *word == 0)
    }
}
