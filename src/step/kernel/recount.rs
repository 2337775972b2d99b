//! Counting how many more cells a bundle of patches has in some generations than it had before its step.

use super::bricks::Brick;
use super::patch::{BundleRows, STEP};
use super::simd::{Kernel, LINE_WORDS, SimdOp, Vector};
use std::ops::Range;

/// The counting of four generations of one bundle. What is counted is always the XOR of `N` sets of the bundle's rows.
pub(crate) struct Recount<'a, const N: usize> {
    /// For each patch, the columns that are counted.
    pub columns: [u64; LINE_WORDS],
    /// Whether the cells that are counted are the dead ones.
    pub is_inverted: bool,
    pub before: [&'a [u64]; N],
    /// Each generation, and the rows that are counted in it. None is in the top margin.
    pub generations: [([&'a [u64]; N], Range<usize>); STEP / 2],
    /// For each slab that is made and then each patch, this gets the last generation's gain in each row and the slab's
    /// rows above it.
    pub gains: &'a mut [Brick],
    pub room: &'a mut BundleRows,
}

impl Kernel {
    /// Returns how many more cells each generation has in its rows than there were before. A loss wraps round.
    pub(crate) fn recount<const N: usize>(self, recount: Recount<'_, N>) -> [u64; STEP / 2] {
        self.run_counting_bits(recount)
    }
}

impl<const N: usize> SimdOp for Recount<'_, N> {
    type Output = [u64; STEP / 2];

    #[inline(always)]
    fn run<V: Vector>(self) -> Self::Output {
        let Self { columns, is_inverted, before, generations, gains, room } = self;
        let columns = V::load(&columns);
        let slabs = before[0].len() / V::WORDS / STEP;

        // For each row, the cells that there were in it and above it, below the top margin.
        let through: &mut [V] = bytemuck::cast_slice_mut(&mut room.0);
        let mut sum = V::splat(0);
        through[STEP - 1] = sum;
        for slab in 1..slabs {
            let mut rows = count_in_slab(before, slab, columns);
            for row in 0..STEP {
                through[STEP * slab + row] = sum.add(rows[row]);
            }
            sum = sum.add(rows[STEP - 1]);
            if slab + 1 < slabs {
                let after = count_in_slab(generations[STEP / 2 - 1].0, slab, columns);
                for row in 0..STEP {
                    rows[row] = gain(rows[row], after[row], is_inverted);
                }
                gains[V::WORDS * (slab - 1)..][..V::WORDS]
                    .copy_from_slice(bytemuck::cast_slice(&V::rows_to_bricks(rows)));
            }
        }

        let mut sums = [0; STEP / 2];
        for (sum, (cells, rows)) in sums.iter_mut().zip(generations) {
            if !rows.is_empty() {
                let before = through[rows.end - 1].sub(through[rows.start - 1]);
                let gain = gain(before, count_in_rows(cells, rows, columns), is_inverted);
                *sum = gain.words().iter().fold(0u64, |sum, word| sum.wrapping_add(*word));
            }
        }
        sums
    }
}

#[inline(always)]
fn gain<V: Vector>(before: V, after: V, is_inverted: bool) -> V {
    if is_inverted { before.sub(after) } else { after.sub(before) }
}

/// Returns the count of each patch. Full adders leave only one vector in four to be masked and counted.
#[inline(always)]
fn count_in_rows<V: Vector, const N: usize>(cells: [&[u64]; N], rows: Range<usize>, columns: V) -> V {
    let [mut ones, mut twos, mut fours, mut sum] = [V::splat(0); 4];
    let whole = rows.len() / 4;
    for first in (rows.start..).step_by(4).take(whole) {
        let four = part::<V, N>(cells, first..first + 4);
        let (upper, lower, carry);
        (ones, upper) = V::add3(row_of(&four, 0), row_of(&four, 1), ones);
        (ones, lower) = V::add3(row_of(&four, 2), row_of(&four, 3), ones);
        (twos, carry) = V::add3(upper, lower, twos);
        fours = fours.add(carry.and(columns).count_ones());
    }
    for row in rows.start + 4 * whole..rows.end {
        sum = sum.add(row_of(&part::<V, N>(cells, row..row + 1), 0).and(columns).count_ones());
    }
    sum.add(ones.and(columns).count_ones()).add(twos.and(columns).count_ones().shl(1)).add(fours.shl(2))
}

/// Returns for each row of a slab the count of each patch in it and the slab's rows above it.
#[inline(always)]
fn count_in_slab<V: Vector, const N: usize>(cells: [&[u64]; N], slab: usize, columns: V) -> [V; STEP] {
    let cells = part::<V, N>(cells, STEP * slab..STEP * (slab + 1));
    let mut sum = V::splat(0);
    let mut rows = [sum; STEP];
    for (row, through) in rows.iter_mut().enumerate() {
        sum = sum.add(row_of(&cells, row).and(columns).count_ones());
        *through = sum;
    }
    rows
}

#[inline(always)]
fn row_of<V: Vector, const N: usize>(cells: &[&[V]; N], row: usize) -> V {
    let mut word = V::splat(0);
    for cells in cells {
        word = word.xor(cells[row]);
    }
    word
}

#[inline(always)]
fn part<V: Vector, const N: usize>(cells: [&[u64]; N], rows: Range<usize>) -> [&[V]; N] {
    let mut parts: [&[V]; N] = [&[]; N];
    for (part, cells) in parts.iter_mut().zip(cells) {
        *part = &bytemuck::cast_slice(cells)[rows.start..][..rows.len()];
    }
    parts
}
