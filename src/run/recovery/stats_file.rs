//! The statistics file, which grows as the run goes and is cut back when it is resumed.

use super::state::Saved;
use crate::base::{Error, Result, Within, extend_checksum, lock};
use crate::store::storage::{InFile, Storage, WriteBehind, partial};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub(crate) struct StatsFile {
    path: PathBuf,
    out: WriteBehind,
    written: Mutex<Written>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Written {
    pub length: u64,
    pub sum: u64,
}

impl StatsFile {
    /// Starts the partial form of a file, or cuts it back to what a checkpoint knows of.
    pub(super) fn open(finished: &Path, saved: Option<&Saved>, storage: &Storage) -> Result<Self> {
        let path = partial(finished);
        // These few bytes are not the I/O that a run accounts for, limits or does directly.
        let storage = storage.unmetered();
        let Some(Saved { stats_bytes: length @ 1.., evidence, .. }) = saved else {
            return Ok(Self { out: WriteBehind::create(&storage, &path)?, path, written: Mutex::default() });
        };
        if path.metadata().map_or(0, |file| file.len()) < *length {
            return Err(Error::data(format!("{} has lost lines since the checkpoint", path.display())));
        }
        storage.adopt(&path)?;
        let sum = InFile::open(&storage, &path)?.checksum(*length).cannot("read", &path)?;
        if evidence.stats_sum.is_some_and(|saved| saved != sum) {
            return Err(Error::data(format!("{} has been changed since the checkpoint", path.display())));
        }
        let out = WriteBehind::resume(&storage, &path, *length)?;
        Ok(Self { path, out, written: Mutex::new(Written { length: *length, sum }) })
    }

    pub(super) fn written(&self) -> Written {
        *lock(&self.written)
    }

    pub fn append(&self, bytes: Vec<u8>) -> Result<()> {
        let mut written = lock(&self.written);
        let more = Written {
            length: written.length + bytes.len() as u64,
            sum: extend_checksum(written.sum, &bytes),
        };
        self.out.append(bytes)?;
        *written = more;
        Ok(())
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.out.sync()
    }

    /// Syncs the file and its name.
    pub(super) fn make_durable(&self, storage: &Storage) -> Result<()> {
        self.sync()?;
        storage.sync_name(&self.path)
    }
}
