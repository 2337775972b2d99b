//! Noticing that someone else has deleted, replaced or changed a file.

use crate::base::{Error, Result, lock};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

/// A file's length, and when it last changed.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stamp(pub u64, pub SystemTime);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }
}

impl From<&Metadata> for Stamp {
    fn from(file: &Metadata) -> Self {
        Self(file.len(), file.modified().unwrap_or(SystemTime::UNIX_EPOCH))
    }
}

/// The files that a run is writing, by name. Each is held open, so that no other can be given its inode.
#[derive(Default)]
pub(crate) struct OwnFiles(Mutex<HashMap<PathBuf, File>>);

impl OwnFiles {
    pub(super) fn add(&self, path: &Path, file: File) {
        lock(&self.0).insert(path.into(), file);
    }

    pub fn has(&self, path: &Path) -> bool {
        lock(&self.0).contains_key(path)
    }

    pub(super) fn take(&self, path: &Path) -> Option<File> {
        lock(&self.0).remove(path)
    }

    /// Fails if `path` was the name of one of the run's files, and now leads to another file or to none.
    pub(super) fn confirm(&self, path: &Path) -> Result<()> {
        lock(&self.0).get(path).map_or(Ok(()), |file| confirm_name(path, file))
    }
}

pub(super) fn has_name(path: &Path, file: &File) -> bool {
    let inode = |file: Metadata| (file.dev(), file.ino());
    path.metadata().map(inode).is_ok_and(|named| file.metadata().map(inode).is_ok_and(|open| open == named))
}

pub(super) fn confirm_name(path: &Path, file: &File) -> Result<()> {
    if has_name(path, file) {
        return Ok(());
    }
    let fate = if path.exists() { "replaced" } else { "deleted or moved" };
    Err(Error::data(format!("{} was {fate} during the run", path.display())))
}
