//! The [`Store`] that overwrites its input, by way of a [`journal`](super::journal), so that it needs no second copy.

use super::files::{adopt_saved, checkpoint_of};
use super::first_release;
use super::journal::{Journal, Segments};
use super::machine::Recovery;
use super::names::check_length;
use super::overwritten::InPlaceBoard;
use super::pass_output::PassOutput;
use super::publisher::label;
use super::state::{BoardLocation, PartialPass, Saved, Status};
use super::store::{Place, Store};
use crate::base::{Message, Result, say, shell_word};
use crate::run::engine::{Outcome, Position};
use crate::step::pass::PassSpec;
use crate::store::board::{Board, BoardInfo};
use crate::store::format::half_advanced;
use crate::store::storage::partial;

pub(super) struct InPlace {
    board: InPlaceBoard,
    /// The command that the mark offers to anyone who finds the board half-advanced.
    command: String,
    /// Whether this process has marked the board.
    is_marked: bool,
}

impl InPlace {
    pub fn new(board: InPlaceBoard, command: Option<String>, generations: u64) -> Self {
        let name = shell_word(board.path.as_os_str());
        let command =
            command.unwrap_or_else(|| format!("rowlife run {name} -n {generations} --in-place --resume"));
        Self { board, command, is_marked: false }
    }

    /// Saves a checkpoint and marks the board, so that its rows may change.
    fn mark(&mut self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        if self.is_marked {
            return Ok(());
        }
        check_length(&partial(&half_advanced::marker(&self.board.path)))?;
        check_length(&recovery.claim.files.working(&format!("journal-{}-{}", at.end, at.info.size.height))?)?;
        self.board.prepare_mark()?;
        if !recovery.has_checkpoint() {
            // Damage that was found half way through would leave neither generation whole.
            recovery.evidence.old_rows =
                Some(recovery.board.summarise(&recovery.context, &|_| {})?.remainder);
            recovery.save(at, Status::BetweenPasses)?;
        }
        self.board.mark(&self.command, &recovery.context.storage)?;
        self.is_marked = true;
        Ok(())
    }

    fn segments(&self, recovery: &Recovery, before: BoardInfo, pass: &PartialPass) -> Result<Segments> {
        Segments::new(&self.board, before, pass, &recovery.claim.files, &recovery.context)
    }
}

impl Store for InPlace {
    /// Reads the board and its journal. Evidence that an old checkpoint lacks is filled in.
    fn check_saved(&self, recovery: &mut Recovery, saved: &mut Saved) -> Result<()> {
        let Self { board, .. } = self;
        adopt_saved(&board.path, &recovery.context.storage)?;
        recovery.notes.extend(first_release::unchecked_board(saved, board.header.as_ref()));
        let is_summarised = first_release::is_summarised(saved);
        let info = saved.position.info;
        let old_rows = match &mut saved.status {
            Status::Finished(outcome) => {
                return board.check(outcome.info, outcome.summary.remainder, &recovery.context);
            }
            Status::BetweenPasses => board.remainder(info, 0..info.size.height, &recovery.context)?,
            Status::InPass(pass) => {
                let (new, old) = self.segments(recovery, info, pass)?.survey(board, pass)?;
                if is_summarised && new != pass.tally.summary {
                    return Err(board.changed());
                }
                pass.tally.summary = new;
                old
            }
        };
        if *saved.evidence.old_rows.get_or_insert(old_rows) == old_rows {
            Ok(())
        } else {
            Err(board.changed())
        }
    }

    fn open(&self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        if !recovery.has_checkpoint() {
            recovery.context.storage.adopt(&self.board.path)?;
        }
        recovery.board = self.board.open(at.info, &recovery.context.storage)?;
        Ok(())
    }

    fn between_passes(&mut self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        self.mark(recovery, at)?;
        recovery.update_checkpoint(at, true)
    }

    fn begin_pass(
        &mut self,
        recovery: &mut Recovery,
        from: &Position,
        spec: &mut PassSpec,
        after: BoardInfo,
        _place: Place,
    ) -> Result<(PassOutput, PartialPass)> {
        self.mark(recovery, from)?;
        let mut pass = recovery.take_up_pass(from, spec, after, None)?;
        // The summary of this pass's rows is what the next pass checks its old rows against.
        spec.measures.summary = true;
        let segments = self.segments(recovery, from.info, &pass)?;
        segments.apply(&mut pass)?;
        Ok((PassOutput::Journal(Box::new(Journal::new(segments, spec)?)), pass))
    }

    /// Saves a checkpoint at the end of each segment of the journal, and then copies those that are free over the
    /// board.
    fn record_batch(
        &self,
        recovery: &mut Recovery,
        from: &Position,
        output: &PassOutput,
        pass: &mut PartialPass,
        _is_last: bool,
    ) -> Result<()> {
        let PassOutput::Journal(journal) = output else { return Ok(()) };
        let Some(rows) = journal.close_segment(pass.row)? else { return Ok(()) };
        pass.segments.push(rows);
        if let Some(old_rows) = recovery.evidence.old_rows {
            recovery.evidence.old_rows =
                Some(journal.segments.give_up_old_rows(&self.board, pass, old_rows)?);
        }
        recovery.save(from, Status::InPass(pass.clone()))?;
        journal.segments.apply(pass)
    }

    fn end_pass(&self, recovery: &mut Recovery, pass: &PartialPass) {
        recovery.evidence.old_rows = Some(pass.tally.summary.remainder);
    }

    fn open_result(
        &self,
        recovery: &Recovery,
        _output: PassOutput,
        after: BoardInfo,
    ) -> Result<(Board, BoardLocation)> {
        Ok((self.board.open(after, &recovery.context.storage)?, recovery.location.clone()))
    }

    fn check_result(&self, recovery: &Recovery, outcome: &Outcome) -> Result<()> {
        recovery
            .evidence
            .old_rows
            .map_or(Ok(()), |rows| self.board.check(outcome.info, rows, &recovery.context))
    }

    fn seal(&self, recovery: &Recovery, outcome: &Outcome) -> Result<()> {
        let Recovery { publisher, context, .. } = recovery;
        context.storage.confirm(&self.board.path)?;
        self.board.seal(outcome.info, publisher.made_by(None), &context.storage)?;
        label(&self.board.path, publisher.hash(), outcome);
        Ok(())
    }

    fn remedy_for_damage(&self) -> Message {
        let path = &self.board.path;
        say![
            "\nThe run can go on only if its files are put back as it left them. Otherwise restore " (path.display())
            " from a backup, and remove " (checkpoint_of(path).display())
            " and " (half_advanced::marker(path).display()) "."
        ]
    }
}
