//! Where the cells of a strip are moving, as one step or one group tells the next.

use crate::base::bits::{fill_tail, low_bits};
use crate::step::kernel::LINE_WORDS;
use std::ops::Range;

/// The squares of 8×8 cells in one tier of a strip that have a cell which differs from two generations before.
///
/// There is a byte for each column of squares, with a bit for each slab. The columns are numbered from 1 here. Column
/// 0 and the one after the last are for a strip that is a ring, and repeat its other end.
#[derive(Default)]
pub(super) struct ChangeMap<'a> {
    columns: &'a mut [u8],
    /// The columns outside which nothing is marked, so that a map with few marks is quick to search and to clear.
    marked: Range<usize>,
}

/// The spare columns at the end of a map, so that eight can be read from any that is in use.
const PADDING: usize = 16;

impl<'a> ChangeMap<'a> {
    /// Returns the words that the map of a strip of `words` words takes.
    pub fn words(words: usize) -> usize {
        (8 * words + 2 + PADDING).div_ceil(8).next_multiple_of(LINE_WORDS)
    }

    /// Creates a map in memory that may hold anything. It must be [`wipe`](Self::wipe)d before it is used.
    pub fn new(memory: &'a mut [u64]) -> Self {
        Self { columns: bytemuck::cast_slice_mut(memory), marked: 0..0 }
    }

    pub fn wipe(&mut self) {
        self.columns.fill(0);
        self.marked = 0..0;
    }

    #[inline(always)]
    pub fn marked(&self) -> Range<usize> {
        self.marked.clone()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.marked.is_empty()
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        if !self.is_empty() {
            self.columns[std::mem::take(&mut self.marked)].fill(0);
        }
    }

    /// Returns eight columns, from number `first` on.
    #[inline(always)]
    pub fn eight(&self, first: usize) -> u64 {
        eight(self.columns, first)
    }

    #[inline(always)]
    pub fn columns(&self) -> &[u8] {
        self.columns
    }

    /// Adds the marks of eight columns, from number `first` on.
    #[inline(always)]
    pub fn mark(&mut self, first: usize, marks: u64) {
        if marks != 0 {
            let marks = marks | self.eight(first);
            self.columns[first..first + 8].copy_from_slice(&marks.to_le_bytes());
            self.marked = span(self.marked(), first..first + 8);
        }
    }

    /// Marks the squares of one slab that have a cell in `changed`, a row of the strip, within `columns`. Those start
    /// at the left of a square.
    pub fn mark_slab(&mut self, slab: usize, changed: &mut [u64], columns: &Range<i64>) {
        fill_tail(changed, columns.end as usize, 0);
        let squares = columns.start as usize / 8..(columns.end as usize).div_ceil(8);
        self.marked = span(self.marked(), squares.start + 1..squares.end + 1);
        let changed = &bytemuck::cast_slice::<u64, u8>(changed)[squares.clone()];
        for (column, changed) in self.columns[squares.start + 1..].iter_mut().zip(changed) {
            *column |= if *changed == 0 { 0 } else { 1 << slab };
        }
    }

    /// Returns each run of columns that all have a mark, numbered from 0, with the OR of their bytes.
    pub fn runs(&self) -> impl Iterator<Item = (Range<i64>, u8)> {
        let mut square = self.marked.start as i64 - 1;
        self.columns[self.marked()].chunk_by(|a, b| (*a == 0) == (*b == 0)).filter_map(move |run| {
            square += run.len() as i64;
            let slabs = run.iter().fold(0, |slabs, column| slabs | column);
            (slabs != 0).then(|| (square - run.len() as i64..square, slabs))
        })
    }

    /// Marks every square in the `height` slabs of a strip of `words` words.
    pub fn fill(&mut self, words: usize, height: usize) {
        self.clear();
        self.marked = 0..8 * words + 2;
        self.columns[self.marked.clone()].fill(low_bits(height) as u8);
    }

    /// Copies each end of a ring of `squares` columns to the column beyond the other end.
    #[inline(always)]
    pub fn join_ends(&mut self, squares: usize) {
        self.mark(0, self.columns[squares].into());
        self.mark(squares + 1, self.columns[1].into());
    }
}

/// Returns the least range that holds two others, of which either may be empty.
#[inline(always)]
pub(super) fn span(a: Range<usize>, b: Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

/// Returns a mask of the bits that lie in `columns`, for a word that starts at column `left`.
#[inline(always)]
pub(super) fn mask_of(columns: &Range<i64>, left: i64) -> u64 {
    let below = |column: i64| low_bits((column - left).clamp(0, 64) as usize);
    below(columns.end) & !below(columns.start)
}

#[inline(always)]
pub(super) fn eight(columns: &[u8], first: usize) -> u64 {
    bytemuck::pod_read_unaligned(&columns[first..first + 8])
}
