//! The measurements of a slab's rows, from which those of its quiet cells follow in every generation.

use super::step::TierStep;
use crate::base::bits::{fill_tail, word_of};
use crate::base::{Point, overlap};
use crate::step::kernel::{Brick, STEP, TIER_SLABS, fingerprint, key_after, key_at};
use crate::step::pass::tally::{GenerationTally, Scope};
use std::ops::Range;

/// Something that is added up along a row.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Population,
    Changed,
    Fingerprint,
}

/// The running totals of a slab, by quantity and then by phase. Each is of one row and the slab's rows above it.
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
        key_at(corner.plus(Point::new(self.strip.left(), self.top + row as i64)))
    }

    /// Returns the rows of the tier that are fingerprinted in a scope.
    #[inline(always)]
    pub fn fingerprinted(&self, scope: Scope) -> Range<usize> {
        self.within(&self.pass.spec.measures.fingerprinted(scope, self.rows()))
    }

    /// Measures both phases of the tier's slab of this number. `room` is the space for their plain rows.
    pub fn measure_slab(&self, slab: usize, phases: [&[Brick]; 2], room: &mut [Vec<u64>; 2]) -> SlabTotals {
        let Self { pass, strip, .. } = *self;
        let measures = &pass.spec.measures;
        let kernel = pass.spec.resources.kernel;
        let mut totals = SlabTotals::default();
        let top = self.top + (STEP * slab) as i64;
        if !pass.measures_any(&(top..top + STEP as i64)) {
            return totals;
        }
        for (bricks, rows) in phases.into_iter().zip(&mut *room) {
            rows.resize(STEP * bricks.len(), 0);
            kernel.to_rows(bricks, rows);
        }
        let [populations, changed, fingerprints] = &mut totals;
        for row in 0..STEP {
            let mut cells =
                room.each_mut().map(|rows| &mut rows[row * strip.shape.words()..][strip.own_words()]);
            for (phase, words) in cells.iter_mut().enumerate() {
                let background = self.background(phase);
                fill_tail(words, strip.own.len(), background);
                if !measures.populations.is_empty() {
                    let alive = kernel.count_ones(words);
                    populations[phase][row] =
                        if background == 0 { alive } else { 64 * words.len() as u64 - alive };
                }
                if measures.fingerprints.is_some() {
                    let key = key_after(self.key(STEP * slab + row), strip.own_words().start);
                    fingerprints[phase][row] = fingerprint(words, key, background, kernel);
                }
            }
            if measures.changes {
                let [even, odd] = cells;
                even.iter_mut().zip(odd).for_each(|(even, odd)| *even ^= *odd);
                let count = kernel.count_ones(even);
                changed.iter_mut().for_each(|rows| rows[row] = count);
            }
        }
        totals.map(|phases| phases.map(running))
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
    step: &'a TierStep<'a>,
}

impl<'a> Tallies<'a> {
    #[inline(always)]
    pub fn new(step: &'a TierStep<'a>, counts: &'a mut [GenerationTally]) -> Self {
        let entered = step.top + (step.generation + 2 * STEP) as i64;
        Self {
            totals: Default::default(),
            counts: &mut counts[..STEP],
            made: STEP..STEP * (step.height + 1),
            own: if step.pass.has_counted(entered) { 0..0 } else { step.within(&step.pass.rows()) },
            step,
        }
    }

    /// Returns whether a generation of the step is one whose cells are counted.
    #[inline(always)]
    pub fn wants_population(&self, generation: usize) -> bool {
        self.step.pass.spec.measures.counts(self.step.generation + generation + 1)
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
        for phase in 0..2 {
            let mut slabs = [&[0; STEP]; TIER_SLABS + 2];
            let mut above_slab = [0u64; TIER_SLABS + 2];
            let mut sum = 0;
            for (slab, totals) in self.totals.iter().enumerate() {
                let Some(totals) = totals else { continue };
                slabs[slab] = &totals[quantity as usize][phase];
                above_slab[slab] = sum;
                add(&mut sum, slabs[slab][STEP - 1]);
            }
            // The top margin is never counted, so every counted row has one above it.
            let through = |row: usize| above_slab[row / STEP].wrapping_add(slabs[row / STEP][row % STEP]);
            for generation in (1 - phase..STEP).step_by(2) {
                let rows = overlap(&self.counted(generation), &rows);
                if !rows.is_empty() {
                    let total = through(rows.end - 1).wrapping_sub(through(rows.start - 1));
                    add(field(&mut self.counts[generation]), total);
                }
            }
        }
    }

    /// Adds running totals to those of a slab that the step makes.
    #[inline(always)]
    pub fn correct(&mut self, quantity: Quantity, phase: usize, slab: usize, more: Brick) {
        let totals = self.totals[slab].as_mut().expect("the top margin is never made");
        totals[quantity as usize][phase].iter_mut().zip(more).for_each(|(total, more)| add(total, more));
    }
}

/// Replaces the number of each row by the sum of it and those above.
#[inline(always)]
pub(super) fn running(mut rows: Brick) -> Brick {
    (1..STEP).for_each(|row| rows[row] = rows[row].wrapping_add(rows[row - 1]));
    rows
}

/// Adds a correction, which may be below zero, to a sum.
#[inline(always)]
pub(super) fn add(sum: &mut u64, more: u64) {
    *sum = sum.wrapping_add(more);
}
