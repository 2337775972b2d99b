//! A whole board in memory.

use super::bytes::EncodedBlock;
use super::packed::{RowBuffer, Rows, RowsMut};
use super::{BlockRows, Loan, RowReader, RowSink, RowSource};
use crate::base::{Result, Size, cut, rows_within, unpoison};
use std::ops::Range;
use std::sync::{Arc, RwLock};

/// The size of a block: small enough for many threads to share a small board, and large enough to make locking free.
const BLOCK_BYTES: u64 = 32 << 10;

/// A board in blocks of rows that threads can fill independently.
pub(crate) struct MemoryBoard {
    size: Size,
    block_rows: u64,
    blocks: Vec<RwLock<RowBuffer>>,
}

impl MemoryBoard {
    /// Creates a board that must be filled through [`MemorySink`] before it is read.
    pub fn new(size: Size) -> Self {
        let block_rows = rows_within(BLOCK_BYTES, size.row_bytes()).min(128);
        let blocks = (0..size.height.div_ceil(block_rows)).map(|_| RwLock::default()).collect();
        Self { size, block_rows, blocks }
    }
}

impl RowSource for MemoryBoard {
    fn size(&self) -> Size {
        self.size
    }

    fn open(&self, _rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(self))
    }
}

impl RowReader for &MemoryBoard {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        let mut done = 0;
        for part in cut(y as i64..y as i64 + rows.height() as i64, self.block_rows) {
            let y = part.start as u64;
            let height = (part.end - part.start) as usize;
            let block = unpoison(self.blocks[(y / self.block_rows) as usize].read());
            let first = (y % self.block_rows) as usize;
            rows.part(done..done + height).copy_from(block.rows().part(first..first + height), x);
            done += height;
        }
        Ok(())
    }

    fn lend(&self, rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        let first = rows.start % self.block_rows;
        let end = self.block_rows.min(first + rows.end - rows.start);
        let block = &self.blocks[(rows.start / self.block_rows) as usize];
        Ok(Some(Box::new(MemoryLoan { block, rows: first as usize..end as usize })))
    }
}

struct MemoryLoan<'a> {
    block: &'a RwLock<RowBuffer>,
    rows: Range<usize>,
}

impl Loan for MemoryLoan<'_> {
    fn height(&self) -> usize {
        self.rows.len()
    }

    fn look(&self, visit: &mut dyn FnMut(&[u64])) {
        visit(unpoison(self.block.read()).rows().part(self.rows.clone()).words());
    }
}

impl RowSource for RowBuffer {
    fn size(&self) -> Size {
        Size::new(self.rows().width() as u64, self.rows().height() as u64)
    }

    fn open(&self, _rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        Ok(Box::new(self.rows()))
    }
}

impl RowReader for Rows<'_> {
    fn read(&self, x: u64, y: u64, mut rows: RowsMut<'_>) -> Result<()> {
        rows.copy_from(self.part(y as usize..y as usize + rows.height()), x);
        Ok(())
    }
}

/// A sink that fills a [`MemoryBoard`].
pub(crate) struct MemorySink(pub Arc<MemoryBoard>);

impl RowSink for MemorySink {
    fn block_rows(&self) -> u64 {
        self.0.block_rows
    }

    fn encode(&self, y: u64, made: &mut BlockRows) -> Result<EncodedBlock> {
        let rows = made.rows();
        let mut block = unpoison(self.0.blocks[(y / self.0.block_rows) as usize].write());
        block.fill(rows.kernel(), rows.width(), rows.height(), |mut block| block.copy_from(rows, 0));
        Ok(EncodedBlock::Written(0))
    }
}
