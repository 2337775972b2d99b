//! Standard output and standard error. All text goes through here, so that none of it can command a terminal.

use crate::base::printable;
use crate::cli::flags::as_flag;
use crate::cli::signals::{STOP, interrupted_status};
use crate::store::storage::write_unless_cancelled;
use crate::{ErrorKind, Result};
use serde::Serialize;
use std::fmt::Display;
use std::io::{stderr, stdout};

/// Prints an error, and returns its exit status.
pub fn complain(error: &crate::Error) -> u8 {
    let (prefix, status) = match error.kind() {
        ErrorKind::ClosedPipe => return 0,
        ErrorKind::Interrupted => ("", interrupted_status()),
        ErrorKind::Usage => ("error: ", 2),
        _ => ("error: ", 1),
    };
    tell(format_args!("{prefix}{}", error.worded(as_flag)));
    status
}

/// Writes a line to standard error, which may be closed.
pub fn tell(line: impl Display) {
    let line = printable(&format!("{line}\n"));
    let _ = write_unless_cancelled(stderr(), line.as_bytes(), &STOP);
}

pub fn tell_notes(notes: &[String], is_quiet: bool) {
    notes.iter().filter(|_| !is_quiet).for_each(|note| tell(format_args!("note: {note}")));
}

/// Writes a result to standard output.
pub fn print(text: impl Display) -> Result<()> {
    write_out(printable(&format!("{text}\n")).as_bytes())
}

/// Writes a file, or our own commands for the terminal, to standard output.
pub fn write_out(bytes: &[u8]) -> Result<()> {
    write_unless_cancelled(stdout(), bytes, &STOP)
}

/// Serialises `fields` as one line of JSON.
pub fn json(fields: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(fields).map_err(std::io::Error::from)?)
}

/// Serialises `rows` as CSV, under a heading of `columns`.
pub fn csv(columns: &[&str], rows: impl IntoIterator<Item = impl Serialize>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns).map_err(std::io::Error::from)?;
    rows.into_iter().try_for_each(|row| writer.serialize(row)).map_err(std::io::Error::from)?;
    Ok(writer.into_inner().map_err(csv::IntoInnerError::into_error)?)
}
