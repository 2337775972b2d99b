//! Bytes on disks and in pipes: read at an offset, append, replace durably. Nothing here knows of cells.

mod disk;
#[cfg(test)]
mod faulty;
mod limiter;
mod lock;
mod read;
mod space;
pub(crate) mod system;
mod write;

pub(crate) use disk::{Disk, RealDisk};
#[cfg(test)]
pub(crate) use faulty::{Fault, FaultyDisk};
pub(crate) use limiter::Limiter;
pub(crate) use lock::Lock;
pub(crate) use read::{Chunk, InFile, Pipe, Producer, ReadAhead};
pub(crate) use space::{check_output_space, check_space};
pub use write::AtomicFile;
pub(crate) use write::WriteBehind;

use crate::error::{Error, Result, Within};
use crate::meter::Meter;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, io};

/// How boards are read and written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IoMethod {
    /// Read through a moving memory map, and write with ordinary writes.
    #[default]
    Mmap,
    /// Nothing but reads at an offset, and appends.
    Read,
    /// As `Read`, but past the page cache.
    Direct,
}

impl fmt::Display for IoMethod {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Mmap => "mmap",
            Self::Read => "read",
            Self::Direct => "direct",
        })
    }
}

impl FromStr for IoMethod {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = [Self::Mmap, Self::Read, Self::Direct]
            .into_iter()
            .find(|io| io.to_string().eq_ignore_ascii_case(text));
        found.ok_or_else(|| Error::usage(format!("unknown I/O method `{text}`; use mmap, read or direct")))
    }
}

/// The way one run uses its files.
#[derive(Clone)]
pub(crate) struct Storage {
    pub disk: Arc<dyn Disk>,
    pub method: IoMethod,
    pub limiter: Arc<Limiter>,
    pub meter: Arc<Meter>,
    /// Files of at least this length are dropped from the page cache as they go by.
    pub uncached_from: u64,
    /// The bytes that may wait to be decoded, and again to be written.
    pub queue_bytes: u64,
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            disk: Arc::new(RealDisk),
            method: IoMethod::default(),
            limiter: Arc::default(),
            meter: Arc::default(),
            // A pass has two boards in use, and other programs deserve most of the cache.
            uncached_from: system::total_memory() / 8,
            queue_bytes: 8 << 20,
        }
    }
}

impl Storage {
    /// The same disk, for work that is not counted, limited or cancelled.
    pub fn unmetered(&self) -> Self {
        Self { disk: self.disk.clone(), ..Self::default() }
    }

    /// Accounts for bytes that were read, and waits if they came too fast.
    pub fn note_read(&self, bytes: u64) {
        self.meter.bytes_read.add(bytes);
        self.limiter.pass(bytes, &self.meter);
    }

    fn note_written(&self, bytes: u64) {
        self.meter.bytes_written.add(bytes);
        self.limiter.pass(bytes, &self.meter);
    }

    /// Gives a synced file its final name, for good.
    pub fn publish(&self, from: &Path, to: &Path) -> Result<()> {
        self.disk.rename(from, to).cannot("replace", to)?;
        self.sync_name(to)
    }

    /// Makes sure that a file's name, or its absence, outlasts a power cut.
    pub fn sync_name(&self, path: &Path) -> Result<()> {
        self.disk.sync_folder(folder_of(path)).cannot("sync", folder_of(path))
    }

    /// Replaces a small file, whole or not at all.
    pub fn replace(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.remove(&partial(path))?;
        self.replace_through(&partial(path), path, bytes)
    }

    /// The same, by way of an empty file of the caller's in the same folder.
    fn replace_through(&self, partial: &Path, path: &Path, bytes: &[u8]) -> Result<()> {
        self.overwrite(partial, 0, bytes)?;
        self.publish(partial, path)
    }

    /// Writes and syncs a few bytes, in a file that is made if need be.
    pub fn overwrite(&self, path: &Path, offset: u64, bytes: &[u8]) -> Result<()> {
        let file = self.disk.open(path).cannot("write", path)?;
        self.disk.write_at(&file, offset, bytes).and_then(|()| self.disk.sync(&file)).cannot("write", path)
    }

    /// Syncs a file that was written earlier, and its name.
    pub fn make_durable(&self, path: &Path) -> Result<()> {
        self.disk.open(path).and_then(|file| self.disk.sync(&file)).cannot("sync", path)?;
        self.sync_name(path)
    }

    /// Removes a file, if it exists.
    pub fn remove(&self, path: &Path) -> Result<()> {
        if path.symlink_metadata().is_err() {
            return Ok(());
        }
        self.disk.remove(path).cannot("remove", path)
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Explains the error with which a file system turns down direct I/O.
fn explain_direct(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported => io::Error::other(format!(
            "its file system refuses direct I/O ({error}); use --io read or --io mmap"
        )),
        _ => error,
    }
}

/// Where a file is written before it is whole.
pub(crate) fn partial(path: &Path) -> PathBuf {
    with_suffix(path, ".partial")
}
