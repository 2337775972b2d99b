//! Sizes and regions, and how people write them.

use super::overlap;
use crate::error::{Error, Result};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::{fmt, str::FromStr};

/// A width and a height, in cells.
///
/// ```
/// use rowlife::Size;
/// assert_eq!("1Mx64Ki".parse::<Size>()?, Size::new(1_000_000, 65_536));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Columns.
    pub width: u64,
    /// Rows.
    pub height: u64,
}

impl Size {
    /// The longest side of a dense board. It leaves offsets and coordinates far from overflow.
    pub(crate) const LONGEST_SIDE: u64 = 1 << 48;
    const MOST_CELLS: u128 = 1 << 60;

    /// `width` columns by `height` rows.
    pub const fn new(width: u64, height: u64) -> Self {
        Self { width, height }
    }

    /// The number of cells.
    pub fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.cells() == 0
    }

    /// Bytes in one row of whole words.
    pub(crate) fn row_bytes(self) -> u64 {
        self.width.div_ceil(64) * 8
    }

    /// Bytes in the whole board, as rows of whole words.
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
    /// The rectangle of `size` whose top-left cell is (`x`, `y`).
    pub const fn new(x: i64, y: i64, size: Size) -> Self {
        Self { x, y, size }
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

    /// With a margin on every side.
    pub(crate) fn padded(self, margin: u64) -> Self {
        let pad = |span: Range<i64>| {
            span.start.saturating_sub_unsigned(margin)..span.end.saturating_add_unsigned(margin)
        };
        Self::spanning(pad(self.columns()), pad(self.rows()))
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self::spanning(overlap(&self.columns(), &other.columns()), overlap(&self.rows(), &other.rows()))
    }

    pub(crate) fn corner(self) -> [i64; 2] {
        [self.x, self.y]
    }

    /// In coordinates whose (0, 0) is at `origin`.
    pub(crate) fn relative_to(self, [x, y]: [i64; 2]) -> Self {
        Self::new(self.x.saturating_sub(x), self.y.saturating_sub(y), self.size)
    }

    /// The inverse of [`Region::relative_to`].
    pub(crate) fn moved_by(self, [x, y]: [i64; 2]) -> Self {
        Self::new(self.x.saturating_add(x), self.y.saturating_add(y), self.size)
    }

    /// The smallest region that holds both. An empty region holds nothing, wherever it is.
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
        let coordinate = |text: &str| {
            let (sign, digits) = text.trim().strip_prefix('-').map_or((1, text), |digits| (-1, digits));
            let distance = i64::try_from(parse_count(digits)?).ok().filter(|distance| *distance <= 1 << 62);
            Ok::<_, Error>(
                sign * distance
                    .ok_or_else(|| Error::usage(format!("`{text}` is beyond the limit of 2^62")))?,
            )
        };
        match text.split(',').collect::<Vec<_>>()[..] {
            [x, y, size] => Ok(Self::new(coordinate(x)?, coordinate(y)?, size.parse()?)),
            _ => Err(Error::usage(format!(
                "`{text}` is not a region; write X,Y,WIDTHxHEIGHT, as in 100,-50,640x480"
            ))),
        }
    }
}

/// Reads a whole number, as the command line writes it: `4096`, `1_000`, `1.5M`, `64Ki`, `1e9`, `2^40`.
///
/// ```
/// assert_eq!(rowlife::parse_count("64Ki")?, 65_536);
/// assert_eq!(rowlife::parse_count("1e9")?, 1_000_000_000);
/// # Ok::<(), rowlife::Error>(())
/// ```
pub fn parse_count(text: &str) -> Result<u64> {
    exact_count(&text.trim().replace('_', "").to_ascii_lowercase()).ok_or_else(|| {
        Error::usage(format!(
            "`{text}` is not a whole number below 2^64, such as 4096, 1M, 64Ki, 1e9 or 2^40"
        ))
    })
}

fn exact_count(text: &str) -> Option<u64> {
    if let Some((base, power)) = text.split_once('^') {
        return base.parse::<u64>().ok()?.checked_pow(power.parse().ok()?);
    }
    let (number, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let scale = match suffix.strip_prefix('e') {
        Some(power) => 10u128.checked_pow(power.parse().ok()?)?,
        None if suffix.is_empty() => 1,
        None => {
            let (letter, base) = suffix.strip_suffix('i').map_or((suffix, 1000u128), |letter| (letter, 1024));
            base.pow(1 + ["k", "m", "g", "t"].iter().position(|known| *known == letter)? as u32)
        }
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // In much of the world 1.000 is a thousand.
    if !fraction.is_empty() && suffix.is_empty() {
        return None;
    }
    let scaled = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(scale)?;
    let divisor = 10u128.checked_pow(fraction.len() as u32)?;
    scaled.is_multiple_of(divisor).then(|| u64::try_from(scaled / divisor).ok())?
}
