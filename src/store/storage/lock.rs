//! One run at a time for each output.
//!
//! A lock's file stays for as long as its run has working files. So it is also the proof that files with those
//! names are ours, and it says where the run's other files are.

use super::identity::has_name;
use super::process_lock::ProcessLock;
use super::{folder_of, with_suffix};
use crate::base::{Error, Result, Within};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

const SCRATCH: &[u8] = b"rowlife scratch ";
const MAIN_OUTPUT: &[u8] = b"rowlife output ";

/// What a lock's file says of its run.
#[derive(PartialEq)]
pub(crate) enum LockNote {
    Nothing,
    /// The scratch folder, which is not the output's.
    Scratch(PathBuf),
    /// The run's main output, beside which its checkpoint is. The locked file is another of its outputs.
    MainOutput(PathBuf),
}

impl LockNote {
    pub fn scratch(&self) -> Option<PathBuf> {
        if let Self::Scratch(folder) = self { Some(folder.clone()) } else { None }
    }

    fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Nothing => Vec::new(),
            Self::Scratch(folder) => [SCRATCH, folder.as_os_str().as_bytes()].concat(),
            Self::MainOutput(output) => [MAIN_OUTPUT, output.as_os_str().as_bytes()].concat(),
        }
    }

    fn read(path: &Path, file: &File) -> Result<Self> {
        let mut text = Vec::new();
        file.take(1 << 16).read_to_end(&mut text).cannot("read", path)?;
        let path_after = |heading| text.strip_prefix(heading).map(|path| OsStr::from_bytes(path).into());
        path_after(SCRATCH)
            .map(Self::Scratch)
            .or_else(|| path_after(MAIN_OUTPUT).map(Self::MainOutput))
            .or_else(|| text.is_empty().then_some(Self::Nothing))
            .ok_or_else(|| in_the_way(path))
    }
}

/// The lock on one output.
pub(crate) struct Lock {
    pub path: PathBuf,
    held: ProcessLock,
    /// Whether an earlier run left the lock's file behind.
    pub was_left: bool,
    /// The note that an earlier run left in the lock's file.
    pub left: LockNote,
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
            let Some(held) = ProcessLock::take(&path).cannot("write in", folder_of(output))? else {
                let name = output.display();
                return Err(Error::refused(format!(
                    "another run is writing {name}; wait for it, or choose another output"
                )));
            };
            // The last holder may have removed this file between our opening and locking it.
            if has_name(&path, &held.file) {
                let left = LockNote::read(&path, &held.file)?;
                let was_left = old.is_some();
                return Ok(Self { path, held, was_left, left, has_working_files: was_left.into() });
            }
        }
    }

    /// Returns whether the file system has locks.
    pub fn is_enforced(&self) -> bool {
        self.held.is_enforced
    }

    /// Records that working files are about to be made, and where the run's other files are.
    pub fn begin_work(&self, note: LockNote) -> Result<()> {
        self.has_working_files.store(true, Relaxed);
        if note == self.left {
            return Ok(());
        }
        let file = &self.held.file;
        let write = || -> io::Result<()> {
            file.set_len(0)?;
            file.write_all_at(&note.to_bytes(), 0)?;
            file.sync_data()
        };
        write().cannot("write", &self.path)
    }

    /// Records that the last working file has gone for good.
    pub fn end_work(&self) {
        self.has_working_files.store(false, Relaxed);
    }
}

/// Returns the error for a user's file that has the name of a working file.
pub(crate) fn in_the_way(path: &Path) -> Error {
    Error::refused(format!(
        "{} has the name of one of this run's working files, but no unfinished run left it; move it, or choose another output",
        path.display()
    ))
}

impl Drop for Lock {
    fn drop(&mut self) {
        if !self.has_working_files.load(Relaxed) && has_name(&self.path, &self.held.file) {
            // One that is left behind is not locked, and does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}
