//! Netpbm's bitmaps in text, P1.

use super::reading::Reading;
use super::survey::emit_row;
use crate::base::error::Result;
use crate::base::geometry::Edges;
use crate::step::sparse::Emit;
use crate::store::format::container::pbm;

pub(super) fn parse(reading: &mut Reading, emit: Emit<'_>) -> Result<()> {
    let text = &mut reading.text;
    text.skip_space()?;
    let (size, length) = pbm::parse_header(text.available()?)?;
    if text.available()?[..length].contains(&b'#') {
        reading.ledger.leave_out("its comments");
    }
    (0..length).for_each(|_| text.consume(1));
    let mut cells = Vec::new();
    let mut y = 0;
    while y < size.height {
        match text.skip_space()? {
            Some(b'#') => {
                text.line()?.iter().for_each(|line| reading.ledger.comment(line, line.trimmed()));
                reading.ledger.leave_out("its comments");
            }
            Some(cell @ (b'0' | b'1')) => {
                text.consume(1);
                cells.push(cell == b'1');
                if cells.len() as u64 == size.width {
                    emit_row(y as i64, 0, &std::mem::take(&mut cells), emit)?;
                    y += 1;
                }
            }
            Some(_) => {
                return Err(text.error(format_args!("expected 0 or 1, but found {}", text.quote_next())));
            }
            None => return Err(text.error(format_args!("it ends in row {y} of a bitmap of {size}"))),
        }
    }
    if matches!(text.skip_space()?, Some(b'0' | b'1')) {
        reading
            .ledger
            .note(format!("it has more digits than a bitmap of {size} holds, and the rest are left out"));
        reading.ledger.leave_out("the digits after its last row");
        text.finish()?;
    }
    reading.info.size = Some(size);
    reading.info.grid = Some((size, Edges::Dead));
    reading.read_trailers()
}
