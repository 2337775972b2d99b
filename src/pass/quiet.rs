//! Skipping rows in which nothing happens.
//!
//! Rows are *quiet* if two generations bring them back: they are empty, still, or of period two. If the
//! last 2d rows of a strip are quiet, halo and all, then d stages can only give the rows of d ago. So the
//! strip keeps those rows, and hands them on with no stepping. When it meets something that moves, it
//! runs the same 2d rows through its stages to fill their window again, and carries on.

use super::ports::{StripInput, StripOutput, StripRows};
use super::stages::{Stages, TileBuffers};
use super::tally::GenerationTally;
use crate::kernel::{Tile, aligned};
use std::ops::Range;

/// Rows in the first look at a batch, which on a busy board is the only one.
const GLANCE: usize = 6;

/// Rows in each tile of the test, of which four only serve as context.
const TEST_ROWS: usize = 36;

/// What one strip of one group remembers.
#[derive(Default)]
pub(super) struct Quiet {
    /// A ring of the latest rows. It has no memory until some are quiet.
    history: Vec<u64>,
    /// For each of them, its counts in even and in odd generations.
    counts: Vec<[GenerationTally; 2]>,
    /// How many of the rows before the next batch are in the history, and quiet.
    quiet_rows: usize,
    /// Whether batches have passed the window by.
    is_asleep: bool,
    /// Whether the group before handed on the last batch unchanged.
    was_unchanged: bool,
}

/// The history from some row on.
struct Past<'a> {
    history: &'a [u64],
    words: usize,
    first: i64,
}

impl Past<'_> {
    fn place(&self, y: usize) -> Range<usize> {
        let start = (self.first + y as i64).rem_euclid((self.history.len() / self.words) as i64) as usize
            * self.words;
        start..start + self.words
    }
}

impl StripRows for Past<'_> {
    fn each_row(&self, rows: Range<usize>, _spare: &mut [u64], mut visit: impl FnMut(usize, &[u64])) {
        rows.for_each(|y| visit(y, &self.history[self.place(y)]));
    }
}

impl Quiet {
    /// Takes the batch that entered the pass as `rows` through a group, stepping only if it must.
    pub fn advance(
        &mut self,
        group: &mut Stages<'_>,
        rows: Range<i64>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
    ) {
        buffers.prepare(group);
        let even = even_stages(group);
        let height = (rows.end - rows.start) as usize;

        // What the group before found quiet needs no second test, unless its cells are to be counted.
        let is_unchanged = group.stages.start > 0 && input.is_unchanged();
        let is_known = self.was_unchanged && is_unchanged && buffers.counts.is_empty();
        self.was_unchanged = is_unchanged;
        let can_skip = group.pass.layout.skips && !even.is_empty();
        let is_quiet = can_skip && self.record(group, &rows, input, is_known, buffers);
        self.quiet_rows = if is_quiet { self.quiet_rows + height } else { 0 };

        let was_asleep = self.is_asleep;
        self.is_asleep = is_quiet && self.quiet_rows >= 2 * even.len() + height;
        output.set_unchanged(self.is_asleep);
        if self.is_asleep {
            return self.hand_on(group, rows, output, buffers);
        }
        if was_asleep {
            let first = rows.start - 2 * even.len() as i64;
            group.advance(
                first..rows.start,
                even,
                &self.past(group, first),
                &mut StripOutput::Nowhere,
                buffers,
            );
        }
        group.advance(rows, group.stages.clone(), input, output, buffers);
    }

    /// Gives the output and the counts of a batch from the history.
    fn hand_on(
        &self,
        group: &mut Stages<'_>,
        rows: Range<i64>,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
    ) {
        let even = even_stages(group);
        // A group's first generation is counted by the group before.
        let first_step = if even.start == 0 { 0 } else { 1 };
        for (step, total) in buffers.counts.iter_mut().enumerate().take(even.len() + 1).skip(first_step) {
            for y in group.own_rows(even.start + step, &rows) {
                total.add(self.counts[y.rem_euclid(self.counts.len() as i64) as usize][step % 2]);
            }
        }
        let delayed = self.past(group, rows.start - even.len() as i64);
        if even != group.stages {
            return group.advance(rows, even.end..group.stages.end, &delayed, output, buffers);
        }
        for y in 0..rows.count() {
            output.put(y, &mut buffers.plain, |row| row.copy_from_slice(&self.history[delayed.place(y)]));
        }
    }

    fn past(&self, group: &Stages<'_>, first: i64) -> Past<'_> {
        Past { history: &self.history, words: group.strip.shape.words(), first }
    }

    /// Says whether a batch is quiet, and if it may be, adds it to the history.
    fn record(
        &mut self,
        group: &Stages<'_>,
        rows: &Range<i64>,
        input: &impl StripRows,
        is_known: bool,
        buffers: &mut TileBuffers,
    ) -> bool {
        let pass = group.pass;
        let words = group.strip.shape.words();
        let generation = group.stages.start;
        let top = rows.start - generation as i64;
        let height = (rows.end - rows.start) as usize;
        // The top and bottom edges are not part of the test, and an outside may change only once.
        let is_inside = pass.spec.edges.wraps_y() || top >= 0 && top + height as i64 <= pass.height();
        if !is_inside || height < GLANCE || pass.outside(generation) != pass.outside(generation + 2) {
            return false;
        }
        if self.quiet_rows == 0 && !repeats(group, input, 0..GLANCE, buffers, |_, _, _| {}) {
            return false;
        }
        let capacity = pass.layout.history_rows();
        self.history.resize(capacity * words, 0);
        self.counts.resize(if buffers.counts.is_empty() { 0 } else { capacity }, Default::default());
        input.each_row(0..height, &mut buffers.plain, |y, row| {
            let place = self.past(group, rows.start).place(y);
            self.history[place].copy_from_slice(row);
        });
        is_known || self.test_history(group, rows, buffers)
    }

    /// Whether the batch that was last added to the history is quiet. If so, its rows have been counted.
    fn test_history(&mut self, group: &Stages<'_>, rows: &Range<i64>, buffers: &mut TileBuffers) -> bool {
        let generation = group.stages.start;
        let context = self.quiet_rows.min(4);
        let height = rows.clone().count() + context;
        let past = Past {
            history: &self.history,
            words: group.strip.shape.words(),
            first: rows.start - context as i64,
        };
        let counts_cells = !group.pass.spec.measures.populations.is_empty();
        (0..height - 4).step_by(TEST_ROWS - 4).all(|first| {
            let part = first..height.min(first + TEST_ROWS);
            repeats(group, &past, part.clone(), buffers, |tile, step, plain| {
                if self.counts.is_empty() {
                    return;
                }
                // After a step, the tile starts a row higher, and its first two rows are rubbish.
                let top = past.first - generation as i64 + first as i64 - step as i64;
                for row in 2 * step..part.len() {
                    let y = top + row as i64;
                    let alive = counts_cells.then(|| tile.count(row..row + 1, &group.strip.selection));
                    let place = y.rem_euclid(self.counts.len() as i64) as usize;
                    self.counts[place][step] =
                        group.count(tile, top, y..y + 1, generation + step, alive, plain);
                }
            })
        })
    }
}

/// A group's stages, without the last if their number is odd.
fn even_stages(group: &Stages<'_>) -> Range<usize> {
    group.stages.start..group.stages.end - group.stages.len() % 2
}

/// Whether two generations restore some rows, but for two at each end. `visit` sees the tile before each.
fn repeats(
    group: &Stages<'_>,
    input: &impl StripRows,
    rows: Range<usize>,
    buffers: &mut TileBuffers,
    mut visit: impl FnMut(&Tile<'_>, usize, &mut [u64]),
) -> bool {
    let pass = group.pass;
    let strip = group.strip;
    let mut before = Tile::new(strip.shape, rows.len(), 0, &mut buffers.before);
    input.each_row(rows.clone(), &mut buffers.plain, |y, row| before.load(y - rows.start, row));
    let mut tile = before.copy(2, &mut buffers.tile);
    for step in 0..2 {
        visit(&tile, step, &mut buffers.plain);
        let outside = pass.outside(group.stages.start + step);
        tile.step(
            pass.rule,
            &strip.fences,
            outside,
            aligned(&mut buffers.saved, strip.shape.saved_words()),
            None,
        );
    }
    tile.matches(4..rows.len(), &before, 2, &strip.reach)
}
