//! The boards that passes read and write in turn.

use super::files::{WorkingFiles, adopt_saved, file_checksum, not_as_saved};
use super::names::check_length;
use super::options::ScratchOptions;
use super::state::{BoardLocation, Slot};
use crate::base::Result;
use crate::run::cost::MOST_CACHED;
use crate::step::pass::Measures;
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::{Encoding, Format, Input, Kind, MadeBy, Opened, OutputPath};
use crate::store::storage::system;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The format in which HashLife's boards are stored.
const TREE: Format = Format { kind: Kind::Macrocell, gzip: false };

/// The free space that a third board needs, in boards. It leaves room for an output of eight bits a cell too.
const AMPLE_BOARDS: u64 = 16;

pub(crate) struct ScratchBoards {
    files: Arc<WorkingFiles>,
    /// The text before the slot's part in each name.
    prefix: String,
    pub encoding: Encoding,
    /// What each board records of its run, so that another run's is not taken for it.
    pub made_by: Option<MadeBy>,
}

impl ScratchBoards {
    pub fn new(files: Arc<WorkingFiles>, prefix: String, options: &ScratchOptions) -> Self {
        Self { files, prefix, encoding: options.encoding(), made_by: None }
    }

    pub fn folder(&self) -> &Path {
        &self.files.scratch
    }

    pub fn path(&self, slot: Slot) -> Result<PathBuf> {
        // The third has a name that every release keeps for working files, and that no journal needs. A file with a new
        // name could be the user's, even beside the checkpoint of an unfinished run.
        let name = match slot {
            Slot::First => "0",
            Slot::Second => "1",
            Slot::Third => "journal-0-0",
        };
        self.files.working(&format!("{}{name}", self.prefix))
    }

    /// Returns whether the checkpoint may go on naming an older board than the one in `slot`, which saves a sync after
    /// every pass. A larger board takes so long to write that the sync hardly shows.
    pub(super) fn has_room_for_third(&self, slot: Slot) -> Result<bool> {
        let path = self.path(slot)?;
        let sizes = path.metadata().ok().map(|file| file.len()).zip(system::free_space(self.folder()));
        let fits = sizes.is_some_and(|(board, free)| board <= MOST_CACHED && free >= AMPLE_BOARDS * board);
        Ok(fits && check_length(&self.path(Slot::Third)?).is_ok())
    }

    pub fn open(&self, slot: Slot, generation: u64, context: &Context) -> Result<Board> {
        let path = self.path(slot)?;
        adopt_saved(&path, &context.storage)?;
        let input = Input::file(&path).format(Format::BOARD).codec(self.encoding.codec.clone());
        let Opened { board, header, .. } = input.open(context, self.folder())?;
        let made_by = header.and_then(|header| header.made_by);
        if board.info.generation != generation || made_by.is_some() && made_by != self.made_by {
            return Err(not_as_saved(&path));
        }
        Ok(board)
    }

    /// Opens a quadtree that [`store`](Self::store) has written, which should be the board of `info`.
    pub(super) fn open_tree(
        &self,
        slot: Slot,
        checksum: u64,
        info: BoardInfo,
        context: &Context,
    ) -> Result<Board> {
        let path = self.path(slot)?;
        adopt_saved(&path, &context.storage)?;
        if file_checksum(&path)? != checksum {
            return Err(not_as_saved(&path));
        }
        let board = Input::file(&path).format(TREE).open(context, self.folder())?.board;
        if board.info == info { Ok(board) } else { Err(not_as_saved(&path)) }
    }

    /// Writes a board that is in memory, as rows or as the quadtree that it is, and says where it then lies. It need
    /// not be synced yet. This works when the run has been cancelled.
    pub(super) fn store(&self, slot: Slot, board: &Board, context: &Context) -> Result<BoardLocation> {
        let context = Context { storage: context.storage.unmetered(), ..*context };
        let path = self.path(slot)?;
        let to = OutputPath::File(path.clone());
        if board.sparse(false).is_some() {
            Encoding { format: TREE, ..self.encoding.clone() }.write(board, None, &to, &context, &|_| {})?;
            return Ok(BoardLocation::Tree { slot, checksum: file_checksum(&path)? });
        }
        let sink = self.encoding.create(board.info, self.made_by.clone(), &to, &context.storage)?;
        board.copy(Some(&sink), Measures::default(), &context, &|_| {})?;
        sink.end().map(|()| BoardLocation::Scratch(slot))
    }
}
