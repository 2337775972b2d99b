//! Bytes that can be read only in order, and may be gzipped.

use crate::error::Error;
use flate2::read::MultiGzDecoder;
use std::io::{self, Cursor, Read};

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
    struct Gunzip(MultiGzDecoder<Stream>);
    impl Read for Gunzip {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(buffer).map_err(|error| match error.kind() {
                io::ErrorKind::Other => error,
                _ => {
                    io::Error::other(Error::data(format!("its gzip data is damaged or cut short ({error})")))
                }
            })
        }
    }
    Box::new(Gunzip(MultiGzDecoder::new(stream)))
}
