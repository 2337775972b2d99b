//! Giving finished files their names.

use super::files::file_checksum;
use super::request::RunIdentity;
use super::state::MadeByAttribute;
use crate::base::{Error, Result, say};
use crate::run::engine::Outcome;
use crate::store::board::{Board, Context};
use crate::store::format::{Input, Kind, MadeBy, Opened, OutputPath, ResolvedOutput};
use crate::store::storage::{Stamp, Storage, folder_of, grant_access, partial};
use std::path::{Path, PathBuf};

/// How the output is related to the input.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum OutputRole {
    /// The output is another file.
    #[default]
    New,
    /// The output is written beside the input, and then takes its name.
    ReplacesInput,
    /// The output is the input's own file, whose rows the passes overwrite.
    Overwritten,
}

/// The files that a run is to make: its output, its statistics, its census and its snapshots.
#[derive(Default)]
pub(crate) struct Publisher {
    pub output: Option<ResolvedOutput>,
    pub(super) stats: Option<PathBuf>,
    pub(super) census: Option<PathBuf>,
    pub(super) snapshot_every: Option<u64>,
    /// Whether any of those files may replace another.
    pub(super) force: bool,
    pub(super) role: OutputRole,
    /// Whether the main output exists as this run's own result, and so may be replaced.
    pub(super) is_repeat: bool,
    /// The run's identity, if a later run could work it out again.
    pub(super) run: Option<RunIdentity>,
    /// The generations that the run goes from and to, unless it stops early.
    pub(super) first_generation: u64,
    pub(super) last_generation: u64,
}

impl Publisher {
    /// Returns what a `.board` records of this run.
    pub fn made_by(&self, period: Option<u64>) -> Option<MadeBy> {
        self.hash().map(|run| MadeBy { run, period })
    }

    /// Returns what a `.board` would record of this run, if its length took it to `generation`.
    pub(super) fn made_by_run_to(&self, generation: u64) -> Option<MadeBy> {
        let length = generation.checked_sub(self.first_generation)?;
        Some(MadeBy { run: self.run.as_ref()?.hash_with_length(length), period: None })
    }

    pub(super) fn hash(&self) -> Option<String> {
        self.run.as_ref().map(RunIdentity::hash)
    }

    pub(super) fn output_file(&self) -> Option<&Path> {
        self.output.as_ref()?.file()
    }

    /// Returns the files that appear at the end, in that order. The main output is the last.
    pub(super) fn files(&self) -> Vec<&Path> {
        self.tables().chain(self.output_file()).collect()
    }

    /// Returns the CSV files: the census, and then the statistics.
    pub(super) fn tables(&self) -> impl Iterator<Item = &Path> {
        self.census.iter().chain(&self.stats).map(PathBuf::as_path)
    }

    /// Returns the files that are written under partial names, in the order in which they are published.
    pub(super) fn new_files(&self) -> Vec<&Path> {
        let mut files = self.files();
        files.pop_if(|_| self.role == OutputRole::Overwritten);
        files
    }

    /// Returns the output under its partial name, unless it has none because it is overwritten.
    pub fn partial_output(&self) -> Option<ResolvedOutput> {
        let mut output = self.output.clone().filter(|_| self.role != OutputRole::Overwritten)?;
        if let OutputPath::File(path) = &mut output.path {
            *path = partial(path);
        }
        Some(output)
    }

    /// Returns whether the output is a `.board`, whose header can say which run made it.
    pub(super) fn writes_board(&self) -> bool {
        self.output.as_ref().is_some_and(|output| output.encoding.format.kind == Kind::Board)
    }

    /// Opens an output or a snapshot and returns what it records of its run, if the run writes `.board` files.
    pub(super) fn open_board(
        &self,
        path: &Path,
        context: &Context,
    ) -> Result<Option<(Board, Option<MadeBy>)>> {
        let Some(output) = self.output.as_ref().filter(|_| self.writes_board()) else { return Ok(None) };
        let input = Input::file(path).codec(output.encoding.codec.clone());
        let Opened { board, header, .. } = input.open(context, folder_of(path))?;
        Ok(Some((board, header.and_then(|header| header.made_by))))
    }

    /// Gives a finished file its name.
    pub(super) fn publish(&self, path: &Path, outcome: &Outcome, storage: &Storage) -> Result<()> {
        storage.confirm(&partial(path))?;
        label(&partial(path), self.hash(), outcome);
        self.rename(&partial(path), path, storage, || same_bytes(&partial(path), path))
    }

    /// Renames the file `finished` to `path`. It replaces a file there only if the user has allowed that, or if
    /// `is_same` says that the two hold the same.
    pub(super) fn rename(
        &self,
        finished: &Path,
        path: &Path,
        storage: &Storage,
        is_same: impl FnOnce() -> Result<bool>,
    ) -> Result<()> {
        let is_in_place = self.role != OutputRole::New;
        if let Ok(old) = path.symlink_metadata() {
            if !old.is_file() {
                return Err(not_a_file(path));
            }
            let may_replace =
                self.force || (is_in_place || self.is_repeat) && Some(&path) == self.files().last();
            if !may_replace && !is_same()? {
                return Err(not_ours(path));
            }
        }
        // The snapshots of a board in place show its cells to no more people than it does.
        let board_in_place = self.output_file().filter(|_| is_in_place && !path.exists());
        let is_table = self.tables().any(|table| table == path);
        grant_access(finished, board_in_place.filter(|_| !is_table).unwrap_or(path));
        storage.publish(finished, path)
    }
}

/// Records in an extended attribute which run made a file, where the file system can keep that.
pub(super) fn label(path: &Path, run: Option<String>, outcome: &Outcome) {
    if let (Some(run), Some(stamp)) = (run, Stamp::of(path)) {
        MadeByAttribute { run, stamp, outcome: outcome.clone() }.attach(path);
    }
}

pub(super) fn not_ours(path: &Path) -> Error {
    Error::already_exists(
        say![(path.display()) " exists and is not this run's result"; "give " Force " to replace it"],
    )
}

pub(super) fn not_a_file(path: &Path) -> Error {
    Error::refused(format!(
        "{} is a link or a folder, which this run would have to replace; move it",
        path.display()
    ))
}

pub(super) fn same_bytes(a: &Path, b: &Path) -> Result<bool> {
    Ok(file_checksum(a)? == file_checksum(b)?)
}
