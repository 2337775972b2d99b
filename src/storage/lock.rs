//! One run at a time for each output.
//!
//! A lock's file stays for as long as its run has working files. So it is also the proof that files with those
//! names are ours, and it says which scratch folder they are in.

use super::identity::has_name;
use super::{folder_of, with_suffix};
use crate::error::{Error, Result, Within};
use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What comes before the name of the scratch folder.
const HEADING: &[u8] = b"rowlife scratch ";

/// A lock that the system releases when its process ends, however it ends.
pub(crate) struct Lock {
    pub path: PathBuf,
    file: File,
    /// Whether an earlier run left it behind.
    pub was_left: bool,
    /// The scratch folder of that run, unless it was the output's.
    pub old_scratch: Option<PathBuf>,
    /// False where the file system has no locks.
    pub is_enforced: bool,
    has_working_files: AtomicBool,
}

impl Lock {
    pub fn name(output: &Path) -> PathBuf {
        with_suffix(output, ".lock")
    }

    pub fn take(output: &Path) -> Result<Self> {
        let path = Self::name(output);
        loop {
            let old = path.symlink_metadata().ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                return Err(in_the_way(&path));
            }
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = file.cannot("write in", folder_of(output))?;
            let locked = file.try_lock();
            if let Err(TryLockError::WouldBlock) = locked {
                let name = output.display();
                return Err(Error::refused(format!(
                    "another run is writing {name}; wait for it, or choose another output"
                )));
            }
            // The last holder may have removed this file between our opening and locking it.
            if has_name(&path, &file) {
                let old_scratch = read_scratch(&path, &file)?;
                let was_left = old.is_some();
                return Ok(Self {
                    path,
                    file,
                    was_left,
                    old_scratch,
                    is_enforced: locked.is_ok(),
                    has_working_files: was_left.into(),
                });
            }
        }
    }

    /// Says that working files are about to be made, beside the output and perhaps in another folder.
    pub fn begin_work(&self, scratch: Option<&Path>) -> Result<()> {
        self.has_working_files.store(true, Relaxed);
        if scratch == self.old_scratch.as_deref() {
            return Ok(());
        }
        let text = scratch.map_or(Vec::new(), |folder| [HEADING, folder.as_os_str().as_bytes()].concat());
        let write = || -> io::Result<()> {
            self.file.set_len(0)?;
            self.file.write_all_at(&text, 0)?;
            self.file.sync_data()
        };
        write().cannot("write", &self.path)
    }

    /// Says that the last working file has gone for good.
    pub fn end_work(&self) {
        self.has_working_files.store(false, Relaxed);
    }
}

fn read_scratch(path: &Path, file: &File) -> Result<Option<PathBuf>> {
    let mut text = Vec::new();
    file.take(1 << 16).read_to_end(&mut text).cannot("read", path)?;
    match text.strip_prefix(HEADING) {
        Some(folder) => Ok(Some(OsStr::from_bytes(folder).into())),
        None if text.is_empty() => Ok(None),
        None => Err(in_the_way(path)),
    }
}

/// The error for a user's file that has the name of a working file.
pub(crate) fn in_the_way(path: &Path) -> Error {
    Error::refused(format!(
        "{} has the name of one of this run's working files, but no unfinished run left it; move it, or choose another output",
        path.display()
    ))
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.has_working_files.load(Relaxed) && has_name(&self.path, &self.file) {
            // One that is left behind is not locked, and does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}
