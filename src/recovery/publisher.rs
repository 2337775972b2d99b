//! Giving finished files their names.

use super::files::{partial_snapshot, snapshot_name, snapshot_number};
use super::state::MadeByAttribute;
use crate::engine::Outcome;
use crate::error::{Error, Result, Within};
use crate::format::{MadeBy, OutputPath, ResolvedOutput};
use crate::storage::{InFile, Stamp, Storage, grant_access, is_same_path, partial};
use std::path::{Path, PathBuf};

/// The files that a run is for.
#[derive(Default)]
pub(crate) struct Publisher {
    pub output: Option<ResolvedOutput>,
    pub(super) stats: Option<PathBuf>,
    pub(super) snapshot_every: Option<u64>,
    /// Whether any of them may replace a file.
    pub(super) force: bool,
    /// Whether the output replaces the input.
    pub(super) in_place: bool,
    /// Whether the main output exists as this run's own result, and so may be replaced.
    pub(super) is_repeat: bool,
    /// The hash of the request, if a later run could work it out again.
    pub(super) run: Option<String>,
    /// The generations that the run goes from and to, unless it stops early.
    pub(super) first_generation: u64,
    pub(super) last_generation: u64,
}

impl Publisher {
    /// What a `.board` records of this run.
    pub fn made_by(&self, period: Option<u64>) -> Option<MadeBy> {
        self.run.clone().map(|run| MadeBy { run, period })
    }

    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output.as_ref()?.file()
    }

    /// The files that appear at the end, in that order. The main output is the last.
    pub(super) fn files(&self) -> Vec<&Path> {
        self.stats.as_deref().into_iter().chain(self.output_file()).collect()
    }

    /// The names of the snapshots up to a generation.
    pub(super) fn snapshots(&self, until: u64) -> impl Iterator<Item = PathBuf> {
        self.snapshot_every.zip(self.output_file()).into_iter().flat_map(move |(every, output)| {
            (self.first_generation / every..until / every)
                .map(move |number| snapshot_name(output, (number + 1) * every, self.last_generation))
        })
    }

    /// Whether a snapshot would be given this name.
    pub(super) fn is_snapshot(&self, path: &Path) -> bool {
        let Some((every, output)) = self.snapshot_every.zip(self.output_file()) else { return false };
        snapshot_number(output, path).is_some_and(|generation| {
            let is_made = generation > self.first_generation
                && generation <= self.last_generation
                && generation.is_multiple_of(every);
            is_made && is_same_path(path, &snapshot_name(output, generation, self.last_generation))
        })
    }

    /// Where the output is written.
    pub fn partial_output(&self) -> Option<ResolvedOutput> {
        let mut output = self.output.clone()?;
        if let OutputPath::File(path) = &mut output.path {
            *path = partial(path);
        }
        Some(output)
    }

    /// Has `write` write and sync the snapshot of a generation, and then gives that its name.
    pub fn snapshot(
        &self,
        generation: u64,
        storage: &Storage,
        write: impl FnOnce(&ResolvedOutput) -> Result<()>,
    ) -> Result<()> {
        let Some(ResolvedOutput { path: OutputPath::File(output), encoding }) = &self.output else {
            return Ok(());
        };
        let finished = partial_snapshot(output);
        write(&ResolvedOutput { path: OutputPath::File(finished.clone()), encoding: encoding.clone() })?;
        self.rename(&finished, &snapshot_name(output, generation, self.last_generation), storage)
    }

    /// Gives a finished file its name.
    pub(super) fn publish(&self, path: &Path, outcome: &Outcome, storage: &Storage) -> Result<()> {
        storage.confirm(&partial(path))?;
        self.label(&partial(path), outcome);
        self.rename(&partial(path), path, storage)
    }

    /// Tells a file what run made it, where the file system can keep that.
    pub(super) fn label(&self, path: &Path, outcome: &Outcome) {
        if let (Some(run), Some(stamp)) = (self.run.clone(), Stamp::of(path)) {
            MadeByAttribute { run, stamp, outcome: outcome.clone() }.attach(path);
        }
    }

    /// A file that is in the way, and that the user has not allowed to be replaced, must hold the same bytes.
    fn rename(&self, finished: &Path, path: &Path, storage: &Storage) -> Result<()> {
        if let Ok(old) = path.symlink_metadata() {
            if !old.is_file() {
                return Err(not_a_file(path));
            }
            let may_replace =
                self.force || (self.in_place || self.is_repeat) && Some(&path) == self.files().last();
            if !may_replace && content(finished)? != content(path)? {
                return Err(not_ours(path));
            }
        }
        // The snapshots of a board in place show its cells to no more people than it does.
        let board_in_place = self.output_file().filter(|_| self.in_place && !path.exists());
        let is_stats = self.stats.as_deref() == Some(path);
        grant_access(finished, board_in_place.filter(|_| !is_stats).unwrap_or(path));
        storage.publish(finished, path)
    }
}

pub(super) fn not_ours(path: &Path) -> Error {
    Error::refused(format!(
        "{} exists and is not this run's result; give `Run::force` to replace it",
        path.display()
    ))
}

pub(super) fn not_a_file(path: &Path) -> Error {
    Error::refused(format!(
        "{} is a link or a folder, which this run would have to replace; move it",
        path.display()
    ))
}

/// A checksum of a whole file.
fn content(path: &Path) -> Result<u64> {
    let file = InFile::open_unmetered(path)?;
    file.checksum(file.length).cannot("read", path)
}
