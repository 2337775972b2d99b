//! A few rows in memory, a bit for each cell.

use crate::base::bits::{self, word_of};
use crate::base::{Error, Result};
use crate::step::kernel::Kernel;
use std::ops::Range;

/// Consecutive rows. Each is `width.div_ceil(64)` words, with column `x` in bit `x % 64` of word
/// `x / 64`. The bits past the last column are zero.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    width: usize,
    words: &'a [u64],
    kernel: Kernel,
}

impl<'a> Rows<'a> {
    pub(crate) fn new(words: &'a [u64], width: usize, kernel: Kernel) -> Self {
        Self { width, words, kernel }
    }

    /// Returns the number of cells in each row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(&self) -> usize {
        self.words.len() / stride(self.width)
    }

    /// Returns the rows, from the top.
    pub fn iter(&self) -> impl Iterator<Item = &'a [u64]> + use<'a> {
        self.words.chunks_exact(stride(self.width))
    }

    /// Writes a byte for each cell, row after row.
    pub(crate) fn copy_to_bytes(&self, bytes: &mut [u8]) {
        self.kernel.unpack(self.words, self.width, bytes);
    }

    /// Returns the instruction set that the run chose, for any vector work on these rows.
    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(crate) fn words(&self) -> &'a [u64] {
        self.words
    }

    pub(crate) fn part(&self, rows: Range<usize>) -> Rows<'a> {
        let stride = stride(self.width);
        Rows { words: &self.words[rows.start * stride..rows.end * stride], ..*self }
    }
}

/// Consecutive rows to be filled, laid out as [`Rows`] are. They start as rubbish, so every word must
/// be written. Bits past the last column are ignored.
#[derive(Debug)]
pub struct RowsMut<'a> {
    width: usize,
    words: &'a mut [u64],
    kernel: Kernel,
}

impl<'a> RowsMut<'a> {
    pub(super) fn new(words: &'a mut [u64], width: usize, kernel: Kernel) -> Self {
        Self { width, words, kernel }
    }

    pub(crate) fn into_row(self, y: usize) -> &'a mut [u64] {
        let stride = stride(self.width);
        &mut self.words[y * stride..][..stride]
    }

    /// Clears the bits past the last column.
    pub(crate) fn tidy(&mut self) {
        let mask = bits::tail_mask(self.width);
        if mask != u64::MAX {
            self.iter_mut().for_each(|row| row[row.len() - 1] &= mask);
        }
    }

    /// Returns the number of cells in each row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(&self) -> usize {
        self.words.len() / stride(self.width)
    }

    /// Returns the rows, from the top.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        self.words.chunks_exact_mut(stride(self.width))
    }

    /// Fills the rows from a byte for each cell. `first_row` is the number of the first in its board, for an error to
    /// name.
    pub(crate) fn copy_from_bytes(&mut self, first_row: u64, bytes: &[u8]) -> Result<()> {
        if self.kernel.pack(bytes, self.width, self.words) {
            return Ok(());
        }
        let (place, value) = bytes.iter().enumerate().find(|(_, byte)| **byte > 1).unwrap_or((0, &2));
        let (x, y) = (place % self.width, first_row + (place / self.width) as u64);
        Err(Error::data(format!("the byte at row {y}, column {x} is {value}, but a cell must be 0 or 1")))
    }

    /// Returns the instruction set that the run chose, for any vector work on these rows.
    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(crate) fn part(&mut self, rows: Range<usize>) -> RowsMut<'_> {
        let stride = stride(self.width);
        RowsMut { words: &mut self.words[rows.start * stride..rows.end * stride], ..*self }
    }

    pub(crate) fn fill(&mut self, alive: bool) {
        self.words.fill(word_of(alive));
    }

    /// Copies from column `x` of `rows`, going round to their first column after their last.
    pub(crate) fn copy_from(&mut self, rows: Rows<'_>, x: u64) {
        let width = self.width;
        if x == 0 && width == rows.width {
            return self.words.copy_from_slice(rows.words);
        }
        for (to, from) in self.iter_mut().zip(rows.iter()) {
            bits::copy_ring(from, rows.width, x as usize, to, width);
        }
    }
}

/// Returns the number of words in a row. An empty universe has no columns, and no rows either.
fn stride(width: usize) -> usize {
    width.div_ceil(64).max(1)
}

/// Memory for rows, which can be used again for others.
#[derive(Clone, Debug)]
pub(crate) struct RowBuffer {
    width: usize,
    height: usize,
    words: Vec<u64>,
    kernel: Kernel,
}

impl Default for RowBuffer {
    fn default() -> Self {
        Self { width: 0, height: 0, words: Vec::new(), kernel: Kernel::PORTABLE }
    }
}

impl RowBuffer {
    /// Takes a new shape, and has `fill` write the cells.
    pub fn fill<T>(
        &mut self,
        kernel: Kernel,
        width: usize,
        height: usize,
        fill: impl FnOnce(RowsMut<'_>) -> T,
    ) -> T {
        self.reshape(kernel, width, height);
        let result = fill(self.rows_mut());
        self.rows_mut().tidy();
        result
    }

    pub(super) fn reshape(&mut self, kernel: Kernel, width: usize, height: usize) {
        let length = height * stride(width);
        if self.words.len() < length {
            self.words = vec![0; length];
        }
        self.width = width;
        self.height = height;
        self.kernel = kernel;
    }

    pub(super) fn rows_mut(&mut self) -> RowsMut<'_> {
        RowsMut::new(&mut self.words[..self.height * stride(self.width)], self.width, self.kernel)
    }

    /// Creates rows whose cells are all the same.
    pub fn uniform(width: usize, height: usize, alive: bool) -> Self {
        let mut buffer = Self::default();
        buffer.fill(Kernel::PORTABLE, width, height, |mut rows| rows.fill(alive));
        buffer
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words[..self.height * stride(self.width)]
    }

    /// Inverts the cells in `columns` of row `y`.
    pub fn flip(&mut self, y: usize, columns: Range<usize>) {
        bits::flip(&mut self.words[y * stride(self.width)..], columns);
    }

    pub fn rows(&self) -> Rows<'_> {
        Rows {
            width: self.width,
            words: &self.words[..self.height * stride(self.width)],
            kernel: self.kernel,
        }
    }
}
