//! A board that is advanced where it lies.

use super::state::{Checkpoint, Status};
use crate::board::{Board, BoardInfo};
use crate::error::Result;
use crate::format::{BlockSource, Container, Encoding, Format, Header, Kind, MadeBy, half_advanced_marker};
use crate::storage::{InFile, Storage};
use std::path::Path;
use std::sync::Arc;

/// Whether a format's layout can be worked out again without the file's header, which may be torn.
pub(super) fn can_overwrite(format: Format) -> bool {
    matches!(format.kind, Kind::Board | Kind::Raw | Kind::Bits)
}

/// The file of a run in place. What its header says now counts for nothing.
pub(super) struct InPlaceBoard<'a> {
    pub path: &'a Path,
    pub encoding: &'a Encoding,
    /// The header that it had at the start, if it has one.
    pub header: Option<&'a Header>,
}

impl InPlaceBoard<'_> {
    /// The layout of its blocks, when they hold the generation of `info`.
    pub fn container(&self, info: BoardInfo) -> Result<Container> {
        match self.header {
            Some(header) => {
                Header { info, ..header.clone() }.container(std::slice::from_ref(&self.encoding.codec))
            }
            None => Ok(self.encoding.container(info, None)?.layout),
        }
    }

    pub fn open(&self, info: BoardInfo, storage: &Storage) -> Result<Board> {
        let rows = open_blocks(self.path, self.container(info)?, storage)?;
        Ok(Board::dense(info, Arc::new(rows)))
    }

    /// Whether the file is still the one that a checkpoint was overwriting.
    pub fn is_that_of(&self, checkpoint: &Checkpoint) -> Result<bool> {
        let file = InFile::open_unmetered(self.path)?;
        let start = checkpoint.request.start;
        if self.container(start)?.length() != Some(file.length) {
            return Ok(false);
        }
        let Some(first) = self.header else { return Ok(true) };
        // A header that cannot be read was torn as it was being marked.
        let Ok(now) = Header::parse(&file.read(0..Header::LENGTH as u64)?) else { return Ok(true) };
        let saved = &checkpoint.saved;
        let has_begun =
            matches!(saved.status, Status::InPass(_)) || saved.position.info.generation > start.generation;
        Ok(now.half_advanced || !has_begun && now == *first)
    }

    /// Warns every other reader off, and tells them the command that finishes the run.
    pub fn mark(&self, command: &str, storage: &Storage) -> Result<()> {
        storage.replace(&half_advanced_marker(self.path), format!("{command}\n").as_bytes())?;
        let Some(header) = self.header else { return Ok(()) };
        storage.overwrite(self.path, 0, &Header { half_advanced: true, ..header.clone() }.to_bytes()?)
    }

    /// Writes the header of the finished board.
    pub fn seal(&self, info: BoardInfo, made_by: Option<MadeBy>, storage: &Storage) -> Result<()> {
        let Some(header) = self.header else { return Ok(()) };
        storage.overwrite(self.path, 0, &Header { info, made_by, ..header.clone() }.to_bytes()?)
    }
}

pub(super) fn open_blocks(path: &Path, container: Container, storage: &Storage) -> Result<BlockSource> {
    let file = InFile::open(storage, path)?;
    let length = file.length;
    BlockSource::of_file(&path.display().to_string(), container, file, length)
}
