//! The one error type.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, as the caller's own [source](crate::ReadRows) or [sink](crate::WriteRows) returns it.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, as a message for people and a [kind](ErrorKind) for programs. A message names a setting by its
/// item, such as `Run::memory`.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    cause: Option<Arc<BoxError>>,
}

// The cause is never changed.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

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
    /// Whoever was reading the output has gone, and there was no file to write as well.
    ClosedPipe,
    /// The caller cancelled the work.
    Interrupted,
    /// The caller's own source or sink failed. [`Error::downcast`] gives back what it returned.
    Caller,
}

impl Error {
    fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), cause: None }
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The error that this was made from, if that is an `E`: the caller's own, or the system's [`io::Error`].
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.cause.as_ref()?.downcast_ref()
    }

    /// The same, by value.
    ///
    /// # Errors
    /// With this error, if it was not made from an `E`, or a clone shares that.
    pub fn downcast<E: std::error::Error + 'static>(self) -> Result<E> {
        let Self { kind, message, cause } = self;
        let cause = match cause.map(Arc::try_unwrap) {
            Some(Ok(cause)) => match cause.downcast() {
                Ok(wanted) => return Ok(*wanted),
                Err(other) => Some(Arc::new(other)),
            },
            Some(Err(shared)) => Some(shared),
            None => None,
        };
        Err(Self { kind, message, cause })
    }

    /// An error for a malformed setting.
    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// An error for damaged input, as a codec returns it.
    pub fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    /// A refusal that the system's allocator has made.
    pub(crate) fn out_of_memory(message: impl Into<String>) -> Self {
        let cause = io::Error::from(io::ErrorKind::OutOfMemory);
        Self { cause: Some(Arc::new(cause.into())), ..Self::refused(message) }
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// What a source or a sink returned, which may be one of ours.
    pub(crate) fn of_caller(error: BoxError) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => *ours,
            Err(own) => {
                Self { kind: ErrorKind::Caller, message: own.to_string(), cause: Some(Arc::new(own)) }
            }
        }
    }

    pub(crate) fn followed_by(self, more: impl fmt::Display) -> Self {
        Self { message: format!("{}{more}", self.message), ..self }
    }

    /// The inverse of [`Error::within`].
    pub(crate) fn without(self, place: &str) -> Self {
        let message = self.message.strip_prefix(place).and_then(|rest| rest.strip_prefix(": "));
        Self { message: message.unwrap_or(&self.message).into(), ..self }
    }

    /// Puts `place`, such as a file's name, before the message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Self {
        match self.kind {
            ErrorKind::Interrupted | ErrorKind::Caller => self,
            _ => Self { message: format!("{place}: {}", self.message), ..self },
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
        Self { kind, message: format!("{error}{advice}"), cause: Some(Arc::new(error.into())) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    /// The message has that of the cause already, so the chain goes on from there.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.as_ref()?.source()
    }
}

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
