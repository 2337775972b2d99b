//! Taking charge of a run's files: refusing names that clash, locking the outputs, and finding the checkpoint.

use super::files::WorkingFiles;
use super::options::{FileOptions, ScratchOptions};
use super::request::Request;
use super::state::Checkpoint;
use crate::error::{Error, Result};
use crate::format::{Input, half_advanced_marker};
use crate::storage::{Lock, Storage, folder_of, partial, system};
use std::path::Path;

pub(super) struct Claim {
    pub files: WorkingFiles,
    pub locks: Vec<Lock>,
    /// The checkpoint to go on from.
    pub checkpoint: Option<Checkpoint>,
    /// Whether the input is marked by a run in place.
    pub is_half_advanced: bool,
}

impl Claim {
    /// `output` is the file that the result goes to, which for a run in place is the input.
    pub fn take(
        input: &Input,
        output: Option<&Path>,
        options: &FileOptions,
        scratch: &ScratchOptions,
        storage: &Storage,
    ) -> Result<Self> {
        check_names(input, output, options)?;
        let written: Vec<&Path> = output.into_iter().chain(options.stats.as_deref()).collect();
        let locks = written.iter().map(|path| Lock::take(path)).collect::<Result<_>>()?;
        let files = WorkingFiles::new(written.first().copied(), scratch.folder.as_deref())?;
        if let Some(input) = input.path().filter(|input| files.claims(input)) {
            return Err(Error::refused(format!(
                "{} has the name of one of this run's working files; rename it",
                input.display()
            )));
        }
        let is_half_advanced =
            options.in_place && output.is_some_and(|path| half_advanced_marker(path).exists());
        let mut claim = Self { files, locks, checkpoint: None, is_half_advanced };
        claim.find_checkpoint(options, storage)?;
        Ok(claim)
    }

    /// A checkpoint that is not wanted is removed, but only by force.
    fn find_checkpoint(&mut self, options: &FileOptions, storage: &Storage) -> Result<()> {
        let Some(path) = self.files.checkpoint().filter(|path| path.exists()) else { return Ok(()) };
        if options.resume {
            let checkpoint = Checkpoint::read(&path)?;
            self.files.scratch = checkpoint.scratch.clone().unwrap_or_else(|| folder_of(&path).into());
            self.checkpoint = Some(checkpoint);
            return Ok(());
        }
        if self.is_half_advanced {
            // Opening the input will say how to finish it.
            return Ok(());
        }
        if !options.force {
            let way_out = "give --resume to continue it, or --force to start again";
            return Err(Error::refused(format!("an unfinished run has left {}; {way_out}", path.display())));
        }
        let old_scratch =
            Checkpoint::read(&path).ok().and_then(|old| old.scratch).filter(|folder| folder.is_dir());
        WorkingFiles::new(self.files.main_output.as_deref(), old_scratch.as_deref())?.clear(storage)
    }

    /// Refuses a checkpoint that another run made.
    pub fn check_request(&self, request: &Request) -> Result<()> {
        let difference =
            self.checkpoint.as_ref().and_then(|checkpoint| request.difference(&checkpoint.request));
        let Some(difference) = difference else { return Ok(()) };
        let way_out = if self.is_half_advanced {
            "finish that run first"
        } else {
            "to start again, give --force without --resume"
        };
        let name = self.files.checkpoint().unwrap_or_default();
        Err(Error::refused(format!(
            "the checkpoint {} was made with {difference}; {way_out}",
            name.display()
        )))
    }
}

/// Refuses to write one file twice, or over the input.
fn check_names(input: &Input, output: Option<&Path>, options: &FileOptions) -> Result<()> {
    let stats = options.stats.as_deref();
    if output.zip(stats).is_some_and(|(output, stats)| is_same(output, stats)) {
        return Err(Error::usage("the statistics and the board cannot go to the same file"));
    }
    if let Some(stats) = stats.filter(|path| path.exists() && !path.is_file()) {
        return Err(Error::usage(format!(
            "--stats needs an ordinary file, which {} is not",
            stats.display()
        )));
    }
    let Some(input) = input.path() else { return Ok(()) };
    let mut new_files = output.filter(|_| !options.in_place).into_iter().chain(stats);
    if new_files.any(|path| is_same(input, path) || is_same(input, &partial(path))) {
        return Err(Error::refused(format!(
            "the output is the same file as the input, {}; choose another name, or use --in-place",
            input.display()
        )));
    }
    Ok(())
}

/// Whether two paths name one file, which need not exist yet.
fn is_same(a: &Path, b: &Path) -> bool {
    system::is_same_file(a, b)
        || a.file_name() == b.file_name() && system::is_same_file(folder_of(a), folder_of(b))
}
