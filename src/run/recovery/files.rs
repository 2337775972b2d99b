//! The names of a run's working files. They follow from the output's, so a later run can find them.

use crate::base::{Error, Result, Within, checksum};
use crate::store::board::{Board, BoardInfo};
use crate::store::format::{BlockSource, Container, Format, half_advanced};
use crate::store::storage::{
    InFile, Lock, PrivateFolder, Storage, folder_of, partial, scratch_folder, system, with_suffix,
};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) struct WorkingFiles {
    /// The output, or else the statistics, or else the census. A run with none cannot be resumed.
    pub main_output: Option<PathBuf>,
    /// The folder for boards between passes.
    pub scratch: PathBuf,
    /// The folder of a run that has no main output, which is made when it is first needed.
    private: OnceLock<PrivateFolder>,
}

impl WorkingFiles {
    pub fn new(main_output: Option<&Path>, scratch: Option<&Path>) -> Result<Self> {
        let scratch = scratch_folder(scratch, main_output)?;
        Ok(Self { main_output: main_output.map(Path::to_owned), scratch, private: OnceLock::new() })
    }

    pub fn checkpoint(&self) -> Option<PathBuf> {
        self.main_output.as_deref().map(checkpoint_of)
    }

    /// Returns a file in the scratch folder.
    pub fn working(&self, name: &str) -> Result<PathBuf> {
        if let Some(prefix) = self.prefix() {
            return Ok(self.scratch.join(prefix + name));
        }
        if self.private.get().is_none() {
            let _ = self.private.set(PrivateFolder::new(&self.scratch)?);
        }
        Ok(self.private.get().map_or(&*self.scratch, PrivateFolder::path).join(name))
    }

    /// Returns the start of the names of the run's scratch files. It has a hash of the output's folder, since outputs
    /// in different folders may have one name and share a scratch folder.
    fn prefix(&self) -> Option<String> {
        let main_output = self.main_output.as_ref()?;
        let name = main_output.file_name().unwrap_or_default().to_string_lossy();
        if system::is_same_file(folder_of(main_output), &self.scratch) {
            return Some(format!("{name}.scratch-"));
        }
        let folder = folder_of(main_output).canonicalize().unwrap_or_default();
        Some(format!("{name}.{:08x}.scratch-", checksum(&[], folder.as_os_str().as_encoded_bytes()) as u32))
    }

    /// Returns the scratch folder, unless it is the main output's.
    pub(super) fn scratch_apart(&self) -> Result<Option<PathBuf>> {
        let is_beside = |output: &PathBuf| system::is_same_file(&self.scratch, folder_of(output));
        if self.main_output.as_ref().is_none_or(is_beside) {
            return Ok(None);
        }
        Ok(Some(std::path::absolute(&self.scratch)?))
    }

    /// Returns whether a file, which need not exist, has the name of a scratch board or of part of a journal.
    pub(super) fn is_scratch(&self, path: &Path) -> bool {
        self.prefix().is_some_and(|prefix| is_scratch_name(&prefix, path))
            && system::is_same_file(folder_of(path), &self.scratch)
    }

    /// Returns a name beside the main output, for a file that ranks share, which no file has had before.
    #[cfg(feature = "mpi")]
    pub(super) fn new_shared(&self) -> PathBuf {
        use std::hash::{BuildHasher, RandomState};
        let random = RandomState::new().hash_one(std::time::SystemTime::now()) as u32;
        with_suffix(
            self.main_output.as_deref().unwrap_or(&self.scratch),
            &format!(".ranks-{random:08x}.partial"),
        )
    }

    /// Returns the files beside the main output that are named like those which ranks share.
    pub(super) fn shared(&self) -> Vec<PathBuf> {
        let Some(main_output) = &self.main_output else { return Vec::new() };
        let is_shared = |path: &PathBuf| {
            let rest = path.file_name()?.as_bytes().strip_prefix(main_output.file_name()?.as_bytes())?;
            let random = rest.strip_prefix(b".ranks-")?.strip_suffix(b".partial")?;
            Some(random.len() == 8 && random.iter().all(u8::is_ascii_hexdigit))
        };
        let entries = std::fs::read_dir(folder_of(main_output)).into_iter().flatten().flatten();
        entries
            .map(|entry| main_output.with_file_name(entry.file_name()))
            .filter(|path| is_shared(path) == Some(true))
            .collect()
    }

    /// Returns the files in the scratch folder that are this run's by their names.
    pub(super) fn in_scratch(&self) -> Vec<PathBuf> {
        let Some(prefix) = self.prefix() else { return Vec::new() };
        let entries = std::fs::read_dir(&self.scratch).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| is_scratch_name(&prefix, path)).collect()
    }
}

fn is_scratch_name(prefix: &str, path: &Path) -> bool {
    let Some(rest) = path.file_name().and_then(|name| name.to_str()?.strip_prefix(prefix)) else {
        return false;
    };
    let is_number = |text: &str| text.parse::<u64>().is_ok_and(|number| number.to_string() == text);
    match rest.split('-').collect::<Vec<_>>()[..] {
        ["0" | "1"] => true,
        ["journal", generation, row] => is_number(generation) && is_number(row),
        ["rank", rank, "0" | "1" | "part"] => is_number(rank),
        _ => false,
    }
}

/// Returns the working files beside a run's outputs that go when it ends, with the checkpoint first.
pub(super) fn beside(outputs: &[&Path]) -> Vec<PathBuf> {
    let Some(main_output) = outputs.first() else { return Vec::new() };
    let checkpoint = checkpoint_of(main_output);
    let of_main = [
        checkpoint.clone(),
        partial(&checkpoint),
        partial(&half_advanced::marker(main_output)),
        partial_snapshot(main_output),
    ];
    of_main.into_iter().chain(outputs.iter().map(|output| partial(output))).collect()
}

/// Returns the paths from [`beside`], plus the locks and the mark of a run in place.
pub(super) fn all_beside(outputs: &[&Path]) -> Vec<PathBuf> {
    let mut names = beside(outputs);
    names.extend(outputs.first().map(|main_output| half_advanced::marker(main_output)));
    names.extend(outputs.iter().map(|output| Lock::name(output)));
    names
}

pub(super) fn checkpoint_of(main_output: &Path) -> PathBuf {
    with_suffix(main_output, ".checkpoint")
}

pub(super) fn partial_snapshot(output: &Path) -> PathBuf {
    with_suffix(output, ".snapshot.partial")
}

/// Takes charge of a file that a checkpoint names.
pub(super) fn adopt_saved(path: &Path, storage: &Storage) -> Result<()> {
    storage.confirm(path)?;
    if !path.exists() {
        return Err(Error::data(format!("{} has gone since the checkpoint", path.display())));
    }
    storage.adopt(path)
}

/// Opens a file whose layout is known as the board `info`. Its header is not read.
pub(super) fn open_rows(path: &Path, layout: Container, info: BoardInfo, storage: &Storage) -> Result<Board> {
    let file = InFile::open(storage, path)?;
    let length = file.length;
    let name = path.display().to_string();
    Ok(Board::dense(info, Arc::new(BlockSource::of_file(&name, layout, file, length).within(&name)?)))
}

pub(super) fn file_checksum(path: &Path) -> Result<u64> {
    let file = InFile::open_unmetered(path)?;
    file.checksum(file.length).cannot("read", path)
}

pub(super) fn not_as_saved(path: &Path) -> Error {
    Error::data(format!("{} is not the file that the checkpoint names", path.display()))
}

/// Returns the name of a snapshot: `out.board` at generation 500 is `out.000500.board`. The number has as many digits as
/// the run's `last` generation, and at least six.
pub(super) fn snapshot_name(output: &Path, generation: u64, last: u64) -> PathBuf {
    let (stem, extension) = split_name(output);
    let digits = last.to_string().len().max(6);
    let name = [stem, format!(".{generation:0digits$}").as_bytes(), extension].concat();
    output.with_file_name(OsStr::from_bytes(&name))
}

/// Returns the generation in a name that is like those of an output's snapshots.
pub(super) fn snapshot_number(output: &Path, path: &Path) -> Option<u64> {
    let (stem, extension) = split_name(output);
    let number = path.file_name()?.as_bytes().strip_prefix(stem)?.strip_suffix(extension)?;
    str::from_utf8(number).ok()?.strip_prefix('.')?.parse().ok()
}

/// Returns a file's name before its extension, and from the dot of that on.
fn split_name(path: &Path) -> (&[u8], &[u8]) {
    let name = path.file_name().unwrap_or_default().as_bytes();
    let extension = format!(".{}", Format::extension(path));
    let stem = name.strip_suffix(extension.as_bytes()).filter(|stem| !stem.is_empty() && extension != ".");
    name.split_at(stem.unwrap_or(name).len())
}
