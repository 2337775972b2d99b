//! Formats that are parsed into spans of cells, and written from them.
//!
//! **Nothing in a file is dropped or guessed silently.** A parser is given a [`reading`], and must use each line,
//! refuse it, or enter it in the [`ledger`]. That alone decides what needs a note, and whether a file with no live
//! cell is plainly empty.

pub(crate) mod apgcode;
mod coordinates;
mod decode;
mod golly;
mod grid;
mod indentation;
mod ledger;
mod lif;
mod looks;
mod macrocell;
mod pasted;
mod plain_pbm;
mod plaintext;
mod puzzle;
mod reader;
mod reading;
mod rle;
mod sniff;
mod survey;
mod write;

pub use decode::decode_text;
pub(super) use golly::background as golly_background;
pub(crate) use reader::{TextFile, quote};
pub(crate) use sniff::{Parsed, read_text};
pub(crate) use write::write_text;
