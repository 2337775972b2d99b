//! Taking charge of a run's files, and at the end removing those that it worked with.

use super::files::{WorkingFiles, beside, checkpoint_of};
use super::names::Named;
use super::options::{FileOptions, ScratchOptions};
use super::request::RunIdentity;
use super::state::{Checkpoint, to_restart};
use crate::base::{Error, Result, Within, say};
use crate::run::engine::Goal;
use crate::store::format::half_advanced;
use crate::store::storage::{Lock, LockNote, Storage, folder_of, in_the_way, is_same_path, partial};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The right to a run's outputs, and to the names of its working files.
pub(super) struct Claim {
    pub files: Arc<WorkingFiles>,
    /// The lock on each output, with the main one first.
    locks: Vec<Arc<Lock>>,
    /// The working files beside the outputs.
    beside: Vec<PathBuf>,
    /// The scratch folder of an earlier run that is not being resumed.
    old_scratch: Option<WorkingFiles>,
}

impl Claim {
    /// Creates the claim for work that writes only scratch boards, in a folder of its own.
    pub fn transient(scratch: &ScratchOptions) -> Result<Self> {
        let files = Arc::new(WorkingFiles::new(None, scratch.folder.as_deref())?);
        Ok(Self { files, locks: Vec::new(), beside: Vec::new(), old_scratch: None })
    }

    /// Locks the outputs, and finds the checkpoint to go on from. Nothing is changed or removed yet.
    pub fn take(
        named: &Named,
        options: &FileOptions,
        scratch: &ScratchOptions,
        can_checkpoint: bool,
    ) -> Result<(Self, Option<Checkpoint>)> {
        named.check()?;
        let outputs = named.outputs();
        let Some(&main_output) = outputs.first() else { return Ok((Self::transient(scratch)?, None)) };
        let locks: Vec<_> =
            outputs.iter().map(|path| Lock::take(path).map(Arc::new)).collect::<Result<_>>()?;
        let mut files = WorkingFiles::new(Some(main_output), scratch.folder.as_deref())?;
        let beside = beside(&outputs);

        // With no sign of an earlier run, a file that has a working file's name is the user's.
        let was_left = locks.iter().any(|lock| lock.was_left) || Checkpoint::is_one(&beside[0]);
        let marker = Some(half_advanced::marker(main_output)).filter(|_| !options.in_place);
        let mut taken = beside.iter().cloned().chain(files.in_scratch()).chain(files.shared()).chain(marker);
        if !was_left && let Some(path) = taken.find(|path| path.symlink_metadata().is_ok()) {
            return Err(in_the_way(&path));
        }

        let checkpoint = find_checkpoint(main_output, &beside[0], options, can_checkpoint)?;
        if checkpoint.is_none() && !options.restart {
            outputs
                .iter()
                .zip(&locks)
                .try_for_each(|(output, lock)| refuse_shared(output, lock, main_output))?;
        }
        let mut old_scratch = None;
        if let Some(checkpoint) = &checkpoint {
            files.scratch = checkpoint.scratch.clone().unwrap_or_else(|| folder_of(main_output).into());
        } else if was_left {
            let apart = locks[0].left.scratch().or_else(|| Checkpoint::read(&beside[0]).ok()?.scratch);
            let old =
                WorkingFiles::new(Some(main_output), apart.as_deref().filter(|folder| folder.is_dir()))?;
            named.check_scratch(&old)?;
            old_scratch = Some(old);
        }
        named.check_scratch(&files)?;
        Ok((Self { files: Arc::new(files), locks, beside, old_scratch }, checkpoint))
    }

    /// Makes sure that the folders can be written and synced, and leaves a sign that working files will follow.
    pub fn begin_work(&self, storage: &Storage) -> Result<()> {
        let scratch = self.files.scratch_apart()?;
        if let Some(folder) = scratch.as_ref().filter(|folder| folder.is_dir()) {
            tempfile::tempfile_in(folder).cannot("write in", folder)?;
        }
        self.sync_folders(storage)?;
        let (Some((main, others)), Some(main_output)) = (self.locks.split_first(), &self.files.main_output)
        else {
            return Ok(());
        };
        main.begin_work(scratch.map_or(LockNote::Nothing, LockNote::Scratch))?;
        let main_output = std::path::absolute(main_output)?;
        others.iter().try_for_each(|lock| lock.begin_work(LockNote::MainOutput(main_output.clone())))
    }

    fn sync_folders(&self, storage: &Storage) -> Result<()> {
        let mut folders: Vec<&Path> = self.locks.iter().map(|lock| folder_of(&lock.path)).collect();
        if !self.locks.is_empty() && self.files.scratch.is_dir() {
            folders.push(&self.files.scratch);
        }
        folders.dedup();
        folders.into_iter().try_for_each(|folder| storage.sync_folder(folder))
    }

    /// Removes every working file. The checkpoint goes first, since it needs the others.
    pub fn clear(&self, storage: &Storage) -> Result<()> {
        if let Some(checkpoint) = self.files.checkpoint().filter(|path| path.exists()) {
            storage.remove(&checkpoint)?;
            storage.sync_name(&checkpoint)?;
        }
        let scratch = self.old_scratch.iter().chain([&*self.files]).flat_map(WorkingFiles::in_scratch);
        self.beside
            .iter()
            .cloned()
            .chain(scratch)
            .chain(self.files.shared())
            .try_for_each(|path| storage.remove(&path))
    }

    /// Removes every working file durably, after which the locks may go too.
    pub fn end_work(&self, storage: &Storage) -> Result<()> {
        self.clear(storage)?;
        self.sync_folders(storage)?;
        if !self.is_half_advanced() {
            self.locks.iter().for_each(|lock| lock.end_work());
        }
        Ok(())
    }

    /// Returns the lock on the main output, if the run has one.
    pub fn main_lock(&self) -> Option<Arc<Lock>> {
        self.locks.first().cloned()
    }

    /// Returns whether the main output is marked by a run in place.
    pub fn is_half_advanced(&self) -> bool {
        self.files.main_output.as_ref().is_some_and(|path| half_advanced::marker(path).exists())
    }

    /// Returns what the user should know of the locks.
    pub fn note(&self) -> Option<String> {
        let lock = self.locks.iter().find(|lock| !lock.is_enforced())?;
        Some(format!(
            "the file system of {} has no locks, so a second run on the same output would not be refused",
            lock.path.display()
        ))
    }

    /// Refuses a checkpoint that another run made. One that differs only in its length is changed to that of `goal`
    /// if the user `resumes` it, and a note on that is returned.
    pub fn fit_checkpoint(
        &self,
        checkpoint: &mut Checkpoint,
        request: &RunIdentity,
        goal: &Goal,
        resumes: bool,
    ) -> Result<Option<String>> {
        let name = self.files.checkpoint().unwrap_or_default();
        let subject = say!["the checkpoint " (name.display()) " "];
        let length = checkpoint.request.generations;
        let difference = match request.difference(&checkpoint.request) {
            Some(difference) => difference,
            None if length == goal.generations => return Ok(None),
            None if resumes => {
                return checkpoint
                    .change_length(goal)
                    .map(Some)
                    .map_err(|why| Error::refused(subject.and(why)));
            }
            None => say!["another length, " Generations " {length}"; "to go on to the new one, give " Resume],
        };
        let cause = say![(subject) "was made with " (difference)];
        if self.is_half_advanced() {
            return Err(Error::refused(say![(cause); "finish that run first"]));
        }
        Err(Error::already_exists(say![(cause); (to_restart())]))
    }
}

/// Refuses an output whose partial file is needed by the checkpoint of a run with another main output, as when
/// two runs name one statistics file.
fn refuse_shared(output: &Path, lock: &Lock, main_output: &Path) -> Result<()> {
    let owner = if let LockNote::MainOutput(owner) = &lock.left { owner } else { output };
    let checkpoint = checkpoint_of(owner);
    if is_same_path(owner, main_output) || !Checkpoint::is_one(&checkpoint) || !partial(output).exists() {
        return Ok(());
    }
    Err(Error::already_exists(say![
        "the unfinished run that left " (checkpoint.display()) " is still to write " (output.display());
        "choose another name, or give " Restart " to discard that work"
    ]))
}

/// Reads the checkpoint that a run is to go on from. Only `Run::restart` passes over one.
fn find_checkpoint(
    main_output: &Path,
    path: &Path,
    options: &FileOptions,
    can_checkpoint: bool,
) -> Result<Option<Checkpoint>> {
    let marker = half_advanced::marker(main_output);
    let is_half_advanced = options.in_place && marker.exists();
    if !path.exists() && is_half_advanced {
        return Err(Error::refused(format!(
            "{} is half-advanced, and its checkpoint {} has gone; bring that back, or restore the board from a backup and remove {}",
            main_output.display(),
            path.display(),
            marker.display()
        )));
    }
    if path.exists() && options.continues() && can_checkpoint {
        return Checkpoint::read(path).map(Some);
    }
    // Opening a half-advanced input will say how to finish it.
    if path.exists() && !options.restart && !is_half_advanced {
        return Err(Error::already_exists(say![
            "an unfinished run has left " (path.display());
            "repeat that run with " Resume " to continue it, or give " Restart " to discard it"
        ]));
    }
    Ok(None)
}
