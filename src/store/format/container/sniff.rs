//! Telling a container from the start of a file.

use super::{header, npy, pbm};
use crate::store::format::Kind;

/// The kind of container that begins with `head`, unless it is text. What it is `named` is obeyed if the user
/// gave that name, and otherwise only where the content does not tell.
pub(crate) fn sniff_container(head: &[u8], named: Option<Kind>, is_given: bool) -> Option<Kind> {
    let is_p4 = head.starts_with(b"P4");
    let told = match head {
        _ if head.starts_with(header::MAGIC) => Some(Kind::Board),
        _ if head.starts_with(npy::MAGIC) => Some(Kind::Npy),
        [_, _, b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] if is_p4 && pbm::parse_header(head).is_ok() => {
            Some(Kind::Pbm)
        }
        _ => None,
    };
    // Even UTF-16 never has three zeros in a row.
    let is_binary = head.windows(3).any(|bytes| bytes == [0; 3]);
    told.filter(|_| !is_given).or(named.filter(|kind| match kind {
        Kind::Raw | Kind::Bits => true,
        Kind::Board | Kind::Npy => is_given || is_binary,
        Kind::Pbm => is_p4,
        _ => false,
    }))
}
