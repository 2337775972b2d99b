//! The state of a run's files, and every move from one state to the next.

use super::checkpointer::Checkpointer;
use super::files::WorkingFiles;
use super::in_place::InPlaceBoard;
use super::journal::Journal;
use super::options::ScratchOptions;
use super::pass_output::{PassOutput, Place};
use super::publisher::Publisher;
use super::scratch::ScratchBoards;
use super::state::{BoardLocation, PartialPass, Saved, Slot, Status};
use super::stats_file::StatsFile;
use crate::board::{Board, BoardInfo, Context, OnProgress};
use crate::engine::{Outcome, Position};
use crate::error::{Error, ErrorKind, Result};
use crate::format::{OutputPath, ResolvedOutput};
use crate::meter::Phase;
use crate::pass::{FinishedBatch, PassSpec};
use crate::rows::{MemorySink, Summary};
use crate::storage::{Lock, partial};
use std::sync::Arc;

/// Where a run's board is, and what its checkpoint says.
pub(crate) struct Recovery {
    pub(super) location: BoardLocation,
    /// The cells at that location, once [`Recovery::open_board`] has been called.
    pub(super) board: Board,
    /// What the checkpoint says, if there is one.
    pub(super) saved: Option<Saved>,

    pub(super) context: Context,
    pub(super) files: Arc<WorkingFiles>,
    pub(super) checkpointer: Option<Checkpointer>,
    pub(super) stats: Option<Arc<StatsFile>>,
    pub(super) resume_command: Option<String>,
    pub scratch: ScratchBoards,
    pub publisher: Publisher,
    pub(super) _locks: Vec<Lock>,
}

/// Before the first pass.
impl Recovery {
    /// For work that writes only scratch boards, and cannot be resumed.
    pub fn transient(board: Board, scratch: &ScratchOptions, context: &Context) -> Result<Self> {
        let files = WorkingFiles::new(None, scratch.folder.as_deref())?;
        Ok(Self::new(board, files, scratch, context))
    }

    pub(super) fn new(
        board: Board,
        files: WorkingFiles,
        scratch: &ScratchOptions,
        context: &Context,
    ) -> Self {
        let files = Arc::new(files);
        Self {
            location: BoardLocation::Input,
            board,
            saved: None,
            context: context.clone(),
            scratch: ScratchBoards::new(files.clone(), String::new(), scratch),
            files,
            checkpointer: None,
            stats: None,
            resume_command: None,
            publisher: Publisher::default(),
            _locks: Vec::new(),
        }
    }

    pub fn location(&self) -> &BoardLocation {
        &self.location
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    #[cfg(feature = "mpi")]
    pub fn files(&self) -> &WorkingFiles {
        &self.files
    }

    pub fn has_checkpoint(&self) -> bool {
        self.saved.is_some()
    }

    /// Starts the statistics file, or cuts it back to the checkpoint.
    pub fn open_stats(&mut self) -> Result<Option<Arc<StatsFile>>> {
        if let Some(path) = &self.publisher.stats {
            let length = self.saved.as_ref().map_or(0, |saved| saved.stats_bytes);
            self.stats = Some(Arc::new(StatsFile::open(path, length, &self.context.storage)?));
        }
        Ok(self.stats.clone())
    }

    /// Opens the board that the checkpoint names, for one process to go on with.
    pub fn open_board(&mut self, at: &Position) -> Result<()> {
        if let Some(board) = self.in_place_board() {
            self.board = board.open(at.info, &self.context.storage)?;
        }
        match self.location {
            BoardLocation::Scratch(slot) => {
                let whole = self.scratch.open(slot, at.info.generation, &self.context)?;
                self.board = whole.part(at.info, &self.context)?;
                Ok(())
            }
            BoardLocation::Bands { ranks, .. } => {
                Err(Error::refused(format!("the checkpoint was made by {ranks} ranks; resume it with --mpi")))
            }
            _ => Ok(()),
        }
    }

    /// Saves a checkpoint and marks the board, so that its rows may change.
    pub fn begin_overwriting(&mut self, at: &Position) -> Result<()> {
        if self.saved.is_none() {
            self.save(at, Status::BetweenPasses)?;
        }
        let Some(board) = self.in_place_board() else { return Ok(()) };
        let command = self.resume_command.clone().unwrap_or_else(|| {
            let generations = at.end - self.publisher.first_generation;
            format!("rowlife run {} -n {generations} --in-place --resume", board.path.display())
        });
        board.mark(&command, &self.context.storage)
    }

    pub(super) fn in_place_board(&self) -> Option<InPlaceBoard<'_>> {
        let BoardLocation::InPlace(header) = &self.location else { return None };
        let output = self.publisher.output.as_ref()?;
        Some(InPlaceBoard { path: output.file()?, encoding: &output.encoding, header: header.as_ref() })
    }
}

/// During the passes.
impl Recovery {
    /// Brings the checkpoint up to date if that is due, or if it names a file that is about to be used again.
    /// Then it removes the scratch board that is no longer needed.
    pub fn between_passes(&mut self, at: &Position) -> Result<()> {
        let is_due = self.checkpointer.as_ref().is_some_and(Checkpointer::is_due);
        let must_save = match (&self.saved, &self.location) {
            (Some(Saved { status: Status::InPass(_), .. }), _) => true,
            (Some(_), _) if self.saved_at(at).is_some() => false,
            (Some(_), BoardLocation::Memory) => is_due,
            (Some(_), _) => true,
            (None, BoardLocation::Input) => false,
            // Ranks can save nothing inside a pass, so they save after each.
            (None, BoardLocation::Bands { .. }) => self.wants_checkpoints(),
            (None, _) => is_due,
        };
        let meter = self.context.storage.meter.clone();
        meter.time(Phase::WriteWait, || {
            if must_save {
                self.save_between_passes(at)?;
            }
            let BoardLocation::Scratch(slot) = self.location else { return Ok(()) };
            self.context.storage.remove(&self.scratch.path(slot.other())?)
        })
    }

    /// The pass from this position that the checkpoint has part of.
    pub fn unfinished_pass(&self, from: &Position) -> Option<&PartialPass> {
        if let Status::InPass(pass) = &self.saved_at(from)?.status { Some(pass) } else { None }
    }

    /// Takes up the unfinished pass, if its rows are where they are now wanted, or else starts one.
    pub fn begin_pass(&mut self, from: &Position, k: u64, place: Place) -> Result<PartialPass> {
        let is_stored = place != Place::Output && self.in_place_board().is_none();
        let scratch_codec = is_stored.then(|| self.scratch.encoding.codec.name().to_owned());
        if let Some(pass) = self.unfinished_pass(from).filter(|pass| pass.scratch_codec == scratch_codec) {
            return Ok(pass.clone());
        }
        self.between_passes(from)?;
        Ok(PartialPass { k, scratch_codec, ..PartialPass::default() })
    }

    /// Opens the place for the rest of a pass's rows.
    pub fn open_output(
        &self,
        from: &Position,
        spec: &PassSpec,
        after: BoardInfo,
        place: Place,
        pass: &mut PartialPass,
    ) -> Result<PassOutput> {
        if let Some(board) = self.in_place_board() {
            let journal = Journal::new(&board, spec, after, &self.files, &self.context)?;
            journal.apply(pass)?;
            return Ok(PassOutput::Journal(journal));
        }
        let storage = &self.context.storage;
        match place {
            Place::Output => {
                let Some(output) = self.publisher.partial_output() else { return Ok(PassOutput::Nowhere) };
                PassOutput::container(
                    &output,
                    after,
                    self.publisher.made_by(from.stats.period),
                    pass.row,
                    storage,
                )
            }
            Place::Memory if pass.row == 0 => Ok(PassOutput::memory(after.size)),
            Place::Memory | Place::Scratch => {
                let path = OutputPath::File(self.scratch.path(self.free_slot())?);
                let scratch = ResolvedOutput { path, encoding: self.scratch.encoding.clone() };
                PassOutput::container(&scratch, after, None, pass.row, storage)
            }
        }
    }

    /// Notes that a batch has left a pass, and saves a checkpoint if one is due.
    pub fn record_batch(
        &mut self,
        from: &Position,
        output: &PassOutput,
        pass: &mut PartialPass,
        batch: &FinishedBatch<'_>,
    ) -> Result<()> {
        pass.tally.merge(batch.tally);
        pass.row = batch.next_row;
        if let PassOutput::Journal(journal) = output {
            let Some(rows) = journal.close_segment(pass.row)? else { return Ok(()) };
            pass.segments.push(rows);
            self.save(from, Status::InPass(pass.clone()))?;
            return journal.apply(pass);
        }
        if self.checkpointer.as_ref().is_some_and(Checkpointer::is_due) && !batch.is_last {
            self.suspend_pass(from, output, pass)?;
        }
        Ok(())
    }

    /// Saves the finished rows of a pass, if there are new ones and a resumed run could go on from them.
    pub fn suspend_pass(&mut self, from: &Position, output: &PassOutput, pass: &PartialPass) -> Result<()> {
        let has_new_rows = pass.row > self.unfinished_pass(from).map_or(0, |saved| saved.row);
        let can_resume = output.is_resumable() && self.location != BoardLocation::Memory;
        if !(self.wants_checkpoints() && has_new_rows && can_resume) {
            return Ok(());
        }
        output.make_durable(&self.context.storage)?;
        self.save(from, Status::InPass(pass.clone()))
    }

    /// Opens the board that a pass has written, and says where it is.
    pub fn open_result(&self, output: PassOutput, after: BoardInfo) -> Result<(Board, BoardLocation)> {
        if let Some(board) = self.in_place_board() {
            return Ok((board.open(after, &self.context.storage)?, self.location.clone()));
        }
        if let PassOutput::Memory(MemorySink(cells)) = output {
            return Ok((Board::dense(after, cells), BoardLocation::Memory));
        }
        let slot = self.free_slot();
        Ok((self.scratch.open(slot, after.generation, &self.context)?, BoardLocation::Scratch(slot)))
    }

    /// Goes on from another board. The checkpoint may still name the last.
    pub fn move_to(&mut self, location: BoardLocation, board: Board) {
        self.location = location;
        self.board = board;
    }

    /// Saves what there is to save of a run that has been cancelled. One in place has done so already.
    pub fn suspend(&mut self, at: &Position) -> Result<()> {
        if self.wants_checkpoints() && self.saved_at(at).is_none() && self.in_place_board().is_none() {
            self.save_between_passes(at)?;
        }
        Ok(())
    }

    /// Whether the run saves checkpoints of its own accord.
    pub fn wants_checkpoints(&self) -> bool {
        self.checkpointer.as_ref().is_some_and(Checkpointer::is_enabled)
    }

    /// The scratch board that neither the board nor the checkpoint is in.
    pub fn free_slot(&self) -> Slot {
        let slot_of = |location: &BoardLocation| match *location {
            BoardLocation::Scratch(slot) | BoardLocation::Bands { slot, .. } => Some(slot),
            _ => None,
        };
        let in_use = slot_of(&self.location).or_else(|| slot_of(&self.saved.as_ref()?.location));
        in_use.map_or(Slot::First, Slot::other)
    }

    /// What the checkpoint says, if it names the board as it is now.
    fn saved_at(&self, position: &Position) -> Option<&Saved> {
        self.saved.as_ref().filter(|saved| saved.position == *position && saved.location == self.location)
    }

    fn save_between_passes(&mut self, at: &Position) -> Result<()> {
        if self.location == BoardLocation::Memory {
            let slot = self.free_slot();
            self.scratch.store(slot, &self.board, &self.context)?;
            self.location = BoardLocation::Scratch(slot);
        }
        self.save(at, Status::BetweenPasses)
    }

    /// Makes the board and the statistics durable, and then names them in the checkpoint.
    fn save(&mut self, position: &Position, status: Status) -> Result<()> {
        let Some(checkpointer) = &mut self.checkpointer else { return Ok(()) };
        let storage = &self.context.storage;
        if let BoardLocation::Scratch(slot) = self.location
            && !matches!(status, Status::Finished(_))
        {
            storage.make_durable(&self.scratch.path(slot)?)?;
        }
        if let Some(stats) = &self.stats {
            stats.make_durable(storage)?;
        }
        let stats_bytes = self.stats.as_ref().map_or(0, |stats| stats.length());
        let saved =
            Saved { position: position.clone(), location: self.location.clone(), stats_bytes, status };
        checkpointer.write(saved.clone(), storage)?;
        self.saved = Some(saved);
        Ok(())
    }
}

/// After the last pass.
impl Recovery {
    /// Writes and syncs the output from a finished board, unless the board is the output.
    pub fn write_output(
        &self,
        board: &Board,
        period: Option<u64>,
        on_progress: OnProgress<'_>,
    ) -> Result<Summary> {
        match self.publisher.partial_output() {
            Some(ResolvedOutput { path, encoding }) if self.in_place_board().is_none() => {
                encoding.write(board, self.publisher.made_by(period), &path, &self.context, on_progress)
            }
            _ => board.summarise(&self.context, on_progress),
        }
    }

    /// Ends a run whose output is written and synced.
    pub fn finish(&mut self, at: &Position, outcome: &Outcome) -> Result<()> {
        if let Some(stats) = &self.stats {
            stats.sync()?;
        }
        let Publisher { output, stats, in_place, .. } = &self.publisher;
        let is_one_rename = !in_place && (output.is_none() || stats.is_none());
        if self.checkpointer.is_some() && (self.has_checkpoint() || !is_one_rename) {
            if let Some(path) = &self.files.main_output {
                self.context.storage.sync_name(path)?;
            }
            self.save(at, Status::Finished(outcome.clone()))?;
        }
        self.publish(outcome)
    }

    /// Gives the finished files their names, and removes the working files. It can be repeated.
    pub fn publish(&self, outcome: &Outcome) -> Result<()> {
        let Self { publisher, context: Context { storage, .. }, .. } = self;
        if let Some(stats) = &publisher.stats {
            publisher.publish(stats, outcome, storage)?;
        }
        if let Some(board) = self.in_place_board() {
            board.seal(outcome.info, publisher.made_by(None), storage)?;
            publisher.label(board.path, outcome);
        } else if let Some(output) = publisher.output_file() {
            publisher.publish(output, outcome, storage)?;
        }
        self.clear()
    }

    /// Removes all trace of a run whose files are published.
    pub fn clear(&self) -> Result<()> {
        self.files.unmark(&self.context.storage)?;
        self.discard()
    }

    /// Tidies up after a failure, and says how to go on if there is a way.
    pub fn abandon(&self, error: Error, was_resumed: bool) -> Error {
        let is_futile = error.kind() == ErrorKind::Data && !self.publisher.in_place && !was_resumed;
        if is_futile || !self.files.checkpoint().is_some_and(|path| path.exists()) {
            // The first failure is the one to report.
            let _ = self.discard();
            return error;
        }
        match &self.resume_command {
            Some(command) => {
                error.followed_by(format_args!("\nA checkpoint is saved. To continue, run:\n    {command}"))
            }
            None => error.followed_by("; a checkpoint is saved, from which the run can be resumed"),
        }
    }

    fn discard(&self) -> Result<()> {
        let storage = &self.context.storage;
        self.files.clear(storage)?;
        self.publisher.stats.as_deref().map_or(Ok(()), |stats| storage.remove(&partial(stats)))
    }
}
