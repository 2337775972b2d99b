//! Bytes on disks and in pipes: read at an offset, append, replace durably. Nothing here knows of cells.
//!
//! # Invariants
//!
//! 1. Bytes are given out only if their file has not changed since it was opened ([`InFile`]).
//! 2. A file that a run is writing is opened again, synced, renamed or removed only while its name still leads to
//!    it ([`OwnFiles`]). Only [`Storage::create`] makes a file, so one that has been deleted never comes back empty.
//! 3. A page that another machine may write too is written synchronously ([`WriteBehind::patch`]).
//! 4. No wait for a pipe outlasts the run's being cancelled.
//! 5. Only its owner can read a file until it has its final name ([`grant_access`]).

mod access;
mod cgroup;
mod disk;
#[cfg(test)]
mod faulty;
mod identity;
mod limiter;
mod lock;
mod names;
mod pipe;
mod process_lock;
mod read;
mod scratch;
mod space;
pub(crate) mod system;
mod write;

pub(crate) use access::grant_access;
pub(crate) use cgroup::cgroup_memory_limit;
pub(crate) use disk::{Disk, OpenMode, RealDisk};
#[cfg(test)]
pub(crate) use faulty::{Fault, FaultyDisk};
pub(crate) use identity::{OwnFiles, Stamp};
pub(crate) use limiter::Limiter;
pub(crate) use lock::{Lock, LockNote, in_the_way};
pub(crate) use names::{folder_of, is_same_path, partial, through_link, with_suffix};
pub(crate) use pipe::Pipe;
pub use pipe::write_unless_cancelled;
pub(crate) use read::{Chunk, Fetching, InFile, Producer, ReadAhead};
pub(crate) use scratch::{PrivateFolder, scratch_folder};
pub(crate) use space::{check_output_space, check_space};
pub(crate) use write::WriteBehind;

use crate::base::{Error, ErrorKind, Meter, Result, Within, say};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// How boards are read and written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_method)]
#[non_exhaustive]
pub enum IoMethod {
    /// Read through a moving memory map, and write with ordinary writes.
    #[default]
    Mmap,
    /// Read at an offset and append, with no memory map.
    Read,
    /// Read at an offset and append, bypassing the page cache.
    Direct,
}

fn unknown_method(text: &str) -> Error {
    Error::usage(format!("unknown I/O method `{text}`; use mmap, read or direct"))
}

/// The way one run uses its files.
#[derive(Clone)]
pub(crate) struct Storage {
    pub disk: Arc<dyn Disk>,
    pub own: Arc<OwnFiles>,
    pub method: IoMethod,
    pub limiter: Arc<Limiter>,
    pub meter: Arc<Meter>,
    /// The length from which a file is dropped from the page cache as it goes by.
    pub uncached_from: u64,
    /// The bytes that may wait to be decoded, and again to be written.
    pub queue_bytes: u64,
    /// Whether the threads that make blocks write them too, where their place is known.
    pub workers_write: bool,
    /// Whether bytes are sent on to the disk as they are written. If not, a file that is soon removed may never get
    /// there.
    pub pushes_writes: bool,
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            disk: Arc::new(RealDisk),
            own: Arc::default(),
            method: IoMethod::default(),
            limiter: Arc::default(),
            meter: Arc::default(),
            // A pass has two boards in use, and other programs deserve most of the cache.
            uncached_from: system::total_memory().min(cgroup_memory_limit().unwrap_or(u64::MAX)) / 8,
            queue_bytes: 8 << 20,
            workers_write: false,
            pushes_writes: true,
        }
    }
}

impl Storage {
    /// Returns a storage on the same disk, for work that is not counted, limited or cancelled.
    pub fn unmetered(&self) -> Self {
        Self { disk: self.disk.clone(), own: self.own.clone(), ..Self::default() }
    }

    /// Accounts for bytes that were read, and waits if they came too fast.
    pub fn note_read(&self, bytes: u64) {
        self.meter.bytes_read.fetch_add(bytes, Relaxed);
        self.limiter.pass(bytes, &self.meter);
    }

    fn note_written(&self, bytes: u64) {
        self.meter.bytes_written.fetch_add(bytes, Relaxed);
        self.limiter.pass(bytes, &self.meter);
    }

    /// Makes an empty file, in place of any that an earlier run left.
    pub fn create(&self, path: &Path) -> Result<()> {
        self.remove(path)?;
        self.own.add(path, self.disk.open(path, OpenMode::New).cannot("write", path)?);
        Ok(())
    }

    /// Takes charge of a file that exists.
    pub fn adopt(&self, path: &Path) -> Result<()> {
        self.own.add(path, self.open(path, OpenMode::Existing)?);
        Ok(())
    }

    /// Fails if a file that this run made or adopted has been deleted or replaced.
    pub fn confirm(&self, path: &Path) -> Result<()> {
        self.own.confirm(path)
    }

    fn open(&self, path: &Path, mode: OpenMode) -> Result<File> {
        let file = self.disk.open(path, mode);
        self.confirm(path)?;
        file.cannot("write", path)
    }

    /// Gives a synced file its final name, for good.
    pub fn publish(&self, from: &Path, to: &Path) -> Result<()> {
        self.confirm(from)?;
        self.disk.rename(from, to).cannot("replace", to)?;
        if let Some(file) = self.own.take(from) {
            identity::confirm_name(to, &file)?;
        }
        self.sync_name(to)
    }

    /// Makes sure that a file's name, or its absence, outlasts a power cut.
    pub fn sync_name(&self, path: &Path) -> Result<()> {
        self.sync_folder(folder_of(path))
    }

    pub fn sync_folder(&self, folder: &Path) -> Result<()> {
        self.disk.sync_folder(folder).cannot("sync", folder)
    }

    /// Replaces a small file, whole or not at all.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.create(&partial(path))?;
        self.replace_through(&partial(path), path, bytes)
    }

    /// Replaces a small file, whole or not at all, with one that only its owner can read.
    pub fn replace_privately(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.create(&partial(path))?;
        self.overwrite(&partial(path), 0, bytes)?;
        self.publish(&partial(path), path)
    }

    /// Replaces a small file by way of `partial`, an empty file of the caller's in the same folder.
    pub fn replace_through(&self, partial: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
        self.overwrite(partial, 0, bytes)?;
        grant_access(partial, path);
        self.publish(partial, path)
    }

    /// Writes and syncs a few bytes.
    pub fn overwrite(&self, path: &Path, offset: u64, bytes: &[u8]) -> Result<()> {
        let file = self.open(path, OpenMode::Synchronous)?;
        self.disk
            .write_at(&file, offset, bytes)
            .and_then(|()| self.disk.sync(&file))
            .cannot("write", path)?;
        self.confirm(path)
    }

    /// Syncs a file that was written earlier, and its name.
    pub fn make_durable(&self, path: &Path) -> Result<()> {
        self.disk.sync(&self.open(path, OpenMode::Existing)?).cannot("sync", path)?;
        self.sync_name(path)
    }

    /// Removes a file, unless it has gone or someone has put another in its place.
    pub fn remove(&self, path: &Path) -> Result<()> {
        let is_replaced = self.own.take(path).is_some_and(|file| !identity::has_name(path, &file));
        if is_replaced || path.symlink_metadata().is_err() {
            return Ok(());
        }
        self.disk.remove(path).cannot("remove", path)
    }
}

/// Explains the error with which a file system turns down direct I/O.
fn explain_direct(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => {
            let message = say!["its file system refuses direct I/O ({error})"; "set " Io " to read or mmap"];
            io::Error::other(Error::new(ErrorKind::Io, message))
        }
        _ => error,
    }
}
