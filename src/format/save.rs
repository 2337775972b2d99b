//! Writing the text formats, and saying what any format leaves out.

use super::{Board, BoardInfo, Format, Kind, grid, lif, macrocell, rle};
use crate::error::{Error, Result};
use crate::rows::Edges;
use crate::rule::Rule;
use crate::storage::{Storage, WriteBehind};
use std::io::{BufWriter, Write};

/// Writes a board in a format that is not a container.
pub(crate) fn write_text(
    format: Format,
    board: &Board,
    memory: u64,
    storage: &Storage,
    out: &WriteBehind,
) -> Result<()> {
    let out = &mut BufWriter::with_capacity(256 << 10, out);
    match format.kind {
        Kind::Rle => rle::write(board, storage, out)?,
        Kind::Lif => lif::write(board, storage, out)?,
        Kind::Macrocell => macrocell::write(board, memory, storage, out)?,
        Kind::Plaintext => {
            writeln!(out, "!Generation {}", board.info.generation)?;
            grid::write(board, *b".O", board.info.background, None, storage, out)?;
        }
        _ if board.info.size.is_empty() => {
            return Err(Error::refused(
                "the universe is empty, and a grid cannot be; write .rle or .board instead",
            ));
        }
        Kind::Grid(separator @ Some(_)) => grid::write(board, *b"01", false, separator, storage, out)?,
        _ => grid::write(board, *b".#", false, None, storage, out)?,
    }
    Ok(out.flush()?)
}

impl Format {
    /// The fewest bytes that a text format can take for a board with this many cells that are not blank.
    pub(crate) fn least_text_bytes(self, info: &BoardInfo, population: u128) -> u128 {
        let bytes = match self.kind {
            Kind::Lif => population.saturating_mul(4),
            Kind::Plaintext | Kind::Grid(None) => info.size.cells(),
            Kind::Grid(Some(_)) => info.size.cells().saturating_mul(2),
            // Long runs are possible, but a pattern of billions of cells is not made of them.
            Kind::Rle if info.edges == Edges::Grow => population / 1024,
            _ => 0,
        };
        // Deflate shrinks nothing by more than this.
        if self.gzip { bytes / 1032 } else { bytes }
    }
}

/// A sentence on what would be different if the board were read back from this format, if anything would.
pub(crate) fn losses(format: Format, info: &BoardInfo) -> Option<String> {
    let is_plane = info.edges == Edges::Grow;
    let (is_golly, is_pattern) = match format.kind {
        Kind::Board => return None,
        Kind::Rle | Kind::Macrocell => (true, true),
        Kind::Lif | Kind::Plaintext => (false, true),
        _ => (false, false),
    };
    let keeps_edges = match info.edges {
        Edges::Grow => is_pattern,
        Edges::Dead => is_golly || !is_pattern,
        Edges::Wrap => is_golly,
        _ => false,
    };
    let ([x, y], rule) = (info.origin, info.rule);
    let keeps_origin = info.origin == [0, 0] || format.kind == Kind::Lif || is_golly && is_plane;
    let lost = [
        (!is_golly && rule != Rule::LIFE, format!("rule ({rule})")),
        (!is_golly && info.generation != 0, format!("generation ({})", info.generation)),
        (!keeps_edges, format!("edges ({})", info.edges)),
        (
            !is_plane && format.kind == Kind::Lif
                || matches!(format.kind, Kind::Raw | Kind::Bits) && is_plane,
            format!("size ({})", info.size),
        ),
        (!keeps_origin, format!("origin ({x},{y})")),
        (!is_golly && info.background, "background (alive)".into()),
    ];
    let lost: Vec<_> = lost.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, what)| what).collect();
    if lost.is_empty() {
        let differs = is_golly && info.edges == Edges::Dead && rule.has_b0();
        let note = "under a B0 rule Golly does not keep the outside of a bounded plane dead, so it will go on \
                    differently";
        return differs.then(|| note.into());
    }
    Some(format!("a .{format} file cannot hold the board's {}", lost.join(", ")))
}
