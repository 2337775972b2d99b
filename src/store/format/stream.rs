//! Bytes that can be read only in order, and may be gzipped.

use crate::base::Error;
use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, BufReader, Cursor, Read};

pub(super) type Stream = Box<dyn Read + Send>;

/// Reads up to `count` bytes, and puts them back.
pub(super) fn peek(stream: &mut Stream, count: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut head)?;
    *stream = Box::new(Cursor::new(head.clone()).chain(std::mem::replace(stream, Box::new(io::empty()))));
    Ok(head)
}

pub(super) fn is_gzip(head: &[u8]) -> bool {
    head.starts_with(&[0x1F, 0x8B, 8])
}

pub(super) fn gunzip(stream: Stream) -> Stream {
    Box::new(Gunzip(GzDecoder::new(BufReader::with_capacity(32 << 10, stream))))
}

/// A reader of any number of gzip members, and then of any padding.
struct Gunzip(GzDecoder<BufReader<Stream>>);

impl Gunzip {
    /// Starts on the next member, and returns whether there is one.
    fn start_next_member(&mut self) -> io::Result<bool> {
        let rest = self.0.get_mut();
        loop {
            let bytes = rest.fill_buf()?;
            match bytes.iter().take_while(|byte| **byte == 0 || byte.is_ascii_whitespace()).count() {
                _ if bytes.is_empty() => return Ok(false),
                0 if bytes[0] == 0x1F => break,
                0 => return Err(io::Error::other(Error::data("other bytes follow its gzip data"))),
                padding => rest.consume(padding),
            }
        }
        let rest = std::mem::replace(rest, BufReader::with_capacity(0, Box::new(io::empty())));
        self.0 = GzDecoder::new(rest);
        Ok(true)
    }
}

impl Read for Gunzip {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer).map_err(|error| match error.kind() {
                io::ErrorKind::Other => error,
                _ => {
                    io::Error::other(Error::data(format!("its gzip data is damaged or cut short ({error})")))
                }
            })?;
            if count > 0 || buffer.is_empty() || !self.start_next_member()? {
                return Ok(count);
            }
        }
    }
}
