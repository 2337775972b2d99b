//! Sweeping: stepping every cell of one strip of one batch, through one group of stages.

use super::batch::bricks;
use super::effort::Effort;
use super::geometry::Pass;
use super::own_cells::OwnCells;
use super::ports::{Ports, StripOutput};
use super::strips::Strip;
use super::tally::GenerationTally;
use super::window::Window;
use crate::base::{Region, offsets_in, overlap};
use crate::step::kernel::{STEP, TIER_SLABS, Tile};
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct TileBuffers {
    tile: Vec<u64>,
    /// The tile as it was one generation before, and two.
    one_before: Vec<u64>,
    two_before: Vec<u64>,
    /// One row in plain bit order, and eight.
    pub plain: Vec<u64>,
    pub room: Vec<u64>,
    /// The counts of the last task, from its group's first generation on.
    pub counts: Vec<GenerationTally>,
    /// The stepping, and the places that are moving, that have not yet been added to a tally.
    pub effort: Effort,
    pub moving: Vec<Region>,
}

/// One group of stages at work on one strip of a batch.
pub(super) struct Group<'a, 'm> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    pub stages: Range<usize>,
    pub window: &'a mut Window<'m>,
    pub buffers: &'a mut TileBuffers,
}

impl Group<'_, '_> {
    /// Makes room in the buffers, and sets their counts to zero.
    pub fn prepare(&mut self) {
        self.buffers.plain.resize(self.strip.shape.words(), 0);
        self.buffers.room.resize(STEP * self.strip.shape.words(), 0);
        self.buffers.counts.clear();
        if self.pass.spec.measures.sees_stages() {
            self.buffers.counts.resize(self.stages.len() + 1, GenerationTally::default());
        }
    }

    /// Sweeps `rows` of a batch through `stages`, a tile at a time.
    pub fn sweep(&mut self, rows: Range<usize>, stages: Range<usize>, ports: &mut Ports<'_, '_>) {
        let Self { pass, strip, .. } = *self;
        let is_counted = !matches!(ports.output, StripOutput::Nowhere) && !self.buffers.counts.is_empty();
        let mut memory = std::mem::take(&mut self.buffers.tile);
        for first in rows.clone().step_by(strip.shape.rows()) {
            let in_batch = first..rows.end.min(first + strip.shape.rows());
            let entered = ports.top + first as i64..ports.top + in_batch.end as i64;
            let busy = overlap(&pass.busy_stages(entered.clone()), &stages);
            if busy.is_empty() {
                continue;
            }
            let mut tile = Tile::new(strip.shape, in_batch.len(), busy.len(), &mut memory);
            ports.load(in_batch.clone(), &mut tile, &mut self.buffers.room);
            if busy.start == 0 && is_counted {
                let counted =
                    OwnCells::of(pass, strip, 0, &entered).measure(&tile, None, &mut self.buffers.plain);
                self.buffers.counts[0].add(counted);
            }
            if busy.end == self.stages.end && !ports.changes.is_empty() {
                let last_two = busy.start.max(busy.end - 2);
                self.step_tile(&mut tile, &entered, busy.start..last_two, is_counted);
                self.finish_tile(&mut tile, &entered, last_two, is_counted, ports);
            } else {
                self.step_tile(&mut tile, &entered, busy.clone(), is_counted);
            }
            ports.store(in_batch, &tile, &mut self.buffers.room);
        }
        self.buffers.tile = memory;
    }

    /// Takes a tile that entered the pass as the rows `entered` through `stages`.
    fn step_tile(
        &mut self,
        tile: &mut Tile<'_>,
        entered: &Range<i64>,
        stages: Range<usize>,
        is_counted: bool,
    ) {
        let Self { pass, strip, .. } = *self;
        let measures = &pass.spec.measures;
        let TileBuffers { one_before, plain, counts, effort, .. } = self.buffers;
        for stage in stages {
            let rows = rows_to_step(pass, stage, entered);
            effort.words_stepped += (rows.len() * strip.shape.words()) as u64;
            let kept = self.window.saved_rows(stage - self.stages.start, strip.shape);
            let step = |tile: &mut Tile<'_>, kept: &mut [u64], counts: bool| {
                fill_edges(pass, tile, stage, entered);
                let counted = counts.then_some(&strip.selection);
                tile.step(pass.rule, rows, &strip.fences, pass.outside(stage), kept, counted)
            };
            if !is_counted {
                step(tile, kept, false);
                continue;
            }
            let own = OwnCells::of(pass, strip, stage + 1, entered);
            let is_wanted = measures.counts(stage + 1);
            let is_whole = is_wanted && own.rows.len() == entered.clone().count();
            let before = (is_wanted && measures.changes).then(|| tile.before_steps(1, kept, one_before));
            let alive = step(tile, kept, is_whole);
            let mut counted = own.measure(tile, is_whole.then_some(alive), plain);
            if let Some(mut changed) = before {
                changed.subtract(tile);
                counted.changed = own.count(&changed);
            }
            counts[stage + 1 - self.stages.start].add(counted);
        }
    }

    /// Takes a tile through the group's last two stages, or its last from `stage` on, and leaves in `ports` what
    /// patches would need to go on from there: where cells have changed, and the odd phase of rows that are measured.
    fn finish_tile(
        &mut self,
        tile: &mut Tile<'_>,
        entered: &Range<i64>,
        stage: usize,
        is_counted: bool,
        ports: &mut Ports<'_, '_>,
    ) {
        let Self { pass, strip, .. } = *self;
        let (depth, end) = (self.stages.len(), self.stages.end);
        let leaving = entered.start - end as i64..entered.end - end as i64;
        let first_slab = (entered.start - ports.top) as usize / STEP;
        let slabs = (first_slab..).zip((0..entered.clone().count()).step_by(STEP));

        let mut memory = std::mem::take(&mut self.buffers.two_before);
        let mut changed = tile.before_steps(2, self.window.saved_rows(depth - 2, strip.shape), &mut memory);
        self.step_tile(tile, entered, stage..end - 1, is_counted);
        if pass.measures_any(&leaving) && matches!(ports.output, StripOutput::Bricks) {
            let TileBuffers { one_before, room, .. } = self.buffers;
            let odd = tile.before_steps(1, self.window.saved_rows(depth - 1, strip.shape), one_before);
            for (slab, row) in slabs.clone() {
                odd.store_bricks(row, room, bricks(ports.slabs[slab].odd, strip.shape.words()));
            }
        }
        self.step_tile(tile, entered, end - 1..end, is_counted);

        changed.subtract(tile);
        let needed = offsets_in(&pass.needed_rows(end), &leaving);
        for (slab, row) in slabs {
            let rows = overlap(&(row..row + STEP), &needed);
            if !rows.is_empty() {
                let plain = &mut self.buffers.plain;
                changed.store_any(rows, plain);
                ports.changes[slab / TIER_SLABS].mark_slab(slab % TIER_SLABS, plain, &strip.own_columns());
            }
        }
        self.buffers.two_before = memory;
    }
}

/// Returns the rows that a stage needs, in whole pairs, of a tile that entered the pass as the rows `entered`. They are
/// all of them, except where the stage starts and ends.
#[inline(always)]
fn rows_to_step(pass: &Pass<'_>, stage: usize, entered: &Range<i64>) -> Range<usize> {
    let rows = offsets_in(&pass.cone(stage), &(entered.start - stage as i64..entered.end - stage as i64));
    rows.start / 2 * 2..rows.end.next_multiple_of(2)
}

/// Sets the row above the board and the one below it, if a stage finds them in a tile.
#[inline(always)]
fn fill_edges(pass: &Pass<'_>, tile: &mut Tile<'_>, stage: usize, entered: &Range<i64>) {
    if !pass.spec.edges.wraps_y() {
        for edge in [-1, pass.height()].map(|y| y + stage as i64) {
            if entered.contains(&edge) {
                tile.fill((edge - entered.start) as usize, pass.outside(stage));
            }
        }
    }
}
