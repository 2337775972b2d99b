//! Formats that are parsed into spans of cells, and written from them.

pub(crate) mod apgcode;
mod comments;
mod decode;
mod golly;
mod grid;
mod lif;
mod macrocell;
mod plain_pbm;
mod plaintext;
mod puzzle;
mod reader;
mod rle;
mod sniff;
mod survey;
mod write;

pub(crate) use comments::Comments;
pub use decode::decode_text;
pub(crate) use reader::{TextFile, quote};
pub(crate) use sniff::read_text;
pub(crate) use write::write_text;
