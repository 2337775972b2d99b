//! Cutting a board's columns into strips.

use crate::base::bits;
use crate::step::kernel::{Fence, Kernel, Selection, Shape};
use std::ops::Range;

/// Some columns of the board, and the halo around them that fills a tile.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    pub shape: Shape,
    /// The columns that this strip answers for. They start at a multiple of 64.
    pub own: Range<usize>,
    /// The tile's columns to the left of those, also a multiple of 64.
    pub left_halo: usize,
    /// The tile's columns that hold cells, halos included. The rest may be any rubbish.
    pub columns: usize,
    pub fences: Vec<Fence>,
    /// `own`, as the tile counts it.
    pub selection: Selection,
}

impl Strip {
    /// The words of a plain row of the tile that hold `own`.
    pub fn own_words(&self) -> Range<usize> {
        self.left_halo / 64..(self.left_halo + self.own.len()).div_ceil(64)
    }

    /// `own`, in the tile's columns.
    pub fn own_columns(&self) -> Range<i64> {
        self.left_halo as i64..(self.left_halo + self.own.len()) as i64
    }

    /// This strip's part of a whole row, with its halo. It is put together in `spare` only if it must be.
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

    /// Has `make` write a plain row of the tile, and puts its own columns in a whole row. It may spoil those to their
    /// right, so the strips must come from left to right.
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

/// Covers `width` columns with strips that can each run `depth` generations alone.
pub(super) fn cut_strips(kernel: Kernel, width: usize, wraps_x: bool, depth: usize) -> Vec<Strip> {
    let halo = depth.next_multiple_of(64);
    let strip = |shape: Shape, own: Range<usize>, left_halo: usize| {
        let shape = shape.for_steps(depth);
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
        Strip { shape, own, left_halo, columns, fences, selection }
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
