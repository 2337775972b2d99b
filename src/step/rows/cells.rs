//! A rectangle of cells that the caller holds.

use super::packed::Rows;
use super::{RowReader, RowSource, RowsMut, Summary};
use crate::base::{Error, Remainder, Result, Size};
use crate::step::kernel::Kernel;
use bytesize::ByteSize;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// A rectangle of cells in memory, at a bit each. Clones share them until one is changed.
///
/// ```
/// use rowlife::{Cells, Input, Output, Run, Size};
/// let blinker = Cells::from_bytes(Size::new(3, 3), &[0, 0, 0, 1, 1, 1, 0, 0, 0])?;
/// let report = Run::new(Input::cells(blinker)).generations(1).output(Output::memory()).execute()?;
/// assert_eq!(report.cells.unwrap().to_bytes(), [0, 1, 0, 0, 1, 0, 0, 1, 0]);
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Cells {
    size: Size,
    /// The packed rows, laid out as in [`Rows`].
    words: Arc<Vec<u64>>,
}

impl Cells {
    /// Creates a rectangle of dead cells. A size with no cells becomes 0x0.
    ///
    /// # Errors
    /// If the system has too little memory for the cells.
    pub fn new(size: Size) -> Result<Self> {
        if size.check()?.is_empty() {
            return Ok(Self::default());
        }
        let words = size.packed_bytes() / 8;
        let words = bytemuck::try_zeroed_vec(words as usize).map_err(|()| {
            Error::out_of_memory(format!(
                "cannot get {} of memory for {size} cells",
                ByteSize(size.packed_bytes())
            ))
        })?;
        Ok(Self { size, words: Arc::new(words) })
    }

    /// Creates a rectangle from a byte for each cell, row after row.
    ///
    /// # Errors
    /// If there are too few bytes or too many, or a byte is neither 0 nor 1.
    pub fn from_bytes(size: Size, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u128 != size.cells() {
            let (needed, given) = (size.cells(), bytes.len());
            return Err(Error::usage(format!("a size of {size} takes {needed} bytes, not {given}")));
        }
        let mut cells = Self::new(size)?;
        cells.rows_mut().copy_from_bytes(0, bytes)?;
        Ok(cells)
    }

    /// Returns a byte for each cell, row after row.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size.cells() as usize];
        self.rows().copy_to_bytes(&mut bytes);
        bytes
    }

    /// Returns the width and the height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> u64 {
        Kernel::best().count_ones(&self.words)
    }

    /// Returns whether the cell in column `x` of row `y` is alive, if there is one.
    pub fn get(&self, x: u64, y: u64) -> Option<bool> {
        Some(self.words[self.word_at(x, y)?] >> (x % 64) & 1 == 1)
    }

    /// Changes the cell in column `x` of row `y`.
    ///
    /// # Errors
    /// If that cell is outside the rectangle.
    pub fn set(&mut self, x: u64, y: u64, alive: bool) -> Result<()> {
        let outside = || Error::usage(format!("({x}, {y}) is outside the {} cells", self.size));
        let index = self.word_at(x, y).ok_or_else(outside)?;
        let word = &mut Arc::make_mut(&mut self.words)[index];
        *word = *word & !(1 << (x % 64)) | u64::from(alive) << (x % 64);
        Ok(())
    }

    /// Returns the packed rows.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(&self.words, self.size.width as usize, Kernel::best())
    }

    /// Returns the rows for writing. The bits past the last column must be left at zero.
    pub(crate) fn rows_mut(&mut self) -> RowsMut<'_> {
        let width = self.size.width as usize;
        RowsMut::new(self.words_mut(), width, Kernel::best())
    }

    /// Returns the words of the rows for writing. The bits past the last column must be left at zero.
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        Arc::make_mut(&mut self.words).as_mut_slice()
    }

    /// Returns text that differs between any two rectangles of cells.
    pub(crate) fn identity(&self) -> String {
        let digest = Summary::new(0, Remainder::after(0, &self.words)).digest(self.size);
        format!("cells {} {digest}", self.size)
    }

    fn word_at(&self, x: u64, y: u64) -> Option<usize> {
        let Size { width, height } = self.size;
        (x < width && y < height).then(|| (y * width.div_ceil(64) + x / 64) as usize)
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cells({}, {} alive)", self.size, self.population())
    }
}

impl RowSource for Cells {
    fn size(&self) -> Size {
        self.size
    }

    fn open(&self, _rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(self.rows()))
    }
}
