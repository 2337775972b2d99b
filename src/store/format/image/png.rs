//! PNG, in every depth and type of colour.

use super::colours::Colour;
use super::{ImageForm, OnRow, check_room};
use crate::base::{Error, Result, Size};
use crate::store::format::stream::Stream;
use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};
use std::io::{self, BufReader, Read, Seek, SeekFrom};

pub(crate) const PNG: ImageForm = ImageForm { is_start: |head| head.starts_with(b"\x89PNG"), decode };

/// A stream that cannot seek. The decoder asks for [`Seek`], and does not use it.
struct Forward(Stream);

impl Read for Forward {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Forward {
    fn seek(&mut self, _to: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

fn decode(stream: Stream, memory: u64, on_row: OnRow<'_>) -> Result<bool> {
    let mut decoder =
        Decoder::new_with_limits(BufReader::new(Forward(stream)), Limits { bytes: memory as usize });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(damaged)?;
    let size = Size::new(header.width.into(), header.height.into());
    check_room(size, 0, memory)?;
    let mut reader = decoder.read_info().map_err(damaged)?;

    let (kind, depth) = reader.output_color_type();
    let (sample_bytes, most) = if depth == BitDepth::Sixteen { (2, u16::MAX) } else { (1, u8::MAX.into()) };
    let mut samples = Vec::new();
    let mut colours = Vec::new();
    let mut show = |row: &[u8]| {
        samples.clear();
        samples.extend(row.chunks(sample_bytes).map(big_endian));
        colours.clear();
        colours.extend(samples.chunks(kind.samples()).map(|pixel| Colour::of(pixel, most)));
        on_row(&colours)
    };
    if reader.info().interlaced {
        // No row is whole until the last of seven passes.
        let bytes = reader.output_buffer_size().unwrap_or(usize::MAX);
        check_room(size, bytes as u64, memory)?;
        let mut whole = vec![0; bytes];
        let row_bytes = reader.next_frame(&mut whole).map_err(damaged)?.line_size;
        whole.chunks(row_bytes).try_for_each(&mut show)?;
    } else {
        while let Some(row) = reader.next_row().map_err(damaged)? {
            show(row.data())?;
        }
    }
    reader.finish().map_err(damaged)?;
    Ok(reader.info().is_animated())
}

pub(super) fn big_endian(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |sample, byte| sample << 8 | u16::from(*byte))
}

fn damaged(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() != io::ErrorKind::UnexpectedEof => error.into(),
        error => Error::data(format!("its PNG data is damaged or cut short ({error})")),
    }
}
