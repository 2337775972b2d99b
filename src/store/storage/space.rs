//! Finding out early that a disk is too small.

use super::{folder_of, system};
use crate::base::{Error, Message, Result, say};
use bytesize::ByteSize;
use std::path::Path;

/// Refuses to start what the disk cannot hold.
pub(crate) fn check_space(folder: &Path, needed: u128, what: &str, remedy: impl Into<Message>) -> Result<()> {
    match system::free_space(folder) {
        Some(free) if needed > free.into() => {
            let needed =
                u64::try_from(needed).map_or("more than 16 EiB".into(), |bytes| ByteSize(bytes).to_string());
            let folder = folder.display();
            let free = ByteSize(free);
            Err(Error::refused(say![
                "too little disk space: {what} would take {needed}, but `{folder}` has {free} free"; (remedy)
            ]))
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_output_space(output: &Path, needed: u128) -> Result<()> {
    check_space(folder_of(output), needed, "the output", "free some, or write elsewhere")
}
