//! A board's population, digest and bounding box, gathered from bands in any order.

use super::packed::Rows;
use crate::base::bits::{self, word_of};
use crate::base::{Region, Remainder, Size};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A fingerprint of a board's size and cells, and of nothing else. It prints as 16 hexadecimal digits.
///
/// It is the CRC-64/NVME of the width and the height, then the rows, all in little-endian 64-bit words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest(pub(crate) u64);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The population, bounding box and CRC of the rows seen so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The number of cells that differ from the background.
    pub population: u128,
    /// The bounding box of the cells that differ from the background, if it was asked for.
    pub bounds: Region,
    /// The rows' share of the digest.
    pub remainder: Remainder,
}

impl Summary {
    pub fn new(population: u128, remainder: Remainder) -> Self {
        Self { population, bounds: Region::default(), remainder }
    }

    /// Describes `rows`, which have this remainder, and start at row `y` of a board of `height`. A background, given
    /// only on the infinite plane, asks for the bounding box too.
    pub fn of(rows: Rows<'_>, remainder: Remainder, y: u64, height: u64, background: Option<bool>) -> Self {
        let alive = rows.kernel().count_ones(rows.words());
        let cells = (rows.width() * rows.height()) as u64;
        let mut bounds = Region::default();
        if let Some(background) = background {
            for (y, row) in (y as i64..).zip(rows.iter()) {
                if let Some(extent) = bits::extent(row, rows.width(), word_of(background)) {
                    bounds = bounds.union(Region::spanning(extent.start as i64..extent.end as i64, y..y + 1));
                }
            }
        }
        let bits_after =
            u128::from(height - y - rows.height() as u64) * rows.width().next_multiple_of(64) as u128;
        Self {
            population: if background == Some(true) { cells - alive } else { alive }.into(),
            bounds,
            remainder: remainder.followed_by(bits_after),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.population += other.population;
        self.bounds = self.bounds.union(other.bounds);
        self.remainder = self.remainder.plus(other.remainder);
    }

    /// Returns the digest, once every row of a board of `size` has been merged.
    pub fn digest(&self, size: Size) -> Digest {
        let bytes = u128::from(size.row_bytes()) * u128::from(size.height);
        Digest(self.remainder.checksum_after(&[size.width, size.height], bytes))
    }
}
