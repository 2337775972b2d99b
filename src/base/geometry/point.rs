//! The place of a cell.

use serde::{Deserialize, Serialize};

/// The place of a cell, where x grows to the right and y downward. Its arithmetic saturates, far beyond any limit on
/// a board.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[i64; 2]", into = "[i64; 2]")]
pub(crate) struct Point {
    pub x: i64,
    pub y: i64,
}

impl Point {
    pub const ZERO: Self = Self::new(0, 0);

    pub const fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn plus(self, other: Self) -> Self {
        Self::new(self.x.saturating_add(other.x), self.y.saturating_add(other.y))
    }

    pub fn minus(self, other: Self) -> Self {
        Self::new(self.x.saturating_sub(other.x), self.y.saturating_sub(other.y))
    }

    /// Returns the cell and its eight neighbours, row by row.
    pub(crate) fn neighbourhood(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |place| self.plus(Self::new(place % 3 - 1, place / 3 - 1)))
    }

    /// Returns whether neither coordinate is further than `limit` from 0.
    pub fn is_within(self, limit: i64) -> bool {
        self.x.unsigned_abs().max(self.y.unsigned_abs()) <= limit.unsigned_abs()
    }
}

impl From<[i64; 2]> for Point {
    fn from([x, y]: [i64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [i64; 2] {
    fn from(Point { x, y }: Point) -> Self {
        [x, y]
    }
}
