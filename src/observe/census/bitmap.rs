//! A set of cells in a square of 64×64.

use crate::base::{Point, Region, Size};
use std::ops::{BitAnd, BitOr, BitXor, Sub};

/// The greatest distance at which two cells share a neighbour.
pub(super) const REACH: usize = 2;

/// The longest side of a cluster or an object. In the middle of a bitmap it has all its surroundings.
pub(super) const LARGEST: u64 = 64 - 2 * REACH as u64;

/// The cell on which [`Bitmap::centred`] centres a set of cells.
pub(super) const MIDDLE: Point = Point::new(32, 32);

/// A set of cells in a square of 64×64, as a word for each row. It is not aligned as a kernel's patch is,
/// because bitmaps are kept in many short-lived lists, and glibc cannot use an aligned block again once it
/// has been freed among others.
#[derive(Clone, Copy)]
pub(super) struct Bitmap(pub [u64; 64]);

/// Returns the cells of `row`, and all cells within `reach` columns of them.
#[inline(always)]
pub(super) fn spread(mut row: u64, reach: usize) -> u64 {
    for _ in 0..reach {
        row |= row << 1 | row >> 1;
    }
    row
}

impl Bitmap {
    pub const EMPTY: Self = Self([0; 64]);

    #[inline(always)]
    pub fn from_fn(row: impl Fn(usize) -> u64) -> Self {
        let mut bitmap = Self::EMPTY;
        for (y, cells) in bitmap.0.iter_mut().enumerate() {
            *cells = row(y);
        }
        bitmap
    }

    /// Creates a bitmap that has `rows` in its top-left corner.
    pub fn of(rows: &[u64]) -> Self {
        let mut bitmap = Self::EMPTY;
        bitmap.0[..rows.len()].copy_from_slice(rows);
        bitmap
    }

    pub fn cell(Point { x, y }: Point) -> Self {
        let mut bitmap = Self::EMPTY;
        bitmap.0[y as usize] = 1 << x;
        bitmap
    }

    /// Returns the cells that are within [`REACH`] of the outside of the bitmap.
    #[inline(always)]
    pub fn border() -> Self {
        const SIDES: u64 = !(u64::MAX >> (2 * REACH) << REACH);
        Self::from_fn(|y| if (REACH..64 - REACH).contains(&y) { SIDES } else { u64::MAX })
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u64; 64] {
        &self.0
    }

    /// Returns the columns that have a cell.
    #[inline(always)]
    fn columns(&self) -> u64 {
        let mut columns = 0;
        for row in self.rows() {
            columns |= row;
        }
        columns
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.columns() == 0
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        !(*self & *other).is_empty()
    }

    /// Returns the leftmost cell of the top row.
    pub fn first(&self) -> Option<Point> {
        let y = self.rows().iter().position(|row| *row != 0)?;
        Some(Point::new(self.rows()[y].trailing_zeros().into(), y as i64))
    }

    #[inline(always)]
    pub fn bounds(&self) -> Region {
        let columns = self.columns();
        if columns == 0 {
            return Region::default();
        }
        let mut rows = 0u64;
        for (y, row) in self.rows().iter().enumerate() {
            rows |= u64::from(*row != 0) << y;
        }
        let span = |lines: u64| i64::from(lines.trailing_zeros())..i64::from(64 - lines.leading_zeros());
        Region::spanning(span(columns), span(rows))
    }

    /// Returns the bitmap's rows, cropped to its cells.
    #[inline(always)]
    pub fn shape(&self) -> Vec<u64> {
        let Region { x, y, size } = self.bounds();
        self.rows()[y as usize..][..size.height as usize].iter().map(|row| row >> x).collect()
    }

    /// Returns the bitmap moved by an offset. Cells that pass an edge are lost.
    #[inline(always)]
    pub fn moved_by(&self, Point { x, y }: Point) -> Self {
        let mut rows = [0; 3 * 64];
        rows[(64 + y) as usize..][..64].copy_from_slice(self.rows());
        Self::from_fn(|y| rows[64 + y] << x.max(0) >> (-x).max(0))
    }

    /// Returns the same cells around [`MIDDLE`], and how far they were moved, unless they are too large.
    #[inline(always)]
    pub fn centred(&self) -> Option<(Self, Point)> {
        let bounds = self.bounds();
        let offset = MIDDLE.minus(middle_of(bounds));
        fits(bounds.size).then_some((self.moved_by(offset), offset))
    }

    /// Returns the bitmap's cells, and all cells within `reach` of them.
    #[inline(always)]
    pub fn grown(&self, reach: usize) -> Self {
        let mut rows = [0; 2 * 64];
        rows[reach..][..64].copy_from_slice(self.rows());
        let mut near = *self;
        for shift in 0..=2 * reach {
            for (near, row) in near.0.iter_mut().zip(&rows[shift..]) {
                *near |= row;
            }
        }
        Self::from_fn(|y| spread(near.rows()[y], reach))
    }

    /// Returns the cells of this bitmap that are in `seeds`, or are joined to them by steps of up to `reach`.
    #[inline(always)]
    pub fn joined_to(&self, seeds: &Self, reach: usize) -> Self {
        let mut found = *self & *seeds;
        loop {
            let more = found.grown(reach) & *self;
            if more == found {
                return found;
            }
            found = more;
        }
    }
}

pub(super) fn fits(size: Size) -> bool {
    size.width.max(size.height) <= LARGEST
}

pub(super) fn middle_of(Region { x, y, size }: Region) -> Point {
    Point::new(x + size.width as i64 / 2, y + size.height as i64 / 2)
}

impl PartialEq for Bitmap {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (*self ^ *other).is_empty()
    }
}

macro_rules! set_operation {
    ($name:ident, $method:ident, $rows:expr) => {
        impl $name for Bitmap {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|y| $rows(self.rows()[y], other.rows()[y]))
            }
        }
    };
}

set_operation!(BitAnd, bitand, u64::bitand);
set_operation!(BitOr, bitor, u64::bitor);
set_operation!(BitXor, bitxor, u64::bitxor);
set_operation!(Sub, sub, |ours: u64, theirs: u64| ours & !theirs);
