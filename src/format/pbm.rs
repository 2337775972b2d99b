//! Netpbm's bitmaps, P1 and P4. Black, which is 1, is alive.

use super::pattern::{PatternInfo, emit_row};
use super::text::Text;
use crate::codec::{Bits, RowCodec};
use crate::error::{Error, Result};
use crate::rows::{Edges, Emit, Rows, RowsMut, Size};

pub(super) fn header(size: Size) -> Result<Vec<u8>> {
    if size.is_empty() {
        return Err(Error::refused(
            "the universe is empty, and a bitmap cannot be; write .rle or .board instead",
        ));
    }
    Ok(format!("P4\n{} {}\n", size.width, size.height).into_bytes())
}

/// The size in a P1 or P4 header, and the header's length.
pub(super) fn parse_header(bytes: &[u8]) -> Result<(Size, usize)> {
    let (mut at, mut sides) = (2, [0; 2]);
    let count =
        |at: usize, wanted: fn(&u8) -> bool| bytes.iter().skip(at).take_while(|byte| wanted(byte)).count();
    let comment =
        |at: usize| if bytes.get(at) == Some(&b'#') { count(at, |byte| !b"\r\n".contains(byte)) } else { 0 };
    for (side, name) in sides.iter_mut().zip(["width", "height"]) {
        while let gap @ 1.. = count(at, u8::is_ascii_whitespace) + comment(at) {
            at += gap;
        }
        let digits =
            String::from_utf8_lossy(bytes.get(at..at + count(at, u8::is_ascii_digit)).unwrap_or_default());
        *side = digits
            .parse()
            .ok()
            .filter(|side| *side > 0)
            .ok_or_else(|| Error::data(format!("byte {at}: expected the bitmap's {name}, from 1 up")))?;
        at += digits.len();
    }
    at += comment(at);
    if !bytes.get(at).is_some_and(u8::is_ascii_whitespace) {
        return Err(Error::data(format!("byte {at}: expected a line end after the bitmap's size")));
    }
    Ok((Size::new(sides[0], sides[1]).check()?, at + 1))
}

/// Reads P1.
pub(super) fn parse_plain(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
    text.skip_space()?;
    let (size, length) = parse_header(text.available()?)?;
    (0..length).for_each(|_| text.consume(1));
    let (mut cells, mut y) = (Vec::new(), 0);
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

/// P4's rows. The bits past the last column may be anything.
pub(super) struct HighBitFirst;

impl RowCodec for HighBitFirst {
    fn name(&self) -> &str {
        "pbm"
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        Bits.row_bytes(width)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        Bits.encode(rows, bytes)?;
        bytes[start..].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        Ok(())
    }

    fn decode(&self, _first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        let length = rows.width().div_ceil(8);
        for (row, bytes) in rows.iter_mut().zip(bytes.chunks_exact(length)) {
            bytemuck::cast_slice_mut(row)
                .iter_mut()
                .zip(bytes)
                .for_each(|(to, from): (&mut u8, _)| *to = from.reverse_bits());
        }
        Ok(())
    }
}
