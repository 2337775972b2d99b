//! Where a pass puts its rows.

use super::files::{adopt_saved, not_as_saved};
use super::first_release;
use super::journal::Journal;
use super::state::PartialPass;
use crate::base::{Result, Size, Within};
use crate::step::rows::{MemoryBoard, MemorySink, RowSink};
use crate::store::board::{BoardInfo, Context};
use crate::store::format::{BlockSink, MadeBy, NewContainer, ResolvedOutput};
use crate::store::storage::{InFile, Storage};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) enum PassOutput {
    /// The rows are only measured.
    Nowhere,
    Memory(MemorySink),
    /// A scratch board or the output, which a resumed run could add to.
    File(BlockSink, PathBuf),
    /// A pipe or a gzipped file, which a resumed run cannot add to.
    Stream(BlockSink),
    Journal(Box<Journal>),
}

impl PassOutput {
    pub fn memory(size: Size) -> Self {
        Self::Memory(MemorySink(Arc::new(MemoryBoard::new(size))))
    }

    /// Starts a container, or continues one that has the rows which `pass` has finished.
    pub(super) fn container(
        to: &ResolvedOutput,
        info: BoardInfo,
        made_by: Option<MadeBy>,
        pass: &PartialPass,
        context: &Context,
    ) -> Result<Self> {
        let encoding = &to.encoding;
        let storage = &context.storage;
        let Some(path) = to.file().filter(|_| !encoding.format.gzip) else {
            return encoding.create(info, made_by, &to.path, storage).map(Self::Stream);
        };
        if pass.row == 0 {
            return Ok(Self::File(encoding.create(info, made_by, &to.path, storage)?, path.into()));
        }
        let NewContainer { layout, header: expected } = encoding.container(info, made_by)?;
        adopt_saved(path, storage)?;
        let file = InFile::open_unmetered(path)?;
        let header = file.read(0..layout.start.min(file.length)).cannot("read", path)?;
        if header != expected && header != first_release::scratch_header(encoding, info)? {
            return Err(not_as_saved(path));
        }
        let scanned = layout.scan(path, layout.start, 0..pass.row, context)?;
        let is_summarised = pass.scratch_codec.is_none();
        if is_summarised && scanned.summary.remainder != pass.tally.summary.remainder {
            return Err(not_as_saved(path));
        }
        Ok(Self::File(BlockSink::resume(layout, storage, path, scanned)?, path.into()))
    }

    pub fn sink(&self) -> Option<&dyn RowSink> {
        match self {
            Self::Nowhere => None,
            Self::Memory(sink) => Some(sink),
            Self::File(sink, _) | Self::Stream(sink) => Some(sink),
            Self::Journal(journal) => Some(&**journal),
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

    /// Returns whether a checkpoint can be made after any batch. A journal allows one only where a segment ends.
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
