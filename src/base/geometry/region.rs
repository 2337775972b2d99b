//! A rectangle of cells, and how people write it.

use super::number::parse_coordinate;
use super::point::Point;
use super::range::overlap;
use super::size::Size;
use crate::base::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

/// A rectangle of cells. x grows to the right and y downward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The width and height.
    pub size: Size,
}

impl Region {
    /// Returns the rectangle of `size` whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, size: Size) -> Self {
        Self { x, y, size }
    }

    /// Returns the bounding box of some cells.
    pub(crate) fn around<'a>(cells: impl IntoIterator<Item = &'a Point>) -> Self {
        let corners = cells.into_iter().map(|cell| (*cell, *cell)).reduce(|(least, most), (cell, _)| {
            (
                Point::new(least.x.min(cell.x), least.y.min(cell.y)),
                Point::new(most.x.max(cell.x), most.y.max(cell.y)),
            )
        });
        corners.map_or_else(Self::default, |(least, most)| {
            Self::spanning(least.x..most.x + 1, least.y..most.y + 1)
        })
    }

    pub(crate) fn spanning(columns: Range<i64>, rows: Range<i64>) -> Self {
        let size = Size::new(columns.end.abs_diff(columns.start), rows.end.abs_diff(rows.start));
        Self::new(columns.start, rows.start, size)
    }

    pub(crate) fn columns(self) -> Range<i64> {
        self.x..self.x.saturating_add_unsigned(self.size.width)
    }

    pub(crate) fn rows(self) -> Range<i64> {
        self.y..self.y.saturating_add_unsigned(self.size.height)
    }

    /// Returns the region with `margin` more cells on every side.
    pub(crate) fn padded(self, margin: u64) -> Self {
        let pad = |span: Range<i64>| {
            span.start.saturating_sub_unsigned(margin)..span.end.saturating_add_unsigned(margin)
        };
        Self::spanning(pad(self.columns()), pad(self.rows()))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::spanning(overlap(&self.columns(), &other.columns()), overlap(&self.rows(), &other.rows()))
    }

    pub(crate) fn has(self, Point { x, y }: Point) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    /// Returns whether two regions have a cell in common.
    pub(crate) fn meets(self, other: Self) -> bool {
        !self.intersection(other).size.is_empty()
    }

    pub(crate) fn at(corner: Point, size: Size) -> Self {
        Self::new(corner.x, corner.y, size)
    }

    pub(crate) fn corner(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// Returns the region in coordinates whose (0, 0) is at `origin`.
    pub(crate) fn relative_to(self, origin: Point) -> Self {
        Self::at(self.corner().minus(origin), self.size)
    }

    /// Moves the region by `offset`, which undoes [`Region::relative_to`].
    pub(crate) fn moved_by(self, offset: Point) -> Self {
        Self::at(self.corner().plus(offset), self.size)
    }

    /// Returns the JSON object that the command and the viewer give for a region.
    pub(crate) fn to_json(self) -> Value {
        json!({"x": self.x, "y": self.y, "width": self.size.width, "height": self.size.height})
    }

    /// Returns the smallest region that holds both. An empty region holds nothing, wherever it is.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        if self.size.is_empty() || other.size.is_empty() {
            return if self.size.is_empty() { other } else { self };
        }
        let span = |a: Range<i64>, b: Range<i64>| a.start.min(b.start)..a.end.max(b.end);
        Self::spanning(span(self.columns(), other.columns()), span(self.rows(), other.rows()))
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.x, self.y, self.size)
    }
}

impl FromStr for Region {
    type Err = Error;

    /// Reads `X,Y,WIDTHxHEIGHT`, or `X,Y,SIDE`.
    fn from_str(text: &str) -> Result<Self> {
        match text.split(',').collect::<Vec<_>>()[..] {
            [x, y, size] => Ok(Self::new(parse_coordinate(x)?, parse_coordinate(y)?, size.parse()?)),
            _ => Err(Error::usage(format!(
                "`{text}` is not a region; write X,Y,WIDTHxHEIGHT, as in 100,-50,640x480"
            ))),
        }
    }
}
