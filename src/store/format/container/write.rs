//! Writing a container.

use super::form::NewContainer;
use super::layout::Container;
use super::scan::Scanned;
use crate::base::{Result, lock};
use crate::step::rows::{BlockRows, ByteBuffer, EncodedBlock, RowSink};
use crate::store::storage::{Storage, WriteBehind};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

/// A sink that writes a container.
pub(crate) struct BlockSink {
    container: Container,
    out: WriteBehind,
    /// The offset of the next block, and those of the earlier ones if the file needs an index.
    offsets: Mutex<(u64, Vec<u64>)>,
}

impl BlockSink {
    pub fn start(new: NewContainer, out: WriteBehind) -> Result<Self> {
        let NewContainer { layout: container, header } = new;
        out.append(header)?;
        Ok(Self { offsets: Mutex::new((container.start, Vec::new())), container, out })
    }

    /// Continues a file after the blocks that were scanned.
    pub fn resume(container: Container, storage: &Storage, path: &Path, scanned: Scanned) -> Result<Self> {
        let Scanned { end, index, .. } = scanned;
        Ok(Self {
            container,
            out: WriteBehind::resume(storage, path, end)?,
            offsets: Mutex::new((end, index)),
        })
    }

    pub fn sync(&self) -> Result<()> {
        self.out.sync()
    }

    /// Ends a run of blocks that is only part of a file. It returns their length, and the offsets that they would
    /// have if they came first.
    #[cfg(feature = "mpi")]
    pub fn end_part(&self) -> Result<(u64, Vec<u64>)> {
        let (end, offsets) = std::mem::take(&mut *lock(&self.offsets));
        self.out.end().map(|()| (end - self.container.start, offsets))
    }

    /// Writes the index and whatever is still queued, but does not sync.
    pub fn end(&self) -> Result<()> {
        let offsets = std::mem::take(&mut lock(&self.offsets).1);
        self.out.append(self.container.index(0, offsets).1)?;
        self.out.end()
    }
}

impl RowSink for BlockSink {
    fn block_rows(&self) -> u64 {
        self.container.block_rows
    }

    fn lend(&self, rows: Range<u64>) -> Option<ByteBuffer> {
        let container = &self.container;
        let start = container.offset(rows.start).filter(|_| container.is_packed())?;
        let length = container.offset(rows.end)? - start;
        Some(self.out.placed_buffer(start, container.frame_bytes(), length as usize))
    }

    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        let buffer = if let Some((mut buffer, remainder)) = block.take_lent() {
            self.container.frame_packed(y, buffer.bytes_mut(), remainder);
            buffer
        } else {
            self.container.encode(y, block.rows(), self.out.buffer())?.into()
        };
        match self.container.offset(y) {
            Some(offset) => self.out.deliver_if_able(offset, buffer),
            None => Ok(EncodedBlock::Bytes(buffer)),
        }
    }

    fn append(&self, encoded: EncodedBlock) -> Result<()> {
        let (next, index) = &mut *lock(&self.offsets);
        if self.container.length().is_none() {
            index.push(*next);
        }
        *next += encoded.length();
        self.out.append(encoded)
    }
}

#[cfg(test)]
mod tests {
    use crate::base::Size;
    use crate::step::rows::{RowSink, Soup};
    use crate::store::board::BoardInfo;
    use crate::store::storage::Storage;
    use crate::{Input, Output, Run};

    #[test]
    fn a_board_file_lends_its_bytes_both_ways_if_its_rows_are_whole_words() {
        for (width, lends) in [(128, true), (130, false)] {
            let folder = tempfile::tempdir().unwrap();
            let size = Size::new(width, 100);
            let path = folder.path().join("a.board");
            let run = Run::new(Input::soup(Soup::new(size, 0.5, 0).unwrap())).output(Output::file(&path));
            run.execute().unwrap();

            let board = run.settings.open(&Input::file(&path)).unwrap();
            let rows = board.rows(&run.settings.context()).unwrap();
            assert_eq!(rows.open(0..100).unwrap().lend(0..100).unwrap().is_some(), lends);

            let output = Output::file(folder.path().join("b.board")).resolve().unwrap().unwrap();
            let info = BoardInfo { size, ..BoardInfo::default() };
            let sink = output.encoding.create(info, None, &output.path, &Storage::default()).unwrap();
            assert_eq!(sink.lend(0..sink.block_rows()).is_some(), lends);
        }
    }
}
