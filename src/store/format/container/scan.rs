//! Checking blocks that are only part of a container, such as those of an unfinished file.

use super::layout::{Container, PAIR, damaged};
use crate::base::{Remainder, Result, Within, cut};
use crate::step::rows::{RowBuffer, RowsMut, Summary};
use crate::store::board::Context;
use crate::store::storage::{InFile, Storage};
use std::ops::Range;
use std::path::Path;

/// A run of blocks that have been checked.
pub(crate) struct Scanned {
    pub summary: Summary,
    /// The offset of each block, if they vary in length.
    pub(super) index: Vec<u64>,
    /// The offset at which the last block ends.
    pub(super) end: u64,
}

impl Container {
    /// Reads the blocks that hold `rows`, which follow each other from `offset`. This is no part of a pass's I/O.
    pub fn scan(&self, path: &Path, offset: u64, rows: Range<u64>, context: &Context) -> Result<Scanned> {
        let storage = Storage { uncached_from: u64::MAX, ..context.storage.unmetered() };
        let file = InFile::open(&storage, path)?;
        let mut scanned = Scanned { summary: Summary::default(), index: Vec::new(), end: offset };
        let mut buffer = RowBuffer::default();
        for rows in cut(rows.start as i64..rows.end as i64, self.block_rows) {
            context.meter().check()?;
            let rows = rows.start as u64..rows.end as u64;
            let block = self.read_block(&file, scanned.end, &rows).within(path.display())?;
            let bytes = &block[self.frame_bytes() as usize..];
            let decode = |cells: RowsMut<'_>| self.codec.decode(rows.start, bytes, cells);
            buffer
                .fill(context.resources.kernel, self.size.width as usize, rows.clone().count(), decode)
                .within(path.display())?;
            let remainder = Remainder::after(0, buffer.rows().words());
            scanned.summary.merge(&Summary::of(buffer.rows(), remainder, rows.start, self.size.height, None));
            if self.length().is_none() {
                scanned.index.push(scanned.end);
            }
            scanned.end += block.len() as u64;
        }
        Ok(scanned)
    }

    fn read_block(&self, file: &InFile, offset: u64, rows: &Range<u64>) -> Result<Vec<u8>> {
        let read = |length: u64| {
            if length > self.most_block_bytes() || offset + length > file.length {
                return Err(damaged(rows, "the file ends before them"));
            }
            file.read(offset..offset + length)
        };
        let length = match self.codec.row_bytes(self.size.width) {
            Some(row_bytes) => row_bytes * (rows.end - rows.start),
            None => bytemuck::pod_read_unaligned(&read(PAIR)?[..8]),
        };
        let block = read(length.saturating_add(self.frame_bytes()))?;
        self.check(rows, &block).map(|()| block)
    }
}
