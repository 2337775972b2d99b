//! Netpbm's bitmaps, P1 and P4. Black, which is 1, is alive.

use crate::codec::{Bits, RowCodec};
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::rows::{Rows, RowsMut};

pub(crate) fn header(size: Size) -> Result<Vec<u8>> {
    if size.is_empty() {
        return Err(Error::refused(
            "the universe is empty, and a bitmap cannot be; write .rle or .board instead",
        ));
    }
    Ok(format!("P4\n{} {}\n", size.width, size.height).into_bytes())
}

/// The size in a P1 or P4 header, and the header's length.
pub(crate) fn parse_header(bytes: &[u8]) -> Result<(Size, usize)> {
    let mut at = 2;
    let mut sides = [0; 2];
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

/// P4's rows. The bits past the last column may be anything.
pub(crate) struct HighBitFirst;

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
