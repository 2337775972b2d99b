//! The mark on a board that a run with `--in-place` has not finished.
//!
//! It is a file beside the board, which holds the command that goes on. An extended attribute on the board gives
//! the board's own name, so that the mark is also found from a hard link.

use crate::base::{Error, Result, say};
use crate::store::storage::{Storage, system, through_link, with_suffix};
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const ATTRIBUTE: &str = "user.rowlife.in-place";

pub(crate) fn marker(board: &Path) -> PathBuf {
    with_suffix(board, ".half-advanced")
}

/// Stores a board's own name in its attribute, and returns whether its file system could. That alone marks nothing.
pub(crate) fn prepare(board: &Path) -> bool {
    board
        .canonicalize()
        .is_ok_and(|name| system::set_attribute(board, ATTRIBUTE, name.as_os_str().as_bytes()))
}

pub(crate) fn mark(board: &Path, command: &str, storage: &Storage) -> Result<()> {
    storage.replace(&marker(board), format!("{command}\n").as_bytes())
}

pub(crate) fn unmark(board: &Path, storage: &Storage) -> Result<()> {
    if !marker(board).exists() {
        return Ok(());
    }
    storage.remove(&marker(board))?;
    system::remove_attribute(board, ATTRIBUTE);
    storage.sync_name(board)
}

/// Fails if a board is marked, by whichever of its names it is opened.
pub(super) fn refuse(board: &Path) -> Result<()> {
    let own_name = system::attribute(board, ATTRIBUTE).map(|name| PathBuf::from(OsString::from_vec(name)));
    let names = [Some(through_link(board)), own_name.filter(|name| system::is_same_file(name, board))];
    let Some(marker) = names.iter().flatten().map(|name| marker(name)).find(|marker| marker.exists()) else {
        return Ok(());
    };
    let command = std::fs::read_to_string(marker).unwrap_or_default();
    Err(Error::refused(
        say!["it is half-advanced by a run with " InPlace; "finish that first:\n    " (command.trim())],
    ))
}
