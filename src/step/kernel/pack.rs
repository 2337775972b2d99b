//! Converting between a byte for each cell and a bit for each cell.

use super::simd::{Kernel, SimdOp, Vector};

impl Kernel {
    /// Packs one row, and returns false if any byte is neither 0 nor 1.
    pub(crate) fn pack(self, bytes: &[u8], words: &mut [u64]) -> bool {
        self.run(Pack(bytes, words))
    }

    /// Fills `words` with a bit for each place, which is set if `bytes` has any bit there, or `others` has any under
    /// the mask that comes with it.
    pub(crate) fn pack_any(self, bytes: &[u8], (others, mask): (&[u8], u8), words: &mut [u64]) {
        self.run(PackAny { bytes, others, mask, words });
    }

    /// Unpacks one row, of as many cells as there are bytes.
    pub(crate) fn unpack(self, words: &[u64], bytes: &mut [u8]) {
        self.run(Unpack(words, bytes));
    }
}

struct Pack<'a>(&'a [u8], &'a mut [u64]);

impl SimdOp for Pack<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<V: Vector>(self) -> bool {
        let Self(bytes, words) = self;
        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let mut any_bad = false;
        for (word, bytes) in words.iter_mut().zip(whole.iter().chain([&last])) {
            let bad;
            (*word, bad) = V::pack(bytes);
            any_bad |= bad;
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

struct Unpack<'a>(&'a [u64], &'a mut [u8]);

impl SimdOp for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self(words, bytes) = self;
        let (whole, rest) = bytes.as_chunks_mut();
        for (word, bytes) in words.iter().zip(&mut *whole) {
            *bytes = V::unpack(*word);
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&V::unpack(words[whole.len()])[..rest.len()]);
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
                let cells: Vec<u8> = (0..width).map(|_| rng.u8(..2)).collect();
                let mut words = vec![u64::MAX; cells.len().div_ceil(64)];
                assert!(kernel.pack(&cells, &mut words));
                let bits: Vec<u8> = (0..width).map(|x| (words[x / 64] >> (x % 64) & 1) as u8).collect();
                assert_eq!(bits, cells, "{kernel}");

                let mut unpacked = vec![9; width];
                kernel.unpack(&words, &mut unpacked);
                assert_eq!(unpacked, cells, "{kernel}");

                for x in 0..width {
                    let mut spoilt = cells.clone();
                    spoilt[x] |= 2 << (x % 7);
                    assert!(!kernel.pack(&spoilt, &mut words), "{kernel} at {x}");
                }
            }
        }
    }
}
