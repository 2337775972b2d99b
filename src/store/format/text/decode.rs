//! Bytes into text.

use crate::store::format::stream::{Stream, gunzip, is_gzip, peek};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};

/// Text as UTF-8, whether it is gzipped or not, in UTF-16 or not, and with a byte-order mark or not.
pub fn decode_text(bytes: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut stream: Stream = Box::new(bytes);
    if is_gzip(&peek(&mut stream, 3)?) {
        stream = gunzip(stream);
    }
    let unmarked = match peek(&mut stream, 4)?[..] {
        [b'\t'..=b'~', 0, 1..=255, 0] => Some(UTF_16LE),
        [0, b'\t'..=b'~', 0, 1..=255] => Some(UTF_16BE),
        _ => None,
    };
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(unmarked).strip_bom(true).build(stream)))
}
