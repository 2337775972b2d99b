//! Decoding bytes into text.

use crate::store::format::stream::{Stream, gunzip, is_gzip, peek};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{self, Read};

/// Decodes text into UTF-8. It may be gzipped, and may be UTF-16 if it starts with a byte-order mark.
pub fn decode_text(bytes: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
    let mut stream: Stream = Box::new(bytes);
    if is_gzip(&peek(&mut stream, 3)?) {
        stream = gunzip(stream);
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(stream)))
}
