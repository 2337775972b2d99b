//! Writing the text formats.

use super::{grid, lif, macrocell, rle};
use crate::base::error::{Error, Result};
use crate::base::geometry::Edges;
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::{Encoding, Format, Kind};
use crate::store::storage::WriteBehind;
use std::io::{BufWriter, Write};

/// Writes a board in a format that is not a container.
pub(crate) fn write_text(
    encoding: &Encoding,
    board: &Board,
    context: &Context,
    out: &WriteBehind,
) -> Result<()> {
    let out = &mut BufWriter::with_capacity(256 << 10, out);
    let comments = &encoding.comments;
    match encoding.format.kind {
        Kind::Rle => rle::write(board, comments, context, out)?,
        Kind::Lif => lif::write(board, context, out)?,
        Kind::Macrocell => macrocell::write(board, comments, context, out)?,
        Kind::Plaintext => {
            comments.write_plain(out)?;
            writeln!(out, "!Generation {}", board.info.generation)?;
            grid::write(board, *b".O", board.info.background, None, context, out)?;
        }
        _ if board.info.size.is_empty() => {
            return Err(Error::refused(
                "the universe is empty, and a grid cannot be; write .rle or .board instead",
            ));
        }
        Kind::Grid(separator @ Some(_)) => grid::write(board, *b"01", false, separator, context, out)?,
        _ => grid::write(board, *b".#", false, None, context, out)?,
    }
    Ok(out.flush()?)
}

impl Format {
    /// The fewest bytes that a text format can take for a board with this many cells that are not blank.
    pub(crate) fn least_text_bytes(self, info: &BoardInfo, population: u128) -> u128 {
        match self.kind {
            Kind::Lif => population.saturating_mul(4),
            Kind::Plaintext | Kind::Grid(None) => info.size.cells(),
            Kind::Grid(Some(_)) => info.size.cells().saturating_mul(2),
            // Long runs are possible, but a pattern of billions of cells is not made of them.
            Kind::Rle if info.edges == Edges::Grow => population / 1024,
            _ => 0,
        }
    }
}
