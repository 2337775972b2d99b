//! A board's population, digest and bounding box, gathered from bands in any order.

use super::{Region, Rows, Size, bits};
use crate::kernel::{Kernel, word_of};
use crc_fast::CrcAlgorithm::Crc64Nvme;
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

impl Digest {
    /// From the sum of the remainders of all of a board's cells.
    fn finish(size: Size, cells: Remainder) -> Self {
        let head = Remainder::after(u64::MAX, &[size.width, size.height]);
        Self(!(head.followed_by(u128::from(size.row_bytes()) * 8 * u128::from(size.height)).0 ^ cells.0))
    }
}

/// A polynomial modulo the CRC's, with x⁰ in the top bit. A CRC is linear, so the remainder of a board
/// is the sum of those of its parts, each multiplied by x to the number of bits that follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Remainder(u64);

impl Remainder {
    const POLYNOMIAL: u64 = 0x9A6C_9329_AC4B_C9B5;

    pub const ONE: Self = Self(1 << 63);

    /// The polynomial is primitive, so any remainder but zero to this power is one.
    pub const ORDER: i128 = u64::MAX as i128;

    /// x to the powers of two.
    const SQUARES: [Self; 128] = {
        let mut squares = [Self(1 << 62); 128];
        let mut i = 1;
        while i < 128 {
            squares[i] = squares[i - 1].times(squares[i - 1]);
            i += 1;
        }
        squares
    };

    fn after(state: u64, words: &[u64]) -> Self {
        let mut crc = crc_fast::Digest::new_with_init_state(Crc64Nvme, state);
        crc.update(bytemuck::cast_slice(words));
        Self(crc.get_state())
    }

    const fn times_x(self) -> Self {
        Self((self.0 >> 1) ^ (Self::POLYNOMIAL * (self.0 & 1)))
    }

    pub const fn times(self, other: Self) -> Self {
        let (mut product, mut term, mut rest) = (0, self, other.0);
        while rest != 0 {
            product ^= term.0 * (rest >> 63);
            term = term.times_x();
            rest <<= 1;
        }
        Self(product)
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    pub fn power(self, exponent: u128) -> Self {
        (0..128 - exponent.leading_zeros()).rev().fold(Self::ONE, |power, i| {
            if exponent >> i & 1 == 1 { power.times(power).times(self) } else { power.times(power) }
        })
    }

    pub fn inverse(self) -> Self {
        self.power(Self::ORDER as u128 - 1)
    }

    /// The factor that puts `bits` more bits after something.
    pub fn shift(bits: u128) -> Self {
        Self::ONE.followed_by(bits)
    }

    /// With `count` zero bits after it.
    pub fn followed_by(self, count: u128) -> Self {
        if count < 32 {
            return (0..count).fold(self, |product, _| product.times_x());
        }
        let high = bits::ones((count >> 64) as u64).map(|i| i + 64);
        bits::ones(count as u64).chain(high).fold(self, |product, i| product.times(Self::SQUARES[i]))
    }
}

/// What is known of the rows seen so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The cells that differ from the background.
    pub population: u128,
    /// Their bounding box, if it was asked for.
    pub bounds: Region,
    remainder: Remainder,
}

impl Summary {
    pub(super) fn new(population: u128, remainder: Remainder) -> Self {
        Self { population, bounds: Region::default(), remainder }
    }

    /// Describes `rows`, which start at row `y` of a board of `height`. A background, given only on the
    /// infinite plane, asks for the bounding box too.
    pub fn of(rows: Rows<'_>, y: u64, height: u64, background: Option<bool>) -> Self {
        let alive: u64 = Kernel::best().vectorise(
            #[inline(always)]
            || rows.words().iter().map(|word| u64::from(word.count_ones())).sum(),
        );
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
            remainder: Remainder::after(0, rows.words()).followed_by(bits_after),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.population += other.population;
        self.bounds = self.bounds.union(other.bounds);
        self.remainder = self.remainder.plus(other.remainder);
    }

    /// The digest, once every row of a board of `size` has been merged.
    pub fn digest(&self, size: Size) -> Digest {
        Digest::finish(size, self.remainder)
    }
}
