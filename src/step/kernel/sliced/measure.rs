//! Counting and fingerprinting the boards of a plain packing.

use super::SlicedBoards;
use super::packing::Packing;
use crate::step::kernel::fingerprint::word_fingerprint;
use crate::step::kernel::simd::{LINE_WORDS, SimdOp, Vector};

/// A number for each board of a plain packing.
pub(crate) type ByBoard = [u64; LINE_WORDS];

impl SlicedBoards {
    pub fn populations(&self) -> ByBoard {
        self.sum(
            self.words(),
            #[inline(always)]
            |cells, own, _| (cells & own).count_ones().into(),
        )
    }

    /// Returns the numbers of cells that the last step changed.
    pub fn changes(&self) -> ByBoard {
        self.sum(
            self.before.all(),
            #[inline(always)]
            |cells, own, before| ((cells ^ before) & own).count_ones().into(),
        )
    }

    /// Returns the same fingerprints as a pass does.
    pub fn fingerprints(&self) -> ByBoard {
        self.sum(
            self.keys(),
            #[inline(always)]
            |cells, own, key| word_fingerprint(cells & own, key, 0),
        )
    }

    /// Adds up `term` over each board's words. It is given a word of cells, that word's own bits, and the word at the
    /// same place in `other`.
    #[inline(always)]
    fn sum(&self, other: &[u64], term: impl Fn(u64, u64, u64) -> u64) -> ByBoard {
        let packing = &self.packing;
        debug_assert!(packing.is_plain());
        let sheets = [self.words(), self.own_bits(), other];
        packing.kernel.run_counting_bits(SumOfWords { packing, sheets, term })
    }
}

struct SumOfWords<'a, F> {
    packing: &'a Packing,
    sheets: [&'a [u64]; 3],
    term: F,
}

impl<F: Fn(u64, u64, u64) -> u64> SimdOp for SumOfWords<'_, F> {
    type Output = ByBoard;

    #[inline(always)]
    fn run<V: Vector>(self) -> ByBoard {
        let Packing { panels, rows, bands, .. } = *self.packing;
        let stride = self.packing.stride();
        let end = (rows + 1) * stride;
        let [cells, own, other] = self.sheets.map(|sheet| &bytemuck::cast_slice::<u64, V>(sheet)[..end]);
        let mut total = V::splat(0);
        for panel in 0..panels {
            for at in (stride + 3 * panel + 1..end).step_by(stride) {
                let mut terms = [0; LINE_WORDS];
                for (word, term) in terms.iter_mut().enumerate().take(V::WORDS) {
                    *term =
                        (self.term)(cells[at].words()[word], own[at].words()[word], other[at].words()[word]);
                }
                total = total.add(V::load(&terms));
            }
        }
        let mut sums = [0; LINE_WORDS];
        match bands {
            1 => total.store(&mut sums),
            _ => sums[0] = total.words().iter().fold(0, |sum, word| word.wrapping_add(sum)),
        }
        sums
    }
}
