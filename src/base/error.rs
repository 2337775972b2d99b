//! The one error type.

use crate::base::{Message, Setting, Wording, as_rust_item, say};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Any error, as the caller's own [source](crate::ReadRows) or [sink](crate::WriteRows) returns it.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong: a [kind](Self::kind), a [place](Self::place), a cause, and the [settings](Self::settings) that
/// would help. It prints as all of those in one message.
///
/// ```
/// use rowlife::{ErrorKind, Input, Run, Setting, Size, Soup};
/// let soup = Input::soup(Soup::new(Size::new(1_000_000, 1000), 0.5, 0)?);
/// let error = Run::new(soup).generations(5000).k(5000).memory(100 << 20).execute().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::OutOfMemory);
/// assert!(error.settings().any(|setting| setting == Setting::K));
/// # Ok::<(), rowlife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    /// The places that hold the fault, from the innermost out, such as a line and then its file.
    places: Vec<String>,
    message: Message,
    source: Option<Arc<BoxError>>,
}

// The source is never changed.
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
    /// The work needs more memory than it is allowed, or than the system will give.
    OutOfMemory,
    /// A file or a checkpoint is in the way, and the run has not been allowed to replace it.
    AlreadyExists,
    /// The operating system reported a failure.
    Io,
    /// The reader of the output has gone, and there was no file to write as well.
    ClosedPipe,
    /// The caller cancelled the work.
    Interrupted,
    /// The caller's own source or sink failed. [`Error::downcast`] gives back what it returned.
    Caller,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<Message>) -> Self {
        Self { kind, places: Vec::new(), message: message.into(), source: None }
    }

    /// Returns the broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns where the fault lies, such as a file's name and a line in it, if the error says.
    pub fn place(&self) -> Option<String> {
        let outermost_first: Vec<&str> = self.places.iter().rev().map(String::as_str).collect();
        (!self.places.is_empty()).then(|| outermost_first.join(": "))
    }

    /// Returns the settings that the error names: those that are at fault, or that would help.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.message.settings()
    }

    /// Returns the error that this one was made from, if it is an `E`: the caller's own, or the system's [`io::Error`].
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.source.as_ref()?.downcast_ref()
    }

    /// Takes out the error that this one was made from, if it is an `E`.
    ///
    /// # Errors
    /// Returns `self` if that error is not an `E`, or is shared with a clone.
    pub fn downcast<E: std::error::Error + 'static>(mut self) -> Result<E> {
        self.source = match self.source.map(Arc::try_unwrap) {
            Some(Ok(source)) => match source.downcast() {
                Ok(wanted) => return Ok(*wanted),
                Err(other) => Some(Arc::new(other)),
            },
            Some(Err(shared)) => Some(shared),
            None => None,
        };
        Err(self)
    }

    /// Creates an error for a malformed setting.
    pub fn usage(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Creates an error for damaged input, such as a codec returns.
    pub fn data(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn refused(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub(crate) fn out_of_memory(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::OutOfMemory, message)
    }

    pub(crate) fn already_exists(message: impl Into<Message>) -> Self {
        Self::new(ErrorKind::AlreadyExists, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// Wraps the error that a caller's source or sink returned, unless it is already one of ours.
    pub(crate) fn of_caller(error: BoxError) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => *ours,
            Err(own) => Self::new(ErrorKind::Caller, &own).made_from(own),
        }
    }

    fn made_from(self, source: BoxError) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// Makes a closed pipe a failure if it leaves a `file` unwritten. A reader that has had enough is otherwise none.
    pub(crate) fn leaving_unwritten(self, file: Option<&Path>) -> Self {
        let Some(path) = file.filter(|_| self.kind == ErrorKind::ClosedPipe) else { return self };
        Self::new(
            ErrorKind::Io,
            say![
                "the pipe was closed before the run ended, so " (path.display()) " was not written";
                "write to a file instead of the pipe"
            ],
        )
    }

    /// Adds a remedy, which must start with its own punctuation.
    pub(crate) fn followed_by(self, remedy: impl Into<Message>) -> Self {
        Self { message: self.message.and_remedy(remedy), ..self }
    }

    /// Drops each remedy that names one of `settings`, where changing that would not help.
    pub(crate) fn without_advice_on(self, settings: &[Setting]) -> Self {
        Self { message: self.message.without_advice_on(settings), ..self }
    }

    /// Adds a place, such as a file's name, that holds the places so far.
    pub(crate) fn within(mut self, place: impl fmt::Display) -> Self {
        if !matches!(self.kind, ErrorKind::Interrupted | ErrorKind::Caller) {
            self.places.push(place.to_string());
        }
        self
    }

    /// Drops the outermost place if it is `place`.
    pub(crate) fn outside(mut self, place: &str) -> Self {
        self.places.pop_if(|outermost| outermost == place);
        self
    }

    /// Returns the place, the cause and the remedies as one message.
    pub(crate) fn to_message(&self) -> Message {
        self.place().map_or_else(Message::default, |place| say!["{place}: "]).and(self.message.clone())
    }

    /// Returns the whole message in a front end's words.
    pub(crate) fn worded(&self, wording: Wording) -> String {
        self.to_message().worded(wording)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // One of ours may have come through a reader or a writer.
        let error = match error.downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        let ours = match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::ClosedPipe, &error),
            io::ErrorKind::OutOfMemory => Self::out_of_memory(&error),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::new(ErrorKind::Io, say!["{error}"; "free some space, or write to another disk"])
            }
            _ => Self::new(ErrorKind::Io, &error),
        };
        ours.made_from(error.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(as_rust_item))
    }
}

impl std::error::Error for Error {
    /// Skips the wrapped error, whose text is already in the message, and returns its source.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_ref()?.source()
    }
}

/// Adds to a failure the place where it happened.
pub(crate) trait Within<T> {
    fn within(self, place: impl fmt::Display) -> Result<T>;

    /// Adds the place of a failure to `action` a file, as in "cannot read x.board: …".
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

/// Returns a usage error from the enclosing function if a condition holds. The message is written as for [`say`].
macro_rules! reject_if {
    ($condition:expr, $($message:tt)*) => {
        if $condition {
            return Err($crate::base::Error::usage($crate::base::say![$($message)*]));
        }
    };
}
pub(crate) use reject_if;

pub(crate) fn is_interruption<T>(result: &Result<T>) -> bool {
    result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
}
