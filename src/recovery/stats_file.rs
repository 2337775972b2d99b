//! The statistics file, which grows as the run goes and is cut back when it is resumed.

use crate::error::{Error, Result};
use crate::storage::{Storage, WriteBehind, partial};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) struct StatsFile {
    path: PathBuf,
    out: WriteBehind,
    length: AtomicU64,
}

impl StatsFile {
    /// Starts the partial form of a file, or cuts it back to the `length` that a checkpoint knows of.
    pub(super) fn open(finished: &Path, length: u64, storage: &Storage) -> Result<Self> {
        let path = partial(finished);
        if path.metadata().map_or(0, |file| file.len()) < length {
            return Err(Error::data(format!(
                "{} has lost lines since the checkpoint; start again with --force",
                path.display()
            )));
        }
        // These few bytes are not the I/O that a run accounts for, limits or does directly.
        let out = WriteBehind::resume(&storage.unmetered(), &path, length)?;
        Ok(Self { path, out, length: length.into() })
    }

    pub fn length(&self) -> u64 {
        self.length.load(Relaxed)
    }

    pub fn append(&self, bytes: Vec<u8>) -> Result<()> {
        self.length.fetch_add(bytes.len() as u64, Relaxed);
        self.out.append(bytes)
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.out.sync()
    }

    /// Syncs its name too.
    pub(super) fn make_durable(&self, storage: &Storage) -> Result<()> {
        self.sync()?;
        storage.sync_name(&self.path)
    }
}
