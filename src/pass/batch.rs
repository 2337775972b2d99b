//! A batch of rows between groups: in plain bit order, with each strip's columns kept apart, so that
//! threads can write them at the same time. Each row is as wide as the strip's tile, but only the strip's
//! own columns of it mean anything.

use super::stages::StripRows;
use super::strips::Strip;
use crate::bits;
use crate::rows::{Rows, RowsMut};
use crate::sync::unpoison;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

pub(super) struct Batch<'a> {
    strips: &'a [Strip],
    cells: Vec<RwLock<StripBuffer<'a>>>,
}

/// One strip of a batch.
pub(super) struct StripBuffer<'a> {
    pub words: &'a mut [u64],
    /// Whether the group that wrote them found them quiet, and only handed them on.
    pub are_unchanged: bool,
}

impl<'a> Batch<'a> {
    pub fn new(strips: &'a [Strip], memory: impl FnMut(&Strip) -> &'a mut [u64]) -> Self {
        Self {
            strips,
            cells: strips
                .iter()
                .map(memory)
                .map(|words| RwLock::new(StripBuffer { words, are_unchanged: false }))
                .collect(),
        }
    }

    /// Stores whole rows, starting at row `first` of the batch.
    pub fn put(&self, first: usize, rows: Rows<'_>) {
        for (index, strip) in self.strips.iter().enumerate() {
            let words = strip.shape.words();
            let own = strip.own_words();
            for (to, from) in
                self.strip_mut(index).words[first * words..].chunks_exact_mut(words).zip(rows.iter())
            {
                to[own.clone()].copy_from_slice(&from[strip.own.start / 64..][..own.len()]);
            }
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
        let width = self.strips[self.strips.len() - 1].own.end;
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
        StripWithHalo(pieces)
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

pub(super) struct StripWithHalo<'b, 'a>(Vec<ColumnRange<'b, 'a>>);

impl StripWithHalo<'_, '_> {
    pub fn is_unchanged(&self) -> bool {
        self.0.iter().all(|piece| piece.cells.are_unchanged)
    }
}

impl StripRows for StripWithHalo<'_, '_> {
    fn row<'r>(&'r self, y: usize, spare: &'r mut [u64]) -> &'r [u64] {
        if let [alone] = &self.0[..] {
            return &alone.cells.words[y * alone.words..][..alone.words];
        }
        self.copy_row(y, spare);
        spare
    }

    fn copy_row(&self, y: usize, to: &mut [u64]) {
        for piece in &self.0 {
            bits::copy(
                &piece.cells.words[y * piece.words..][..piece.words],
                piece.start,
                to,
                piece.at,
                piece.count,
            );
        }
    }
}
