//! One generation of one tile: the hot loop.
//!
//! ```text
//! for each column of vectors, left to right (two abreast where registers allow):
//!     above, here = the two rows that this stage saved
//!     save the tile's last two rows in their place
//!     for each row, top to bottom:
//!         below = the row's left, centre and right vectors, and their sums
//!         overwrite the left vector with next(above, here, below)
//!         above, here = here, below
//! ```
//!
//! Later columns never read the left vector, so the tile is updated in place and needs half the cache
//! that a second copy would. The price is that it moves one vector down in memory each generation.

use super::LINE_WORDS;
use super::count::Counter;
use super::vector::Vector;

/// A rule as bit-sliced logic.
pub(super) trait Circuit {
    /// What is worked out once for a row, and kept in registers for its three uses.
    type Row<V: Vector>: Copy;

    /// Whether two copies can share the registers.
    const IS_SMALL: bool;

    fn row<V: Vector>(left: V, centre: V, right: V) -> Self::Row<V>;

    /// The next generation of `here`.
    fn next<V: Vector>(&self, above: Self::Row<V>, here: Self::Row<V>, below: Self::Row<V>) -> V;
}

/// Advances `tile`, whose rows are `stride` vectors long with a ghost vector at each end. `saved` holds
/// the two rows above it, and receives its last two. Given a mask, it counts the new cells under that, a column
/// at a time while they are still in the nearest cache.
#[inline(always)]
pub(super) fn sweep<V: Vector, C: Circuit>(
    circuit: &C,
    tile: &mut [V],
    saved: &mut [V],
    stride: usize,
    mask: Option<&[u64]>,
) -> u64 {
    let rows = tile.len() / stride;
    assert!(stride >= 4 && stride.is_multiple_of(2) && saved.len() == 2 * stride);
    assert!(rows >= 2 && rows.is_multiple_of(2));
    let abreast = if V::MANY_REGISTERS && C::IS_SMALL { 2 } else { 1 };
    let (mut x, mut counter) = (0, Counter::new(mask.unwrap_or(&[0; LINE_WORDS])));
    while x < stride - 2 {
        // SAFETY: `x + abreast + 2 <= stride`, and the lengths were checked above.
        unsafe {
            let (top, saved) = (tile.as_mut_ptr().add(x), saved.as_mut_ptr().add(x));
            if abreast == 2 {
                columns::<V, C, 2>(circuit, top, saved, stride, rows);
            } else {
                columns::<V, C, 1>(circuit, top, saved, stride, rows);
            }
        }
        if mask.is_some() {
            for i in 0..abreast {
                counter.add_column(tile, stride, x + i);
            }
        }
        x += abreast;
    }
    let last_two = &tile[(rows - 2) * stride..];
    for at in [stride - 2, stride - 1, 2 * stride - 2, 2 * stride - 1] {
        saved[at] = last_two[at];
    }
    if mask.is_some() { counter.total() } else { 0 }
}

/// Sweeps down `A` columns.
///
/// # Safety
/// `A + 2` vectors must be valid at each of `rows` multiples of `stride` from `top`, and at two from
/// `saved`. `rows` must be even and not zero.
#[inline(always)]
unsafe fn columns<V: Vector, C: Circuit, const A: usize>(
    circuit: &C,
    top: *mut V,
    saved: *mut V,
    stride: usize,
    rows: usize,
) {
    // SAFETY: every access is within the vectors that the caller vouches for. A prefetch cannot fault.
    unsafe {
        let mut above = read::<V, C, A>(saved);
        let mut here = read::<V, C, A>(saved.add(stride));
        for y in 0..2 {
            *saved.add(y * stride).cast::<[V; A]>() = *top.add((rows - 2 + y) * stride).cast();
            for i in 0..A {
                // The next stage's saved rows follow this one's.
                V::prefetch(saved.wrapping_add((2 + y) * stride + i));
            }
        }
        // Two rows a turn, so that the names rotate and the registers need not.
        for y in 0..rows / 2 {
            let (first, second) = (top.add(2 * y * stride), top.add((2 * y + 1) * stride));
            let below = read::<V, C, A>(first);
            for i in 0..A {
                *first.add(i) = circuit.next(above[i], here[i], below[i]);
            }
            let further = read::<V, C, A>(second);
            for i in 0..A {
                *second.add(i) = circuit.next(here[i], below[i], further[i]);
            }
            (above, here) = (below, further);
        }
    }
}

/// # Safety
/// `A + 2` vectors must be valid at `at`.
#[inline(always)]
unsafe fn read<V: Vector, C: Circuit, const A: usize>(at: *const V) -> [C::Row<V>; A] {
    // SAFETY: the caller's promise.
    unsafe {
        let mut rows = [C::row(*at, *at.add(1), *at.add(2)); A];
        for (i, row) in rows.iter_mut().enumerate().skip(1) {
            *row = C::row(*at.add(i), *at.add(i + 1), *at.add(i + 2));
        }
        rows
    }
}
