//! CRC-64/NVME, and the algebra by which the CRCs of parts add up to that of the whole.

use crate::base::bits;
use crc_fast::CrcAlgorithm::Crc64Nvme;
use serde::{Deserialize, Serialize};

/// A polynomial modulo the CRC's, with x⁰ in the top bit. A CRC is linear, so the remainder of a board
/// is the sum of those of its parts, each multiplied by x to the number of bits that follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remainder(pub u64);

impl Remainder {
    const POLYNOMIAL: u64 = 0x9A6C_9329_AC4B_C9B5;

    pub const ONE: Self = Self(1 << 63);

    /// The order of x. The polynomial is primitive, so any remainder but zero to this power is one.
    pub const ORDER: i128 = u64::MAX as i128;

    /// The values of x, x², x⁴ and so on.
    const SQUARES: [Self; 128] = {
        let mut squares = [Self(1 << 62); 128];
        let mut i = 1;
        while i < 128 {
            squares[i] = squares[i - 1].times(squares[i - 1]);
            i += 1;
        }
        squares
    };

    pub fn after(state: u64, words: &[u64]) -> Self {
        let mut crc = crc_fast::Digest::new_with_init_state(Crc64Nvme, state);
        crc.update(bytemuck::cast_slice(words));
        Self(crc.get_state())
    }

    const fn times_x(self) -> Self {
        Self((self.0 >> 1) ^ (Self::POLYNOMIAL * (self.0 & 1)))
    }

    pub const fn times(self, other: Self) -> Self {
        let mut product = 0;
        let mut term = self;
        let mut rest = other.0;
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

    /// Returns the checksum of `words` followed by the `length` bytes whose remainder this is.
    pub fn checksum_after(self, words: &[u64], length: u128) -> u64 {
        !Self::after(u64::MAX, words).followed_by(8 * length).plus(self).0
    }

    pub fn power(self, exponent: u128) -> Self {
        (0..128 - exponent.leading_zeros()).rev().fold(Self::ONE, |power, i| {
            if exponent >> i & 1 == 1 { power.times(power).times(self) } else { power.times(power) }
        })
    }

    pub fn inverse(self) -> Self {
        self.power(Self::ORDER as u128 - 1)
    }

    /// Returns the factor that puts `bits` more bits after something.
    pub fn shift(bits: u128) -> Self {
        Self::ONE.followed_by(bits)
    }

    /// Returns the remainder of the same bits with `count` zero bits after them.
    pub fn followed_by(self, count: u128) -> Self {
        if count < 32 {
            return (0..count).fold(self, |product, _| product.times_x());
        }
        let high = bits::ones((count >> 64) as u64).map(|i| i + 64);
        bits::ones(count as u64).chain(high).fold(self, |product, i| product.times(Self::SQUARES[i]))
    }
}

/// Returns the CRC-64/NVME of `words` followed by `bytes`.
pub(crate) fn checksum(words: &[u64], bytes: &[u8]) -> u64 {
    extend_checksum(extend_checksum(0, bytemuck::cast_slice(words)), bytes)
}

/// Extends the checksum `sum` of earlier bytes over `bytes`.
pub(crate) fn extend_checksum(sum: u64, bytes: &[u8]) -> u64 {
    let mut crc = crc_fast::Digest::new_with_init_state(Crc64Nvme, !sum);
    crc.update(bytes);
    crc.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_has_its_published_check_value() {
        assert_eq!(checksum(&[], b"123456789"), 0xAE8B_1486_0A79_9888);
        assert_eq!(extend_checksum(extend_checksum(0, b"1234"), b"56789"), 0xAE8B_1486_0A79_9888);
    }

    #[test]
    fn the_remainders_of_parts_add_up_to_that_of_the_whole() {
        let words: Vec<u64> = (1..100u64).map(|i| i.wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect();
        for cut in 0..words.len() {
            let (first, second) = words.split_at(cut);
            let first = Remainder::after(0, first).followed_by(64 * second.len() as u128);
            assert_eq!(first.plus(Remainder::after(0, second)), Remainder::after(0, &words));
        }
    }

    #[test]
    fn a_shift_can_be_undone() {
        for bits in [1, 31, 32, 1 << 40, (1 << 100) + 5] {
            assert_eq!(Remainder::shift(bits).times(Remainder::shift(bits).inverse()), Remainder::ONE);
        }
    }
}
