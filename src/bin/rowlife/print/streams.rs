//! Standard output and standard error.

use rowlife::{ErrorKind, Result};
use std::io::Write;

/// Prints an error, and returns its exit status.
pub fn complain(error: &rowlife::Error) -> u8 {
    let (prefix, status) = match error.kind() {
        ErrorKind::ClosedPipe => return 0,
        ErrorKind::Interrupted => ("", 130),
        ErrorKind::Usage => ("error: ", 2),
        _ => ("error: ", 1),
    };
    tell(format_args!("{prefix}{error}"));
    status
}

/// Writes a line to standard error, which may be closed.
pub fn tell(line: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Writes a result to standard output.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = std::io::stdout().lock();
    Ok(writeln!(out, "{text}").and_then(|()| out.flush())?)
}
