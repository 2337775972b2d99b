//! Where one rank puts its band's rows.

use super::comm::Comm;
use crate::base::{Error, Result, Within, say};
use crate::step::rows::{BlockRows, ByteBuffer, EncodedBlock, RowSink};
use crate::store::format::{BlockSink, Container, NewContainer};
use crate::store::storage::{InFile, Storage, WriteBehind, check_space, folder_of};
use std::ops::Range;
use std::path::{Path, PathBuf};

pub(super) struct BandOutput {
    sink: BlockSink,
    /// The row of the board that is the first of the sink.
    first_row: u64,
    file: BandFile,
}

enum BandFile {
    /// The rank's own scratch board.
    Own { path: PathBuf, is_synced: bool },
    /// The shared file, in which the band has a known place.
    Shared,
    /// A file of the rank's own, for blocks that vary in length. They have no place in the shared file until every
    /// rank knows its total.
    Staged { staging: PathBuf, shared: PathBuf, container: Container, top: u64 },
}

impl BandOutput {
    /// Starts a scratch board that holds just the band from row `top`.
    pub fn own(
        new: NewContainer,
        top: u64,
        path: PathBuf,
        is_synced: bool,
        storage: &Storage,
    ) -> Result<Self> {
        storage.remove(&path)?;
        let bytes = new.layout.length().unwrap_or(0).into();
        check_space(folder_of(&path), bytes, "this band", say!["give another " Scratch ", or more ranks"])?;
        let sink = BlockSink::start(new, WriteBehind::create(storage, &path)?)?;
        Ok(Self { sink, first_row: top, file: BandFile::Own { path, is_synced } })
    }

    /// Starts writing `rows` of a file that rank 0 has made.
    pub fn shared(
        container: Container,
        rows: Range<u64>,
        path: &Path,
        staging: PathBuf,
        storage: &Storage,
    ) -> Result<Self> {
        if !path.exists() {
            return Err(Error::refused(format!(
                "it cannot see {}; the output must be on a file system that all ranks share",
                path.display()
            )));
        }
        let (out, file) = match container.offset(rows.start).zip(container.offset(rows.end)) {
            Some((start, end)) => (WriteBehind::patch(storage, path, start..end)?, BandFile::Shared),
            None => (
                WriteBehind::create(storage, &staging)?,
                BandFile::Staged {
                    staging,
                    shared: path.into(),
                    container: container.clone(),
                    top: rows.start,
                },
            ),
        };
        let sink = BlockSink::start(NewContainer { layout: container, header: Vec::new() }, out)?;
        Ok(Self { sink, first_row: 0, file })
    }

    /// Puts every row in its place. If the file is shared, every rank must call this.
    pub fn end(self, comm: &Comm, storage: &Storage) -> Result<()> {
        match self.file {
            BandFile::Own { path, is_synced } => {
                self.sink.end()?;
                if is_synced { storage.make_durable(&path) } else { Ok(()) }
            }
            BandFile::Shared => self.sink.end_part().and_then(|_| self.sink.sync()),
            BandFile::Staged { staging, shared, container, top } => {
                let (length, offsets) = self.sink.end_part()?;
                let lengths = comm.gather(&length)?;
                let before: u64 = lengths[..comm.rank() as usize].iter().sum();
                let start = container.start + before;
                let out = WriteBehind::patch(storage, &shared, start..start + length)?;
                InFile::open(storage, &staging)?.copy(length, &out).cannot("copy", &staging)?;

                let index_start = container.start + lengths.iter().sum::<u64>();
                let (place, entries) =
                    container.index(top, offsets.into_iter().map(|offset| offset + before));
                storage.overwrite(&shared, index_start + place, &entries)?;
                storage.remove(&staging)
            }
        }
    }
}

impl RowSink for BandOutput {
    fn block_rows(&self) -> u64 {
        self.sink.block_rows()
    }

    fn lend(&self, rows: Range<u64>) -> Option<ByteBuffer> {
        self.sink.lend(rows.start - self.first_row..rows.end - self.first_row)
    }

    fn encode(&self, y: u64, block: &mut BlockRows) -> Result<EncodedBlock> {
        self.sink.encode(y - self.first_row, block)
    }

    fn append(&self, encoded: EncodedBlock) -> Result<()> {
        self.sink.append(encoded)
    }
}
