//! A lock on a file that ends with the process that took it, however that ends.
//!
//! It is a POSIX record lock, since a forked child would share an `flock`, and keep it after its parent had gone. A
//! record lock does not keep out the process's own threads, and closing any descriptor of the file releases it. So
//! the files that this process has locked are listed, and none of them is opened a second time.

use crate::base::lock;
use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;
use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Mutex;

/// A process's id, and the device and inode of a file that it has locked. The id keeps a forked child from taking
/// its parent's locks for its own.
type Holding = (u32, u64, u64);

static HELD: Mutex<Vec<Holding>> = Mutex::new(Vec::new());

fn holding(file: &Metadata) -> Holding {
    (std::process::id(), file.dev(), file.ino())
}

pub(super) struct ProcessLock {
    pub file: File,
    /// Whether the file system has locks.
    pub is_enforced: bool,
    /// The entry in [`HELD`]. It is dropped after `file`, whose closing would otherwise release the next holder's
    /// lock.
    _listing: Listing,
}

/// An entry of [`HELD`].
struct Listing(Holding);

impl ProcessLock {
    /// Locks a file, which is made if need be. It returns `None` if another process, or another run in this one, has
    /// the lock.
    pub fn take(path: &Path) -> io::Result<Option<Self>> {
        let mut held = lock(&HELD);
        if path.metadata().is_ok_and(|file| held.contains(&holding(&file))) {
            return Ok(None);
        }
        let file =
            File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)?;
        if has_flock(&file) {
            return Ok(None);
        }
        let is_enforced = match fcntl_lock(&file, FlockOperation::NonBlockingLockExclusive) {
            Err(Errno::AGAIN | Errno::ACCESS) => return Ok(None),
            locked => locked.is_ok(),
        };
        let entry = holding(&file.metadata()?);
        held.push(entry);
        Ok(Some(Self { file, is_enforced, _listing: Listing(entry) }))
    }

    /// Opens a file for reading, and returns whether another process has locked it. It returns `None` if the file cannot
    /// be opened, or if this process has the lock and would lose it by that.
    #[cfg(feature = "cli")]
    pub fn look_at(path: &Path) -> Option<(File, bool)> {
        use rustix::process::{FlockType, fcntl_getlk};
        path.metadata().ok().filter(|file| file.is_file() && !lock(&HELD).contains(&holding(file)))?;
        let file = File::open(path).ok()?;
        let is_held = fcntl_getlk(&file, &FlockType::WriteLock.into()).is_ok_and(|holder| holder.is_some());
        Some((file, is_held))
    }
}

/// Returns whether someone holds an `flock` on a file, as a live run of an earlier release does.
fn has_flock(file: &File) -> bool {
    let attempt = file.try_lock().inspect(|()| drop(file.unlock()));
    matches!(attempt, Err(TryLockError::WouldBlock))
}

impl Drop for Listing {
    fn drop(&mut self) {
        // The file is closed by now. If it has been removed too, its inode may be listed again for a new one.
        let mut held = lock(&HELD);
        if let Some(place) = held.iter().position(|entry| *entry == self.0) {
            held.swap_remove(place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_outlasts_the_listing_of_an_earlier_file_that_had_its_inode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let _taken = ProcessLock::take(&path).unwrap().unwrap();
        let entry = holding(&path.metadata().unwrap());
        lock(&HELD).push(entry);
        drop(Listing(entry));
        assert!(ProcessLock::take(&path).unwrap().is_none());
    }
}
