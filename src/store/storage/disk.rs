//! Every call that reads or changes what is stored, behind one trait, so that tests can make each of them fail.

use super::access::PRIVATE_FILE;
use std::fs::{self, File};
use std::io::{self, IoSlice};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

/// How a file is opened for writing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OpenMode {
    /// The file is made private, and must not exist.
    New,
    Existing,
    /// The file exists, and each write goes straight to the disk.
    Synchronous,
}

pub(crate) trait Disk: Send + Sync {
    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<File>;
    fn read_at(&self, file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// Writes `pieces` one after another, from `offset`.
    fn write_gathered(&self, file: &File, mut offset: u64, pieces: &mut [IoSlice<'_>]) -> io::Result<()> {
        for piece in pieces {
            self.write_at(file, offset, piece)?;
            offset += piece.len() as u64;
        }
        Ok(())
    }

    fn set_len(&self, file: &File, length: u64) -> io::Result<()>;
    fn sync(&self, file: &File) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
    fn sync_folder(&self, folder: &Path) -> io::Result<()>;
}

pub(crate) struct RealDisk;

impl Disk for RealDisk {
    fn open(&self, path: &Path, mode: OpenMode) -> io::Result<File> {
        let flags = if mode == OpenMode::Synchronous { libc::O_DSYNC } else { 0 };
        File::options()
            .read(true)
            .write(true)
            .create_new(mode == OpenMode::New)
            .mode(PRIVATE_FILE)
            .custom_flags(flags)
            .open(path)
    }

    fn read_at(&self, file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        file.read_at(buffer, offset)
    }

    fn write_at(&self, file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
        file.write_all_at(bytes, offset)
    }

    #[cfg(target_os = "linux")]
    fn write_gathered(&self, file: &File, mut offset: u64, mut pieces: &mut [IoSlice<'_>]) -> io::Result<()> {
        IoSlice::advance_slices(&mut pieces, 0);
        while !pieces.is_empty() {
            let count = rustix::io::retry_on_intr(|| rustix::io::pwritev(file, pieces, offset))?;
            if count == 0 {
                return Err(io::ErrorKind::WriteZero.into());
            }
            IoSlice::advance_slices(&mut pieces, count);
            offset += count as u64;
        }
        Ok(())
    }

    fn set_len(&self, file: &File, length: u64) -> io::Result<()> {
        file.set_len(length)
    }

    fn sync(&self, file: &File) -> io::Result<()> {
        match file.sync_all() {
            // On macOS that is `F_FULLFSYNC`, which SMB and some other file systems refuse.
            Err(error) if is_unsupported(&error) => Ok(rustix::fs::fsync(file)?),
            result => result,
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn sync_folder(&self, folder: &Path) -> io::Result<()> {
        match self.sync(&File::open(folder)?) {
            // Some network file systems cannot sync a folder, and have no need to.
            Err(error) if is_unsupported(&error) => Ok(()),
            result => result,
        }
    }
}

/// Returns whether a call was turned down, rather than tried in vain.
fn is_unsupported(error: &io::Error) -> bool {
    let refusals = [libc::EINVAL, libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY];
    error.raw_os_error().is_some_and(|code| refusals.contains(&code))
}
