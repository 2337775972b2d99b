//! Cutting a board's columns into strips.

use super::spec::PassSpec;
use crate::base::{bits, rows_within};
use crate::step::kernel::{Fence, Selection, Shape};
use std::ops::Range;

/// A range of the board's columns, and the halo around them that fills a tile.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    pub shape: Shape,
    /// The columns of the board that the strip produces. They start at a multiple of 64.
    pub own: Range<usize>,
    /// The number of the tile's columns to the left of `own`, which is a multiple of 64.
    pub left_halo: usize,
    /// The number of the tile's columns that hold cells, halos included. The rest may hold anything.
    pub columns: usize,
    /// The tile's columns that are neither in its halo nor in that of another strip.
    pub unshared: Range<usize>,
    /// Whether the tile is exactly a wrapping board, so that its last column is beside its first.
    pub is_ring: bool,
    pub fences: Vec<Fence>,
    /// The columns of `own`, in the form that a tile needs for counting.
    pub selection: Selection,
}

impl Strip {
    /// Returns the board's column that is the tile's first. It is below 0 if the halo comes from round the board.
    pub fn left(&self) -> i64 {
        self.own.start as i64 - self.left_halo as i64
    }

    /// Returns the words of a plain row of the tile that hold `own`.
    pub fn own_words(&self) -> Range<usize> {
        self.left_halo / 64..(self.left_halo + self.own.len()).div_ceil(64)
    }

    /// Returns the most rows of the strip, as a power of two, that fit in `bytes`.
    pub fn rows_within(&self, bytes: u64) -> u64 {
        rows_within(bytes, 8 * self.shape.words() as u64)
    }

    /// Returns `own` in the tile's own column numbers.
    pub fn own_columns(&self) -> Range<i64> {
        self.left_halo as i64..(self.left_halo + self.own.len()) as i64
    }

    /// Returns the strip's part of a whole row, with its halo. It is copied into `spare` only if it cannot be
    /// borrowed.
    #[inline]
    pub fn cut_from<'r>(&self, row: &'r [u64], width: usize, spare: &'r mut [u64]) -> &'r [u64] {
        if let Some(left) =
            self.own.start.checked_sub(self.left_halo).filter(|left| left + self.columns <= width)
            && let Some(words) = row.get(left / 64..left / 64 + spare.len())
        {
            return words;
        }
        bits::copy_ring(row, width, self.own.start + width - self.left_halo % width, spare, self.columns);
        spare
    }

    /// Has `make` write a plain row of the tile, and puts its own columns in a whole row. It may spoil the columns to
    /// their right, so the strips must come from left to right.
    #[inline]
    pub fn paste_into(&self, row: &mut [u64], spare: &mut [u64], make: impl FnOnce(&mut [u64])) {
        let own = self.own_words();
        let place = (self.own.start / 64)
            .checked_sub(own.start)
            .and_then(|left| row.get_mut(left..left + spare.len()));
        if let Some(words) = place {
            spare[..own.start].copy_from_slice(&words[..own.start]);
            make(words);
            words[..own.start].copy_from_slice(&spare[..own.start]);
        } else {
            make(spare);
            row[self.own.start / 64..][..own.len()].copy_from_slice(&spare[own]);
        }
    }
}

/// Covers the columns of a pass with strips that can each run `depth` generations alone. Their tiles are in the order
/// that is fastest for `steps` generations.
pub(super) fn cut_strips(spec: &PassSpec, depth: usize, steps: usize) -> Vec<Strip> {
    let kernel = spec.resources.kernel;
    let width = spec.size.width as usize;
    let wraps_x = spec.edges.wraps_x();
    let halo = depth.next_multiple_of(64);
    let strip = |shape: Shape, own: Range<usize>, left_halo: usize| {
        let shape = shape.for_steps(steps);
        let mut fences = Vec::new();
        if !wraps_x && own.start == left_halo {
            fences.push(shape.left_fence());
        }
        let last_column = width - 1 + left_halo - own.start;
        if !wraps_x && last_column < shape.columns() {
            fences.push(shape.right_fence(last_column));
        }
        let own_end = left_halo + own.len();
        let columns =
            shape.columns().min(own_end + halo).min(if wraps_x { usize::MAX } else { last_column + 1 });
        let selection = shape.select(left_halo..own_end);
        let unshared = left_halo + halo..own_end.saturating_sub(halo);
        let is_ring = wraps_x && left_halo == 0;
        Strip { shape, own, left_halo, columns, unshared, is_ring, fences, selection }
    };
    // A tile is a ring, so one that fits a wrapping board exactly needs no halo.
    if let Some(shape) = Shape::all(kernel).find(|shape| wraps_x && shape.columns() == width) {
        return vec![strip(shape, 0..width, 0)];
    }
    let mut strips = Vec::new();
    let mut start = 0;
    while start < width {
        let left_halo = if wraps_x { halo } else { halo.min(start) };
        let needed = left_halo + (width - start) + if wraps_x { halo } else { 0 };
        let fitting = Shape::all(kernel).find(|shape| shape.columns() >= needed);
        let filled = Shape::all(kernel).rfind(|shape| (8 * halo..needed).contains(&shape.columns()));
        // Two strips beat one that would be more than a quarter empty.
        let is_snug = fitting.is_some_and(|shape| 4 * (needed + 2 * halo) > 3 * shape.columns());
        let (shape, end) = match (fitting, filled) {
            (_, Some(filled)) if !is_snug => (filled, start + filled.columns() - left_halo - halo),
            (Some(fitting), _) => (fitting, width),
            (None, _) => unreachable!("the widest shape holds eight halos"),
        };
        strips.push(strip(shape, start..end, left_halo));
        start = end;
    }
    strips
}
