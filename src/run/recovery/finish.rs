//! Ending a run: publishing its files, or tidying up after a failure.

use super::files::{adopt_saved, not_as_saved};
use super::machine::Recovery;
use super::publisher::OutputRole;
use super::snapshots::Finding;
use super::state::{Saved, Status};
use super::store::Store;
use crate::base::{Error, ErrorKind, Result, say};
use crate::observe::census::Census;
use crate::run::engine::{Outcome, Position};
use crate::step::rows::Summary;
use crate::store::board::{Board, OnProgress};
use crate::store::format::{ResolvedOutput, half_advanced};
use crate::store::storage::{Stamp, partial};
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
            Some(ResolvedOutput { path, encoding }) => {
                encoding.write(board, self.publisher.made_by(period), &path, &self.context, on_progress)
            }
            None => board.summarise(&self.context, on_progress),
        }
    }

    /// Writes and syncs the census under its partial name.
    pub fn write_census(&self, census: &Census) -> Result<()> {
        let Some(path) = self.publisher.census.as_deref().map(partial) else { return Ok(()) };
        self.context.storage.create(&path)?;
        self.context.storage.overwrite(&path, 0, &census.to_csv()?)
    }

    /// Ends a run whose output is written and synced.
    pub fn finish(&mut self, store: &dyn Store, at: &Position, outcome: &Outcome) -> Result<()> {
        if let Some(stats) = &self.stats {
            stats.sync()?;
        }
        store.check_result(self, outcome)?;
        let storage = &self.context.storage;
        let new_files = self.publisher.new_files();
        new_files.iter().try_for_each(|path| storage.confirm(&partial(path)))?;
        let is_one_rename = self.publisher.role == OutputRole::New && new_files.len() < 2;
        if self.checkpointer.is_some() && (self.has_checkpoint() || !is_one_rename) {
            new_files.iter().try_for_each(|path| storage.sync_name(path))?;
            self.evidence.stamps = new_files.iter().filter_map(|path| Stamp::of(&partial(path))).collect();
            self.save(at, Status::Finished(outcome.clone()))?;
        }
        self.publish(store, &self.publisher.new_files(), outcome)
    }

    /// Ends a resumed run that had only to publish its files, of which it may have done some.
    pub fn publish_the_rest(&self, store: &dyn Store, outcome: &Outcome) -> Result<()> {
        let mut files = self.publisher.new_files();
        files.retain(|path| self.context.storage.own.has(&partial(path)));
        self.publish(store, &files, outcome)
    }

    /// Gives finished files their names, and removes the working files.
    fn publish(&self, store: &dyn Store, files: &[&Path], outcome: &Outcome) -> Result<()> {
        let publisher = &self.publisher;
        let storage = &self.context.storage;
        files.iter().try_for_each(|path| publisher.publish(path, outcome, storage))?;
        store.seal(self, outcome)?;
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
    pub fn abandon(&self, store: &dyn Store, error: Error) -> Error {
        let error = error.leaving_unwritten(self.publisher.files().pop());
        let is_futile =
            error.kind() == ErrorKind::Data && !self.saved.as_ref().is_some_and(Saved::holds_work);
        let has_checkpoint = self.claim.files.checkpoint().is_some_and(|path| path.exists());
        if has_checkpoint && !is_futile {
            return self.with_remedy(store, error);
        }
        // A journal has the only copy of some rows, even if its checkpoint has been deleted.
        if !(self.publisher.role == OutputRole::Overwritten && self.claim.is_half_advanced()) {
            // The first failure is the one to report.
            let _ = self.claim.end_work(&self.context.storage);
        }
        error
    }

    /// Adds to an error what the user can do with the checkpoint.
    pub(super) fn with_remedy(&self, store: &dyn Store, error: Error) -> Error {
        let remedy = match (error.kind(), &self.resume_command) {
            (ErrorKind::Data, _) => store.remedy_for_damage(),
            (_, Some(command)) => say!["\nA checkpoint is saved. To continue, run:\n    {command}"],
            (_, None) => say!["; a checkpoint is saved, from which the run can be resumed"],
        };
        error.followed_by(remedy)
    }

    /// Takes charge of the files that a finished run has yet to publish, and checks those that it has published.
    pub(super) fn adopt_finished_files(&self, stamps: &[Stamp]) -> Result<()> {
        for (number, path) in self.publisher.new_files().into_iter().enumerate() {
            let is_ours = |path: &Path| {
                Stamp::of(path).is_some_and(|found| stamps.get(number).is_none_or(|saved| *saved == found))
            };
            let finished = partial(path);
            if finished.exists() || !is_ours(path) {
                adopt_saved(&finished, &self.context.storage)?;
                if !is_ours(&finished) {
                    return Err(not_as_saved(&finished));
                }
            }
        }
        Ok(())
    }
}
