//! The names of a run's working files. They follow from the output's, so a later run can find them.

use crate::crc::checksum;
use crate::error::{Result, Within};
use crate::format::{Format, half_advanced_marker};
use crate::storage::{Storage, folder_of, system, with_suffix};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use tempfile::TempDir;

pub(crate) struct WorkingFiles {
    /// The output, or else the statistics. A run with neither cannot be resumed.
    pub main_output: Option<PathBuf>,
    /// Where boards go between passes.
    pub scratch: PathBuf,
    /// For a run with no main output, made when it is first needed.
    private: OnceLock<TempDir>,
}

impl WorkingFiles {
    pub fn new(main_output: Option<&Path>, scratch: Option<&Path>) -> Result<Self> {
        let scratch = scratch_folder(scratch, main_output)?;
        Ok(Self { main_output: main_output.map(Path::to_owned), scratch, private: OnceLock::new() })
    }

    pub fn checkpoint(&self) -> Option<PathBuf> {
        self.main_output.as_ref().map(|main_output| with_suffix(main_output, ".checkpoint"))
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
        let main_output = self.main_output.as_ref()?;
        let name = main_output.file_name().unwrap_or_default().to_string_lossy();
        if system::is_same_file(folder_of(main_output), &self.scratch) {
            return Some(format!("{name}.scratch-"));
        }
        let folder = folder_of(main_output).canonicalize().unwrap_or_default();
        Some(format!("{name}.{:08x}.scratch-", checksum(&[], folder.as_os_str().as_encoded_bytes()) as u32))
    }

    /// Whether `path` has a name that this run will write over or remove.
    pub fn claims(&self, path: &Path) -> bool {
        self.leftovers().iter().any(|ours| system::is_same_file(ours, path))
    }

    /// The working files that exist or may, with the checkpoint first: the others are no use without it.
    fn leftovers(&self) -> Vec<PathBuf> {
        let (Some(main_output), Some(prefix)) = (&self.main_output, self.prefix()) else { return Vec::new() };
        let beside =
            [".checkpoint", ".checkpoint.partial", ".half-advanced.partial", ".partial", ".snapshot.partial"];
        let entries = std::fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        let scratch = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
        beside
            .map(|suffix| with_suffix(main_output, suffix))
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

    /// Declares the main output whole again after a run in place.
    pub fn unmark(&self, storage: &Storage) -> Result<()> {
        let marker = self.main_output.as_deref().map(half_advanced_marker).filter(|marker| marker.exists());
        marker.map_or(Ok(()), |marker| storage.remove(&marker).and_then(|()| storage.sync_name(&marker)))
    }
}

/// The folder that the user chose, which is made if need be, or else the output's, or else the system's.
pub(crate) fn scratch_folder(chosen: Option<&Path>, output: Option<&Path>) -> Result<PathBuf> {
    if let Some(folder) = chosen.filter(|folder| !folder.is_dir()) {
        std::fs::create_dir_all(folder).cannot("make the scratch folder", folder)?;
    }
    Ok(chosen.or(output.map(folder_of)).map_or_else(std::env::temp_dir, Path::to_owned))
}

/// `out.board` at generation 500 is `out.000500.board`. All of one run's numbers are equally long.
pub(super) fn snapshot_name(output: &Path, generation: u64, last: u64) -> PathBuf {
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
