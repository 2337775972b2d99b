//! Netpbm's bitmaps, P1 and P4. Black, which is 1, is alive unless the user says otherwise.

use super::form::{BlockForm, Blueprint, Described, Hints, NewContainer};
use super::layout::Container;
use crate::base::{Error, Result, Size};
use crate::step::rows::{Rows, RowsMut};
use crate::store::board::Shade;
use crate::store::codec::{Bits, RowCodec};
use crate::store::format::stream::Stream;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

/// The number of bytes after a bitmap that are looked at.
pub(crate) const TRAILER_BYTES: u64 = 4096;

pub(crate) const BLOCKS: BlockForm = BlockForm { is_start, describe, create };

fn is_start(head: &[u8]) -> bool {
    matches!(head, [b'P', b'4', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..]) && parse_header(head).is_ok()
}

fn describe(Hints { head, notes, alive, .. }: &Hints<'_>) -> Result<Described> {
    let (size, start) = parse_header(head)?;
    if head[..start].contains(&b'#') {
        notes.leave_out("its comments");
    }
    let is_white_alive = *alive == Some(Shade::White);
    if is_white_alive {
        notes.leave_out("its colours");
    }
    let container = Container::bare(size, Arc::new(HighBitFirst { is_white_alive }), start as u64);
    Ok(Described { container, header: None, is_transposed: false })
}

fn create(new: Blueprint) -> Result<NewContainer> {
    let size = new.info.size;
    if size.is_empty() {
        return Err(Error::refused(
            "the universe is empty, and a bitmap cannot be; write .rle or .board instead",
        ));
    }
    Ok(new.bare(
        HighBitFirst { is_white_alive: false },
        format!("P4\n{} {}\n", size.width, size.height).into_bytes(),
    ))
}

/// Returns the size in a P1 or P4 header, and the header's length.
pub(crate) fn parse_header(bytes: &[u8]) -> Result<(Size, usize)> {
    let ([width, height], length) = header_numbers(bytes, ["width", "height"])?;
    Ok((Size::new(width, height).check()?, length))
}

/// Returns the numbers that follow the first two bytes of any Netpbm header, and the header's length.
pub(crate) fn header_numbers<const N: usize>(bytes: &[u8], names: [&str; N]) -> Result<([u64; N], usize)> {
    let mut at = 2;
    let mut numbers = [0; N];
    let count =
        |at: usize, wanted: fn(&u8) -> bool| bytes.iter().skip(at).take_while(|byte| wanted(byte)).count();
    let comment =
        |at: usize| if bytes.get(at) == Some(&b'#') { count(at, |byte| !b"\r\n".contains(byte)) } else { 0 };
    for (number, name) in numbers.iter_mut().zip(names) {
        while let gap @ 1.. = count(at, u8::is_ascii_whitespace) + comment(at) {
            at += gap;
        }
        let digits =
            String::from_utf8_lossy(bytes.get(at..at + count(at, u8::is_ascii_digit)).unwrap_or_default());
        *number = digits
            .parse()
            .ok()
            .filter(|number| *number > 0)
            .ok_or_else(|| Error::data(format!("byte {at}: expected the image's {name}, from 1 up")))?;
        at += digits.len();
    }
    at += comment(at);
    if !bytes.get(at).is_some_and(u8::is_ascii_whitespace) {
        return Err(Error::data(format!("byte {at}: expected a line end after the header")));
    }
    Ok((numbers, at + 1))
}

/// The rules for what may follow a P4 bitmap's rows.
pub(crate) struct Trailer {
    /// Whether the header's last line may end in CR LF, so that the rows would start a byte later than they seem to.
    pub may_be_shifted: bool,
    pub on_second_image: Box<dyn Fn() + Send>,
}

impl Trailer {
    /// Returns whether `bytes` may follow the rows. Netpbm allows white space, and further images.
    pub fn allows(&self, bytes: &[u8]) -> bool {
        match bytes.trim_ascii_start() {
            _ if self.may_be_shifted => bytes.is_empty(),
            [] => (bytes.len() as u64) < TRAILER_BYTES,
            [b'P', b'1'..=b'7', ..] => {
                (self.on_second_image)();
                true
            }
            _ => false,
        }
    }

    /// Makes `stream` end after `length` bytes, if the rest is allowed.
    pub fn removed_from(self, stream: Stream, length: u64) -> Stream {
        Box::new(Trimmed { stream: stream.take(length), trailer: Some(self) })
    }
}

struct Trimmed {
    stream: io::Take<Stream>,
    /// The rules for the rest of the stream, until it has been checked.
    trailer: Option<Trailer>,
}

impl Read for Trimmed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(trailer) = self.trailer.take_if(|_| self.stream.limit() == 0) {
            let mut rest = Vec::new();
            self.stream.get_mut().take(TRAILER_BYTES).read_to_end(&mut rest)?;
            if trailer.allows(&rest) {
                // The writer of a pipe would be killed if it were closed.
                io::copy(self.stream.get_mut(), &mut io::sink())?;
            } else {
                let later = std::mem::replace(self.stream.get_mut(), Box::new(io::empty()));
                self.stream = (Box::new(Cursor::new(rest).chain(later)) as Stream).take(u64::MAX);
            }
        }
        self.stream.read(buffer)
    }
}

/// The codec of P4's rows. The bits past the last column may be anything.
struct HighBitFirst {
    /// Whether 0 is read as alive. It is never written so.
    is_white_alive: bool,
}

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
        let inverted = if self.is_white_alive { u8::MAX } else { 0 };
        for (row, bytes) in rows.iter_mut().zip(bytes.chunks_exact(length)) {
            bytemuck::cast_slice_mut(row)
                .iter_mut()
                .zip(bytes)
                .for_each(|(to, from): (&mut u8, _)| *to = from.reverse_bits() ^ inverted);
        }
        Ok(())
    }
}
