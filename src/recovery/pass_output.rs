//! Where a pass puts its rows.

use super::journal::Journal;
use crate::board::BoardInfo;
use crate::error::Result;
use crate::format::{BlockSink, MadeBy, ResolvedOutput};
use crate::geometry::Size;
use crate::rows::{MemoryBoard, MemorySink, RowSink};
use crate::storage::Storage;
use std::path::PathBuf;
use std::sync::Arc;

/// Where the rows of a pass are wanted. A board that is being overwritten gets them in any case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// The run's output, if it has one.
    Output,
    Memory,
    Scratch,
}

pub(crate) enum PassOutput {
    /// The rows are only measured.
    Nowhere,
    Memory(MemorySink),
    /// A scratch board or the output, which a resumed run could add to.
    File(BlockSink, PathBuf),
    /// A pipe or a gzipped file, which it could not.
    Stream(BlockSink),
    Journal(Journal),
}

impl PassOutput {
    pub fn memory(size: Size) -> Self {
        Self::Memory(MemorySink(Arc::new(MemoryBoard::new(size))))
    }

    /// Starts a container, or continues one that is whole above `row`.
    pub(super) fn container(
        to: &ResolvedOutput,
        info: BoardInfo,
        made_by: Option<MadeBy>,
        row: u64,
        storage: &Storage,
    ) -> Result<Self> {
        let encoding = &to.encoding;
        let Some(path) = to.file().filter(|_| !encoding.format.gzip) else {
            return encoding.create(info, made_by, &to.path, storage).map(Self::Stream);
        };
        let sink = if row == 0 {
            encoding.create(info, made_by, &to.path, storage)?
        } else {
            BlockSink::resume(encoding.container(info, None)?.layout, storage, path, row)?
        };
        Ok(Self::File(sink, path.into()))
    }

    pub fn sink(&self) -> Option<&dyn RowSink> {
        match self {
            Self::Nowhere => None,
            Self::Memory(sink) => Some(sink),
            Self::File(sink, _) | Self::Stream(sink) => Some(sink),
            Self::Journal(journal) => Some(journal),
        }
    }

    /// Writes whatever is still queued.
    pub fn end(&self) -> Result<()> {
        let (Self::File(sink, _) | Self::Stream(sink)) = self else { return Ok(()) };
        sink.end()
    }

    pub fn sync(&self) -> Result<()> {
        let (Self::File(sink, _) | Self::Stream(sink)) = self else { return Ok(()) };
        sink.sync()
    }

    /// Whether a checkpoint can be made after any batch. A journal allows one only where a segment ends.
    pub(super) fn is_resumable(&self) -> bool {
        matches!(self, Self::Nowhere | Self::File(..))
    }

    /// Makes the rows so far outlast a power cut.
    pub(super) fn make_durable(&self, storage: &Storage) -> Result<()> {
        let Self::File(sink, path) = self else { return Ok(()) };
        sink.sync()?;
        storage.sync_name(path)
    }
}
