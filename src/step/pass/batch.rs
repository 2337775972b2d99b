//! A batch of rows between groups: in plain bit order, with each strip's columns kept apart, so that
//! threads can write them at the same time. Each row is as wide as the strip's tile, but only the strip's
//! own columns of it mean anything.

use super::entering::Entering;
use super::strips::Strip;
use crate::base::bits;
use crate::base::threads::unpoison;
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
    pub knowledge: Knowledge<'a>,
}

/// What a group that steps patches tells the next of a strip's own columns, for each eight rows. It has no changes if
/// the group swept them.
pub(super) struct Knowledge<'a> {
    /// A bit for each eight columns, set if any cell there differs from two generations before.
    pub changes: Vec<u64>,
    /// The cells of the generation before, if the pass is measured.
    pub odd: &'a mut [Brick],
}

impl StripBuffer<'_> {
    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [u64] {
        &mut self.words[rows.start * self.row_words..rows.end * self.row_words]
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u64] {
        self.rows_mut(y..y + 1)
    }
}

impl<'a> Batch<'a> {
    /// `memory` gives each strip the words for its rows, and those for the generation before them.
    pub fn new(strips: &'a [Strip], mut memory: impl FnMut(&Strip) -> [&'a mut [u64]; 2]) -> Self {
        let buffer = |strip: &Strip| {
            let [words, odd] = memory(strip);
            let knowledge = Knowledge { changes: Vec::new(), odd: odd.as_chunks_mut().0 };
            RwLock::new(StripBuffer { words, row_words: strip.shape.words(), knowledge })
        };
        Self { strips, cells: strips.iter().map(buffer).collect() }
    }

    /// Stores some whole rows, halos and all, in a batch that starts at row `top`.
    pub fn put(&self, top: i64, rows: Range<i64>, from: &Entering<'_>, spare: &mut Vec<u64>) {
        let width = self.width();
        for (index, strip) in self.strips.iter().enumerate() {
            let mut buffer = self.strip_mut(index);
            spare.resize(strip.shape.words(), 0);
            from.each_row(rows.clone(), |y, row| {
                buffer.row_mut((y - top) as usize).copy_from_slice(strip.cut_from(row, width, spare))
            });
        }
    }

    fn width(&self) -> usize {
        self.strips.last().map_or(0, |strip| strip.own.end)
    }

    /// One strip, as [`Batch::put`] left it.
    pub fn as_put(&self, index: usize) -> StripWithHalo<'_, 'a> {
        let Strip { shape, columns, .. } = self.strips[index];
        let cells = unpoison(self.cells[index].read());
        StripWithHalo {
            pieces: vec![ColumnRange { cells, words: shape.words(), start: 0, at: 0, count: columns }],
            own: None,
        }
    }

    /// Fetches whole rows, starting at row `first` of the batch.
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

    /// One strip, row after row.
    pub fn strip_mut(&self, index: usize) -> RwLockWriteGuard<'_, StripBuffer<'a>> {
        unpoison(self.cells[index].write())
    }

    /// One strip with its halo, which comes from its neighbours or from round the board.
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
        StripWithHalo { own: pieces.iter().position(|piece| piece.at == strip.left_halo), pieces }
    }
}

/// A run of columns, and where it goes in a tile.
struct ColumnRange<'b, 'a> {
    cells: RwLockReadGuard<'b, StripBuffer<'a>>,
    words: usize,
    start: usize,
    at: usize,
    count: usize,
}

pub(super) struct StripWithHalo<'b, 'a> {
    pieces: Vec<ColumnRange<'b, 'a>>,
    /// The piece that has the strip's own columns, if a group wrote them.
    own: Option<usize>,
}

impl StripWithHalo<'_, '_> {
    pub fn knowledge(&self) -> Option<&Knowledge<'_>> {
        self.own.map(|own| &self.pieces[own].cells.knowledge).filter(|known| !known.changes.is_empty())
    }

    /// Some rows, as long as `spare`, which they may be put together in.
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
