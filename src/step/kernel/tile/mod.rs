//! A few rows of one strip, small enough to stay in the nearest caches for many generations.
//!
//! A row is `n` vectors, with column `j·n + i` in bit `j` of vector `i`. A cell's left and right
//! neighbours are then the same bit of the vectors beside it, and only the two ends need a shift:
//!
//! ```text
//! [ghost] [0] [1] … [n-1] [ghost]      left ghost  = vector n-1, rotated up one bit
//!                                      right ghost = vector 0, rotated down one bit
//! ```
//!
//! Rotation makes the row a ring. A [`Fence`] cuts the ring where the board has an edge.
//!
//! A tile that takes only a few steps stays in plain order, and shifts every vector instead.

mod count;
mod interleave;
mod shape;
mod sweep;

pub(crate) use shape::{Fence, Selection, Shape};

use super::bricks::Brick;
use super::circuit::CompiledRule;
use super::simd::{LINE_WORDS, aligned};
use crate::base::bits::word_of;
use count::{Area, Count};
use interleave::Reorder;
use shape::Order;
use std::ops::Range;
use sweep::Sweep;

/// The rows of a strip that are being stepped.
pub(crate) struct Tile<'a> {
    shape: Shape,
    rows: usize,
    words: &'a mut [u64],
    /// The word at which the first row starts. It falls by one vector with each step.
    start: usize,
}

impl<'a> Tile<'a> {
    /// Makes room in `buffer` for an even number of rows and for `steps` steps. The cells are rubbish
    /// until they are loaded.
    pub fn new(shape: Shape, rows: usize, steps: usize, buffer: &'a mut Vec<u64>) -> Self {
        let start = steps * shape.kernel.words();
        Self { shape, rows, words: aligned(buffer, start + rows * shape.row_words()), start }
    }

    fn whole_rows(&self, rows: Range<usize>) -> &[u64] {
        &self.words[self.start..][rows.start * self.shape.row_words()..rows.end * self.shape.row_words()]
    }

    /// Returns where row `y` is, without its ghosts.
    fn place(&self, y: usize) -> Range<usize> {
        let start = self.start + y * self.shape.row_words() + self.shape.kernel.words();
        start..start + self.shape.words()
    }

    /// Sets row `y` from cells in plain order.
    pub fn load(&mut self, y: usize, plain: &[u64]) {
        let place = self.place(y);
        let from = &plain[..place.len()];
        match self.shape.order {
            Order::Interleaved => self.shape.kernel.run(Reorder::<true> { from, to: &mut self.words[place] }),
            Order::Plain => self.words[place].copy_from_slice(from),
        }
    }

    /// Copies row `y` out in plain order.
    pub fn store(&self, y: usize, plain: &mut [u64]) {
        let from = &self.words[self.place(y)];
        match self.shape.order {
            Order::Interleaved => self.shape.kernel.run(Reorder::<false> { from, to: plain }),
            Order::Plain => plain[..from.len()].copy_from_slice(from),
        }
    }

    /// Copies eight rows out as bricks, from row `first` on, or as many as there are. `room` is the space for eight
    /// plain rows.
    pub fn store_bricks(&self, first: usize, room: &mut [u64], bricks: &mut [Brick]) {
        for (y, row) in (first..self.rows).zip(room.chunks_exact_mut(self.shape.words())) {
            self.store(y, row);
        }
        self.shape.kernel.to_bricks(room, bricks);
    }

    pub fn fill(&mut self, y: usize, alive: bool) {
        let place = self.place(y);
        self.words[place].fill(word_of(alive));
    }

    /// Counts the live cells in `rows` and `columns`.
    pub fn count(&self, rows: Range<usize>, columns: &Selection) -> u64 {
        let rows = self.whole_rows(rows);
        let stride = self.shape.stride();
        let count = |(columns, mask): &(Range<usize>, [u64; LINE_WORDS])| {
            self.shape.kernel.run(Count(Area { rows, stride, columns: columns.clone(), mask }))
        };
        columns.0.iter().map(count).sum()
    }

    /// Returns a copy, in `buffer`, of the rows that will be replaced after one or two `steps`. The first `steps` of
    /// them are among the two that the next stage has `saved`, and the rest are the tile's own.
    pub fn before_steps<'b>(&self, steps: usize, saved: &[u64], buffer: &'b mut Vec<u64>) -> Tile<'b> {
        let row_words = self.shape.row_words();
        let copy = Tile::new(self.shape, self.rows, 0, buffer);
        let (above, own) = copy.words.split_at_mut(steps * row_words);
        above.copy_from_slice(&saved[(2 - steps) * row_words..]);
        own.copy_from_slice(self.whole_rows(0..self.rows - steps));
        copy
    }

    /// Writes to `plain` the columns that have a live cell in any of `rows`. The first of those rows is spoiled.
    pub fn store_any(&mut self, rows: Range<usize>, plain: &mut [u64]) {
        let row_words = self.shape.row_words();
        let words = &mut self.words[self.start..][rows.start * row_words..rows.end * row_words];
        let (any, others) = words.split_at_mut(row_words);
        self.shape.kernel.vectorise(
            #[inline(always)]
            || {
                for row in others.chunks_exact(row_words) {
                    any.iter_mut().zip(row).for_each(|(any, word)| *any |= word);
                }
            },
        );
        self.store(rows.start, plain);
    }

    /// Keeps only the cells in which another tile of the same size differs.
    pub fn subtract(&mut self, other: &Tile<'_>) {
        let words = &mut self.words[self.start..];
        self.shape.kernel.vectorise(
            #[inline(always)]
            || words.iter_mut().zip(other.whole_rows(0..other.rows)).for_each(|(word, other)| *word ^= other),
        );
    }

    /// Advances one generation. `saved` holds the two rows above the tile and receives its last two, so rows
    /// `y..y + rows` become rows `y - 1..y + rows - 1` of the next generation. It returns the live cells among them in
    /// `counted`.
    ///
    /// It takes in only the `wanted` rows, which are an even number, and the others become rubbish. Rows may be left
    /// out at the top only if `saved` does not matter yet, and at the bottom only if it will not matter again.
    pub fn step(
        &mut self,
        rule: &CompiledRule,
        wanted: Range<usize>,
        fences: &[Fence],
        outside: bool,
        saved: &mut [u64],
        counted: Option<&Selection>,
    ) -> u64 {
        let Shape { kernel, order, .. } = self.shape;
        let stride = self.shape.stride();
        let row_words = self.shape.row_words();
        let tile = &mut self.words[self.start..][wanted.start * row_words..wanted.end * row_words];
        // The sweep can count whole sixteens of rows, under one mask.
        let mask = counted
            .filter(|columns| {
                order == Order::Interleaved && columns.0.len() == 1 && wanted.len().is_multiple_of(16)
            })
            .map(|columns| &columns.0[0].1[..]);
        let alive = rule.run(Sweep { tile, stride, order, saved, fences, outside, mask });
        self.start -= kernel.words();
        counted.filter(|_| mask.is_none()).map_or(alive, |columns| self.count(wanted, columns))
    }
}
