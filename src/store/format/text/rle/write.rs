//! Writing RLE, as Golly does.

use crate::base::{FURTHEST_PLACEMENT, Point, Result};
use crate::store::format::text::form::TextOut;
use crate::store::format::text::golly::Translation;
use std::io::Write;

pub(super) fn write(TextOut { board, comments, context, out }: &mut TextOut<'_>) -> Result<()> {
    let Translation { rule, corner: Point { x: left, y: top }, blank } = Translation::of(board)?;
    let size = board.info.size;
    let generation = board.info.generation;
    if size.width.max(size.height).max(left.unsigned_abs()).max(top.unsigned_abs())
        > FURTHEST_PLACEMENT as u64
    {
        return Err(crate::Error::refused(
            "the pattern reaches beyond the limit of 2^61 cells for RLE; keep it as .mc",
        ));
    }
    let generation = if generation == 0 { String::new() } else { format!(" Gen={generation}") };
    // Golly looks for this only at the very top.
    writeln!(out, "#CXRLE Pos={left},{top}{generation}")?;
    comments.write_hashed(out)?;
    writeln!(out, "x = {}, y = {}, rule = {rule}", size.width, size.height)?;
    let mut x = 0;
    let mut y = 0;
    let mut column = 0;
    let mut put = |count: i64, tag: u8| {
        let mut digits = itoa::Buffer::new();
        let digits = if count == 1 { "" } else { digits.format(count) };
        if count == 0 {
            return Ok(());
        }
        if column + digits.len() >= 70 {
            out.write_all(b"\n")?;
            column = 0;
        }
        column += digits.len() + 1;
        out.write_all(digits.as_bytes())?;
        out.write_all(&[tag])
    };
    board.each_span(blank, context, &mut |row, run| {
        put(row - y, b'$')?;
        put(run.start - if row == y { x } else { 0 }, b'b')?;
        (x, y) = (run.end, row);
        Ok(put(run.end - run.start, b'o')?)
    })?;
    put(1, b'!')?;
    Ok(writeln!(out)?)
}
