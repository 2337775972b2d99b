//! One generation of one tile: the hot loop.
//!
//! ```text
//! for each column of vectors, left to right:
//!     above, here = the two rows that this stage saved
//!     save the tile's last two rows in their place
//!     for each row, top to bottom:
//!         below = its left, centre and right vectors, and the sum of those
//!         overwrite its left vector with next(above, here, below)
//!         above, here = here, below
//! ```
//!
//! Later columns never read the left vector, so the tile is updated in place and needs half the cache
//! that a second copy would. The price is that it moves one vector down in memory each generation.
//!
//! Life has a loop of its own, which takes two rows at a time, and two columns abreast where registers allow.
#![allow(unsafe_code)]

use super::count::BitCounter;
use super::shape::{Fence, Order};
use crate::base::bits::word_of;
use crate::step::kernel::circuit::{Circuit, CircuitOp, Column, Life, Neighbours, Summed};
use crate::step::kernel::prefetch;
use crate::step::kernel::simd::{LINE_WORDS, Vector};

/// The work of advancing one tile by one generation.
pub(super) struct Sweep<'a> {
    /// Rows of `stride` vectors, of which the first and the last are room for ghosts.
    pub tile: &'a mut [u64],
    pub stride: usize,
    pub order: Order,
    /// The two rows above the tile. They are replaced by its last two.
    pub saved: &'a mut [u64],
    pub fences: &'a [Fence],
    /// The state that the fences are held at.
    pub outside: bool,
    /// The mask of the new cells to count. They are counted a column at a time, while they are in the nearest cache.
    pub mask: Option<&'a [u64]>,
}

/// The ways in which a column gets its ghosts. Stores are the scarcest thing here, so where no fence is in the way
/// the first column makes the ghosts as it goes, and stores only what the last column will need.
const STORED: u8 = 0;
const FIRST: u8 = 1;
const FIRST_AND_LAST: u8 = 2;
/// The ghosts are stored, and the row is in plain order.
const PLAIN: u8 = 3;

impl CircuitOp for Sweep<'_> {
    /// The number of live cells under the mask.
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector, C: Circuit>(self, circuit: &C) -> u64 {
        if V::MANY_REGISTERS && C::IS_LIFE {
            sweep::<V, C, 2>(circuit, self)
        } else if !C::IS_LIFE && self.mask.is_none() {
            // A copy that does not count has no counter to save around each call of machine code.
            sweep::<V, C, 1>(circuit, Self { mask: None, ..self })
        } else {
            sweep::<V, C, 1>(circuit, self)
        }
    }
}

#[inline(always)]
fn sweep<V: Vector, C: Circuit, const A: usize>(circuit: &C, args: Sweep<'_>) -> u64 {
    let Sweep { tile, stride, order, saved, fences, outside, mask } = args;
    let [tile, saved]: [&mut [V]; 2] = [bytemuck::cast_slice_mut(tile), bytemuck::cast_slice_mut(saved)];
    let rows = tile.len() / stride;
    assert!(stride >= 4 && stride.is_multiple_of(2) && saved.len() == 2 * stride);
    assert!(rows >= 2 && rows.is_multiple_of(2));
    let makes_ghosts = C::IS_LIFE && fences.is_empty() && order == Order::Interleaved;
    if !makes_ghosts {
        store_ghosts(tile, stride, order, fences, outside);
    }
    let mut x = 0;
    let mut counter = BitCounter::new(mask.unwrap_or(&[0; LINE_WORDS]));
    while x < stride - 2 {
        // SAFETY: `x + A + 2 <= stride`, and the lengths were checked above.
        unsafe {
            let top = tile.as_mut_ptr().add(x);
            let saved = saved.as_mut_ptr().add(x);
            if !C::IS_LIFE {
                column(circuit, order, top, saved, stride, rows);
            } else if order == Order::Plain {
                life_columns::<V, A, PLAIN>(top, saved, stride, rows);
            } else if x > 0 || !makes_ghosts {
                life_columns::<V, A, STORED>(top, saved, stride, rows);
            } else if A + 2 == stride {
                life_columns::<V, A, FIRST_AND_LAST>(top, saved, stride, rows);
            } else {
                life_columns::<V, A, FIRST>(top, saved, stride, rows);
            }
        }
        if mask.is_some() {
            for i in 0..A {
                counter.add_column(tile, stride, x + i);
            }
        }
        x += A;
    }
    let last_two = &tile[(rows - 2) * stride..];
    for at in [stride - 2, stride - 1, 2 * stride - 2, 2 * stride - 1] {
        saved[at] = last_two[at];
    }
    if mask.is_some() { counter.total() } else { 0 }
}

/// Sweeps down one column, whose ghosts are stored.
///
/// # Safety
/// Three vectors must be valid at each of `rows` multiples of `stride` from `top`, and at two from `saved`. There must
/// be at least two rows.
#[inline(always)]
unsafe fn column<V: Vector>(
    circuit: &impl Circuit,
    order: Order,
    top: *mut V,
    saved: *mut V,
    stride: usize,
    rows: usize,
) {
    let neighbours = match order {
        Order::Interleaved => Neighbours::InVectorsBeside,
        Order::Plain => Neighbours::AcrossWords,
    };
    // SAFETY: every access is within the vectors that the caller vouches for.
    unsafe {
        let last_two = [*top.add((rows - 2) * stride), *top.add((rows - 1) * stride)];
        let (above, first) = (saved.add(1), top.add(1));
        circuit.step_column(Column {
            neighbours,
            above,
            first,
            to: top,
            stride: stride * size_of::<V>(),
            rows,
        });
        for (y, vector) in last_two.into_iter().enumerate() {
            *saved.add(y * stride) = vector;
            // The next stage's saved rows follow this one's.
            prefetch(saved.wrapping_add((2 + y) * stride));
        }
    }
}

/// Sweeps down `A` columns with Life.
///
/// # Safety
/// `A + 2` vectors must be valid at each of `rows` multiples of `stride` from `top`, and at two from
/// `saved`; `stride` of them, unless the ghosts are stored. `rows` must be even and not zero.
#[inline(always)]
unsafe fn life_columns<V: Vector, const A: usize, const GHOSTS: u8>(
    top: *mut V,
    saved: *mut V,
    stride: usize,
    rows: usize,
) {
    // SAFETY: every access is within the vectors that the caller vouches for.
    unsafe {
        let mut kept = [read::<V, A, GHOSTS>(saved, stride), read::<V, A, GHOSTS>(saved.add(stride), stride)];
        for y in 0..2 {
            *saved.add(y * stride).cast::<[V; A]>() = *top.add((rows - 2 + y) * stride).cast();
            for i in 0..A {
                // The next stage's saved rows follow this one's.
                prefetch(saved.wrapping_add((2 + y) * stride + i));
            }
        }
        let mut y = 0;
        // With four rows a turn the sums stay in their registers, rather than being moved from one to another.
        while y + 4 <= rows {
            two_rows::<V, A, GHOSTS>(&mut kept, top.add(y * stride), stride);
            two_rows::<V, A, GHOSTS>(&mut kept, top.add((y + 2) * stride), stride);
            y += 4;
        }
        while y < rows {
            two_rows::<V, A, GHOSTS>(&mut kept, top.add(y * stride), stride);
            y += 2;
        }
    }
}

/// Takes in the two rows at `first`, and overwrites them with the new rows that they complete.
///
/// # Safety
/// As for [`read`], in both rows.
#[inline(always)]
unsafe fn two_rows<V: Vector, const A: usize, const GHOSTS: u8>(
    kept: &mut [[Summed<V>; A]; 2],
    first: *mut V,
    stride: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let second = first.add(stride);
        let [above, here] = *kept;
        let below = read::<V, A, GHOSTS>(first, stride);
        let further = read::<V, A, GHOSTS>(second, stride);
        for i in 0..A {
            [*first.add(i), *second.add(i)] = Life::next_two([above[i], here[i], below[i], further[i]]);
        }
        *kept = [below, further];
    }
}

/// # Safety
/// `A + 2` vectors must be valid at `at`; `stride` of them, unless the ghosts are stored.
#[inline(always)]
unsafe fn read<V: Vector, const A: usize, const GHOSTS: u8>(at: *mut V, stride: usize) -> [Summed<V>; A] {
    // SAFETY: the caller's promise.
    unsafe {
        if GHOSTS == PLAIN {
            let mut rows = [Summed::new(Neighbours::AcrossWords.read(at.add(1))); A];
            if A == 2 {
                rows[A - 1] = Summed::new(Neighbours::AcrossWords.read(at.add(2)));
            }
            return rows;
        }
        let left = if GHOSTS == STORED {
            *at
        } else {
            left_ghost(*at.add(if GHOSTS == FIRST { stride - 2 } else { A }))
        };
        let right = if GHOSTS == FIRST_AND_LAST { right_ghost(*at.add(1)) } else { *at.add(A + 1) };
        if GHOSTS == FIRST {
            *at.add(stride - 1) = right_ghost(*at.add(1));
        }
        let mut rows = [Summed::new([left, *at.add(1), if A == 1 { right } else { *at.add(2) }]); A];
        if A == 2 {
            rows[A - 1] = Summed::new([*at.add(1), *at.add(2), right]);
        }
        rows
    }
}

#[inline(always)]
fn left_ghost<V: Vector>(last: V) -> V {
    last.shl(1).or(last.rotate_words_up().shr(63))
}

#[inline(always)]
fn right_ghost<V: Vector>(first: V) -> V {
    first.shr(1).or(first.rotate_words_down().shl(63))
}

#[inline(always)]
fn store_ghosts<V: Vector>(tile: &mut [V], stride: usize, order: Order, fences: &[Fence], outside: bool) {
    let mut rest = &mut *tile;
    while let Some((row, below)) = rest.split_at_mut_checked(stride) {
        [row[0], row[stride - 1]] = match order {
            Order::Interleaved => [left_ghost(row[stride - 2]), right_ghost(row[1])],
            Order::Plain => [row[stride - 2], row[1]],
        };
        rest = below;
    }
    let outside = V::splat(word_of(outside));
    for fence in fences {
        let mask = V::load(&fence.mask);
        let mut at = fence.vector;
        while let Some(vector) = tile.get_mut(at) {
            *vector = mask.select(outside, *vector);
            at += stride;
        }
    }
}
