//! Writing checkpoints, and knowing when one is due.

use super::files::WorkingFiles;
use super::heartbeat::Heartbeat;
use super::options::FileOptions;
use super::request::RunIdentity;
use super::state::{Checkpoint, Saved};
use crate::base::{Error, Result, Within, say};
use crate::store::storage::Storage;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The writer of a run's checkpoints. A run has one if a later run could find its files, and tell that they are its
/// own.
pub(super) struct Checkpointer {
    path: PathBuf,
    request: RunIdentity,
    force: bool,
    scratch: Option<PathBuf>,
    heartbeat: Arc<Heartbeat>,
    pub interval: Option<Duration>,
    is_enabled: bool,
    last_written: Instant,
}

impl Checkpointer {
    /// Creates a checkpointer, or returns `None` for a run that writes no file.
    pub fn new(
        request: RunIdentity,
        files: &WorkingFiles,
        options: &FileOptions,
        force: bool,
        heartbeat: Arc<Heartbeat>,
    ) -> Result<Option<Self>> {
        let Some(path) = files.checkpoint() else { return Ok(None) };
        let scratch = files.scratch_apart()?;
        let interval = options.checkpoint_every;
        // A journal is no use without a checkpoint.
        let is_enabled = interval.is_some() || options.in_place;
        if let Some(folder) = scratch.as_ref().filter(|folder| folder.to_str().is_none()) {
            return Err(Error::refused(
                say!["a checkpoint cannot name " (folder.display()) ", which is not UTF-8"; "give another " Scratch],
            ));
        }
        Ok(Some(Self {
            path,
            request,
            force,
            scratch,
            heartbeat,
            interval,
            is_enabled,
            last_written: Instant::now(),
        }))
    }

    /// Returns whether checkpoints are wanted. Even if not, one that exists must be kept true.
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn is_due(&self) -> bool {
        self.interval.is_some_and(|interval| self.last_written.elapsed() >= interval)
    }

    /// Replaces the checkpoint. All that `saved` names must be durable.
    pub fn write(&mut self, saved: Saved, storage: &Storage) -> Result<()> {
        let checkpoint = Checkpoint {
            request: self.request.clone(),
            force: self.force,
            scratch: self.scratch.clone(),
            saved,
            outlook: self.heartbeat.outlook(),
        };
        storage.replace_privately(&self.path, &checkpoint.to_bytes().cannot("write", &self.path)?)?;
        self.last_written = Instant::now();
        Ok(())
    }
}
