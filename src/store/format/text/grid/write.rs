//! Writing a grid.

use crate::base::Result;
use crate::step::rows::for_each_block;
use crate::store::format::text::form::TextOut;
use std::io::Write;

/// Writes every cell as one of `symbols`, of which the first is for dead cells.
pub(crate) fn write_cells(text: &mut TextOut<'_>, symbols: [u8; 2], separator: Option<u8>) -> Result<()> {
    let TextOut { board, context, out, .. } = text;
    /// The number of cells that are turned into text at a time.
    const PIECE: usize = 32 << 10;
    let mut piece = Vec::new();
    for_each_block(&*board.rows(context)?, 0..board.info.size.height, context.resources.kernel, |_, rows| {
        for row in rows.iter() {
            for left in (0..rows.width()).step_by(PIECE) {
                context.meter().check()?;
                piece.clear();
                for x in left..rows.width().min(left + PIECE) {
                    piece.extend(separator.filter(|_| x > 0));
                    piece.push(symbols[(row[x / 64] >> (x % 64) & 1) as usize]);
                }
                out.write_all(&piece)?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    })
}
