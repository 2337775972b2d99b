//! What the [table](crate::store::format::table) needs of each text format.

use super::sample::Sample;
use super::state::ParseState;
use crate::base::Result;
use crate::store::board::{Board, BoardInfo, Comments, Context, Pattern};
use crate::store::storage::WriteBehind;
use std::io::BufWriter;

/// How a text format is recognised, read and written.
pub(crate) struct TextForm {
    pub is_like: fn(&Sample) -> bool,
    pub read: fn(&mut ParseState, &Sample) -> Result<Pattern>,
    pub write: fn(&mut TextOut<'_>) -> Result<()>,
    /// Returns the fewest bytes that a board can take, given the number of its cells that are not blank.
    pub least_bytes: fn(&BoardInfo, u128) -> u128,
}

/// A board, and the file that it is being written to.
pub(crate) struct TextOut<'a> {
    pub board: &'a Board,
    pub comments: &'a Comments,
    pub context: &'a Context,
    pub out: BufWriter<&'a WriteBehind>,
}
