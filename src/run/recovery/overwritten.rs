//! The file of a board that is advanced in place: reading it, checking it and marking it.

use super::files::open_rows;
use crate::base::{Edges, Error, Remainder, Result, Within, say};
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::{Container, Encoding, Header, Kind, MadeBy, Opened, half_advanced};
use crate::store::storage::Storage;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Returns whether passes can write over an input's rows. Its layout must be fixed, and known without the file's header,
/// which may be torn.
pub(crate) fn can_overwrite(input: &Opened) -> bool {
    input.board.info.edges != Edges::Grow
        && input.format.is_some_and(|format| format.kind == Kind::Board || format.kind.is_headerless())
        && input.container.as_ref().is_some_and(|container| container.length().is_some())
}

/// Refuses a file that the user has protected, or could not change.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    if path.metadata().cannot("read", path)?.permissions().readonly() {
        return Err(Error::refused(
            say![(path.display()) " is write-protected"; "allow writing, or use " Output],
        ));
    }
    std::fs::File::options().write(true).open(path).map(drop).cannot("write", path)
}

/// A file whose rows are being overwritten. Its header on the disk may be out of date or torn, and is never read.
pub(super) struct InPlaceBoard {
    pub path: PathBuf,
    pub encoding: Encoding,
    /// The header that the file had at the start, if it has one.
    pub header: Option<Header>,
}

impl InPlaceBoard {
    /// Returns the layout of the file's blocks when they hold the generation of `info`.
    pub fn container(&self, info: BoardInfo) -> Result<Container> {
        match &self.header {
            Some(header) => {
                Header { info, ..header.clone() }.container(std::slice::from_ref(&self.encoding.codec))
            }
            None => Ok(self.encoding.container(info, None)?.layout),
        }
    }

    pub fn open(&self, info: BoardInfo, storage: &Storage) -> Result<Board> {
        open_rows(&self.path, self.container(info)?, info, storage)
    }

    /// Reads `rows`, which should hold the generation of `info`, and returns their CRC remainder.
    pub fn remainder(&self, info: BoardInfo, rows: Range<u64>, context: &Context) -> Result<Remainder> {
        let container = self.container(info)?;
        if self.path.metadata().ok().map(|file| file.len()) != container.length() {
            return Err(self.changed());
        }
        let offset = container.offset(rows.start).unwrap_or_default();
        Ok(container.scan(&self.path, offset, rows, context)?.summary.remainder)
    }

    /// Reads the whole board, and fails unless it is as the run left it.
    pub fn check(&self, info: BoardInfo, expected: Remainder, context: &Context) -> Result<()> {
        if self.remainder(info, 0..info.size.height, context)? == expected {
            Ok(())
        } else {
            Err(self.changed())
        }
    }

    pub fn changed(&self) -> Error {
        Error::data(format!("{} does not hold the rows that this run left in it", self.path.display()))
    }

    /// Refuses a board that could not be marked under each of its names.
    pub fn prepare_mark(&self) -> Result<()> {
        let has_other_names = self.path.metadata().cannot("read", &self.path)?.nlink() > 1;
        if !half_advanced::prepare(&self.path) && has_other_names && self.header.is_none() {
            return Err(Error::refused(say![
                (self.path.display()) " has hard links, through which it could be read half-advanced";
                "remove them, or use " Output
            ]));
        }
        Ok(())
    }

    /// Marks the board as half-advanced, so that other readers refuse it and show the `command` that finishes the
    /// run.
    pub fn mark(&self, command: &str, storage: &Storage) -> Result<()> {
        half_advanced::mark(&self.path, command, storage)?;
        let Some(header) = &self.header else { return storage.make_durable(&self.path) };
        storage.overwrite(&self.path, 0, &Header { half_advanced: true, ..header.clone() }.to_bytes()?)
    }

    /// Writes the header of the finished board.
    pub fn seal(&self, info: BoardInfo, made_by: Option<MadeBy>, storage: &Storage) -> Result<()> {
        let Some(header) = &self.header else { return Ok(()) };
        storage.overwrite(&self.path, 0, &Header { info, made_by, ..header.clone() }.to_bytes()?)
    }
}
