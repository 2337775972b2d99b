//! Writing a chart, a table or a picture.

use crate::options::is_pipe;
use rowlife::Result;
use rowlife::internal::AtomicFile;
use std::io::Write;
use std::path::Path;

/// A small output, such as a chart.
pub enum SmallOutput {
    Stdout,
    File(AtomicFile),
}

impl SmallOutput {
    /// Fails now, before the work, if it could not be written afterwards.
    pub fn reserve(path: &Path, force: bool) -> Result<Self> {
        if is_pipe(path) { Ok(Self::Stdout) } else { AtomicFile::reserve(path, force).map(Self::File) }
    }

    pub fn write(self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Stdout => Ok(std::io::stdout().write_all(bytes)?),
            Self::File(file) => file.write(bytes),
        }
    }
}
