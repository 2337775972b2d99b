//! Where a result goes.

use super::encoding::OutputPath;
use super::{Encoding, Format, Kind};
use crate::base::{Error, Result, say};
use crate::step::rows::WriteRows;
use crate::store::codec::{Bits, RowCodec};
use crate::store::storage::through_link;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Where a board goes: a file, a pipe, memory or a sink of your own.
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
    target: Target,
    format: Option<Format>,
    codec: Option<Arc<dyn RowCodec>>,
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("target", &self.target)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

#[derive(Clone, Debug)]
enum Target {
    Path(PathBuf),
    Stdout,
    Caller(Recipient),
}

/// A destination that takes a result as rows, and not as bytes.
#[derive(Clone, strum::IntoStaticStr)]
pub(crate) enum Recipient {
    Memory,
    Sink(Arc<Mutex<dyn WriteRows>>),
}

impl fmt::Debug for Recipient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.into())
    }
}

impl Output {
    fn new(target: Target) -> Self {
        Self { target, format: None, codec: None }
    }

    /// Creates an output to a file, in the format that its extension names.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::new(Target::Path(path.into()))
    }

    /// Creates an output to standard output, as a `.board` unless another format is given.
    pub fn stdout() -> Self {
        Self::new(Target::Stdout)
    }

    /// Creates an output to memory: the result becomes the [`cells`](crate::Report::cells) of the report. It is held
    /// beside what the run itself uses, and is refused if it alone is over [`Run::memory`](crate::Run::memory). The
    /// run has no checkpoints.
    pub fn memory() -> Self {
        Self::new(Target::Caller(Recipient::Memory))
    }

    /// Creates an output to a sink of your own, which each run with this output uses in turn. The run has no
    /// checkpoints.
    pub fn sink(sink: impl WriteRows + 'static) -> Self {
        Self::new(Target::Caller(Recipient::Sink(Arc::new(Mutex::new(sink)))))
    }

    /// Sets the format, whatever the file's extension is.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Sets the codec of a `.board`. The default is [`Bits`].
    pub fn codec(self, codec: impl RowCodec + 'static) -> Self {
        Self { codec: Some(Arc::new(codec)), ..self }
    }

    pub(crate) fn recipient(&self) -> Option<&Recipient> {
        if let Target::Caller(recipient) = &self.target { Some(recipient) } else { None }
    }

    /// Checks the settings, and returns the output unless it is to memory or a sink.
    pub(crate) fn resolve(&self) -> Result<Option<ResolvedOutput>> {
        match &self.target {
            Target::Path(path) => self.resolve_bytes(Some(path)).map(Some),
            Target::Stdout => self.resolve_bytes(None).map(Some),
            Target::Caller(_) if self.format.is_none() && self.codec.is_none() => Ok(None),
            Target::Caller(_) => Err(Error::usage(
                say!["memory and sinks take rows as they are, so they have no use for " OutputFormat " or " Codec],
            )),
        }
    }

    fn resolve_bytes(&self, path: Option<&PathBuf>) -> Result<ResolvedOutput> {
        let format = match (self.format, path) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of_path(path).map_err(|unknown| {
                Error::usage(
                    say!["cannot tell how to write " (path.display()) " without " OutputFormat ": {unknown}"],
                )
            })?,
            (None, None) => Format::BOARD,
        };
        if format.kind.row().image.is_some() {
            return Err(Error::usage(format!(
                "a board can be read from a .{format} file, but not written to one; write a .pbm, or render a picture"
            )));
        }
        if let Some(name) = self.codec.as_ref().map(|codec| codec.name())
            && !matches!((format.kind, name), (Kind::Board, _) | (Kind::Raw, "bytes") | (Kind::Bits, "bits"))
        {
            return Err(Error::usage(
                say!["a .{format} file cannot use the codec `{name}`"; "write a .board, or leave " Codec " out"],
            ));
        }
        let path = match path {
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

impl ResolvedOutput {
    pub fn file(&self) -> Option<&Path> {
        if let OutputPath::File(path) = &self.path { Some(path) } else { None }
    }
}
