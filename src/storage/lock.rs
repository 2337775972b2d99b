//! One run at a time for each output.

use super::{folder_of, with_suffix};
use crate::error::{Error, Result, Within};
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A lock that the system releases when its process ends, however it ends.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(output: &Path) -> Result<Self> {
        let path = with_suffix(output, ".lock");
        loop {
            let file = File::options()
                .append(true)
                .create(true)
                .open(&path)
                .cannot("write in", folder_of(output))?;
            // Where a file system has no locks, a run goes on without one.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                let name = output.display();
                return Err(Error::refused(format!(
                    "another run is writing {name}; wait for it, or choose another output"
                )));
            }
            // The last holder may have removed this file between our opening and locking it.
            let inode = file.metadata().cannot("lock", &path)?.ino();
            if fs::metadata(&path).is_ok_and(|named| named.ino() == inode) {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that is left behind is not locked, and does no harm.
        let _ = fs::remove_file(&self.path);
    }
}
