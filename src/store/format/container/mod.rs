//! Formats in which each row is a codec's bytes, so that many threads can read and write them.

mod foreign;
mod form;
mod header;
mod layout;
pub(crate) mod npy;
pub(crate) mod pbm;
mod read;
mod scan;
mod write;

pub(crate) use foreign::ForeignCodec;
pub(crate) use form::{BITS, BOARD, BlockForm, Blueprint, Described, Hints, NewContainer, RAW};
pub(crate) use header::{Header, MadeBy};
#[cfg(feature = "cli")]
pub(crate) use layout::name_rows;
pub(crate) use layout::{Container, MOST_BLOCK_ROWS};
pub(crate) use read::BlockSource;
pub(crate) use write::BlockSink;
