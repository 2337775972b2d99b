//! The measurements of a slab's rows, from which those of its quiet cells follow in every generation.
#![allow(clippy::needless_range_loop, reason = "the compiler vectorises plain loops over the rows of bricks")]

use super::measure::phase_of;
use super::step::TierStep;
use crate::base::bits::word_of;
use crate::base::{Point, overlap};
use crate::step::kernel::{Brick, STEP, TIER_ROWS, TIER_SLABS};
use crate::step::pass::changes::mask_of;
use crate::step::pass::tally::{GenerationTally, Scope, key_after, key_at, word_fingerprint};
use std::ops::Range;

/// Something that is added up along a row.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Population,
    Changed,
    Fingerprint,
}

/// The total of each row of a slab, by quantity and then by phase.
pub(in crate::step::pass) type SlabTotals = [[Brick; 2]; 3];

impl TierStep<'_> {
    /// Returns a word of the background in the even phase, or in the odd one.
    #[inline(always)]
    pub fn background(&self, phase: usize) -> u64 {
        word_of(self.pass.background(self.generation + phase))
    }

    /// Returns the key that is hashed with the tile's first word, in a row of the tier.
    #[inline(always)]
    pub fn key(&self, row: usize) -> u64 {
        let corner = self.pass.spec.measures.fingerprints.unwrap_or_default();
        let left = self.strip.own.start as i64 - self.strip.left_halo as i64;
        key_at(corner.plus(Point::new(left, self.top + row as i64)))
    }

    /// Returns the rows of the tier that are fingerprinted in a scope.
    #[inline(always)]
    pub fn fingerprinted(&self, scope: Scope) -> Range<usize> {
        self.within(&self.pass.spec.measures.fingerprinted(scope, self.rows()))
    }

    /// Measures both phases of the tier's slab of this number.
    #[inline(always)]
    pub fn measure_slab(&self, slab: usize, phases: [&[Brick]; 2]) -> SlabTotals {
        let measures = &self.pass.spec.measures;
        let mut totals = SlabTotals::default();
        let [populations, changed, fingerprints] = &mut totals;
        let count = |cells: u64| u64::from(cells.count_ones());
        if measures.changes {
            changed.fill(
                self.sum_by_row(|word, row, own| count((phases[0][word][row] ^ phases[1][word][row]) & own)),
            );
        }
        for (phase, bricks) in phases.into_iter().enumerate() {
            let background = self.background(phase);
            if !measures.populations.is_empty() {
                populations[phase] =
                    self.sum_by_row(|word, row, own| count((bricks[word][row] ^ background) & own));
            }
            if !overlap(&(STEP * slab..STEP * (slab + 1)), &self.fingerprinted(measures.scope)).is_empty() {
                let keys: Brick = std::array::from_fn(|row| self.key(STEP * slab + row));
                fingerprints[phase] = self.sum_by_row(|word, row, own| {
                    word_fingerprint(
                        bricks[word][row] & own | background & !own,
                        key_after(keys[row], word),
                        background,
                    )
                });
            }
        }
        totals
    }

    /// Adds up, for each row of a slab, a function of the word, the row and the mask of that word's own columns.
    #[inline(always)]
    fn sum_by_row(&self, measure: impl Fn(usize, usize, u64) -> u64) -> Brick {
        let mut sums = [0u64; STEP];
        for word in self.strip.own_words() {
            // The compiler would otherwise vectorise across bricks, rather than across the rows of one.
            let word = std::hint::black_box(word);
            let own = mask_of(&self.strip.own_columns(), 64 * word as i64);
            for row in 0..STEP {
                sums[row] = sums[row].wrapping_add(measure(word, row, own));
            }
        }
        sums
    }
}

/// The tallies that one step of one tier adds to. Rows and slabs are counted from the tier's top margin.
pub(super) struct Tallies<'a> {
    /// The totals of each slab but the top margin.
    pub totals: [Option<&'a mut SlabTotals>; TIER_SLABS + 2],
    /// The batch's tally of each generation of the step.
    pub counts: &'a mut [GenerationTally],
    /// The rows that the step makes, and those that the pass counts.
    pub made: Range<usize>,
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
        let lower = STEP - 1 - generation;
        overlap(&(self.made.start + lower..self.made.end + lower), &self.own)
    }

    /// Returns the generations in which a row is counted.
    #[inline(always)]
    pub fn generations_of(&self, row: usize) -> Range<usize> {
        let first_past = |edge: usize| (edge + STEP - 1).saturating_sub(row).min(STEP);
        if self.own.contains(&row) { first_past(self.made.start)..first_past(self.made.end) } else { 0..0 }
    }

    /// Adds to one `field` of each generation's tally what some `rows` would have if all their cells were quiet.
    #[inline(always)]
    pub fn add_quiet(
        &mut self,
        quantity: Quantity,
        rows: Range<usize>,
        field: impl Fn(&mut GenerationTally) -> &mut u64,
    ) {
        if rows.is_empty() {
            return;
        }
        // The sum of the totals above each row, by phase.
        let mut above = [[0u64; TIER_ROWS + 1]; 2];
        for phase in 0..2 {
            let mut sum = 0u64;
            for slab in 1..=self.made.end / STEP {
                let Some(totals) = &self.totals[slab] else { continue };
                for row in 0..STEP {
                    sum = sum.wrapping_add(totals[quantity as usize][phase][row]);
                    above[phase][STEP * slab + row + 1] = sum;
                }
            }
        }
        for generation in 0..STEP {
            let rows = overlap(&self.counted(generation), &rows);
            let above = &above[phase_of(generation)];
            add(field(&mut self.counts[generation]), above[rows.end].wrapping_sub(above[rows.start]));
        }
    }

    /// Returns the totals of the rows of a slab that the step makes.
    #[inline(always)]
    pub fn rows_mut(&mut self, quantity: Quantity, phase: usize, slab: usize) -> &mut Brick {
        &mut self.totals[slab].as_mut().expect("the top margin is never made")[quantity as usize][phase]
    }
}

/// Adds a correction, which may be below zero, to a sum.
#[inline(always)]
pub(super) fn add(sum: &mut u64, more: u64) {
    *sum = sum.wrapping_add(more);
}
