//! Giving finished files their names.

use super::files::snapshot_name;
use super::state::{MadeByAttribute, Stamp};
use crate::crc::checksum;
use crate::engine::Outcome;
use crate::error::{Error, Result, Within};
use crate::format::{MadeBy, OutputPath, ResolvedOutput};
use crate::storage::{InFile, Storage, partial, system, with_suffix};
use std::fs;
use std::path::{Path, PathBuf};

/// The files that a run is for.
#[derive(Default)]
pub(crate) struct Publisher {
    pub output: Option<ResolvedOutput>,
    pub(super) stats: Option<PathBuf>,
    /// Whether any of them may replace a file.
    pub(super) force: bool,
    /// Whether the output replaces the input.
    pub(super) in_place: bool,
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
        let finished = with_suffix(output, ".snapshot.partial");
        write(&ResolvedOutput { path: OutputPath::File(finished.clone()), encoding: encoding.clone() })?;
        self.rename(&finished, &snapshot_name(output, generation, self.last_generation), storage)
    }

    /// Gives a finished file its name, unless it has that already.
    pub(super) fn publish(&self, path: &Path, outcome: &Outcome, storage: &Storage) -> Result<()> {
        let finished = partial(path);
        if finished.exists() {
            self.label(&finished, outcome);
            self.rename(&finished, path, storage)
        } else if path.exists() {
            Ok(())
        } else {
            Err(Error::data(format!(
                "{} has gone since the checkpoint; start again with --force",
                finished.display()
            )))
        }
    }

    /// Tells a file what run made it, where the file system can keep that.
    pub(super) fn label(&self, path: &Path, outcome: &Outcome) {
        if let (Some(run), Some(stamp)) = (self.run.clone(), Stamp::of(path)) {
            system::set_label(path, &MadeByAttribute { run, stamp, outcome: outcome.clone() }.to_bytes());
        }
    }

    /// A file that is in the way, and that the user has not allowed to be replaced, must hold the same bytes.
    fn rename(&self, finished: &Path, path: &Path, storage: &Storage) -> Result<()> {
        if let Ok(old) = path.metadata() {
            let may_replace = self.force || self.in_place && Some(path) == self.output_file();
            if !may_replace && content(finished)? != content(path)? {
                return Err(Error::refused(format!(
                    "{} exists and is not this run's result; give --force to replace it",
                    path.display()
                )));
            }
            // A file system that has no permissions may refuse.
            let _ = fs::set_permissions(finished, old.permissions());
        }
        storage.publish(finished, path)
    }
}

/// A checksum of a whole file.
fn content(path: &Path) -> Result<u64> {
    const STEP: u64 = 1 << 20;
    let file = InFile::open_unmetered(path)?;
    let mut sum = 0;
    for start in (0..file.length).step_by(STEP as usize) {
        sum = checksum(&[sum], &file.read(start..file.length.min(start + STEP)).cannot("read", path)?);
    }
    Ok(sum)
}
