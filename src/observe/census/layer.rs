//! A rectangle of cells, with a bit for each.

use crate::base::{Point, Region, bits};
use std::ops::Range;

/// The greatest distance at which two cells share a neighbour.
pub(super) const REACH: usize = 2;

#[derive(Default)]
pub(super) struct Layer {
    pub words: Vec<u64>,
    /// The number of words in a row.
    pub stride: usize,
}

/// Returns the cells of `word`, and all cells within [`REACH`] columns of them.
#[inline(always)]
pub(super) fn spread(word: u64) -> u64 {
    let near = word | word << 1 | word >> 1;
    near | near << 1 | near >> 1
}

/// Returns the cells of a word that are within [`REACH`] columns of the cells of the words `before` and `after` it.
#[inline(always)]
pub(super) fn spill(before: u64, after: u64) -> u64 {
    before >> 63 | before >> 62 | after << 63 | after << 62
}

impl Layer {
    /// Gives the layer a new size, and clears it.
    pub fn reset(&mut self, stride: usize, height: usize) {
        self.stride = stride;
        self.words.clear();
        self.words.resize(stride * height, 0);
    }

    /// Gives the layer the size of another, and clears it.
    pub fn reset_like(&mut self, other: &Self) {
        self.reset(other.stride, other.height());
    }

    /// Makes the layer a copy of another.
    pub fn copy(&mut self, from: &Self) {
        self.stride = from.stride;
        self.words.clone_from(&from.words);
    }

    /// Makes the layer a copy of the `rows` and the `words` of another.
    pub fn copy_part(&mut self, from: &Self, rows: Range<usize>, words: Range<usize>) {
        self.stride = words.len();
        self.words.clear();
        rows.for_each(|y| self.words.extend_from_slice(&from.row(y)[words.clone()]));
    }

    pub fn height(&self) -> usize {
        self.words.len() / self.stride
    }

    pub fn whole(&self) -> Region {
        Region::spanning(0..64 * self.stride as i64, 0..self.height() as i64)
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, y: usize) -> &mut [u64] {
        &mut self.words[y * self.stride..][..self.stride]
    }

    /// Returns the words from number `x` of row `y` on. They may run into the next rows.
    #[inline(always)]
    pub fn chunk_mut<const WORDS: usize>(&mut self, x: usize, y: usize) -> &mut [u64; WORDS] {
        self.words[y * self.stride + x..].first_chunk_mut().expect("more rows follow")
    }

    /// Returns the number of the word that has a cell, and the cell's bit.
    #[inline(always)]
    pub fn place_of(&self, Point { x, y }: Point) -> (usize, u64) {
        (y as usize * self.stride + x as usize / 64, 1 << (x % 64))
    }

    /// Returns the cell that is the lowest of `bits` in word number `index`.
    #[inline(always)]
    pub fn first_of(&self, index: usize, bits: u64) -> Point {
        Point::new(
            (64 * (index % self.stride)) as i64 + i64::from(bits.trailing_zeros()),
            (index / self.stride) as i64,
        )
    }

    #[inline(always)]
    pub fn has(&self, cell: Point) -> bool {
        let (index, bit) = self.place_of(cell);
        self.words[index] & bit != 0
    }

    #[inline(always)]
    pub fn flip(&mut self, cell: Point) {
        let (index, bit) = self.place_of(cell);
        self.words[index] ^= bit;
    }

    /// Returns the cells of word number `index` that are alive or have a live neighbour. The word may not be at the border.
    #[inline(always)]
    pub fn beside(&self, index: usize) -> u64 {
        let column = |index: usize| {
            self.words[index - self.stride] | self.words[index] | self.words[index + self.stride]
        };
        let middle = column(index);
        middle | middle << 1 | middle >> 1 | column(index - 1) >> 63 | column(index + 1) << 63
    }

    /// Returns the 64 cells that start at a byte of a row.
    #[inline(always)]
    pub fn load(&self, byte: usize, y: usize) -> u64 {
        let bytes: &[u8] = bytemuck::cast_slice(&self.words);
        bytemuck::pod_read_unaligned(&bytes[8 * y * self.stride + byte..][..8])
    }

    /// Clears `cells` among the 64 that start at a byte of a row.
    #[inline(always)]
    pub fn clear(&mut self, byte: usize, y: usize, cells: u64) {
        let left = self.load(byte, y) & !cells;
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut self.words);
        bytes[8 * y * self.stride + byte..][..8].copy_from_slice(&left.to_le_bytes());
    }

    /// Returns the live cells, row by row.
    pub fn cells(&self) -> Vec<Point> {
        let mut cells = Vec::new();
        for (y, row) in (0..).zip(self.words.chunks_exact(self.stride)) {
            for (left, word) in (0..).step_by(64).zip(row) {
                cells.extend(bits::ones(*word).map(|x| Point::new(left + x as i64, y)));
            }
        }
        cells
    }

    /// Returns the bounding box of the live cells.
    #[inline(always)]
    pub fn bounds(&self) -> Region {
        let Some(first) = self.words.iter().position(|word| *word != 0) else { return Region::default() };
        let last = self.words.iter().rposition(|word| *word != 0).unwrap_or(first);
        let rows = first / self.stride..last / self.stride + 1;
        let words = &self.words[rows.start * self.stride..rows.end * self.stride];
        let columns = |x: usize| match self.stride {
            1 => words.iter().fold(0, |any, word| any | word),
            _ => words[x..].iter().step_by(self.stride).fold(0, |any, word| any | word),
        };
        let mut filled = (0..self.stride).map(|x| (64 * x as i64, columns(x))).filter(|(_, bits)| *bits != 0);
        let (left, left_bits) = filled.next().unwrap_or_default();
        let (right, right_bits) = filled.next_back().unwrap_or((left, left_bits));
        let columns =
            left + i64::from(left_bits.trailing_zeros())..right + 64 - i64::from(right_bits.leading_zeros());
        Region::spanning(columns, rows.start as i64..rows.end as i64)
    }

    /// Adds to row `y` the cells of `within` that are up to [`REACH`] columns from a cell of the rows `from`, and returns whether
    /// it has any. It leaves out the first word and the last. `near` is working memory, as long as a row.
    #[inline(always)]
    pub fn spread_to(&mut self, y: usize, from: [usize; REACH], within: &Layer, near: &mut [u64]) -> bool {
        let stride = self.stride;
        let (near, within) = (&mut near[..stride], &within.row(y)[..stride]);
        for ((near, a), b) in near.iter_mut().zip(self.row(from[0])).zip(self.row(from[1])) {
            *near = a | b;
        }
        let words = &mut self.row_mut(y)[..stride];
        for x in 1..stride - 1 {
            words[x] |= (spread(near[x]) | spill(near[x - 1], near[x + 1])) & within[x];
        }
        words.iter().any(|word| *word != 0)
    }
}
