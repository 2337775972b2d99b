//! A batch of rows between two groups.
//!
//! Its cells are in plain bit order, and each strip has its own buffer, so that threads can write strips at the same
//! time. A row of a buffer is as wide as the strip's tile, but only the strip's own columns mean anything.

use super::strips::Strip;
use crate::base::{bits, unpoison};
use crate::step::kernel::Brick;
use crate::step::rows::RowsMut;
use std::ops::Range;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

pub(super) struct Batch<'a> {
    strips: &'a [Strip],
    cells: Vec<RwLock<StripBuffer<'a>>>,
}

/// One strip of a batch.
pub(super) struct StripBuffer<'a> {
    words: &'a mut [u64],
    row_words: usize,
    pub change_map: ChangeMap<'a>,
}

/// What a group that steps patches tells the next group about a strip's own columns. `changes` is empty after a
/// sweep.
pub(super) struct ChangeMap<'a> {
    /// A bit for each square of 8×8 cells, set if any of its cells differs from two generations before.
    pub changes: Vec<u64>,
    /// The cells of the generation before, if the pass is measured.
    pub odd: &'a mut [Brick],
}

impl StripBuffer<'_> {
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [u64] {
        &mut self.words[rows.start * self.row_words..rows.end * self.row_words]
    }
}

impl<'a> Batch<'a> {
    /// Creates a batch. `memory` gives each strip the words for its rows, and the words for the generation before
    /// them.
    pub fn new(strips: &'a [Strip], mut memory: impl FnMut(&Strip) -> [&'a mut [u64]; 2]) -> Self {
        let buffer = |strip: &Strip| {
            let [words, odd] = memory(strip);
            let change_map = ChangeMap { changes: Vec::new(), odd: odd.as_chunks_mut().0 };
            RwLock::new(StripBuffer { words, row_words: strip.shape.words(), change_map })
        };
        Self { strips, cells: strips.iter().map(buffer).collect() }
    }

    fn width(&self) -> usize {
        self.strips.last().map_or(0, |strip| strip.own.end)
    }

    /// Copies whole rows out of the strips, starting at row `first` of the batch.
    pub fn get(&self, first: usize, mut rows: RowsMut<'_>) {
        for (strip, cells) in self.strips.iter().zip(&self.cells) {
            let words = strip.shape.words();
            let own = strip.own_words();
            for (from, to) in
                unpoison(cells.read()).words[first * words..].chunks_exact(words).zip(rows.iter_mut())
            {
                to[strip.own.start / 64..][..own.len()].copy_from_slice(&from[own.clone()]);
            }
        }
    }

    /// Locks one strip for writing.
    pub fn strip_mut(&self, index: usize) -> RwLockWriteGuard<'_, StripBuffer<'a>> {
        unpoison(self.cells[index].write())
    }

    /// Locks one strip for reading, with its halo, which comes from its neighbours or from round the board.
    pub fn with_halo(&self, index: usize, wraps_x: bool) -> StripWithHalo<'_, 'a> {
        let strip = &self.strips[index];
        let width = self.width();
        let mut x = (strip.own.start + width - strip.left_halo % width) % width;
        let mut pieces = Vec::new();
        let mut at = 0;
        while at < strip.columns {
            let owner = self.strips.partition_point(|strip| strip.own.end <= x);
            let Strip { own, left_halo, shape, .. } = &self.strips[owner];
            let count = (own.end - x).min(strip.columns - at);
            let cells = unpoison(self.cells[owner].read());
            pieces.push(ColumnRange {
                cells,
                words: shape.words(),
                start: x - own.start + left_halo,
                at,
                count,
            });
            at += count;
            x = if wraps_x { (x + count) % width } else { x + count };
        }
        StripWithHalo { own: pieces.partition_point(|piece| piece.at < strip.left_halo), pieces }
    }
}

/// A run of columns in one strip's buffer, and the column of the tile at which it goes.
struct ColumnRange<'b, 'a> {
    cells: RwLockReadGuard<'b, StripBuffer<'a>>,
    words: usize,
    start: usize,
    at: usize,
    count: usize,
}

pub(super) struct StripWithHalo<'b, 'a> {
    pieces: Vec<ColumnRange<'b, 'a>>,
    /// The index of the piece that has the strip's own columns.
    own: usize,
}

impl StripWithHalo<'_, '_> {
    pub fn change_map(&self) -> Option<&ChangeMap<'_>> {
        Some(&self.pieces[self.own].cells.change_map).filter(|map| !map.changes.is_empty())
    }

    /// Returns `rows`, one after another. If they must be put together, that is done in `spare`, which is as long as
    /// they are.
    pub fn rows<'r>(&'r self, rows: Range<usize>, spare: &'r mut [u64]) -> &'r [u64] {
        let part = |piece: &'r ColumnRange<'_, '_>, rows: Range<usize>| {
            &piece.cells.words[rows.start * piece.words..rows.end * piece.words]
        };
        if let [alone] = &self.pieces[..] {
            return part(alone, rows);
        }
        let words = spare.len() / rows.len();
        // A halo is far from the cache, so all its rows are asked for together.
        for piece in &self.pieces {
            for (y, row) in rows.clone().zip(spare.chunks_exact_mut(words)) {
                bits::copy(part(piece, y..y + 1), piece.start, row, piece.at, piece.count);
            }
        }
        spare
    }
}
