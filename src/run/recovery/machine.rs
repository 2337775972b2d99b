//! The state of a run's files, and the moves that it makes before and during its passes.

use super::checkpointer::Checkpointer;
use super::claim::Claim;
use super::in_place::InPlaceBoard;
use super::journal::{Journal, Segments};
use super::names::check_length;
use super::options::ScratchOptions;
use super::pass_output::{PassOutput, Place};
use super::publisher::Publisher;
use super::scratch::ScratchBoards;
use super::state::{BoardLocation, Evidence, PartialPass, Saved, Slot, Status};
use super::stats_file::StatsFile;
use crate::base::error::{Error, Result};
use crate::base::escape::shell_word;
use crate::base::message::say;
use crate::base::meter::Phase;
use crate::run::engine::Position;
use crate::step::pass::{FinishedBatch, PassSpec};
use crate::step::rows::MemorySink;
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::{OutputPath, ResolvedOutput, half_advanced};
use crate::store::storage::partial;
use std::sync::Arc;
use std::time::Duration;

/// Where a run's board is, and what its checkpoint says.
pub(crate) struct Recovery {
    pub(super) location: BoardLocation,
    /// The cells at that location, once [`Recovery::open_board`] has been called.
    pub(super) board: Board,
    pub(super) input: Board,
    /// What the checkpoint says, if there is one.
    pub(super) saved: Option<Saved>,
    /// What the next one will say of the files.
    pub(super) evidence: Evidence,
    /// What the user should be told.
    pub notes: Vec<String>,

    pub(super) context: Context,
    pub(super) claim: Claim,
    pub(super) checkpointer: Option<Checkpointer>,
    pub(super) stats: Option<Arc<StatsFile>>,
    pub(super) resume_command: Option<String>,
    pub scratch: ScratchBoards,
    pub publisher: Publisher,
}

/// Before the first pass.
impl Recovery {
    /// For work that writes only scratch boards, and cannot be resumed.
    pub fn transient(board: Board, scratch: &ScratchOptions, context: &Context) -> Result<Self> {
        Ok(Self::new(board, Claim::transient(scratch)?, scratch, context))
    }

    pub(super) fn new(board: Board, claim: Claim, scratch: &ScratchOptions, context: &Context) -> Self {
        Self {
            location: BoardLocation::Input,
            input: board.clone(),
            board,
            saved: None,
            evidence: Evidence::default(),
            notes: claim.note().into_iter().collect(),
            context: context.clone(),
            scratch: ScratchBoards::new(claim.files.clone(), String::new(), scratch),
            claim,
            checkpointer: None,
            stats: None,
            resume_command: None,
            publisher: Publisher::default(),
        }
    }

    pub fn location(&self) -> &BoardLocation {
        &self.location
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    #[cfg(feature = "mpi")]
    pub fn files(&self) -> &super::files::WorkingFiles {
        &self.claim.files
    }

    pub fn has_checkpoint(&self) -> bool {
        self.saved.is_some()
    }

    /// Whether the checkpoint holds the work of passes, rather than HashLife's or none.
    pub fn has_streamed(&self) -> bool {
        self.saved.as_ref().is_some_and(Saved::holds_work)
            && !matches!(self.location, BoardLocation::Tree { .. })
    }

    /// Starts the statistics file, or cuts it back to the checkpoint.
    pub fn open_stats(&mut self) -> Result<Option<Arc<StatsFile>>> {
        if let Some(path) = &self.publisher.stats {
            self.stats = Some(Arc::new(StatsFile::open(path, self.saved.as_ref(), &self.context.storage)?));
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
            BoardLocation::Tree { slot, checksum } => {
                self.board = self.scratch.open_tree(slot, checksum, at.info, &self.context)?;
                Ok(())
            }
            BoardLocation::Bands { ranks, .. } => {
                Err(Error::refused(say!["the checkpoint was made by {ranks} ranks"; "resume it with " Mpi]))
            }
            _ => Ok(()),
        }
    }

    /// Saves a checkpoint and marks the board, so that its rows may change.
    pub fn begin_overwriting(&mut self, at: &Position) -> Result<()> {
        let Some(board) = self.in_place_board() else { return Ok(()) };
        check_length(&partial(&half_advanced::marker(board.path)))?;
        check_length(&self.claim.files.working(&format!("journal-{}-{}", at.end, at.info.size.height))?)?;
        if self.saved.is_none() {
            // Damage that was found half way through would leave neither generation whole.
            self.evidence.old_rows = Some(self.board.summarise(&self.context, &|_| {})?.remainder);
        }
        self.in_place_board().map_or(Ok(()), |board| board.prepare_mark())?;
        if self.saved.is_none() {
            self.save(at, Status::BetweenPasses)?;
        }
        self.in_place_board()
            .map_or(Ok(()), |board| board.mark(&self.command_for(&board, at), &self.context.storage))
    }

    /// The command that finishes a run in place.
    fn command_for(&self, board: &InPlaceBoard<'_>, at: &Position) -> String {
        self.resume_command.clone().unwrap_or_else(|| {
            let generations = at.end - self.publisher.first_generation;
            format!("rowlife run {} -n {generations} --in-place --resume", shell_word(board.path.as_os_str()))
        })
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
        let is_due = self.is_checkpoint_due();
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
            let Some(slot) = self.location.own_slot() else { return Ok(()) };
            self.context.storage.remove(&self.scratch.path(slot.other())?)
        })
    }

    /// The pass from this position that the checkpoint has part of.
    pub fn unfinished_pass(&self, from: &Position) -> Option<&PartialPass> {
        if let Status::InPass(pass) = &self.saved_at(from)?.status { Some(pass) } else { None }
    }

    /// Takes up the unfinished pass, if its rows are where they are now wanted, or else starts one.
    pub fn begin_pass(&mut self, from: &Position, k: u64, place: Place) -> Result<PartialPass> {
        let is_stored = place != Place::Output && !self.is_in_place();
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
            let segments = Segments::new(&board, from.info, spec.k, &self.claim.files, &self.context)?;
            segments.apply(pass)?;
            return Ok(PassOutput::Journal(Box::new(Journal::new(segments, spec)?)));
        }
        match place {
            Place::Output => {
                let Some(output) = self.publisher.partial_output() else { return Ok(PassOutput::Nowhere) };
                PassOutput::container(
                    &output,
                    after,
                    self.publisher.made_by(from.stats.period),
                    pass,
                    &self.context,
                )
            }
            Place::Memory if pass.row == 0 => Ok(PassOutput::memory(after.size)),
            Place::Memory | Place::Scratch => {
                let path = OutputPath::File(self.scratch.path(self.free_slot())?);
                let scratch = ResolvedOutput { path, encoding: self.scratch.encoding.clone() };
                PassOutput::container(&scratch, after, self.scratch.made_by.clone(), pass, &self.context)
            }
        }
    }

    /// Makes an empty file for `write` to have other machines fill, and then calls it `path`. Until then it has a name
    /// that was never used before, since an NFS client may open the file that a name led to a minute ago.
    #[cfg(feature = "mpi")]
    pub fn write_shared<T>(
        &self,
        path: &std::path::Path,
        write: impl FnOnce(&std::path::Path) -> Result<T>,
    ) -> Result<T> {
        let storage = &self.context.storage;
        // A job that was killed may have left one.
        self.claim.files.shared().iter().try_for_each(|old| storage.remove(old))?;
        let shared = self.claim.files.new_shared();
        storage.create(&shared)?;
        storage.make_durable(&shared)?;
        let result = write(&shared)?;
        storage.publish(&shared, path)?;
        storage.adopt(path).map(|()| result)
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
            if let Some((board, old_rows)) = self.in_place_board().zip(self.evidence.old_rows) {
                self.evidence.old_rows = Some(journal.segments.give_up_old_rows(&board, pass, old_rows)?);
            }
            self.save(from, Status::InPass(pass.clone()))?;
            return journal.segments.apply(pass);
        }
        if self.is_checkpoint_due() && !batch.is_last {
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

    /// Notes that a pass has written all its rows. In place, they are the old ones of the next.
    pub fn end_pass(&mut self, pass: &PartialPass) {
        if self.is_in_place() {
            self.evidence.old_rows = Some(pass.tally.summary.remainder);
        }
    }

    /// Whether the board is being overwritten, in which case every pass must summarise its rows.
    pub fn is_in_place(&self) -> bool {
        matches!(self.location, BoardLocation::InPlace(_))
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

    /// Goes on from the input, and returns what is known of it.
    pub fn go_back_to_input(&mut self) -> (BoardInfo, bool) {
        self.move_to(BoardLocation::Input, self.input.clone());
        (self.board.info, self.board.is_trimmed)
    }

    /// Whether the input could be read again.
    pub fn can_go_back(&self) -> bool {
        !self.input.is_one_shot()
    }

    /// Saves what there is to save of a run that has been cancelled. One in place has done so already.
    pub fn suspend(&mut self, at: &Position) -> Result<()> {
        if self.wants_checkpoints() && self.saved_at(at).is_none() && !self.is_in_place() {
            self.save_between_passes(at)?;
        }
        Ok(())
    }

    /// Whether the run saves checkpoints of its own accord.
    pub fn wants_checkpoints(&self) -> bool {
        self.checkpointer.as_ref().is_some_and(Checkpointer::is_enabled)
    }

    /// The time between checkpoints, if the run saves them by the clock.
    pub fn checkpoint_interval(&self) -> Option<Duration> {
        self.checkpointer.as_ref()?.interval
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.checkpointer.as_ref().is_some_and(Checkpointer::is_due)
    }

    /// The scratch board that neither the board nor the checkpoint is in.
    pub fn free_slot(&self) -> Slot {
        let slot_of = |location: &BoardLocation| match *location {
            BoardLocation::Bands { slot, .. } => Some(slot),
            _ => location.own_slot(),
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
            self.location = self.scratch.store(self.free_slot(), &self.board, &self.context)?;
        }
        self.save(at, Status::BetweenPasses)
    }

    /// Makes the board and the statistics durable, and then names them in the checkpoint.
    pub(super) fn save(&mut self, position: &Position, status: Status) -> Result<()> {
        let Some(checkpointer) = &mut self.checkpointer else { return Ok(()) };
        let storage = &self.context.storage;
        if let Some(slot) = self.location.own_slot()
            && !matches!(status, Status::Finished(_))
        {
            storage.make_durable(&self.scratch.path(slot)?)?;
        }
        let mut stats_bytes = 0;
        if let Some(stats) = &self.stats {
            stats.make_durable(storage)?;
            stats_bytes = stats.written().length;
            self.evidence.stats_sum = Some(stats.written().sum);
        }
        let saved = Saved {
            position: position.clone(),
            location: self.location.clone(),
            stats_bytes,
            status,
            evidence: self.evidence.clone(),
        };
        checkpointer.write(saved.clone(), storage)?;
        self.saved = Some(saved);
        Ok(())
    }
}
