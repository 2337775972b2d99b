//! The boards that a run keeps on its way: naming them, and telling later whether they are still its own.

use super::files::{partial_snapshot, snapshot_name, snapshot_number};
use super::publisher::{Publisher, label, same_bytes};
use super::state::MadeByAttribute;
use crate::base::{ErrorKind, Result};
use crate::run::engine::Outcome;
use crate::step::rows::Summary;
use crate::store::board::{BoardInfo, Context};
use crate::store::format::{MadeBy, OutputPath, ResolvedOutput};
use crate::store::storage::is_same_path;
use std::path::{Path, PathBuf};

/// What has become of one of a run's files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    /// The file is as the run left it.
    Intact,
    /// The file may be intact, but has nothing to show that by.
    Unproven,
    Missing,
    /// The file is damaged, or is another file.
    Changed,
}

impl Publisher {
    /// Returns the generations and the names of the snapshots up to a generation.
    pub(super) fn snapshots(&self, until: u64) -> impl Iterator<Item = (u64, PathBuf)> {
        self.snapshot_every.zip(self.output_file()).into_iter().flat_map(move |(every, output)| {
            let generations =
                (self.first_generation / every..until / every).map(move |number| (number + 1) * every);
            generations
                .map(|generation| (generation, snapshot_name(output, generation, self.last_generation)))
        })
    }

    /// Returns whether a snapshot would be given this name.
    pub(super) fn is_snapshot(&self, path: &Path) -> bool {
        let Some((every, output)) = self.snapshot_every.zip(self.output_file()) else { return false };
        snapshot_number(output, path).is_some_and(|generation| {
            let is_made = generation > self.first_generation
                && generation <= self.last_generation
                && generation.is_multiple_of(every);
            is_made && is_same_path(path, &snapshot_name(output, generation, self.last_generation))
        })
    }

    /// Returns what a snapshot records of its run. It differs from the output's, so that neither is taken for the
    /// other, and it stays the same if the run's length is changed.
    fn snapshot_maker(&self, generation: u64) -> Option<String> {
        self.run.as_ref().map(|run| format!("{}-{generation}", run.hash_with_length(0)))
    }

    /// Has `write` write and sync the snapshot of a board, and then gives that its name.
    pub fn snapshot(
        &self,
        info: BoardInfo,
        context: &Context,
        write: impl FnOnce(&ResolvedOutput, Option<MadeBy>) -> Result<Summary>,
    ) -> Result<()> {
        let Some(ResolvedOutput { path: OutputPath::File(output), encoding }) = &self.output else {
            return Ok(());
        };
        let finished = partial_snapshot(output);
        let maker = self.snapshot_maker(info.generation);
        let to = ResolvedOutput { path: OutputPath::File(finished.clone()), encoding: encoding.clone() };
        let summary = write(&to, maker.clone().map(|run| MadeBy { run, period: None }))?;
        let remainder = summary.remainder;
        label(&finished, maker, &Outcome { info, summary, period: None });

        let path = snapshot_name(output, info.generation, self.last_generation);
        // Two boards of the same cells may differ in their headers and their blocks.
        let is_same = || match self.open_board(&path, context)? {
            Some((old, _)) => Ok(old.info == info && old.summarise(context, &|_| {})?.remainder == remainder),
            None => same_bytes(&finished, &path),
        };
        self.rename(&finished, &path, &context.storage, is_same)
    }

    /// Looks at the snapshots up to a generation, and returns the first whose finding `matters`.
    pub(super) fn find_snapshot(
        &self,
        until: u64,
        context: &Context,
        matters: impl Fn(Finding) -> bool,
    ) -> Result<Option<(PathBuf, Finding)>> {
        for (generation, path) in self.snapshots(until) {
            let finding = match self.inspect(&path, generation, context)? {
                Finding::Missing => self.inspect_other_names(generation, context)?,
                finding => finding,
            };
            if matters(finding) {
                return Ok(Some((path, finding)));
            }
        }
        Ok(None)
    }

    /// Looks for a snapshot that was made when the run had another length, and so has more digits or fewer.
    fn inspect_other_names(&self, generation: u64, context: &Context) -> Result<Finding> {
        let Some(output) = self.output_file() else { return Ok(Finding::Missing) };
        for last in (5..=u64::MAX.ilog10()).map(|power| 10u64.pow(power)) {
            let finding = self.inspect(&snapshot_name(output, generation, last), generation, context)?;
            if matches!(finding, Finding::Intact | Finding::Unproven) {
                return Ok(finding);
            }
        }
        Ok(Finding::Missing)
    }

    /// Finds out what has become of a snapshot. A `.board` is read whole, unless its attribute shows that it has not
    /// been touched.
    fn inspect(&self, path: &Path, generation: u64, context: &Context) -> Result<Finding> {
        if !path.is_file() {
            return Ok(Finding::Missing);
        }
        let Some(maker) = self.snapshot_maker(generation) else { return Ok(Finding::Unproven) };
        let by_attribute = match MadeByAttribute::of(path) {
            Some(attribute) if attribute.holds(&maker, path) => return Ok(Finding::Intact),
            Some(_) => Finding::Changed,
            None => Finding::Unproven,
        };
        let by_content = || {
            let Some((board, made_by)) = self.open_board(path, context)? else { return Ok(by_attribute) };
            let finding = match made_by {
                Some(made_by) if made_by.run == maker => Finding::Intact,
                None if board.info.generation == generation => by_attribute,
                _ => return Ok(Finding::Changed),
            };
            board.summarise(context, &|_| {}).map(|_| finding)
        };
        match by_content() {
            Err(error) if !matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::Io) => {
                Ok(Finding::Changed)
            }
            finding => finding,
        }
    }
}
