//! Writing a grid.

use crate::base::error::Result;
use crate::step::rows::for_each_block;
use crate::store::board::{Board, Context};
use std::io::Write;

/// Writes every cell as one of `symbols`, the first for those that match `blank`.
pub(in crate::store::format::text) fn write(
    board: &Board,
    symbols: [u8; 2],
    blank: bool,
    separator: Option<u8>,
    context: &Context,
    out: &mut impl Write,
) -> Result<()> {
    /// The cells that are turned into text at a time.
    const PIECE: usize = 32 << 10;
    let mut piece = Vec::new();
    for_each_block(&*board.rows(context)?, 0..board.info.size.height, context.resources.kernel, |_, rows| {
        for row in rows.iter() {
            for left in (0..rows.width()).step_by(PIECE) {
                context.meter().check()?;
                piece.clear();
                for x in left..rows.width().min(left + PIECE) {
                    piece.extend(separator.filter(|_| x > 0));
                    piece.push(symbols[(row[x / 64] >> (x % 64) & 1) as usize ^ usize::from(blank)]);
                }
                out.write_all(&piece)?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}
