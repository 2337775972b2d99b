//! Sweeping: stepping every cell of one strip of one batch, through one group of stages.

use super::batch::bricks;
use super::effort::Effort;
use super::geometry::Pass;
use super::ports::{Ports, StripOutput};
use super::strips::Strip;
use super::tally::{GenerationTally, fingerprint, key_at};
use super::window::Window;
use crate::base::bits::{fill_tail, word_of};
use crate::base::{Point, Region, overlap};
use crate::step::kernel::{STEP, TIER_SLABS, Tile};
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct TileBuffers {
    tile: Vec<u64>,
    /// The tile as it was one generation before, and two.
    earlier: [Vec<u64>; 2],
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

    /// Sweeps `rows` of a batch through `stages`, a tile at a time. If those are the group's last and the pass may
    /// skip, it also finds what patches would need to go on from there.
    pub fn sweep(&mut self, rows: Range<usize>, stages: Range<usize>, ports: &mut Ports<'_, '_>) {
        let Self { pass, strip, .. } = *self;
        let shape = strip.shape;
        let measures = &pass.spec.measures;
        let TileBuffers { tile, earlier: [one_before, two_before], plain, room, counts, effort, .. } =
            self.buffers;
        let is_counted = !matches!(ports.output, StripOutput::Nowhere) && !counts.is_empty();
        let end = self.stages.end;
        for first in rows.clone().step_by(shape.rows()) {
            let in_batch = first..rows.end.min(first + shape.rows());
            let height = in_batch.len();
            let rows = ports.top + first as i64..ports.top + in_batch.end as i64;
            let busy = overlap(&pass.busy_stages(rows.clone()), &stages);
            if busy.is_empty() {
                continue;
            }
            let mut tile = Tile::new(shape, height, busy.len(), tile);
            ports.load(in_batch.clone(), &mut tile, room);
            if busy.start == 0 && is_counted {
                counts[0].add(OwnCells::of(pass, strip, 0, &rows).measure(&tile, None, plain));
            }
            let hands_on = busy.end == end && !ports.changes.is_empty();
            let mut two_before = Some(&mut *two_before).filter(|_| hands_on);
            let mut changed = None;
            for stage in busy.clone() {
                if let Some(buffer) = two_before.take_if(|_| stage + 2 >= end) {
                    changed = Some(tile.before_steps(
                        2,
                        self.window.saved_rows(self.stages.len() - 2, shape),
                        buffer,
                    ));
                }
                let kept = self.window.saved_rows(stage - self.stages.start, shape);
                if hands_on && stage + 1 == end && is_counted {
                    let top = rows.start - end as i64;
                    if measures.sees_any(top..top + height as i64)
                        && matches!(ports.output, StripOutput::Bricks)
                    {
                        let odd = tile.before_steps(1, kept, one_before);
                        for (y, slab) in (0..height).step_by(STEP).zip(&mut ports.slabs[first / STEP..]) {
                            odd.store_bricks(y, room, bricks(slab.odd, shape.words()));
                        }
                    }
                }
                if !is_counted {
                    step(pass, strip, &mut tile, stage, &rows, kept, false);
                    continue;
                }
                let own = OwnCells::of(pass, strip, stage + 1, &rows);
                let is_wanted = measures.counts(stage + 1);
                let is_whole = is_wanted && own.rows.len() == height;
                let before = (is_wanted && measures.changes).then(|| tile.before_steps(1, kept, one_before));
                let alive = step(pass, strip, &mut tile, stage, &rows, kept, is_whole);
                let mut counted = own.measure(&tile, is_whole.then_some(alive), plain);
                if let Some(mut changed) = before {
                    changed.subtract(&tile);
                    counted.changed = own.count(&changed);
                }
                counts[stage + 1 - self.stages.start].add(counted);
            }
            if let Some(mut changed) = changed {
                changed.subtract(&tile);
                let top = rows.start - end as i64;
                for y in (0..height as i64).step_by(STEP) {
                    let needed = overlap(&(top + y..top + y + STEP as i64), &pass.needed_rows(end));
                    if !needed.is_empty() {
                        changed.store_any((needed.start - top) as usize..(needed.end - top) as usize, plain);
                        let slab = (first + y as usize) / STEP;
                        ports.changes[slab / TIER_SLABS].mark_slab(
                            slab % TIER_SLABS,
                            plain,
                            &strip.own_columns(),
                        );
                    }
                }
            }
            ports.store(in_batch, &tile, room);
            effort.words_stepped += (busy.len() * height * shape.words()) as u64;
        }
    }
}

/// Takes a tile that entered the pass as `rows` through one stage, which has `kept` two rows. If `counts` is set, it
/// returns the number of live cells.
#[inline(always)]
fn step(
    pass: &Pass<'_>,
    strip: &Strip,
    tile: &mut Tile<'_>,
    stage: usize,
    rows: &Range<i64>,
    kept: &mut [u64],
    counts: bool,
) -> u64 {
    let outside = pass.outside(stage);
    if !pass.spec.edges.wraps_y() {
        for edge in [-1, pass.height()].map(|y| y + stage as i64) {
            if rows.contains(&edge) {
                tile.fill((edge - rows.start) as usize, outside);
            }
        }
    }
    tile.step(pass.rule, &strip.fences, outside, kept, counts.then_some(&strip.selection))
}

/// The cells of a tile that a pass counts at one generation. They leave out its halo, and the rows of other bands.
struct OwnCells<'a> {
    pass: &'a Pass<'a>,
    strip: &'a Strip,
    generation: usize,
    /// The board's row that is the tile's first, and the tile's rows that are counted.
    top: i64,
    rows: Range<usize>,
}

impl<'a> OwnCells<'a> {
    fn of(pass: &'a Pass<'a>, strip: &'a Strip, generation: usize, entered: &Range<i64>) -> Self {
        let own = pass.own_rows(generation, entered);
        let top = entered.start - generation as i64;
        let rows = if own.is_empty() { 0..0 } else { (own.start - top) as usize..(own.end - top) as usize };
        Self { pass, strip, generation, top, rows }
    }

    fn count(&self, tile: &Tile<'_>) -> u64 {
        if self.rows.is_empty() { 0 } else { tile.count(self.rows.clone(), &self.strip.selection) }
    }

    /// Returns the population and the fingerprint, as far as they are wanted. `alive` is the number of live cells, if
    /// it is known.
    fn measure(&self, tile: &Tile<'_>, alive: Option<u64>, plain: &mut [u64]) -> GenerationTally {
        let Self { pass, strip, .. } = *self;
        let measures = &pass.spec.measures;
        let background = pass.background(self.generation);
        let mut counts = GenerationTally::default();
        if measures.counts(self.generation) {
            let alive = alive.unwrap_or_else(|| self.count(tile));
            counts.population =
                if background { (self.rows.len() * strip.own.len()) as u64 - alive } else { alive };
        }
        let Some(corner) = measures.fingerprints else { return counts };
        if !measures.fingerprints_any(self.top + self.rows.start as i64..self.top + self.rows.end as i64) {
            return counts;
        }
        for row in self.rows.clone() {
            let y = self.top + row as i64;
            if measures.fingerprints_any(y..y + 1) {
                tile.store(row, plain);
                let place = corner.plus(Point::new(strip.own.start as i64, y));
                let words = &mut plain[strip.own_words()];
                fill_tail(words, strip.own.len(), word_of(background));
                let hash = fingerprint(words, key_at(place), word_of(background), pass.spec.resources.kernel);
                counts.add(measures.of_row(y, hash));
            }
        }
        counts
    }
}
