//! Sweeping: stepping every cell of one strip of one batch, through one group of stages.

use super::effort::Effort;
use super::geometry::Pass;
use super::ports::{StripOutput, StripRows};
use super::strips::Strip;
use super::tally::{GenerationTally, fingerprint};
use crate::base::bits::word_of;
use crate::base::geometry::{Point, overlap};
use crate::step::kernel::Tile;
use std::ops::Range;

/// A thread's working memory.
#[derive(Default)]
pub(super) struct TileBuffers {
    pub tile: Vec<u64>,
    /// The tile as it was a generation before, if changes are counted.
    earlier: Vec<u64>,
    pub plain: Vec<u64>,
    /// The counts of the last task, from its group's first generation on.
    pub counts: Vec<GenerationTally>,
    /// The stepping that has not yet been added to a tally.
    pub effort: Effort,
}

impl TileBuffers {
    /// Makes room for a task, and sets its counts to zero.
    pub fn prepare(&mut self, group: &Group<'_>) {
        self.plain.resize(group.strip.shape.words(), 0);
        self.counts.clear();
        if group.pass.spec.measures.sees_stages() {
            self.counts.resize(group.stages.len() + 1, GenerationTally::default());
        }
    }
}

/// One group of stages, with its part of the window for one strip.
pub(super) struct Group<'a> {
    pub pass: &'a Pass<'a>,
    pub strip: &'a Strip,
    pub stages: Range<usize>,
    /// The two rows that each stage keeps.
    pub window: &'a mut [u64],
}

impl Group<'_> {
    /// Takes the rows that entered the pass as `rows` through `stages`, a tile at a time. `input` and `output` number
    /// their rows from the board's row `batch_top`.
    pub fn advance(
        &mut self,
        batch_top: i64,
        rows: Range<i64>,
        stages: Range<usize>,
        input: &impl StripRows,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
    ) {
        let pass = self.pass;
        let shape = self.strip.shape;
        let TileBuffers { tile, earlier, plain, counts, effort } = buffers;
        let is_counted = !matches!(output, StripOutput::Nowhere) && !counts.is_empty();

        for top in rows.clone().step_by(shape.rows()) {
            let first = (top - batch_top) as usize;
            let rows = top..rows.end.min(top + shape.rows() as i64);
            let height = (rows.end - top) as usize;
            let busy = overlap(&pass.busy_stages(rows.clone()), &stages);
            if busy.is_empty() {
                continue;
            }
            let mut tile = Tile::new(shape, height, busy.len(), tile);
            input.each_row(first..first + height, plain, |y, row| tile.load(y - first, row));
            if busy.start == 0 && is_counted {
                counts[0].add(self.count_own(&tile, 0, &rows, None, plain));
            }
            for stage in busy.clone() {
                let is_wanted = is_counted && pass.spec.measures.counts(stage + 1);
                let is_whole = is_wanted && pass.own_rows(stage + 1, &rows).count() == height;
                let before = (is_wanted && pass.spec.measures.changes)
                    .then(|| tile.before_step(self.saved(stage), earlier));
                let alive = self.step(&mut tile, stage, &rows, is_whole);
                if is_counted {
                    let mut counted =
                        self.count_own(&tile, stage + 1, &rows, is_whole.then_some(alive), plain);
                    if let Some(mut changed) = before {
                        changed.subtract(&tile);
                        counted.changed = self.count_cells(&changed, stage + 1, &rows);
                    }
                    counts[stage + 1 - self.stages.start].add(counted);
                }
            }
            for y in 0..height {
                output.put(first + y, plain, |row| tile.store(y, row));
            }
            effort.words_stepped += (busy.len() * height * shape.words()) as u64;
        }
    }

    /// Takes a tile that entered the pass as `rows` through one stage. If `counts` is set, it returns the live cells.
    #[inline]
    fn step(&mut self, tile: &mut Tile<'_>, stage: usize, rows: &Range<i64>, counts: bool) -> u64 {
        let pass = self.pass;
        let strip = self.strip;
        let outside = pass.outside(stage);
        if !pass.spec.edges.wraps_y() {
            for edge in [-1, pass.height()].map(|y| y + stage as i64) {
                if rows.contains(&edge) {
                    tile.fill((edge - rows.start) as usize, outside);
                }
            }
        }
        tile.step(pass.rule, &strip.fences, outside, self.saved(stage), counts.then_some(&strip.selection))
    }

    /// Returns the two rows that a stage keeps. Stages are counted from the end of the window, so that the last few
    /// are clear of any ring at its start.
    #[inline]
    fn saved(&mut self, stage: usize) -> &mut [u64] {
        let words = self.strip.shape.saved_words();
        let start = self.window.len() - (self.stages.end - stage) * words;
        &mut self.window[start..][..words]
    }

    /// Counts the set cells in a tile that entered the pass as `rows`, leaving out its halo and the rows of other
    /// bands.
    fn count_cells(&self, tile: &Tile<'_>, generation: usize, rows: &Range<i64>) -> u64 {
        let own = self.pass.own_rows(generation, rows);
        let top = rows.start - generation as i64;
        if own.is_empty() {
            return 0;
        }
        tile.count((own.start - top) as usize..(own.end - top) as usize, &self.strip.selection)
    }

    /// Measures a tile that entered the pass as `rows`, leaving out its halo and the rows of other bands. `alive` is
    /// its number of live cells, if that is known already.
    fn count_own(
        &self,
        tile: &Tile<'_>,
        generation: usize,
        rows: &Range<i64>,
        alive: Option<u64>,
        plain: &mut [u64],
    ) -> GenerationTally {
        let own = self.pass.own_rows(generation, rows);
        let top = rows.start - generation as i64;
        if own.is_empty() {
            return GenerationTally::default();
        }
        let count = || self.count_cells(tile, generation, rows);
        let alive = alive.or_else(|| self.pass.spec.measures.counts(generation).then(count));
        self.count(tile, top, own, generation, alive, plain)
    }

    /// Measures `rows` of the board, in a tile that starts at the board's row `top`. `alive` is their number of live
    /// cells, if a population is wanted.
    fn count(
        &self,
        tile: &Tile<'_>,
        top: i64,
        rows: Range<i64>,
        generation: usize,
        alive: Option<u64>,
        plain: &mut [u64],
    ) -> GenerationTally {
        let pass = self.pass;
        let strip = self.strip;
        let rows = (rows.start - top) as usize..(rows.end - top) as usize;
        let background = pass.background(generation);
        let mut counts = GenerationTally::default();
        if let Some(alive) = alive {
            let cells = (rows.len() * strip.own.len()) as u64;
            counts.population = if background { cells - alive } else { alive };
        }
        if let Some(corner) = pass.spec.measures.fingerprints {
            for y in
                rows.filter(|y| pass.spec.measures.fingerprints_any(top + *y as i64..top + *y as i64 + 1))
            {
                tile.store(y, plain);
                let place = corner.plus(Point::new(strip.own.start as i64, top + y as i64));
                let hash = fingerprint(
                    &mut plain[strip.own_words()],
                    strip.own.len(),
                    place,
                    word_of(background),
                    pass.spec.resources.kernel,
                );
                counts.add(pass.spec.measures.of_row(top + y as i64, 0, hash));
            }
        }
        counts
    }
}
