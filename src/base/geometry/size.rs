//! The size of a board, and how people write it.

use super::number::parse_count;
use crate::base::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// A width and a height, in cells.
///
/// ```
/// use rowlife::Size;
/// assert_eq!("1Mx64Ki".parse::<Size>()?, Size::new(1_000_000, 65_536));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Size {
    /// The longest side of a dense board. It leaves offsets and coordinates far from overflow.
    pub(crate) const LONGEST_SIDE: u64 = 1 << 48;
    const MOST_CELLS: u128 = 1 << 60;

    /// Creates a size of `width` columns by `height` rows.
    pub const fn new(width: u64, height: u64) -> Self {
        Self { width, height }
    }

    /// Returns the number of cells.
    pub fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.cells() == 0
    }

    /// Returns the number of bytes in one row of whole words.
    pub(crate) fn row_bytes(self) -> u64 {
        self.width.div_ceil(64) * 8
    }

    /// Returns the number of bytes in the whole board, as rows of whole words.
    pub(crate) fn packed_bytes(self) -> u64 {
        self.row_bytes().saturating_mul(self.height)
    }

    /// Refuses a size that no dense board can have.
    pub(crate) fn check(self) -> Result<Self> {
        if self.width.max(self.height) > Self::LONGEST_SIDE || self.cells() > Self::MOST_CELLS {
            let limits = "a board's sides may be up to 2^48 cells, and its area up to 2^60";
            return Err(Error::refused(format!("a size of {self} is too large: {limits}")));
        }
        Ok(self)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    /// Reads `WIDTHxHEIGHT`, or one number for a square.
    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let size = Self::new(parse_count(width)?, parse_count(height)?);
        if size.is_empty() {
            return Err(Error::usage(format!("a size of {size} has no cells; the smallest is 1x1")));
        }
        size.check().map_err(|error| Error::usage(error.to_string()))
    }
}
