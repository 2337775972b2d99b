//! Where a pass puts its rows.

use super::in_place::Journal;
use super::job::Job;
use crate::board::BoardInfo;
use crate::error::Result;
use crate::format::{BlockSink, Container, MadeBy, Target};
use crate::picture::Canvas;
use crate::rows::{MemorySink, RowSink};
use std::path::PathBuf;
use std::sync::Arc;

pub(super) enum Destination<'a> {
    Nowhere,
    Canvas(Arc<Canvas>),
    Memory(MemorySink),
    /// A scratch board or the output, with its path if a resumed run could add to it.
    File(BlockSink, Option<PathBuf>),
    Journal(Journal<'a>),
}

impl Destination<'_> {
    /// Starts a file, or continues one that is whole above `row`.
    pub fn file(
        job: &Job<'_>,
        target: &Target,
        path: Option<PathBuf>,
        info: BoardInfo,
        row: u64,
        receipt: Option<MadeBy>,
    ) -> Result<Self> {
        let sink = match (&path, Container::create(target.format, info, &target.codec, None)?) {
            (Some(path), Some((container, _))) if row > 0 => {
                Some(BlockSink::resume(container, &job.storage, path, row)?)
            }
            _ => job.open_sink(target, path.as_deref(), info, receipt)?,
        };
        Ok(sink.map_or(Self::Nowhere, |sink| Self::File(sink, path)))
    }

    pub fn sink(&self) -> Option<&dyn RowSink> {
        match self {
            Self::Nowhere => None,
            Self::Canvas(canvas) => Some(&**canvas),
            Self::Memory(sink) => Some(sink),
            Self::File(sink, _) => Some(sink),
            Self::Journal(journal) => Some(journal),
        }
    }

    /// Whether a checkpoint can be made after any batch. A journal makes its own, as its segments end.
    pub fn is_resumable(&self) -> bool {
        matches!(self, Self::Nowhere | Self::File(_, Some(_)))
    }

    /// Makes the rows so far outlast a power cut.
    pub fn sync(&self, job: &Job<'_>) -> Result<()> {
        let Self::File(sink, Some(path)) = self else { return Ok(()) };
        sink.sync().and_then(|()| job.storage.sync_name(path))
    }

    pub fn end(&self, is_synced: bool) -> Result<()> {
        let Self::File(sink, _) = self else { return Ok(()) };
        sink.end().and_then(|()| if is_synced { sink.sync() } else { Ok(()) })
    }
}
