//! Formats that are parsed into spans of cells, and written from them.
//!
//! **Nothing in a file is dropped or guessed silently.** A parser is given a [`ParseState`], and must use each line,
//! refuse it, or enter it in the [`Diagnostics`]. Those alone decide what needs a note, and whether a file with no
//! live cell is plainly empty.

pub(super) mod apgcode_file;
mod classify;
mod coordinates;
mod decode;
mod diagnostics;
mod form;
mod golly;
pub(super) mod grid;
mod indentation;
pub(super) mod lif;
pub(super) mod macrocell;
pub(super) mod plain_pbm;
pub(super) mod plaintext;
mod reader;
mod repair;
pub(super) mod rle;
mod sample;
mod state;
mod survey;

pub(super) use classify::is_comment;
pub(crate) use decode::decode_text;
pub(super) use diagnostics::Diagnostics;
pub(super) use form::{TextForm, TextOut};
pub(super) use golly::background as golly_background;
pub(super) use reader::{TextFile, after};
pub(super) use sample::Sample;
pub(super) use state::ParseState;
pub(super) use survey::{emit_row, survey};
