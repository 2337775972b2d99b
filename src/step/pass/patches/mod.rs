//! Taking a strip through a group by stepping only the patches in which something moves.
//!
//! A cell that equals itself of two generations before, as do all within eight of it, will be the same eight
//! generations on. That holds under any rule. So a group goes in *steps* of eight generations, and notes in
//! [`changes`] the squares in which cells differed. The next step covers those and their neighbours with patches, and
//! touches nothing else.
//!
//! The rows stay where they are, in a [`plane`](super::plane). A few slabs enter at a time, and each step works one
//! slab higher than the one before, so between them the plane is a staircase in time:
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
//! The top slab that a step sees has taken that step already, so the cells which that inverted are kept, to undo it.
//!
//! - [`transfer`] takes slabs in and out.
//! - [`step`] is one step of one row of patches, and [`measure`] counts its generations with a [`gauge`].
//! - [`switch`] decides when to sweep instead, and moves the window from one form to the other.

mod changes;
mod gauge;
mod measure;
pub(super) mod plane;
mod step;
pub(super) mod switch;
mod transfer;

use super::ports::{StripInput, StripOutput};
use super::stages::{Stages, TileBuffers};
use super::tally::GenerationTally;
use crate::base::geometry::overlap;
use crate::step::kernel::{Brick, STEP};
use changes::Changes;
use gauge::Gauge;
use measure::{Corrections, Measuring, Totals};
use plane::{OWN_SLABS, Places, Plane, most_undo_bytes, patches_across, plane_words, ring_slabs};
use std::ops::Range;
use step::{PatchBuffers, RowOfPatches, Undo, trim};

/// A thread's working memory.
#[derive(Default)]
pub(super) struct SkippingBuffers {
    patches: Box<PatchBuffers>,
    corrections: Box<Corrections>,
    /// Plain rows on their way into a plane or out of it.
    rows: Vec<u64>,
}

/// The state of one strip of one group, beside the plane in its window.
pub(super) struct Patches {
    steps: usize,
    /// For each place in the ring.
    changes: Changes,
    /// For each step, those of its top slab before it took the step, and the cells that it then inverted.
    changes_above: Changes,
    undo: Vec<Undo>,
    /// For each place in the ring, if the pass is measured.
    totals: Vec<Totals>,
    /// Whether a group that has no knowledge of its rows may take it that only live cells move.
    is_empty_quiet: bool,
}

/// The patches that were stepped, and the number that would have covered the same rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    stepped: usize,
    possible: usize,
}

impl Patches {
    /// The rows that the group has had already, if it has any, are taken to be moving.
    fn new(group: &Stages<'_>, has_rows: bool) -> Self {
        let pass = group.pass;
        let steps = group.stages.len() / STEP;
        let words = group.strip.shape.words();
        Self {
            steps,
            changes: Changes::new(ring_slabs(steps), words, has_rows),
            changes_above: Changes::new(steps, words, has_rows),
            undo: vec![Vec::new(); steps],
            totals: vec![
                Totals::default();
                if pass.spec.measures.sees_stages() { ring_slabs(steps) } else { 0 }
            ],
            // That cannot be mixed with knowledge of what has changed, which only the first group never has.
            is_empty_quiet: group.stages.start == 0
                && !pass.spec.rule.has_b0()
                && !pass.outside(0)
                && !pass.outside(1),
        }
    }

    /// The place in the ring of the slab that starts at a row of the board.
    #[inline(always)]
    fn place(&self, y: i64) -> usize {
        y.div_euclid(STEP as i64).rem_euclid(ring_slabs(self.steps) as i64) as usize
    }

    /// The part of a window that holds the plane. The stages after the last step have the end.
    fn plane<'w>(&self, window: &'w mut [u64], words: usize) -> Plane<'w> {
        self.planes(window, words).0
    }

    /// That, and after it the plane of the odd phase, if the pass is measured. Where cells have changed that may hold
    /// anything, as long as the totals agree.
    #[inline(always)]
    fn planes<'w>(&self, window: &'w mut [u64], words: usize) -> (Plane<'w>, Option<Plane<'w>>) {
        let length = plane_words(self.steps, words);
        let (even, rest) = window.split_at_mut(length);
        let odd = if self.totals.is_empty() { None } else { Some(Plane::new(&mut rest[..length], words)) };
        (Plane::new(even, words), odd)
    }

    /// Whether it keeps more to undo its steps than the layout allows for.
    fn has_outgrown(&self, words: usize) -> bool {
        let kept: usize = self.undo.iter().map(|undo| size_of::<(usize, Brick)>() * undo.capacity()).sum();
        kept > most_undo_bytes(self.steps, words)
    }

    /// Takes the rows that entered the pass as `batch` through the group.
    fn advance(
        &mut self,
        group: &mut Stages<'_>,
        batch: Range<i64>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
        skipping: &mut SkippingBuffers,
    ) -> Activity {
        let pass = group.pass;
        let mut activity = Activity::default();
        let mut stepped = 0;
        skipping.rows.resize(STEP * group.strip.shape.words(), 0);
        for top in batch.clone().step_by(STEP * OWN_SLABS) {
            let rows = top..batch.end.min(top + (STEP * OWN_SLABS) as i64);
            for top in rows.clone().step_by(STEP) {
                self.take_in(group, batch.start, top, input, buffers, &mut skipping.rows);
            }
            pass.spec.resources.kernel.vectorise(
                #[inline(always)]
                || {
                    for step in 0..self.steps {
                        let patches = self.step(group, &rows, step, &mut buffers.counts, skipping);
                        stepped += patches;
                        // A first step may only be finding out what moves.
                        let generation = (group.stages.start + STEP * step) as i64;
                        if step > 0
                            && !overlap(
                                &(rows.start - generation..rows.end - generation),
                                &pass.needed_rows(generation as usize),
                            )
                            .is_empty()
                        {
                            activity.stepped += patches;
                            activity.possible += patches_across(group.strip.shape.words());
                        }
                    }
                },
            );
            for top in rows.step_by(STEP) {
                self.give_out(group, batch.start, top, output, buffers, &mut skipping.rows);
            }
        }
        pass.meter.words_stepped.add((stepped * 64 * STEP) as u64);
        activity
    }

    /// Takes the rows that entered the pass as `rows` through one step, and returns the number of patches.
    #[inline(always)]
    fn step(
        &mut self,
        group: &mut Stages<'_>,
        rows: &Range<i64>,
        step: usize,
        counts: &mut [GenerationTally],
        buffers: &mut SkippingBuffers,
    ) -> usize {
        let Stages { pass, strip, .. } = *group;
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

        let (mut plane, odd) = self.planes(group.window, words);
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
        undo.iter().for_each(|(word, cells)| plane.flip(places[0], *word, cells));
        let patches = row.step(&plane, &mut self.changes, measuring.as_mut(), &mut buffers.patches);
        undo.drain(..).for_each(|(word, cells)| plane.flip(places[0], word, &cells));
        row.store(&mut plane, measuring.as_mut().map(|measuring| &mut measuring.odd), undo, &buffers.patches);
        trim(undo);
        if let Some(mut measuring) = measuring {
            measuring.finish(
                slabs,
                std::array::from_fn(counted),
                &mut self.totals,
                &mut counts[STEP * step + 1..][..STEP],
            );
        }
        patches
    }

    /// Collects the changes in the slabs that a step sees, of which `places` lacks the top one, and says whether there
    /// are any. It forgets those of the slabs that the step makes.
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
