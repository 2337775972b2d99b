//! Writing a chart, a table or a picture.

use crate::options::is_pipe;
use rowlife::{Error, Result};
use std::io::Write;
use std::path::Path;

/// A small output, such as a chart, which appears whole or not at all.
pub struct SmallFile<'a> {
    path: &'a Path,
    partial: Option<tempfile::NamedTempFile>,
}

impl<'a> SmallFile<'a> {
    /// Fails now, before the work, if the file could not be written afterwards.
    pub fn reserve(path: &'a Path, force: bool) -> Result<Self> {
        if is_pipe(path) {
            return Ok(Self { path, partial: None });
        }
        if path.exists() && !(force && path.is_file()) {
            return Err(failure(path, "it already exists; give --force to replace a file"));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let everyone = std::os::unix::fs::PermissionsExt::from_mode(0o666);
        let partial = tempfile::Builder::new().permissions(everyone).tempfile_in(folder);
        Ok(Self { path, partial: Some(partial.map_err(|error| failure(path, error.kind()))?) })
    }

    pub fn write(self, bytes: &[u8]) -> Result<()> {
        let Some(mut partial) = self.partial else { return Ok(std::io::stdout().write_all(bytes)?) };
        let written = partial.write_all(bytes).and_then(|()| partial.as_file().sync_all());
        written
            .and_then(|()| Ok(partial.persist(self.path).map(drop)?))
            .map_err(|error| failure(self.path, error))
    }
}

fn failure(path: &Path, cause: impl std::fmt::Display) -> Error {
    std::io::Error::other(format!("cannot write {}: {cause}", path.display())).into()
}
