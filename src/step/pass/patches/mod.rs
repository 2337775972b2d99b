//! Taking a strip through a group by stepping only the patches in which something moves.
//!
//! Call a cell *quiet* if it has the state that it had two generations ago. If every cell within distance 8 is quiet,
//! the cell will have its present state eight generations from now, under any rule, so it need not be stepped. A
//! group therefore goes in *steps* of eight generations, and marks in [`changes`] the squares of 8×8 cells that are
//! not quiet. The next step covers those squares and their neighbours with *patches* of 48×48 cells, and touches
//! nothing else.
//!
//! The rows stay where they are, in a [`ring`] of *slabs* of eight rows. A few slabs enter at a time, and each step
//! works one slab higher than the step before, so the ring is a staircase in time. The numbers are the steps that a
//! slab has taken:
//!
//! ```text
//!            steps before   step 0    step 1    step 2    steps after
//! slab n-4        3                             seen           3
//! slab n-3        2                   seen      made           3        leaves
//! slab n-2        1         seen      made      made           3        leaves
//! slab n-1        0         made      made      seen           2
//! slab n        enters      made      seen                     1
//! slab n+1      enters      seen                               0
//! ```
//!
//! The top slab that a step sees has taken that step already. So the step keeps the XOR that restores the slab's old
//! cells.
//!
//! - [`transfer`] takes slabs in and out.
//! - [`step`] is one step of one row of patches, and [`measure`] counts its generations with a [`gauge`].
//! - [`switch`] decides when to sweep instead, and moves the window from one form to the other.

mod changes;
mod gauge;
mod measure;
pub(super) mod ring;
mod step;
pub(super) mod switch;
mod transfer;

use super::ports::{StripInput, StripOutput};
use super::stages::Group;
use crate::base::overlap;
use crate::step::kernel::{Brick, STEP};
use changes::ChangedSquares;
use gauge::Gauge;
use measure::{Corrections, Measuring, SlabTotals};
use ring::{OWN_SLABS, Places, SlabRing, most_undo_bytes, patches_across, ring_slabs, ring_words};
use std::ops::Range;
use step::{PatchBuffers, RowOfPatches, Undo, trim};

/// A thread's working memory.
#[derive(Default)]
pub(super) struct PatchMemory {
    patches: Box<PatchBuffers>,
    corrections: Box<Corrections>,
    /// Plain rows on their way into a ring or out of it.
    rows: Vec<u64>,
}

/// The state of one strip of one group, beside the ring in its window.
pub(super) struct Patches {
    steps: usize,
    /// The changed squares of each slab in the ring.
    changes: ChangedSquares,
    /// For each step: the old change bits of its top slab, and the XOR that restores that slab's old cells.
    changes_above: ChangedSquares,
    undo: Vec<Undo>,
    /// The counts of each slab in the ring. It is empty unless the pass is measured.
    totals: Vec<SlabTotals>,
    /// Whether empty space may be taken to be quiet, so that only squares with live cells need be marked as rows
    /// enter.
    is_empty_quiet: bool,
}

/// The number of patches that were stepped, and the number that would have covered the same rows.
#[derive(Clone, Copy, Default)]
pub(super) struct PatchCount {
    stepped: usize,
    possible: usize,
}

impl Patches {
    /// Starts stepping patches. If the group `has_rows` from earlier batches, all their cells are taken to be moving.
    fn new(group: &Group<'_>, has_rows: bool) -> Self {
        let pass = group.pass;
        let steps = group.stages.len() / STEP;
        let words = group.strip.shape.words();
        let measured_slabs = if pass.spec.measures.sees_stages() { ring_slabs(steps) } else { 0 };
        Self {
            steps,
            changes: ChangedSquares::new(ring_slabs(steps), words, has_rows),
            changes_above: ChangedSquares::new(steps, words, has_rows),
            undo: vec![Vec::new(); steps],
            totals: vec![SlabTotals::default(); measured_slabs],
            // Only group 0 may assume that, since later groups inherit a change map.
            is_empty_quiet: group.stages.start == 0
                && !pass.spec.rule.has_b0()
                && !pass.outside(0)
                && !pass.outside(1),
        }
    }

    /// Returns the place in the ring of the slab that starts at the board's row `y`.
    #[inline(always)]
    fn place(&self, y: i64) -> usize {
        y.div_euclid(STEP as i64).rem_euclid(ring_slabs(self.steps) as i64) as usize
    }

    /// Returns the ring, which lies at the start of the window. The stages after the last step have the end.
    fn ring<'w>(&self, window: &'w mut [u64], words: usize) -> SlabRing<'w> {
        self.rings(window, words).0
    }

    /// Returns the ring of the even phase and, if the pass is measured, that of the odd phase. The odd ring is valid
    /// only in quiet squares. Elsewhere it may hold anything, as long as the totals agree with it.
    #[inline(always)]
    fn rings<'w>(&self, window: &'w mut [u64], words: usize) -> (SlabRing<'w>, Option<SlabRing<'w>>) {
        let length = ring_words(self.steps, words);
        let (even, rest) = window.split_at_mut(length);
        let odd = if self.totals.is_empty() { None } else { Some(SlabRing::new(&mut rest[..length], words)) };
        (SlabRing::new(even, words), odd)
    }

    /// Returns whether the data for undoing steps has outgrown the memory that the layout allows for it.
    fn has_outgrown(&self, words: usize) -> bool {
        let kept: usize = self.undo.iter().map(|undo| size_of::<(usize, Brick)>() * undo.capacity()).sum();
        kept > most_undo_bytes(self.steps, words)
    }

    /// Takes the batch through the group.
    fn advance(
        &mut self,
        group: &mut Group<'_>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        skipping: &mut PatchMemory,
    ) -> PatchCount {
        let batch = group.batch.clone();
        let pass = group.pass;
        let mut count = PatchCount::default();
        let mut stepped = 0;
        skipping.rows.resize(STEP * group.strip.shape.words(), 0);
        for top in batch.clone().step_by(STEP * OWN_SLABS) {
            let rows = top..batch.end.min(top + (STEP * OWN_SLABS) as i64);
            for top in rows.clone().step_by(STEP) {
                self.take_in(group, top, input, &mut skipping.rows);
            }
            pass.spec.resources.kernel.vectorise(
                #[inline(always)]
                || {
                    for step in 0..self.steps {
                        let patches = self.step(group, &rows, step, skipping);
                        stepped += patches;
                        // A first step may only be finding out what moves.
                        let generation = group.stages.start + STEP * step;
                        let arriving = rows.start - generation as i64..rows.end - generation as i64;
                        let is_needed = !overlap(&arriving, &pass.needed_rows(generation)).is_empty();
                        if step > 0 && is_needed {
                            count.stepped += patches;
                            count.possible += patches_across(group.strip.shape.words());
                        }
                    }
                },
            );
            for top in rows.step_by(STEP) {
                self.give_out(group, top, output, &mut skipping.rows);
            }
        }
        group.buffers.effort.words_stepped += (stepped * 64 * STEP) as u64;
        count
    }

    /// Takes the rows that entered the pass as `rows` through one step, and returns the number of patches.
    #[inline(always)]
    fn step(
        &mut self,
        group: &mut Group<'_>,
        rows: &Range<i64>,
        step: usize,
        buffers: &mut PatchMemory,
    ) -> usize {
        let Group { pass, strip, .. } = *group;
        let words = strip.shape.words();
        let generation = group.stages.start + STEP * step;
        let top = rows.start - (generation + 2 * STEP) as i64;
        let slabs = (rows.end - rows.start) as usize / STEP;
        let mut places: Places = [self.place(top); OWN_SLABS + 2];
        for slab in 1..places.len() {
            places[slab] =
                if places[slab - 1] + 1 == ring_slabs(self.steps) { 0 } else { places[slab - 1] + 1 };
        }
        let is_moving = self.gather_changes(step, &places[1..slabs + 2], &mut buffers.patches.moving);
        let is_measured = pass.spec.measures.sees_any(top..top + 64);
        if !is_moving && !is_measured {
            self.undo[step].clear();
            trim(&mut self.undo[step]);
            return 0;
        }

        let (mut ring, odd) = self.rings(group.window, words);
        let counted = |later: usize| {
            let own = pass.own_rows(generation + later + 1, rows);
            if own.is_empty() { 0..0 } else { (own.start - top) as usize..(own.end - top) as usize }
        };
        let mut measuring = odd.filter(|_| is_measured).map(|odd| Measuring {
            gauges: Gauge::of_phases(pass, strip),
            odd,
            places: &places,
            top,
            corrections: &mut buffers.corrections,
        });
        let generations_left = group.stages.end - generation - STEP;
        let row = RowOfPatches { pass, strip, generation, generations_left, places: &places, top, slabs };
        let undo = &mut self.undo[step];
        undo.iter().for_each(|(word, cells)| ring.flip(places[0], *word, cells));
        let patches = row.step(&ring, &mut self.changes, measuring.as_mut(), &mut buffers.patches);
        undo.drain(..).for_each(|(word, cells)| ring.flip(places[0], word, &cells));
        row.store(&mut ring, measuring.as_mut().map(|measuring| &mut measuring.odd), undo, &buffers.patches);
        trim(undo);
        if let Some(mut measuring) = measuring {
            let counts = &mut group.buffers.counts[STEP * step + 1..][..STEP];
            measuring.finish(slabs, std::array::from_fn(counted), &mut self.totals, counts);
        }
        patches
    }

    /// Collects in `moving` the changes of all the slabs that a step sees, and returns whether there are any.
    /// `places` lists those slabs, but for the top one. The changes of the slabs that the step makes are cleared.
    #[inline(always)]
    fn gather_changes(&mut self, step: usize, places: &[usize], moving: &mut Vec<u64>) -> bool {
        moving.clear();
        moving.extend_from_slice(self.changes_above.row(step));
        for place in places {
            moving.iter_mut().zip(self.changes.row(*place)).for_each(|(any, changed)| *any |= changed);
        }
        let is_moving = moving.iter().fold(0, |any, word| any | word) != 0;
        if is_moving {
            let made = &places[..places.len() - 1];
            self.changes_above.row_mut(step).copy_from_slice(self.changes.row(made[made.len() - 1]));
            made.iter().for_each(|place| self.changes.row_mut(*place).fill(0));
        }
        is_moving
    }
}
