//! Where a result goes.

use super::{Encoding, Format, Kind};
use crate::codec::{Bits, RowCodec};
use crate::error::{Error, Result, Within};
use crate::storage::through_link;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file or a pipe to write a board to.
///
/// ```
/// use rowlife::{Input, Output, Run, Size, Soup, codec::Zstd};
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("empty.board");
/// let empty = Input::soup(Soup::new(Size::new(4000, 4000), 0.0, 0)?);
/// Run::new(empty).output(Output::file(&path).codec(Zstd)).execute()?;
/// assert!(path.metadata()?.len() < 10_000);
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Output {
    path: Option<PathBuf>,
    format: Option<Format>,
    codec: Option<Arc<dyn RowCodec>>,
}

impl Output {
    /// A file, in the format that its extension names.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), format: None, codec: None }
    }

    /// Standard output, as a `.board` unless another format is given.
    pub fn stdout() -> Self {
        Self { path: None, format: None, codec: None }
    }

    /// Overrides the extension.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// The codec of a `.board`. The default is [`Bits`].
    pub fn codec(self, codec: impl RowCodec + 'static) -> Self {
        Self { codec: Some(Arc::new(codec)), ..self }
    }

    pub(crate) fn resolve(&self) -> Result<ResolvedOutput> {
        let format = match (self.format, &self.path) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of_path(path).within(format_args!(
                "cannot tell how to write {} without `Output::format`",
                path.display()
            ))?,
            (None, None) => Format::BOARD,
        };
        if let Some(name) = self.codec.as_ref().map(|codec| codec.name())
            && !matches!((format.kind, name), (Kind::Board, _) | (Kind::Raw, "bytes") | (Kind::Bits, "bits"))
        {
            return Err(Error::usage(format!(
                "a .{format} file cannot use the codec `{name}`; write a .board, or leave `Output::codec` out"
            )));
        }
        let path = match &self.path {
            Some(path) if path.is_dir() => {
                return Err(Error::refused(format!("{} is a folder; name a file to write", path.display())));
            }
            Some(path) if path.is_file() || !path.exists() => OutputPath::File(through_link(path)),
            Some(path) => OutputPath::Pipe(path.clone()),
            None => OutputPath::Stdout,
        };
        let codec = self.codec.clone().unwrap_or_else(|| Arc::new(Bits));
        Ok(ResolvedOutput { path, encoding: Encoding { format, codec, comments: Arc::default() } })
    }
}

/// An output whose settings have been checked.
#[derive(Clone)]
pub(crate) struct ResolvedOutput {
    pub path: OutputPath,
    pub encoding: Encoding,
}

#[derive(Clone)]
pub(crate) enum OutputPath {
    File(PathBuf),
    /// A named pipe or a device.
    Pipe(PathBuf),
    Stdout,
}

impl ResolvedOutput {
    pub fn file(&self) -> Option<&Path> {
        if let OutputPath::File(path) = &self.path { Some(path) } else { None }
    }
}
