//! Writing a chart, a table or a picture.

use super::streams::write_out;
use crate::cli::options::is_pipe;
use crate::store::storage::AtomicFile;
use crate::{Error, Result};
use std::path::Path;

/// A small output, such as a chart.
pub enum SmallOutput {
    Stdout,
    File(AtomicFile),
}

impl SmallOutput {
    /// Fails now, before the work, if it could not be written afterwards, or is one of the command's `others`.
    pub fn reserve(path: &Path, force: bool, others: &[&Path]) -> Result<Self> {
        if is_pipe(path) {
            Ok(Self::Stdout)
        } else {
            AtomicFile::reserve(path, force, others).map(Self::File)
        }
    }

    /// Refuses a name that promises another format than that of `what`.
    pub fn check_is_svg(path: &Path, what: &str) -> Result<()> {
        if is_pipe(path) || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Ok(());
        }
        Err(Error::usage(format!("{what} is SVG, so {} should end in .svg", path.display())))
    }

    /// Writes some outputs. One for standard output goes last, since its reader may end the command.
    pub fn write_all(mut outputs: Vec<(Self, Vec<u8>)>) -> Result<()> {
        outputs.sort_by_key(|(output, _)| matches!(output, Self::Stdout));
        outputs.into_iter().try_for_each(|(output, bytes)| output.write(&bytes))
    }

    pub fn write(self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Stdout => write_out(bytes),
            Self::File(file) => file.write(bytes),
        }
    }
}
