//! Counting and fingerprinting the boards of a plain packing.

use super::SlicedBoards;
use super::packing::Packing;
use crate::step::kernel::fingerprint::word_fingerprints;
use crate::step::kernel::simd::{LINE_WORDS, SimdOp, Vector};

/// A number for each board of a plain packing.
pub(crate) type ByBoard = [u64; LINE_WORDS];

#[derive(Clone, Copy)]
enum Measure {
    Population,
    Changes,
    Fingerprint,
}

impl SlicedBoards {
    pub fn populations(&self) -> ByBoard {
        self.measure(Measure::Population, self.words())
    }

    /// Returns the numbers of cells that the last step changed.
    pub fn changes(&self) -> ByBoard {
        self.measure(Measure::Changes, self.before.all())
    }

    /// Returns the same fingerprints as a pass does.
    pub fn fingerprints(&self) -> ByBoard {
        self.measure(Measure::Fingerprint, self.keys())
    }

    fn measure(&self, measure: Measure, other: &[u64]) -> ByBoard {
        let packing = &self.packing;
        debug_assert!(packing.is_plain());
        packing.kernel.run_counting_bits(Measuring {
            packing,
            measure,
            cells: self.words(),
            own: self.own_bits(),
            other,
        })
    }
}

struct Measuring<'a> {
    packing: &'a Packing,
    measure: Measure,
    cells: &'a [u64],
    own: &'a [u64],
    /// The sheet that the measure needs beside the cells: the generation before, or the keys.
    other: &'a [u64],
}

impl SimdOp for Measuring<'_> {
    type Output = ByBoard;

    #[inline(always)]
    fn run<V: Vector>(self) -> ByBoard {
        let Packing { panels, rows, bands, .. } = *self.packing;
        let stride = self.packing.stride();
        let end = (rows + 1) * stride;
        let cells = &bytemuck::cast_slice::<u64, V>(self.cells)[..end];
        let own = &bytemuck::cast_slice::<u64, V>(self.own)[..end];
        let other = &bytemuck::cast_slice::<u64, V>(self.other)[..end];
        let mut total = V::splat(0);
        for panel in 0..panels {
            let mut at = stride + self.packing.first_of(panel);
            while at < end {
                total = total.add(match self.measure {
                    Measure::Population => cells[at].and(own[at]).count_ones(),
                    Measure::Changes => cells[at].xor(other[at]).and(own[at]).count_ones(),
                    Measure::Fingerprint => word_fingerprints(cells[at].and(own[at]), other[at]),
                });
                at += stride;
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
