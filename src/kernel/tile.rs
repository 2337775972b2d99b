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

use super::count::{Area, Compare, Count};
use super::interleave::Reorder;
use super::sweep::SweepArgs;
use super::{CompiledRule, Kernel};
use std::ops::Range;

/// Words in the widest vector, and in a cache line.
pub(crate) const LINE_WORDS: usize = 8;

/// The most vectors in a row. More would save shifts and halo, but leave too few rows in the cache.
const MOST_VECTORS: usize = 32;

/// A taller tile saves and fetches each stage's two rows less often, which outweighs spilling a little
/// from the first-level cache.
const TILE_BYTES: usize = 70 << 10;

/// Taller tiles waste more where a stage starts and ends, and gain nothing.
const MOST_ROWS: usize = 64;

/// A tile's width, and the kernel whose vectors it is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    kernel: Kernel,
    vectors: usize,
}

impl Shape {
    /// Every shape, narrowest first. Each is twice as wide as the one before.
    pub fn all(kernel: Kernel) -> impl DoubleEndedIterator<Item = Shape> {
        (1..=MOST_VECTORS.ilog2()).map(move |power| Shape { kernel, vectors: 1 << power })
    }

    /// Words in a plain row.
    pub fn words(self) -> usize {
        self.vectors * self.kernel.words()
    }

    pub fn columns(self) -> usize {
        self.words() * 64
    }

    /// The most rows to step at once: a multiple of 16, which is what counting likes.
    pub fn rows(self) -> usize {
        (TILE_BYTES / (self.row_words() * 8) / 16 * 16).clamp(16, MOST_ROWS)
    }

    /// Words that one stage keeps: two rows.
    pub fn saved_words(self) -> usize {
        2 * self.row_words()
    }

    fn stride(self) -> usize {
        self.vectors + 2
    }

    fn row_words(self) -> usize {
        self.stride() * self.kernel.words()
    }

    /// The fence to the left of column 0.
    pub fn left_fence(self) -> Fence {
        Fence { vector: 0, mask: lanes(0..1) }
    }

    /// The fence to the right of `column`.
    pub fn right_fence(self, column: usize) -> Fence {
        let lane = column / self.vectors;
        Fence { vector: column % self.vectors + 2, mask: lanes(lane..lane + 1) }
    }

    /// Prepares `columns` for [`Tile::count`] or [`Tile::matches`].
    pub fn select(self, columns: Range<usize>) -> Selection {
        let mut cuts = [0, columns.start % self.vectors, columns.end % self.vectors, self.vectors];
        cuts.sort_unstable();
        let lane = |column: usize, vector: usize| column.saturating_sub(vector).div_ceil(self.vectors);
        let part = |cut: &[usize]| {
            (1 + cut[0]..1 + cut[1], lanes(lane(columns.start, cut[0])..lane(columns.end, cut[0])))
        };
        Selection(cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(part).collect())
    }
}

/// `length` words of `buffer`, which start a cache line.
pub(crate) fn aligned(buffer: &mut Vec<u64>, length: usize) -> &mut [u64] {
    if buffer.len() < LINE_WORDS + length {
        buffer.resize(LINE_WORDS + length, 0);
    }
    let skip = buffer.as_ptr().align_offset(LINE_WORDS * 8);
    &mut buffer[skip..][..length]
}

fn lanes(range: Range<usize>) -> [u64; LINE_WORDS] {
    std::array::from_fn(|word| {
        let below = |lane: usize| !u64::MAX.unbounded_shl(lane.saturating_sub(64 * word) as u32);
        below(range.end) & !below(range.start)
    })
}

/// A column just outside the board, which is held at the edge's value. What lies beyond it may be any
/// rubbish, since nothing crosses it.
#[derive(Clone, Debug)]
pub(crate) struct Fence {
    pub(super) vector: usize,
    pub(super) mask: [u64; LINE_WORDS],
}

/// Some columns of a tile: ranges of vectors, each with the bits that count in it.
#[derive(Clone, Debug)]
pub(crate) struct Selection(Vec<(Range<usize>, [u64; LINE_WORDS])>);

/// The cells being stepped.
pub(crate) struct Tile<'a> {
    shape: Shape,
    rows: usize,
    words: &'a mut [u64],
    /// Where the first row starts. It falls by one vector with each step.
    start: usize,
}

impl<'a> Tile<'a> {
    /// Makes room in `buffer` for an even number of rows and for `steps` steps. The cells are rubbish
    /// until they are loaded.
    pub fn new(shape: Shape, rows: usize, steps: usize, buffer: &'a mut Vec<u64>) -> Self {
        let start = steps * shape.kernel.words();
        Self { shape, rows, words: aligned(buffer, start + rows * shape.row_words()), start }
    }

    /// The same cells in another buffer, with room for `steps` steps.
    pub fn copy<'b>(&self, steps: usize, buffer: &'b mut Vec<u64>) -> Tile<'b> {
        let copy = Tile::new(self.shape, self.rows, steps, buffer);
        copy.words[copy.start..].copy_from_slice(self.whole_rows(0..self.rows));
        copy
    }

    fn whole_rows(&self, rows: Range<usize>) -> &[u64] {
        &self.words[self.start..][rows.start * self.shape.row_words()..rows.end * self.shape.row_words()]
    }

    /// Whether some rows and columns equal those of `other`, from its row `first`.
    pub fn matches(&self, rows: Range<usize>, other: &Tile<'_>, first: usize, columns: &Selection) -> bool {
        let (other, rows, stride) =
            (other.whole_rows(first..first + rows.len()), self.whole_rows(rows), self.shape.stride());
        let is_same = |(columns, mask): &(Range<usize>, [u64; LINE_WORDS])| {
            self.shape
                .kernel
                .run(Compare { area: Area { rows, stride, columns: columns.clone(), mask }, other })
        };
        columns.0.iter().all(is_same)
    }

    /// Where row `y` is, without its ghosts.
    fn place(&self, y: usize) -> Range<usize> {
        let start = self.start + y * self.shape.row_words() + self.shape.kernel.words();
        start..start + self.shape.words()
    }

    /// Sets row `y` from cells in plain order.
    pub fn load(&mut self, y: usize, plain: &[u64]) {
        let place = self.place(y);
        let from = &plain[..place.len()];
        self.shape.kernel.run(Reorder::<true> { from, to: &mut self.words[place] });
    }

    /// Copies row `y` out in plain order.
    pub fn store(&self, y: usize, plain: &mut [u64]) {
        self.shape.kernel.run(Reorder::<false> { from: &self.words[self.place(y)], to: plain });
    }

    pub fn fill(&mut self, y: usize, alive: bool) {
        let place = self.place(y);
        self.words[place].fill(super::word_of(alive));
    }

    /// The live cells in some rows and columns.
    pub fn count(&self, rows: Range<usize>, columns: &Selection) -> u64 {
        let (rows, stride) = (self.whole_rows(rows), self.shape.stride());
        let count = |(columns, mask): &(Range<usize>, [u64; LINE_WORDS])| {
            self.shape.kernel.run(Count(Area { rows, stride, columns: columns.clone(), mask }))
        };
        columns.0.iter().map(count).sum()
    }

    /// Advances one generation. `saved` holds the two rows above the tile and receives its last two, so
    /// rows `y..y + rows` become rows `y - 1..y + rows - 1` of the next generation. It returns the live cells
    /// among them in `counted`.
    pub fn step(
        &mut self,
        rule: &CompiledRule,
        fences: &[Fence],
        outside: bool,
        saved: &mut [u64],
        counted: Option<&Selection>,
    ) -> u64 {
        let Shape { kernel, .. } = self.shape;
        let stride = self.shape.stride();
        let tile = &mut self.words[self.start..][..self.rows * self.shape.row_words()];
        // The sweep can count whole sixteens of rows, under one mask.
        let mask = counted
            .filter(|columns| columns.0.len() == 1 && self.rows.is_multiple_of(16))
            .map(|columns| &columns.0[0].1[..]);
        let alive = rule.sweep(SweepArgs { tile, stride, saved, fences, outside, mask });
        self.start -= kernel.words();
        counted.filter(|_| mask.is_none()).map_or(alive, |columns| self.count(0..self.rows, columns))
    }
}
