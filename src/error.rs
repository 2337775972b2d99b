//! The one error type.

use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as a message for people and a [kind](ErrorKind) for programs.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is malformed, or settings contradict each other.
    Usage,
    /// An input is damaged, or is not what it claims to be.
    Data,
    /// The request is well formed, but would lose something or go past a limit.
    Refused,
    /// The operating system reported a failure.
    Io,
    /// Whoever was reading the output has gone.
    ClosedPipe,
    /// The caller cancelled the work.
    Interrupted,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error for a malformed setting.
    pub fn usage(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Usage, message: message.into() }
    }

    /// An error for damaged input, as a codec returns it.
    pub fn data(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Data, message: message.into() }
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Refused, message: message.into() }
    }

    pub(crate) fn interrupted() -> Self {
        Self { kind: ErrorKind::Interrupted, message: "interrupted".into() }
    }

    pub(crate) fn followed_by(self, more: impl fmt::Display) -> Self {
        Self { kind: self.kind, message: format!("{}{more}", self.message) }
    }

    /// The inverse of [`Error::within`].
    pub(crate) fn without(self, place: &str) -> Self {
        let message = self.message.strip_prefix(place).and_then(|rest| rest.strip_prefix(": "));
        Self { kind: self.kind, message: message.unwrap_or(&self.message).into() }
    }

    /// Puts `place`, such as a file's name, before the message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        match self.kind {
            ErrorKind::Interrupted => self,
            kind => Self { kind, message: format!("{place}: {}", self.message) },
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // One of ours may have come through a reader or a writer.
        let error = match error.downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        let (kind, advice) = match error.kind() {
            io::ErrorKind::BrokenPipe => (ErrorKind::ClosedPipe, ""),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                (ErrorKind::Io, "; free some space, or write to another disk")
            }
            _ => (ErrorKind::Io, ""),
        };
        Self { kind, message: format!("{error}{advice}") }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Says where a failure happened.
pub(crate) trait Within<T> {
    fn within(self, place: impl fmt::Display) -> Result<T>;

    /// For a failure to `action` a file: "cannot read x.board: …".
    fn cannot(self, action: &str, path: &std::path::Path) -> Result<T>
    where
        Self: Sized,
    {
        self.within(format_args!("cannot {action} {}", path.display()))
    }
}

impl<T, E: Into<Error>> Within<T> for Result<T, E> {
    fn within(self, place: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().within(place))
    }
}

/// A usage error for the first of some conditions that holds, with its message.
pub(crate) fn first_fault<const N: usize>(faults: [(bool, &str); N]) -> Result<()> {
    match faults.into_iter().find(|(holds, _)| *holds) {
        Some((_, message)) => Err(Error::usage(message)),
        None => Ok(()),
    }
}

pub(crate) fn is_interruption<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
}
