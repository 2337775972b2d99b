//! The state of a run's files, and the saving of it in checkpoints.

use super::checkpointer::Checkpointer;
use super::claim::Claim;
use super::options::ScratchOptions;
use super::pass_output::PassOutput;
use super::publisher::Publisher;
use super::scratch::ScratchBoards;
use super::state::{BoardLocation, Evidence, PartialPass, Saved, Slot, Status};
use super::stats_file::StatsFile;
use crate::base::{Phase, Result};
use crate::run::engine::Position;
use crate::step::pass::PassSpec;
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::ResolvedOutput;
use std::sync::Arc;
use std::time::Duration;

/// Where a run's board is, and what its checkpoint says.
pub(crate) struct Recovery {
    pub location: BoardLocation,
    /// The board at `location`, once the store has opened it.
    pub board: Board,
    /// The input, as it was before any run began on it. It has no cells if they have been overwritten.
    pub input: Board,
    /// The contents of the checkpoint, if there is one.
    pub(super) saved: Option<Saved>,
    /// The evidence on the files that the next checkpoint will hold.
    pub(super) evidence: Evidence,
    /// Notes for the report.
    pub notes: Vec<String>,

    pub(super) context: Context,
    pub(super) claim: Claim,
    pub(super) checkpointer: Option<Checkpointer>,
    pub(super) stats: Option<Arc<StatsFile>>,
    pub(super) resume_command: Option<String>,
    pub scratch: ScratchBoards,
    pub publisher: Publisher,
}

impl Recovery {
    /// Creates the state of a run that is at its input, and that has no outputs and no checkpoints yet.
    pub(super) fn new(input: Board, claim: Claim, scratch: &ScratchOptions, context: &Context) -> Self {
        Self {
            location: BoardLocation::Input,
            board: input.clone(),
            input,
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

    /// Creates the state of work that writes only scratch boards, and cannot be resumed.
    pub fn transient(input: Board, scratch: &ScratchOptions, context: &Context) -> Result<Self> {
        Ok(Self::new(input, Claim::transient(scratch)?, scratch, context))
    }

    pub fn has_checkpoint(&self) -> bool {
        self.saved.is_some()
    }

    /// Returns whether the checkpoint holds the work of passes, rather than HashLife's or none.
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

    /// Saves a checkpoint between two passes if one `is_due`, or if the last names a file whose room is needed. Then it
    /// removes the boards that are no longer needed.
    pub(super) fn update_checkpoint(&mut self, at: &Position, is_due: bool) -> Result<()> {
        let must_save = match (&self.saved, &self.location) {
            (Some(Saved { status: Status::InPass(_), .. }), _) => true,
            (Some(_), _) if self.saved_at(at).is_some() => false,
            (Some(_), BoardLocation::Memory) => is_due,
            (Some(_), BoardLocation::Scratch(slot)) => is_due || !self.scratch.has_room_for_third(*slot)?,
            (Some(_), _) => true,
            (None, BoardLocation::Input) => false,
            (None, _) => is_due,
        };
        let meter = self.context.storage.meter.clone();
        meter.time(Phase::WriteWait, || {
            if must_save {
                self.save_between_passes(at)?;
            }
            if self.location.own_slot().is_none() {
                return Ok(());
            }
            // A run that has been made longer may have left the rows of an earlier generation in its output.
            if let Some(path) = self.publisher.partial_output().as_ref().and_then(ResolvedOutput::file) {
                self.context.storage.remove(path)?;
            }
            let mut unused =
                Slot::EACH.into_iter().filter(|slot| !self.slots_in_use().contains(&Some(*slot)));
            unused.try_for_each(|slot| self.context.storage.remove(&self.scratch.path(slot)?))
        })
    }

    /// Returns the pass from this position that the checkpoint has part of.
    pub fn unfinished_pass(&self, from: &Position) -> Option<&PartialPass> {
        if let Status::InPass(pass) = &self.saved_at(from)?.status { Some(pass) } else { None }
    }

    /// Returns the generation made by the pass that the checkpoint has part of, if it has part of one.
    pub fn unfinished_pass_end(&self) -> Option<u64> {
        self.saved.as_ref()?.pass_end()
    }

    /// Takes up the unfinished pass if it wrote its rows in `scratch_codec`, or else starts a pass. It narrows `spec`
    /// to the rows that are left.
    pub(super) fn take_up_pass(
        &mut self,
        from: &Position,
        spec: &mut PassSpec,
        after: BoardInfo,
        scratch_codec: Option<String>,
    ) -> Result<PartialPass> {
        if let Some(pass) = self.unfinished_pass(from).filter(|pass| pass.scratch_codec == scratch_codec) {
            spec.rows.start = pass.row;
            spec.measures.is_resumed = pass.row > 0;
            return Ok(pass.clone());
        }
        self.update_checkpoint(from, self.is_checkpoint_due())?;
        let scratch_slot = scratch_codec.is_some().then(|| self.free_slot());
        let slept = after.generation - from.info.generation - spec.k;
        Ok(PartialPass { k: spec.k, slept, scratch_codec, scratch_slot, ..PartialPass::default() })
    }

    /// Saves the finished rows of a pass, if there are new ones and a resumed run could go on from them.
    pub fn save_pass(&mut self, from: &Position, output: &PassOutput, pass: &PartialPass) -> Result<()> {
        let has_new_rows = pass.row > self.unfinished_pass(from).map_or(0, |saved| saved.row);
        let can_resume = output.is_resumable() && self.location != BoardLocation::Memory;
        if !(self.wants_checkpoints() && has_new_rows && can_resume) {
            return Ok(());
        }
        output.make_durable(&self.context.storage)?;
        self.save(from, Status::InPass(pass.clone()))
    }

    /// Goes on from another board. The checkpoint may still name the last.
    pub fn move_to(&mut self, location: BoardLocation, board: Board) {
        self.location = location;
        self.board = board;
    }

    /// Goes on from the input.
    pub fn go_back_to_input(&mut self) {
        self.move_to(BoardLocation::Input, self.input.clone());
    }

    /// Returns whether the run saves checkpoints of its own accord.
    pub fn wants_checkpoints(&self) -> bool {
        self.checkpointer.as_ref().is_some_and(Checkpointer::is_enabled)
    }

    /// Returns the time between checkpoints, if the run saves them by the clock.
    pub fn checkpoint_interval(&self) -> Option<Duration> {
        self.checkpointer.as_ref()?.interval
    }

    pub fn is_checkpoint_due(&self) -> bool {
        self.checkpointer.as_ref().is_some_and(Checkpointer::is_due)
    }

    /// Returns the slot that the board after the present one goes to. The checkpoint may have its top rows there.
    pub fn free_slot(&self) -> Slot {
        let saved = self.saved.as_ref().filter(|saved| saved.location == self.location);
        saved.and_then(Saved::written_slot).unwrap_or(Slot::other_than(self.slots_in_use()))
    }

    /// Returns the slots that hold the present board, or that the checkpoint names. There are never more than two,
    /// since a pass of which the checkpoint has part is saved again before another starts.
    fn slots_in_use(&self) -> [Option<Slot>; 2] {
        let Some(saved) = &self.saved else { return [self.location.slot(), None] };
        [self.location.slot().or(saved.written_slot()), saved.location.slot()]
    }

    /// Returns the contents of the checkpoint, if it names the board as it is now.
    pub(super) fn saved_at(&self, position: &Position) -> Option<&Saved> {
        self.saved.as_ref().filter(|saved| saved.position == *position && saved.location == self.location)
    }

    pub(super) fn save_between_passes(&mut self, at: &Position) -> Result<()> {
        if self.location == BoardLocation::Memory {
            self.location = self.scratch.store(self.free_slot(), &self.board, &self.context)?;
        }
        self.save(at, Status::BetweenPasses)
    }

    /// Replaces the checkpoint with one that names the same files.
    pub(super) fn save_again(&mut self) -> Result<()> {
        let (Some(checkpointer), Some(saved)) = (&mut self.checkpointer, &self.saved) else { return Ok(()) };
        checkpointer.write(saved.clone(), &self.context.storage)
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
            is_trimmed: self.board.is_trimmed,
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
