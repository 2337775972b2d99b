//! A batch of rows between groups: in plain bit order, with each strip's columns kept apart, so that
//! threads can write them at the same time.

use super::layout::Strip;
use crate::meter::unpoison;
use crate::rows::{Rows, RowsMut, bits};
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

pub(super) struct Batch<'a> {
    strips: &'a [Strip],
    cells: Vec<RwLock<&'a mut [u64]>>,
}

impl<'a> Batch<'a> {
    pub fn new(strips: &'a [Strip], memory: impl FnMut(&Strip) -> &'a mut [u64]) -> Self {
        Self { strips, cells: strips.iter().map(memory).map(RwLock::new).collect() }
    }

    /// Stores whole rows, starting at row `first` of the batch.
    pub fn put(&self, first: usize, rows: Rows<'_>) {
        for (index, strip) in self.strips.iter().enumerate() {
            let words = strip.own_words();
            for (to, from) in self.strip_mut(index)[first * words..].chunks_exact_mut(words).zip(rows.iter())
            {
                to.copy_from_slice(&from[strip.own.start / 64..][..words]);
            }
        }
    }

    /// Fetches whole rows, starting at row `first` of the batch.
    pub fn get(&self, first: usize, mut rows: RowsMut<'_>) {
        for (strip, cells) in self.strips.iter().zip(&self.cells) {
            let words = strip.own_words();
            for (from, to) in unpoison(cells.read())[first * words..].chunks_exact(words).zip(rows.iter_mut())
            {
                to[strip.own.start / 64..][..words].copy_from_slice(from);
            }
        }
    }

    /// One strip's own columns, row after row.
    pub fn strip_mut(&self, index: usize) -> RwLockWriteGuard<'_, &'a mut [u64]> {
        unpoison(self.cells[index].write())
    }

    /// One strip with its halo, which comes from its neighbours or from round the board.
    pub fn with_halo(&self, index: usize, wraps_x: bool) -> Haloed<'_, 'a> {
        let strip = &self.strips[index];
        let width = self.strips[self.strips.len() - 1].own.end;
        let mut x = (strip.own.start + width - strip.left_halo % width) % width;
        let wanted = strip.shape.columns().min(strip.own.len() + strip.left_halo + HALO_MOST);
        let (mut pieces, mut at) = (Vec::new(), 0);
        while at < wanted && x < width {
            let owner = self.strips.partition_point(|strip| strip.own.end <= x);
            let Strip { own, .. } = &self.strips[owner];
            let count = (own.end - x).min(wanted - at);
            let (cells, words) = (unpoison(self.cells[owner].read()), self.strips[owner].own_words());
            pieces.push(Piece { cells, words, start: x - own.start, at, count });
            at += count;
            x = if wraps_x { (x + count) % width } else { x + count };
        }
        Haloed(pieces)
    }
}

/// No halo is wider than this, so a tile's columns beyond it may stay rubbish.
const HALO_MOST: usize = super::layout::DEPTH;

/// A run of columns, and where it goes in a tile.
struct Piece<'b, 'a> {
    cells: RwLockReadGuard<'b, &'a mut [u64]>,
    words: usize,
    start: usize,
    at: usize,
    count: usize,
}

pub(super) struct Haloed<'b, 'a>(Vec<Piece<'b, 'a>>);

impl Haloed<'_, '_> {
    /// Row `y` of the batch, as wide as `spare`, which it may be assembled in.
    pub fn row<'r>(&'r self, y: usize, spare: &'r mut [u64]) -> &'r [u64] {
        for piece in &self.0 {
            let row = &piece.cells[y * piece.words..][..piece.words];
            if piece.count == 64 * spare.len() {
                return row;
            }
            bits::copy(row, piece.start, spare, piece.at, piece.count);
        }
        spare
    }
}
