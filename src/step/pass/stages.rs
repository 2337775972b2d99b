//! Sweeping: stepping every cell of one strip of one batch, through one group of stages.

use super::effort::Effort;
use super::geometry::Pass;
use super::ports::{StripInput, StripOutput};
use super::strips::Strip;
use super::tally::{GenerationTally, fingerprint};
use crate::base::bits::word_of;
use crate::base::{Point, overlap};
use crate::step::kernel::Tile;
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct TileBuffers {
    tile: Vec<u64>,
    /// The tile as it was a generation before, if changes are counted.
    earlier: Vec<u64>,
    /// One row in plain bit order.
    pub plain: Vec<u64>,
    /// The counts of the last task, from its group's first generation on.
    pub counts: Vec<GenerationTally>,
    /// The stepping that has not yet been added to a tally.
    pub effort: Effort,
}

/// One group of stages at work on one strip of a batch.
pub(super) struct Group<'a> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    pub stages: Range<usize>,
    /// The rows of the batch, as they entered the pass. The group's input and output number their rows from the first.
    pub batch: Range<i64>,
    /// The two rows that each stage keeps.
    pub window: &'a mut [u64],
    pub buffers: &'a mut TileBuffers,
}

impl Group<'_> {
    /// Makes room in the buffers, and sets their counts to zero.
    pub fn prepare(&mut self) {
        self.buffers.plain.resize(self.strip.shape.words(), 0);
        self.buffers.counts.clear();
        if self.pass.spec.measures.sees_stages() {
            self.buffers.counts.resize(self.stages.len() + 1, GenerationTally::default());
        }
    }

    /// Sweeps the rows that entered the pass as `rows` through `stages`, a tile at a time.
    pub fn sweep(
        &mut self,
        rows: Range<i64>,
        stages: Range<usize>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
    ) {
        let Self { pass, strip, .. } = *self;
        let shape = strip.shape;
        let measures = &pass.spec.measures;
        let TileBuffers { tile, earlier, plain, counts, effort } = self.buffers;
        let is_counted = !matches!(output, StripOutput::Nowhere) && !counts.is_empty();
        for top in rows.clone().step_by(shape.rows()) {
            let first = (top - self.batch.start) as usize;
            let rows = top..rows.end.min(top + shape.rows() as i64);
            let height = (rows.end - top) as usize;
            let busy = overlap(&pass.busy_stages(rows.clone()), &stages);
            if busy.is_empty() {
                continue;
            }
            let mut tile = Tile::new(shape, height, busy.len(), tile);
            input.each_row(first..first + height, plain, |y, row| tile.load(y - first, row));
            if busy.start == 0 && is_counted {
                counts[0].add(OwnCells::of(pass, strip, 0, &rows).measure(&tile, None, plain));
            }
            for stage in busy.clone() {
                // Stages are counted from the end of the window, so that the last few are clear of any ring at its
                // start.
                let from_end = (self.stages.end - stage) * shape.saved_words();
                let start = self.window.len() - from_end;
                let kept = &mut self.window[start..][..shape.saved_words()];
                if !is_counted {
                    step(pass, strip, &mut tile, stage, &rows, kept, false);
                    continue;
                }
                let own = OwnCells::of(pass, strip, stage + 1, &rows);
                let is_wanted = measures.counts(stage + 1);
                let is_whole = is_wanted && own.rows.len() == height;
                let before = (is_wanted && measures.changes).then(|| tile.before_step(kept, earlier));
                let alive = step(pass, strip, &mut tile, stage, &rows, kept, is_whole);
                let mut counted = own.measure(&tile, is_whole.then_some(alive), plain);
                if let Some(mut changed) = before {
                    changed.subtract(&tile);
                    counted.changed = own.count(&changed);
                }
                counts[stage + 1 - self.stages.start].add(counted);
            }
            for y in 0..height {
                output.put(first + y, plain, |row| tile.store(y, row));
            }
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
        for row in self.rows.clone() {
            let y = self.top + row as i64;
            if measures.fingerprints_any(y..y + 1) {
                tile.store(row, plain);
                let place = corner.plus(Point::new(strip.own.start as i64, y));
                let words = &mut plain[strip.own_words()];
                let hash = fingerprint(
                    words,
                    strip.own.len(),
                    place,
                    word_of(background),
                    pass.spec.resources.kernel,
                );
                counts.add(measures.of_row(y, 0, hash));
            }
        }
        counts
    }
}
