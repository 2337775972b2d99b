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
//!           steps taken     step 0    step 1    step 2
//! slab n-4       3                              seen       leaves
//! slab n-3       3                    seen      made
//! slab n-2       2          seen      made      made
//! slab n-1       1          made      made      seen
//! slab n         0          made      seen                 enters
//! slab n+1       0          seen                           enters
//! ```
//!
//! The top slab that a step sees has taken that step already, so the cells which that inverted are kept, to undo it.
//!
//! - [`step`] is one step of one row of patches, and [`measure`] counts its generations.
//! - [`switch`] decides when to sweep instead, and moves the window from one form to the other.

mod changes;
mod measure;
mod step;
pub(super) mod switch;

use super::batch::Knowledge;
use super::plane::{OWN_SLABS, Places, Plane, any_row, plane_words, ring_slabs};
use super::ports::{PlainRows, StripInput, StripOutput, StripRows};
use super::stages::{Stages, TileBuffers};
use super::tally::GenerationTally;
use crate::geometry::overlap;
use crate::kernel::STEP;
use changes::{Changes, mask_of};
use measure::{Corrections, Gauge, Measuring, Phases};
use std::ops::Range;
use step::{OWN_BYTES, PatchBuffers, RowOfPatches, Undo};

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
    phases: Option<Phases>,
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
            phases: pass.spec.measures.sees_stages().then(|| Phases::new(steps, words)),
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
        Plane::new(&mut window[..plane_words(self.steps, words)], words)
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
                            activity.possible += (8 * group.strip.shape.words()).div_ceil(OWN_BYTES);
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

    /// Puts in the plane the slab that entered the pass at row `top`.
    fn take_in(
        &mut self,
        group: &mut Stages<'_>,
        batch_top: i64,
        top: i64,
        input: &StripInput<'_, '_>,
        buffers: &mut TileBuffers,
        rows: &mut [u64],
    ) {
        let Stages { pass, strip, .. } = *group;
        let words = strip.shape.words();
        let first = (top - batch_top) as usize;
        let y = top - group.stages.start as i64;
        let place = self.place(y);
        input.each_row(first..first + STEP, &mut buffers.plain, |row, cells| {
            rows[(row - first) * words..][..words].copy_from_slice(cells)
        });
        let mut plane = self.plane(group.window, words);
        let kernel = pass.spec.resources.kernel;
        kernel.to_bricks(rows, plane.slab_mut(place));
        let slab = plane.slab(place);

        let known = input.knowledge().map(|known| (known, first / STEP));
        if overlap(&(y..y + STEP as i64), &pass.needed_rows(group.stages.start)).is_empty() {
            self.changes.row_mut(place).fill(0);
        } else if self.is_empty_quiet {
            self.changes.row_mut(place).fill(0);
            kernel.vectorise(
                #[inline(always)]
                || {
                    slab.iter()
                        .enumerate()
                        .for_each(|(word, brick)| self.changes.mark(place, 8 * word, any_row(brick)))
                },
            );
        } else {
            // Nothing is known of the halo.
            let own = strip.own_columns();
            let changes = self.changes.row_mut(place);
            let row_words = changes.len();
            for (word, changed) in changes.iter_mut().enumerate() {
                let own = mask_of(&(own.start / 8..own.end / 8), 64 * word as i64);
                *changed =
                    known.map_or(u64::MAX, |(known, slab)| known.changes[slab * row_words + word] | !own);
            }
        }

        let is_measured = pass.spec.measures.sees_any(y..y + STEP as i64);
        let Some(phases) = self.phases.as_mut().filter(|_| is_measured) else {
            return self.measure_slab(group, y);
        };
        let mut odd = Plane::new(&mut phases.odd, words);
        match known {
            Some((known, slab)) => odd.slab_mut(place).copy_from_slice(&known.odd[slab * words..][..words]),
            None => odd.slab_mut(place).fill([0; STEP]),
        }
        self.measure_slab(group, y);
        if group.stages.start == 0 {
            let totals = Gauge::new(pass, strip, 0).slab(self.plane(group.window, words).slab(place), y);
            pass.own_rows(0, &(top..top + STEP as i64))
                .for_each(|row| buffers.counts[0].add(totals[(row - top) as usize]));
        }
    }

    /// Works out the totals of the slab that starts at row `y`.
    fn measure_slab(&mut self, group: &mut Stages<'_>, y: i64) {
        let words = group.strip.shape.words();
        let place = self.place(y);
        let even = self.plane(group.window, words);
        let Some(Phases { odd, totals }) = &mut self.phases else { return };
        if !group.pass.spec.measures.sees_any(y..y + STEP as i64) {
            totals[place] = Default::default();
            return;
        }
        let odd = Plane::new(odd, words);
        let gauges = Gauge::of_phases(group.pass, group.strip);
        totals[place] = group.pass.spec.resources.kernel.vectorise(
            #[inline(always)]
            || [gauges[0].slab(even.slab(place), y), gauges[1].slab(odd.slab(place), y)],
        );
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
            return 0;
        }

        let mut plane = self.plane(group.window, words);
        let counted = |later: usize| {
            let own = pass.own_rows(generation + later + 1, rows);
            if own.is_empty() { 0..0 } else { (own.start - top) as usize..(own.end - top) as usize }
        };
        let (odd, totals) =
            self.phases.as_mut().filter(|_| is_measured).map(|Phases { odd, totals }| (odd, totals)).unzip();
        let mut measuring = odd.map(|odd| Measuring {
            gauges: Gauge::of_phases(pass, strip),
            odd: Plane::new(odd, words),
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
        if let Some((mut measuring, totals)) = measuring.zip(totals) {
            measuring.finish(
                slabs,
                std::array::from_fn(counted),
                totals,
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

    /// Takes from the plane the slab that leaves as the one at row `top` enters.
    fn give_out(
        &mut self,
        group: &mut Stages<'_>,
        batch_top: i64,
        top: i64,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
        rows: &mut [u64],
    ) {
        let words = group.strip.shape.words();
        let first = (top - batch_top) as usize;
        let tail = group.stages.start + STEP * self.steps..group.stages.end;
        let place = self.place(top - tail.start as i64);
        group.pass.spec.resources.kernel.to_rows(self.plane(group.window, words).slab(place), rows);
        if !tail.is_empty() {
            return group.advance(
                batch_top,
                top..top + STEP as i64,
                tail,
                &PlainRows { words: rows, first },
                output,
                buffers,
            );
        }
        for (y, row) in (first..).zip(rows.chunks_exact(words)) {
            output.put(y, &mut buffers.plain, |to| to.copy_from_slice(row));
        }
        if let Some(Knowledge { changes, odd }) = output.knowledge() {
            changes.extend_from_slice(self.changes.row(place));
            if let Some(phases) = &mut self.phases {
                odd.extend_from_slice(Plane::new(&mut phases.odd, words).slab(place));
            }
        }
    }
}
