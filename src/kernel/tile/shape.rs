//! The dimensions of a tile, and ways to name some of its columns.

use crate::kernel::simd::Kernel;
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
    pub(super) kernel: Kernel,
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

    pub(super) fn stride(self) -> usize {
        self.vectors + 2
    }

    pub(super) fn row_words(self) -> usize {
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
pub(crate) struct Selection(pub(super) Vec<(Range<usize>, [u64; LINE_WORDS])>);
