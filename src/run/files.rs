//! The names of a run's working files. They follow from the output's, so a later run can find them.

use crate::crc::checksum;
use crate::error::{Error, Result, Within};
use crate::format::{Format, half_advanced_marker};
use crate::storage::{Storage, folder_of, system, with_suffix};
use bytesize::ByteSize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tempfile::TempDir;

pub(crate) struct Files {
    /// The output, or else the statistics. A run with neither cannot be resumed.
    pub anchor: Option<PathBuf>,
    /// Where boards go between passes.
    pub scratch: PathBuf,
    /// For a run with no anchor, made when it is first needed.
    private: OnceLock<TempDir>,
}

impl Files {
    pub fn new(anchor: Option<&Path>, scratch: Option<&Path>) -> Result<Self> {
        if let Some(folder) = scratch.filter(|folder| !folder.is_dir()) {
            std::fs::create_dir_all(folder).cannot("make the scratch folder", folder)?;
        }
        let scratch = scratch.or(anchor.map(folder_of)).map_or_else(std::env::temp_dir, Path::to_owned);
        Ok(Self { anchor: anchor.map(Path::to_owned), scratch, private: OnceLock::new() })
    }

    pub fn checkpoint(&self) -> Option<PathBuf> {
        self.anchor.as_ref().map(|anchor| with_suffix(anchor, ".checkpoint"))
    }

    /// A file in the scratch folder.
    pub fn working(&self, name: &str) -> Result<PathBuf> {
        if let Some(prefix) = self.prefix() {
            return Ok(self.scratch.join(prefix + name));
        }
        if self.private.get().is_none() {
            let folder = tempfile::Builder::new().prefix("rowlife-").tempdir_in(&self.scratch);
            let _ = self.private.set(folder.cannot("write in", &self.scratch)?);
        }
        Ok(self.private.get().map_or(&*self.scratch, TempDir::path).join(name))
    }

    /// Outputs in different folders may have one name and share a scratch folder.
    fn prefix(&self) -> Option<String> {
        let anchor = self.anchor.as_ref()?;
        let name = anchor.file_name().unwrap_or_default().to_string_lossy();
        if system::is_same_file(folder_of(anchor), &self.scratch) {
            return Some(format!("{name}.scratch-"));
        }
        let folder = folder_of(anchor).canonicalize().unwrap_or_default();
        Some(format!("{name}.{:08x}.scratch-", checksum(&[], folder.as_os_str().as_encoded_bytes()) as u32))
    }

    /// Whether `path` has a name that this run will write over or remove.
    pub fn claims(&self, path: &Path) -> bool {
        self.leftovers().iter().any(|ours| system::is_same_file(ours, path))
    }

    /// The working files that exist or may, with the checkpoint first: the others are no use without it.
    fn leftovers(&self) -> Vec<PathBuf> {
        let (Some(anchor), Some(prefix)) = (&self.anchor, self.prefix()) else { return Vec::new() };
        let beside =
            [".checkpoint", ".checkpoint.partial", ".half-advanced.partial", ".partial", ".snapshot.partial"];
        let entries = std::fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        let scratch = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        beside
            .map(|suffix| with_suffix(anchor, suffix))
            .into_iter()
            .chain(scratch.map(|entry| entry.path()))
            .collect()
    }

    /// Removes every working file.
    pub fn clear(&self, storage: &Storage) -> Result<()> {
        if let Some(checkpoint) = self.checkpoint().filter(|path| path.exists()) {
            storage.remove(&checkpoint)?;
            storage.sync_name(&checkpoint)?;
        }
        self.leftovers().iter().try_for_each(|path| storage.remove(path))
    }

    /// Declares the anchor whole again after a run in place.
    pub fn unmark(&self, storage: &Storage) -> Result<()> {
        let marker = self.anchor.as_deref().map(half_advanced_marker).filter(|marker| marker.exists());
        marker.map_or(Ok(()), |marker| storage.remove(&marker).and_then(|()| storage.sync_name(&marker)))
    }
}

/// Where a file is written before it is whole.
pub(crate) fn partial(path: &Path) -> PathBuf {
    with_suffix(path, ".partial")
}

/// `out.board` at generation 500 is `out.000500.board`. All of one run's numbers are equally long.
pub(super) fn snapshot(output: &Path, generation: u64, last: u64) -> PathBuf {
    let name = output.file_name().unwrap_or_default().to_string_lossy();
    let extension = Format::extension(output);
    let (stem, extension) = name.split_at(if name.len() > extension.len() + 1 && !extension.is_empty() {
        name.len() - extension.len() - 1
    } else {
        name.len()
    });
    let digits = last.to_string().len().max(6);
    output.with_file_name(format!("{stem}.{generation:0digits$}{extension}"))
}

/// Refuses to start what the disk cannot hold.
pub(crate) fn check_space(folder: &Path, needed: u128, what: &str, way_out: &str) -> Result<()> {
    match system::free_space(folder) {
        Some(free) if needed > free.into() => {
            let needed =
                u64::try_from(needed).map_or("more than 16 EiB".into(), |bytes| ByteSize(bytes).to_string());
            let folder = folder.display();
            let free = ByteSize(free);
            Err(Error::refused(format!(
                "too little disk space: {what} would take {needed}, but `{folder}` has {free} free; {way_out}"
            )))
        }
        _ => Ok(()),
    }
}
