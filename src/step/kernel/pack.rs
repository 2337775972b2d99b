//! Converting between a byte for each cell and a bit for each cell.

use super::simd::{Kernel, SimdOp, Vector};
use crate::base::bits::tail_mask;

impl Kernel {
    /// Packs rows of `width` cells, and returns false if any byte is neither 0 nor 1.
    pub(crate) fn pack(self, bytes: &[u8], width: usize, words: &mut [u64]) -> bool {
        width == 0 || self.run(Pack { bytes, width, words })
    }

    /// Fills `words` with a bit for each place, which is set if `bytes` has any bit there, or `others` has any under
    /// the mask that comes with it.
    pub(crate) fn pack_any(self, bytes: &[u8], (others, mask): (&[u8], u8), words: &mut [u64]) {
        self.run(PackAny { bytes, others, mask, words });
    }

    /// Unpacks rows of `width` cells.
    pub(crate) fn unpack(self, words: &[u64], width: usize, bytes: &mut [u8]) {
        if width > 0 {
            self.run(Unpack { words, width, bytes });
        }
    }
}

struct Pack<'a> {
    bytes: &'a [u8],
    width: usize,
    words: &'a mut [u64],
}

impl SimdOp for Pack<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Self { bytes, width, words } = self;
        let mut any_bad = false;
        for (y, row) in words.chunks_exact_mut(width.div_ceil(64)).enumerate() {
            // A row's last word takes in the start of the next row, which is quicker than stopping short.
            let (whole, rest) = bytes[y * width..].as_chunks();
            for (word, bytes) in row.iter_mut().zip(whole) {
                let bad;
                (*word, bad) = V::pack(bytes);
                any_bad |= bad;
            }
            if let Some(word) = row.get_mut(whole.len()) {
                let mut last = [0; 64];
                last[..rest.len()].copy_from_slice(rest);
                let bad;
                (*word, bad) = V::pack(&last);
                any_bad |= bad;
            }
            row[row.len() - 1] &= tail_mask(width);
        }
        !any_bad
    }
}

struct PackAny<'a> {
    bytes: &'a [u8],
    others: &'a [u8],
    mask: u8,
    words: &'a mut [u64],
}

impl SimdOp for PackAny<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let pairs = self.bytes.as_chunks::<64>().0.iter().zip(self.others.as_chunks::<64>().0);
        for (word, (bytes, others)) in self.words.iter_mut().zip(pairs) {
            let mut any = [0; 64];
            for at in 0..64 {
                any[at] = (bytes[at] | others[at] & self.mask).min(1);
            }
            *word = V::pack(&any).0;
        }
    }
}

struct Unpack<'a> {
    words: &'a [u64],
    width: usize,
    bytes: &'a mut [u8],
}

impl SimdOp for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { words, width, bytes } = self;
        for (y, row) in words.chunks_exact(width.div_ceil(64)).enumerate() {
            // A row's last word spills into the next row, which is written afterwards.
            let (whole, rest) = bytes[y * width..].as_chunks_mut();
            for (word, bytes) in row.iter().zip(&mut *whole) {
                *bytes = V::unpack(*word);
            }
            if let Some(word) = row.get(whole.len()) {
                rest.copy_from_slice(&V::unpack(*word)[..rest.len()]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_packs_and_unpacks_a_cell_to_its_own_bit_and_notices_any_other_byte() {
        let mut rng = fastrand::Rng::with_seed(0);
        for kernel in Kernel::available() {
            for width in [1, 63, 64, 65, 200] {
                let cells: Vec<u8> = (0..3 * width).map(|_| rng.u8(..2)).collect();
                let word_of =
                    |cells: &[u8]| cells.iter().rev().fold(0, |word, cell| word << 1 | u64::from(*cell));
                let expected: Vec<u64> =
                    cells.chunks(width).flat_map(|row| row.chunks(64)).map(word_of).collect();
                let mut words = vec![u64::MAX; expected.len()];
                assert!(kernel.pack(&cells, width, &mut words));
                assert_eq!(words, expected, "{kernel}");

                let mut unpacked = vec![9; cells.len()];
                kernel.unpack(&words, width, &mut unpacked);
                assert_eq!(unpacked, cells, "{kernel}");

                for x in 0..cells.len() {
                    let mut spoilt = cells.clone();
                    spoilt[x] |= 2 << (x % 7);
                    assert!(!kernel.pack(&spoilt, width, &mut words), "{kernel} at {x}");
                }
            }
        }
    }
}
