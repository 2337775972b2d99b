//! Formats in which each row is a codec's bytes, so that many threads can read and write them.

mod create;
mod foreign;
mod header;
mod layout;
pub(crate) mod npy;
pub(crate) mod pbm;
mod read;
mod scan;
mod sniff;
mod write;

pub(crate) use create::NewContainer;
pub(crate) use foreign::ForeignCodec;
pub(crate) use header::{Header, MadeBy};
pub(crate) use layout::Container;
#[cfg(feature = "cli")]
pub(crate) use layout::name_rows;
pub(crate) use read::BlockSource;
pub(crate) use sniff::sniff_container;
pub(crate) use write::BlockSink;

use npy::header;
