//! The dimensions of a tile, and its fences and selections of columns.

use crate::step::kernel::simd::{Kernel, LINE_WORDS};
use std::ops::Range;

/// The most vectors in a row. More would save shifts and halo, but leave too few rows in the cache.
const MOST_VECTORS: usize = 32;

/// The size of a tile. A taller one saves and fetches each stage's two rows less often, which outweighs spilling a
/// little from the first-level cache.
const TILE_BYTES: usize = 70 << 10;

/// The most steps for which shifting costs less than reordering each row twice.
const MOST_PLAIN_STEPS: usize = 9;

/// The most rows in a tile. Taller ones waste more where a stage starts and ends, and gain nothing.
const MOST_ROWS: usize = 64;

/// A tile's width, and the kernel whose vectors it is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shape {
    pub(super) kernel: Kernel,
    vectors: usize,
    pub(super) order: Order,
}

/// How a row's columns lie in its vectors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Interleaved,
    /// The order of a file. Each step needs shifts, but the rows need no reordering.
    Plain,
}

impl Shape {
    /// Returns every shape, narrowest first. Each is twice as wide as the one before.
    pub fn all(kernel: Kernel) -> impl DoubleEndedIterator<Item = Shape> {
        (1..=MOST_VECTORS.ilog2()).map(move |power| Shape {
            kernel,
            vectors: 1 << power,
            order: Order::Interleaved,
        })
    }

    /// Returns the same size, in the order that is fastest for `steps` steps between loading and storing.
    pub fn for_steps(self, steps: usize) -> Self {
        Self { order: if steps <= MOST_PLAIN_STEPS { Order::Plain } else { Order::Interleaved }, ..self }
    }

    fn lanes(self) -> usize {
        64 * self.kernel.words()
    }

    /// Returns the number of words in a plain row.
    pub fn words(self) -> usize {
        self.vectors * self.kernel.words()
    }

    pub fn columns(self) -> usize {
        self.words() * 64
    }

    /// Returns the most rows to step at once: a multiple of 16, which is what counting likes.
    pub fn rows(self) -> usize {
        (TILE_BYTES / (self.row_words() * 8) / 16 * 16).clamp(16, MOST_ROWS)
    }

    /// Returns the number of words that one stage keeps, which is two rows.
    pub fn saved_words(self) -> usize {
        2 * self.row_words()
    }

    pub(super) fn stride(self) -> usize {
        self.vectors + 2
    }

    pub(super) fn row_words(self) -> usize {
        self.stride() * self.kernel.words()
    }

    /// Returns the fence to the left of column 0.
    pub fn left_fence(self) -> Fence {
        let lane = if self.order == Order::Plain { self.lanes() - 1 } else { 0 };
        Fence { vector: 0, mask: lanes(lane..lane + 1) }
    }

    /// Returns the fence to the right of `column`.
    pub fn right_fence(self, column: usize) -> Fence {
        let (vector, lane) = match self.order {
            Order::Interleaved => (column % self.vectors + 2, column / self.vectors),
            Order::Plain => ((column + 1) / self.lanes() + 1, (column + 1) % self.lanes()),
        };
        Fence { vector, mask: lanes(lane..lane + 1) }
    }

    /// Prepares `columns` for [`Tile::count`](super::Tile::count).
    pub fn select(self, columns: Range<usize>) -> Selection {
        if self.order == Order::Plain {
            return self.select_plain(columns);
        }
        let mut cuts = [0, columns.start % self.vectors, columns.end % self.vectors, self.vectors];
        cuts.sort_unstable();
        let lane = |column: usize, vector: usize| column.saturating_sub(vector).div_ceil(self.vectors);
        let part = |cut: &[usize]| {
            (1 + cut[0]..1 + cut[1], lanes(lane(columns.start, cut[0])..lane(columns.end, cut[0])))
        };
        Selection(cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(part).collect())
    }

    fn select_plain(self, Range { start, end }: Range<usize>) -> Selection {
        let width = self.lanes();
        let mut cuts = [start / width, start.div_ceil(width), end / width, end.div_ceil(width)];
        cuts.sort_unstable();
        let part = |cut: &[usize]| {
            (1 + cut[0]..1 + cut[1], lanes(start.saturating_sub(cut[0] * width)..end - cut[0] * width))
        };
        Selection(cuts.windows(2).filter(|cut| cut[0] < cut[1]).map(part).collect())
    }
}

fn lanes(range: Range<usize>) -> [u64; LINE_WORDS] {
    std::array::from_fn(|word| {
        let below = |lane: usize| !u64::MAX.unbounded_shl(lane.saturating_sub(64 * word).min(64) as u32);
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

/// A set of a tile's columns, as ranges of vectors, each with the bits that count in it.
#[derive(Clone, Debug)]
pub(crate) struct Selection(pub(super) Vec<(Range<usize>, [u64; LINE_WORDS])>);
