//! Netpbm's bitmaps in text, P1.

use super::reader::Text;
use super::survey::emit_row;
use crate::board::PatternInfo;
use crate::error::Result;
use crate::format::container::pbm;
use crate::geometry::Edges;
use crate::sparse::Emit;

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
    text.skip_space()?;
    let (size, length) = pbm::parse_header(text.available()?)?;
    (0..length).for_each(|_| text.consume(1));
    let mut cells = Vec::new();
    let mut y = 0;
    loop {
        match text.skip_space()? {
            Some(b'#') => drop(text.line()?),
            None if y == size.height => {
                return Ok(PatternInfo {
                    size: Some(size),
                    grid: Some((size, Edges::Dead)),
                    ..PatternInfo::default()
                });
            }
            None => return Err(text.error(format_args!("it ends in row {y} of a bitmap of {size}"))),
            Some(_) if y == size.height => {
                return Err(text.error(format_args!("there is more here than a bitmap of {size} holds")));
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
        }
    }
}
