//! One run at a time for each output.
//!
//! A lock's file stays for as long as its run has working files. So it is also the proof that files with those
//! names are ours, and it says where the run's other files are. After that note, the run may post its progress.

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
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

const SCRATCH: &[u8] = b"rowlife scratch ";
const MAIN_OUTPUT: &[u8] = b"rowlife output ";

/// The text between the note and what the run has posted. A path cannot hold its first byte.
const POSTED: &[u8] = b"\0rowlife progress ";

/// The most of a lock's file that is read.
const MOST_BYTES: u64 = 1 << 20;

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

    /// Reads the note in a lock's file, and what has been posted after it.
    fn read(path: &Path, file: &File) -> Result<(Self, Vec<u8>)> {
        let mut whole = Vec::new();
        file.take(MOST_BYTES).read_to_end(&mut whole).cannot("read", path)?;
        let (text, rest) = whole.split_at(whole.iter().position(|byte| *byte == 0).unwrap_or(whole.len()));
        // A post is not synced, so a power cut may leave zeros in its place.
        let posted = rest.strip_prefix(POSTED).or(rest.iter().all(|byte| *byte == 0).then_some(b""));
        let path_after = |heading| text.strip_prefix(heading).map(|path| OsStr::from_bytes(path).into());
        let note = path_after(SCRATCH)
            .map(Self::Scratch)
            .or_else(|| path_after(MAIN_OUTPUT).map(Self::MainOutput))
            .or_else(|| text.is_empty().then_some(Self::Nothing));
        note.zip(posted.map(<[u8]>::to_vec)).ok_or_else(|| in_the_way(path))
    }
}

/// A lock, as a process that does not take it sees it.
#[cfg(feature = "cli")]
pub(crate) struct SeenLock {
    /// Whether a live run has the lock.
    pub is_held: bool,
    pub note: LockNote,
    /// The last bytes that a run gave to [`Lock::post`].
    pub posted: Vec<u8>,
}

/// The lock on one output.
pub(crate) struct Lock {
    pub path: PathBuf,
    held: ProcessLock,
    /// Whether an earlier run left the lock's file behind.
    pub was_left: bool,
    /// The note that an earlier run left in the lock's file.
    pub left: LockNote,
    /// The length of the note that is in the file now.
    note_bytes: AtomicU64,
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
            if has_name(&path, held.file()) {
                let (left, _) = LockNote::read(&path, held.file())?;
                let was_left = old.is_some();
                let note_bytes = (left.to_bytes().len() as u64).into();
                return Ok(Self {
                    path,
                    held,
                    was_left,
                    left,
                    note_bytes,
                    has_working_files: was_left.into(),
                });
            }
        }
    }

    /// Looks at the lock on an output without taking it, if there is one that can be read.
    #[cfg(feature = "cli")]
    pub fn look_at(output: &Path) -> Option<SeenLock> {
        let path = Self::name(output);
        let (file, is_held) = ProcessLock::look_at(&path)?;
        let (note, posted) = LockNote::read(&path, &file).ok()?;
        Some(SeenLock { is_held, note, posted })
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
        let file = self.held.file();
        let write = || -> io::Result<()> {
            file.set_len(0)?;
            file.write_all_at(&note.to_bytes(), 0)?;
            file.sync_data()
        };
        self.note_bytes.store(note.to_bytes().len() as u64, Relaxed);
        write().cannot("write", &self.path)
    }

    /// Replaces what is posted in the lock's file. A failure is ignored, since no run needs that.
    pub fn post(&self, bytes: &[u8]) {
        let file = self.held.file();
        let start = self.note_bytes.load(Relaxed);
        // Spaces cover the end of a longer post.
        let old_length = file.metadata().map_or(0, |file| file.len()).saturating_sub(start).min(MOST_BYTES);
        let mut text = [POSTED, bytes].concat();
        text.resize(text.len().max(old_length as usize), b' ');
        let _ = file.write_all_at(&text, start);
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
        if !self.has_working_files.load(Relaxed) && has_name(&self.path, self.held.file()) {
            // One that is left behind is not locked, and does no harm.
            let _ = fs::remove_file(&self.path);
        }
    }
}
