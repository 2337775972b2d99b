//! The moves that end a run, well or badly.

use super::machine::Recovery;
use super::publisher::label;
use super::snapshots::Finding;
use super::state::{Saved, Status, to_restart};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::say;
use crate::run::engine::{Outcome, Position};
use crate::step::rows::Summary;
use crate::store::board::{Board, OnProgress};
use crate::store::format::{ResolvedOutput, half_advanced};
use crate::store::storage::{Stamp, partial};
use std::io;
use std::path::Path;

impl Recovery {
    /// Writes and syncs the output from a finished board, unless the board is the output.
    pub fn write_output(
        &self,
        board: &Board,
        period: Option<u64>,
        on_progress: OnProgress<'_>,
    ) -> Result<Summary> {
        match self.publisher.partial_output() {
            Some(ResolvedOutput { path, encoding }) if !self.is_in_place() => {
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
        if let Some((board, rows)) = self.in_place_board().zip(self.evidence.old_rows) {
            board.check(outcome.info, rows, &self.context)?;
        }
        let storage = &self.context.storage;
        let new_files = self.new_files();
        new_files.iter().try_for_each(|path| storage.confirm(&partial(path)))?;
        let is_one_rename = !self.publisher.in_place && new_files.len() < 2;
        if self.checkpointer.is_some() && (self.has_checkpoint() || !is_one_rename) {
            new_files.iter().try_for_each(|path| storage.sync_name(path))?;
            self.evidence.stamps = new_files.iter().filter_map(|path| Stamp::of(&partial(path))).collect();
            self.save(at, Status::Finished(outcome.clone()))?;
        }
        self.publish(&self.new_files(), outcome)
    }

    /// The outputs that are written under partial names, in the order in which they are published.
    pub(super) fn new_files(&self) -> Vec<&Path> {
        let mut files = self.publisher.files();
        files.pop_if(|_| self.is_in_place());
        files
    }

    /// Ends a resumed run that had only to publish its files, of which it may have done some.
    pub fn publish_the_rest(&self, outcome: &Outcome) -> Result<()> {
        let mut files = self.new_files();
        files.retain(|path| self.context.storage.own.has(&partial(path)));
        self.publish(&files, outcome)
    }

    /// Gives finished files their names, and removes the working files.
    fn publish(&self, files: &[&Path], outcome: &Outcome) -> Result<()> {
        let publisher = &self.publisher;
        let storage = &self.context.storage;
        files.iter().try_for_each(|path| publisher.publish(path, outcome, storage))?;
        if let Some(board) = self.in_place_board() {
            storage.confirm(board.path)?;
            board.seal(outcome.info, publisher.made_by(None), storage)?;
            label(board.path, publisher.run.clone(), outcome);
        }
        self.clear()?;
        let is_lost = |finding| matches!(finding, Finding::Missing | Finding::Changed);
        let Some((path, finding)) =
            publisher.find_snapshot(outcome.info.generation, &self.context, is_lost)?
        else {
            return Ok(());
        };
        let fate = if finding == Finding::Missing { "has gone" } else { "has been changed" };
        Err(Error::data(format!(
            "the run is finished and its output is whole, but its snapshot {} {fate}",
            path.display()
        )))
    }

    /// Removes all trace of a run whose files are published.
    pub fn clear(&self) -> Result<()> {
        if let Some(path) = &self.claim.files.main_output {
            half_advanced::unmark(path, &self.context.storage)?;
        }
        self.claim.end_work(&self.context.storage)
    }

    /// Tidies up after a failure, and says how to go on if there is a way.
    pub fn abandon(&self, error: Error) -> Error {
        let error = match self.publisher.files().pop() {
            // A reader that has had enough is no failure only if nothing else was wanted.
            Some(path) if error.kind() == ErrorKind::ClosedPipe => Error::from(io::Error::other(format!(
                "the pipe was closed before the run ended, so {} was not written; write to a file instead of the pipe",
                path.display()
            ))),
            _ => error,
        };
        let is_futile =
            error.kind() == ErrorKind::Data && !self.saved.as_ref().is_some_and(Saved::holds_work);
        let has_checkpoint = self.claim.files.checkpoint().is_some_and(|path| path.exists());
        if has_checkpoint && !is_futile {
            return self.with_way_out(error);
        }
        // A journal has the only copy of some rows, even if its checkpoint has been deleted.
        if !(self.is_in_place() && self.claim.is_half_advanced()) {
            // The first failure is the one to report.
            let _ = self.claim.end_work(&self.context.storage);
        }
        error
    }

    /// Adds to an error what can be done with the checkpoint.
    pub(super) fn with_way_out(&self, error: Error) -> Error {
        match (error.kind(), self.in_place_board(), &self.resume_command) {
            (ErrorKind::Data, Some(board), _) => error.followed_by(format_args!(
                "\nThe run can go on only if its files are put back as it left them. Otherwise restore {} from a backup, and remove {} and {}.",
                board.path.display(),
                self.claim.files.checkpoint().unwrap_or_default().display(),
                half_advanced::marker(board.path).display()
            )),
            (ErrorKind::Data, None, _) => error.followed_by(say![
    "\nThe checkpoint is kept, in case the file can be put back as it was"; (to_restart()) "."
]),
            (_, _, Some(command)) => error.followed_by(format_args!("\nA checkpoint is saved. To continue, run:\n    {command}")),
            (_, _, None) => error.followed_by("; a checkpoint is saved, from which the run can be resumed"),
        }
    }
}
