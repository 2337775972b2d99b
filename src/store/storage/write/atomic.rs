//! A small file that appears whole or not at all.

use crate::base::error::{Error, Result, Within};
use crate::base::message::say;
use crate::store::storage::{Storage, folder_of, is_same_path, through_link};
use std::io;
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

/// A file that may be written. Until it is, nothing of it is on the disk.
pub struct AtomicFile {
    path: PathBuf,
    force: bool,
}

impl AtomicFile {
    /// Fails now, before the work, if the file could not be written afterwards, or is one of the command's `others`.
    pub fn reserve(path: &Path, force: bool, others: &[&Path]) -> Result<Self> {
        let file = Self { path: through_link(path), force };
        if let Some(other) = others.iter().find(|other| is_same_path(&through_link(other), &file.path)) {
            let cause = format!("it is the same file as {}; choose another name", other.display());
            return Err(Error::refused(cause)).cannot("write", path);
        }
        file.start()?;
        Storage::default().sync_name(&file.path)?;
        Ok(file)
    }

    /// Writes, syncs and names the file.
    pub fn write(self, bytes: &[u8]) -> Result<()> {
        Storage::default().replace_through(&self.start()?, &self.path, bytes)
    }

    /// Makes the file under a temporary name.
    fn start(&self) -> Result<TempPath> {
        match self.path.symlink_metadata() {
            Ok(old) if self.force && old.is_file() => {}
            Ok(_) => {
                let cause = say!["it already exists"; "give " Force " to replace a file"];
                return Err(Error::already_exists(cause)).cannot("write", &self.path);
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error).cannot("write", &self.path),
        }
        let partial = NamedTempFile::new_in(folder_of(&self.path));
        // The full error would name the temporary file.
        Ok(partial
            .map_err(|error| io::Error::from(error.kind()))
            .cannot("write", &self.path)?
            .into_temp_path())
    }
}
