//! Populations and fingerprints of generations in which most cells are not stepped.
//!
//! Quiet cells alternate between two *phases*: the even one, which the ring holds, and the odd one of the generation
//! before. Each row's total in each phase is kept. A generation's tally is then the sum of its phase's totals,
//! corrected wherever a patch differs from that phase.
#![allow(
    clippy::needless_range_loop,
    reason = "the compiler vectorises plain loops over the rows of patches"
)]

use super::changes::mask_of;
use super::gauge::Gauge;
use crate::step::kernel::{Patch, STEP};
use crate::step::pass::patches::ring::{Places, SlabRing, difference_of};
use crate::step::pass::tally::{GenerationTally, key_after};
use std::ops::Range;

/// A slab's tallies, by phase and by row.
pub(super) type SlabTotals = [[GenerationTally; STEP]; 2];

/// The measuring of one step of one row of patches. Rows are numbered as in a patch.
pub(super) struct Measuring<'a> {
    pub gauges: [Gauge<'a>; 2],
    pub odd: SlabRing<'a>,
    pub places: &'a Places,
    /// The board's row that is a patch's row 0.
    pub top: i64,
    pub corrections: &'a mut Corrections,
}

/// The amount by which each row's tally differs from that of its phase, for each generation of a step. All are zero
/// between steps.
#[derive(Default)]
pub(super) struct Corrections {
    populations: [Patch; STEP],
    changes: [Patch; STEP],
    fingerprints: [Patch; STEP],
    are_used: bool,
    /// The cells that differ from their phase in two neighbouring words, indexed by the parity of the word's number
    /// and then by generation. They wait here because a fingerprint is of a whole word, which two patches may share.
    pending: [[Patch; STEP]; 2],
    is_pending: [bool; 2],
    first_pending: usize,
}

/// Returns the phase of a generation of a step, where 0 is even. The first generation that a step makes is odd.
fn phase_of(generation: usize) -> usize {
    1 - generation % 2
}

impl Measuring<'_> {
    /// Records a patch that has been stepped, and returns the XOR that brings the odd phase up to date. Patches must
    /// come from left to right, before `even` is changed.
    #[inline(always)]
    pub fn add_patch(
        &mut self,
        even: &SlabRing<'_>,
        byte: usize,
        own: u64,
        cells: &Patch,
        history: &[Patch; STEP],
    ) -> Patch {
        let mut odd = Patch::EMPTY;
        self.odd.load(self.places, byte, &mut odd);
        let phases = [cells, &odd];
        let counted = own & mask_of(&self.gauges[0].strip.own_columns(), 8 * byte as i64 - 8);
        self.corrections.are_used = true;
        for (phase, before) in phases.into_iter().enumerate() {
            let background = self.gauges[phase].background;
            let mut populations = Patch::EMPTY;
            for row in STEP..64 {
                populations.0[row] = ((before.0[row] ^ background) & counted).count_ones().into();
            }
            for generation in (1 - phase..STEP).step_by(2) {
                let corrections = &mut self.corrections.populations[generation].0;
                for row in STEP..64 {
                    let population =
                        u64::from(((history[generation].0[row] ^ background) & counted).count_ones());
                    corrections[row] =
                        corrections[row].wrapping_add(population).wrapping_sub(populations.0[row]);
                }
            }
        }
        if self.gauges[0].measures.changes {
            self.add_changes(counted, phases, history);
        }
        if self.gauges[0].measures.fingerprints_any(self.top..self.top + 64) {
            self.flush_below(even, byte / 8);
            self.add_pending(byte, counted, phases, history);
        }
        difference_of(&history[STEP - 2], &odd, own)
    }

    /// Records the cells of a patch that change in each generation. Of quiet cells, those change that differ between
    /// the phases.
    #[inline(always)]
    fn add_changes(&mut self, counted: u64, [even, odd]: [&Patch; 2], history: &[Patch; STEP]) {
        let count = |a: &Patch, b: &Patch| {
            let mut changed = difference_of(a, b, counted);
            for row in 0..64 {
                changed.0[row] = changed.0[row].count_ones().into();
            }
            changed
        };
        let quiet = count(even, odd);
        let mut before = even;
        for (corrections, after) in self.corrections.changes.iter_mut().zip(history) {
            let changed = count(before, after);
            for row in STEP..64 {
                corrections.0[row] =
                    corrections.0[row].wrapping_add(changed.0[row]).wrapping_sub(quiet.0[row]);
            }
            before = after;
        }
    }

    #[inline(always)]
    fn add_pending(&mut self, byte: usize, counted: u64, phases: [&Patch; 2], history: &[Patch; STEP]) {
        let Corrections { pending, is_pending, .. } = &mut *self.corrections;
        let shift = 8 * (byte % 8);
        // The patch's own columns start in one word, and may end in the next.
        for (word, [down, up]) in (byte / 8..).zip([[8, shift], [72 - shift, 0]]) {
            if down >= 64 || counted >> down == 0 {
                continue;
            }
            is_pending[word % 2] = true;
            for (generation, pending) in pending[word % 2].iter_mut().enumerate() {
                let before = phases[phase_of(generation)];
                for row in STEP..64 {
                    pending.0[row] ^= ((history[generation].0[row] ^ before.0[row]) & counted) >> down << up;
                }
            }
        }
    }

    /// Fingerprints the pending words that lie before the word `end`.
    #[inline(always)]
    pub fn flush_below(&mut self, even: &SlabRing<'_>, end: usize) {
        let first = std::mem::replace(&mut self.corrections.first_pending, end);
        for word in first..end.min(first.saturating_add(2)) {
            if std::mem::take(&mut self.corrections.is_pending[word % 2]) {
                self.flush(even, word);
            }
        }
    }

    #[inline(always)]
    fn flush(&mut self, even: &SlabRing<'_>, word: usize) {
        let Corrections { pending, fingerprints, .. } = &mut *self.corrections;
        let own = mask_of(&self.gauges[0].strip.own_columns(), 64 * word as i64);
        let keys: [u64; 64] = self.gauges[0].keys(self.top);
        for (phase, ring) in [even, &self.odd].into_iter().enumerate() {
            let gauge = &self.gauges[phase];
            let mut cells = Patch::EMPTY;
            cells
                .bricks_mut()
                .iter_mut()
                .zip(self.places)
                .for_each(|(brick, place)| *brick = ring.slab(*place)[word]);
            let mut before = Patch::EMPTY;
            for row in STEP..64 {
                before.0[row] = gauge.fingerprint(cells.0[row], own, key_after(keys[row], word));
            }
            for generation in (1 - phase..STEP).step_by(2) {
                let difference = &mut pending[word % 2][generation].0;
                let corrections = &mut fingerprints[generation].0;
                for row in STEP..64 {
                    let after = gauge.fingerprint(
                        cells.0[row] ^ std::mem::take(&mut difference[row]),
                        own,
                        key_after(keys[row], word),
                    );
                    corrections[row] = corrections[row].wrapping_add(after).wrapping_sub(before.0[row]);
                }
            }
        }
    }

    /// Adds to each generation's entry in `counts` the tally of its `counted` rows, and updates the totals of the
    /// slabs that the step has made.
    #[inline(always)]
    pub fn finish(
        &mut self,
        slabs: usize,
        counted: [Range<usize>; STEP],
        totals: &mut [SlabTotals],
        counts: &mut [GenerationTally],
    ) {
        let mut above = [[GenerationTally::default(); 65]; 2];
        for (phase, above) in above.iter_mut().enumerate() {
            let mut sum = GenerationTally::default();
            for (slab, place) in self.places.iter().enumerate().skip(1) {
                for (row, total) in (STEP * slab..).zip(totals[*place][phase]) {
                    sum.add(total);
                    above[row + 1] = sum;
                }
            }
        }
        for (generation, (rows, count)) in counted.iter().zip(&mut *counts).enumerate() {
            let above = &above[phase_of(generation)];
            count.add(above[rows.end].minus(above[rows.start]));
        }

        if !std::mem::take(&mut self.corrections.are_used) {
            return;
        }
        if self.gauges[0].measures.changes {
            self.finish_changes(slabs, &counted, totals, counts);
        }
        let Corrections { populations, fingerprints, .. } = &mut *self.corrections;
        let is_fingerprinted = self.gauges[0].measures.fingerprints_any(self.top..self.top + 64);
        for (generation, (rows, count)) in counted.into_iter().zip(counts).enumerate() {
            let correction = |row: usize| {
                self.gauges[0].measures.of_row(
                    self.top + row as i64,
                    populations[generation].0[row],
                    fingerprints[generation].0[row],
                )
            };
            if is_fingerprinted {
                rows.for_each(|row| count.add(correction(row)));
            } else {
                let population =
                    populations[generation].0[rows].iter().fold(0u64, |sum, more| sum.wrapping_add(*more));
                count.add(GenerationTally { population, ..GenerationTally::default() });
            }
            if generation >= STEP - 2 {
                for row in STEP..STEP * (slabs + 1) {
                    totals[self.places[row / STEP]][phase_of(generation)][row % STEP].add(correction(row));
                }
            }
        }
        *populations = [Patch::EMPTY; STEP];
        if is_fingerprinted {
            *fingerprints = [Patch::EMPTY; STEP];
        }
    }

    /// Does what [`finish`](Self::finish) does for the counts of changed cells, whose totals are the same in both
    /// phases.
    #[inline(always)]
    fn finish_changes(
        &mut self,
        slabs: usize,
        counted: &[Range<usize>; STEP],
        totals: &mut [SlabTotals],
        counts: &mut [GenerationTally],
    ) {
        let changes = &mut self.corrections.changes;
        for ((rows, count), corrections) in counted.iter().zip(counts).zip(&*changes) {
            count.changed =
                corrections.0[rows.clone()].iter().fold(count.changed, |sum, more| sum.wrapping_add(*more));
        }
        for row in STEP..STEP * (slabs + 1) {
            for phase in &mut totals[self.places[row / STEP]] {
                let total = &mut phase[row % STEP].changed;
                *total = total.wrapping_add(changes[STEP - 1].0[row]);
            }
        }
        *changes = [Patch::EMPTY; STEP];
    }
}
