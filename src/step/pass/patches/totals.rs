//! The measurements of a slab's rows, from which those of its quiet cells follow in every generation.
#![allow(clippy::needless_range_loop, reason = "the compiler vectorises plain loops over the rows of bricks")]

use super::step::TierStep;
use crate::base::Point;
use crate::base::bits::word_of;
use crate::step::kernel::{Brick, STEP, TIER_SLABS};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::{GenerationTally, Scope, key_after, key_at, word_fingerprint};
use std::ops::Range;

/// The tally of each row of a slab, and of all eight, in the even phase and then in the odd one.
#[derive(Default)]
pub(in crate::step::pass) struct SlabTotals {
    rows: [[GenerationTally; STEP]; 2],
    sums: [GenerationTally; 2],
}

impl TierStep<'_> {
    /// Returns a word of the background in the even phase, or in the odd one.
    #[inline(always)]
    pub fn background(&self, phase: usize) -> u64 {
        word_of(self.pass.background(self.generation + phase))
    }

    /// Returns the key that is hashed with the tile's first word, in the board's row `y`.
    #[inline(always)]
    pub fn key(&self, y: i64) -> u64 {
        let corner = self.pass.spec.measures.fingerprints.unwrap_or_default();
        key_at(corner.plus(Point::new(self.strip.own.start as i64 - self.strip.left_halo as i64, y)))
    }

    /// Returns the rows of the tier that are fingerprinted in a scope.
    #[inline(always)]
    pub fn fingerprinted(&self, scope: Scope) -> Range<usize> {
        self.within(&self.pass.spec.measures.fingerprinted(scope, self.rows()))
    }

    /// Measures both phases of the slab that starts at the board's row `y`.
    #[inline(always)]
    pub fn measure_slab(&self, phases: [&[Brick]; 2], y: i64) -> SlabTotals {
        let measures = &self.pass.spec.measures;
        let mut totals = SlabTotals::default();
        let mut changed = [0; STEP];
        if measures.changes {
            changed = self.sum_by_row(|word, row, own| {
                ((phases[0][word][row] ^ phases[1][word][row]) & own).count_ones().into()
            });
        }
        for (phase, bricks) in phases.into_iter().enumerate() {
            let background = self.background(phase);
            let mut populations = [0; STEP];
            if !measures.populations.is_empty() {
                populations = self.sum_by_row(|word, row, own| {
                    ((bricks[word][row] ^ background) & own).count_ones().into()
                });
            }
            let mut fingerprints = [0; STEP];
            if measures.fingerprints_any(y..y + STEP as i64) {
                let keys: Brick = std::array::from_fn(|row| self.key(y + row as i64));
                fingerprints = self.sum_by_row(|word, row, own| {
                    word_fingerprint(
                        bricks[word][row] & own | background & !own,
                        key_after(keys[row], word),
                        background,
                    )
                });
            }
            for row in 0..STEP {
                let tally = measures.of_row(y + row as i64, fingerprints[row]);
                totals.rows[phase][row] =
                    GenerationTally { population: populations[row], changed: changed[row], ..tally };
                totals.sums[phase].add(totals.rows[phase][row]);
            }
        }
        totals
    }

    /// Adds up, for each row of a slab, a function of the word, the row and the mask of that word's own columns.
    #[inline(always)]
    fn sum_by_row(&self, measure: impl Fn(usize, usize, u64) -> u64) -> Brick {
        let mut sums = [0u64; STEP];
        for word in self.strip.own_words() {
            let own = mask_of(&self.strip.own_columns(), 64 * word as i64);
            for row in 0..STEP {
                sums[row] = sums[row].wrapping_add(measure(word, row, own));
            }
        }
        sums
    }
}

/// One of the numbers in a tally.
pub(super) trait Field: Fn(&mut GenerationTally) -> &mut u64 + Copy {
    #[inline(always)]
    fn add(self, tally: &mut GenerationTally, more: u64) {
        *self(tally) = self(tally).wrapping_add(more);
    }
}

impl<F: Fn(&mut GenerationTally) -> &mut u64 + Copy> Field for F {}

/// The tallies that one step of one tier adds to. Rows and slabs are counted from the tier's top margin.
pub(super) struct Tallies<'a> {
    /// The totals of each slab but the top margin.
    pub totals: [Option<&'a mut SlabTotals>; TIER_SLABS + 2],
    /// The batch's tally of each generation of the step.
    counts: &'a mut [GenerationTally],
    /// The rows that the step makes, and those that the pass counts.
    made: Range<usize>,
    own: Range<usize>,
}

impl<'a> Tallies<'a> {
    #[inline(always)]
    pub fn new(step: &TierStep<'_>, counts: &'a mut [GenerationTally]) -> Self {
        let entered = step.top + (step.generation + 2 * STEP) as i64;
        Self {
            totals: Default::default(),
            counts: &mut counts[..STEP],
            made: STEP..STEP * (step.height + 1),
            own: if step.pass.has_counted(entered) { 0..0 } else { step.within(&step.pass.rows()) },
        }
    }

    /// Returns the rows that are counted in a generation. They are those that a sweep would count, so that either can
    /// follow the other: one row lower than the rows that are made, for each generation that is still to come.
    #[inline(always)]
    pub fn counted(&self, generation: usize) -> Range<usize> {
        let lowered = |row: usize| (row + STEP - 1 - generation).max(self.own.start).min(self.own.end);
        lowered(self.made.start)..lowered(self.made.end)
    }

    /// Adds to each generation's tally what it would be if every cell were quiet.
    #[inline(always)]
    pub fn add_quiet(&mut self) {
        for phase in 0..2 {
            let mut sum = GenerationTally::default();
            let mut summed = self.counted(STEP - 1);
            summed.end = summed.start;
            for generation in (1 - phase..STEP).step_by(2).rev() {
                let rows = self.counted(generation);
                sum.add(self.sum(phase, summed.end..rows.end));
                sum.subtract(self.sum(phase, summed.start..rows.start));
                self.counts[generation].add(sum);
                summed = rows;
            }
        }
    }

    /// Adds up the totals of some rows in one phase.
    #[inline(always)]
    fn sum(&self, phase: usize, mut rows: Range<usize>) -> GenerationTally {
        let mut sum = GenerationTally::default();
        while !rows.is_empty() {
            let totals = self.totals[rows.start / STEP].as_ref().expect("the top margin is never counted");
            let is_whole = rows.start.is_multiple_of(STEP) && rows.len() >= STEP;
            sum.add(if is_whole { totals.sums[phase] } else { totals.rows[phase][rows.start % STEP] });
            rows.start += if is_whole { STEP } else { 1 };
        }
        sum
    }

    /// Corrects the counts of the four generations of a phase.
    #[inline(always)]
    pub fn correct_counts(&mut self, field: impl Field, phase: usize, more: [u64; STEP / 2]) {
        for (index, more) in more.into_iter().enumerate() {
            field.add(&mut self.counts[2 * index + 1 - phase], more);
        }
    }

    /// Corrects the totals of a slab whose rows will have `more` in a phase from now on.
    #[inline(always)]
    pub fn correct_slab(&mut self, field: impl Field, phase: usize, slab: usize, more: Brick) {
        let totals = self.totals[slab].as_mut().expect("the top margin is never made");
        totals.rows[phase].iter_mut().zip(more).for_each(|(total, more)| field.add(total, more));
        field.add(&mut totals.sums[phase], more.into_iter().fold(0, u64::wrapping_add));
    }

    /// Corrects the counts and the totals for a row that has `more` in each generation than in its phase.
    #[inline(always)]
    pub fn correct_row(&mut self, field: impl Field, row: usize, more: [u64; STEP]) {
        if self.own.contains(&row) {
            let first_beyond = |edge: usize| (edge + STEP - 1).saturating_sub(row).min(STEP);
            for generation in first_beyond(self.made.start)..first_beyond(self.made.end) {
                field.add(&mut self.counts[generation], more[generation]);
            }
        }
        if self.made.contains(&row) {
            let totals = self.totals[row / STEP].as_mut().expect("the top margin is never made");
            for phase in 0..2 {
                field.add(&mut totals.rows[phase][row % STEP], more[STEP - 1 - phase]);
                field.add(&mut totals.sums[phase], more[STEP - 1 - phase]);
            }
        }
    }
}
