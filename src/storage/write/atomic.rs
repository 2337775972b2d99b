//! A small file that appears whole or not at all.

use crate::error::{Error, Result, Within};
use crate::storage::{Storage, folder_of};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};
use tempfile::TempPath;

/// A file whose place has been reserved. If it is dropped unwritten, it leaves nothing behind.
pub struct AtomicFile {
    path: PathBuf,
    partial: TempPath,
}

impl AtomicFile {
    /// Fails now, before the work, if the file could not be written afterwards.
    pub fn reserve(path: &Path, force: bool) -> Result<Self> {
        if path.exists() && !(force && path.is_file()) {
            return Err(Error::refused("it already exists; give --force to replace a file"))
                .cannot("write", path);
        }
        let everyone = fs::Permissions::from_mode(0o666);
        let partial = tempfile::Builder::new().permissions(everyone).tempfile_in(folder_of(path));
        // The full error would name the temporary file.
        let partial = partial.map_err(|error| io::Error::from(error.kind())).cannot("write", path)?;
        Ok(Self { path: path.into(), partial: partial.into_temp_path() })
    }

    /// Writes, syncs and names the file.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        Storage::default().replace_through(&self.partial, &self.path, bytes)
    }
}
