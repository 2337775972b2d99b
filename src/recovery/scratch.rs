//! The two boards that passes read and write in turn.

use super::files::{WorkingFiles, adopt_saved, not_as_saved};
use super::options::ScratchOptions;
use super::state::Slot;
use crate::board::{Board, BoardInfo, Context};
use crate::error::Result;
use crate::format::{Encoding, Format, Input, MadeBy, Opened, OutputPath, ResolvedOutput};
use crate::pass::Measures;
use crate::storage::{check_output_space, check_space, folder_of, system};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) struct ScratchBoards {
    files: Arc<WorkingFiles>,
    /// What comes before the slot's number in each name.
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
        self.files.working(&format!("{}{}", self.prefix, slot as u8))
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

    /// Writes a board that is in memory, but does not sync it. This works when the run has been cancelled.
    pub(super) fn store(&self, slot: Slot, board: &Board, context: &Context) -> Result<()> {
        let context = Context { storage: context.storage.unmetered(), ..*context };
        let sink = self.encoding.create(
            board.info,
            self.made_by.clone(),
            &OutputPath::File(self.path(slot)?),
            &context.storage,
        )?;
        board.copy(Some(&sink), Measures::default(), &context, &|_| {})?;
        sink.end()
    }

    /// Refuses at once a run whose boards the disk cannot hold.
    pub fn check_space(
        &self,
        info: BoardInfo,
        stored_passes: u64,
        output: Option<&ResolvedOutput>,
    ) -> Result<()> {
        let board_bytes = self.encoding.known_bytes(info);
        let mut needed = board_bytes * u128::from(stored_passes.min(2));
        let mut what = "the boards between passes";
        if let Some(ResolvedOutput { path: OutputPath::File(path), encoding }) = output {
            let output_bytes = encoding.known_bytes(info);
            check_output_space(path, output_bytes)?;
            if stored_passes > 0 && system::is_same_disk(folder_of(path), self.folder()) {
                needed = needed.max(board_bytes + output_bytes);
                what = "the output and the boards between passes";
            }
        }
        check_space(
            self.folder(),
            needed,
            what,
            "raise `Run::k`, or give another `Run::scratch`, or use `Run::in_place`",
        )
    }
}
