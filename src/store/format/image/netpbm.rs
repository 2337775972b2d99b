//! Netpbm's grey images, P2 and P5, and its coloured ones, P3 and P6. The first of each pair has its samples in text.

use super::colours::Colour;
use super::png::big_endian;
use super::{ImageForm, OnRow, check_room};
use crate::base::{Error, Result, Size, quote};
use crate::store::format::container::pbm::header_numbers;
use crate::store::format::stream::{Stream, peek};
use std::io::{self, BufRead, BufReader, Read};

pub(crate) const GREY_OR_COLOUR: ImageForm = ImageForm { is_start, decode };

/// The most bytes in a header.
const HEADER_BYTES: u64 = 64 << 10;

/// The most characters in a sample that is text.
const LONGEST_WORD: usize = 16;

fn is_start(head: &[u8]) -> bool {
    matches!(head, [b'P' | b'p', b'2' | b'3' | b'5' | b'6', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..])
        && header(head).is_ok()
}

fn header(head: &[u8]) -> Result<([u64; 3], usize)> {
    header_numbers(head, ["width", "height", "greatest sample"])
}

fn decode(mut stream: Stream, memory: u64, on_row: OnRow<'_>) -> Result<bool> {
    let head = peek(&mut stream, HEADER_BYTES)?;
    let ([width, height, most], length) = header(&head)?;
    let (is_text, channels) = match head {
        _ if is_start(&head) => (head[1] < b'4', if b"36".contains(&head[1]) { 3 } else { 1 }),
        _ => return Err(Error::data("it does not begin as a PGM or PPM file does")),
    };
    let most = u16::try_from(most)
        .map_err(|_| Error::data(format!("its samples go up to {most}, beyond the limit of 65535")))?;
    let size = Size::new(width, height).check()?;
    check_room(size, 0, memory)?;

    let mut bytes = BufReader::new(stream);
    bytes.read_exact(&mut vec![0; length])?;
    let mut samples = vec![0; width as usize * channels];
    let mut colours = Vec::new();
    for y in 0..height {
        let read = if is_text {
            read_words(&mut bytes, &mut samples)
        } else {
            read_binary(&mut bytes, most, &mut samples)
        };
        if !read.map_err(|error| error.within(format_args!("row {y}")))? {
            return Err(Error::data(format!("it is cut short in row {y} of an image of {size}")));
        }
        if let Some(sample) = samples.iter().find(|sample| **sample > most) {
            return Err(Error::data(format!(
                "row {y} has the sample {sample}, but its header allows up to {most}"
            )));
        }
        colours.clear();
        colours.extend(samples.chunks(channels).map(|pixel| Colour::of(pixel, most)));
        on_row(&colours)?;
    }
    let has_more = if is_text {
        !matches!(read_words(&mut bytes, &mut [0]), Ok(false))
    } else {
        !bytes.fill_buf()?.trim_ascii().is_empty()
    };
    // A gzip file's checksum is at its end.
    io::copy(&mut bytes, &mut io::sink())?;
    Ok(has_more)
}

/// Fills `samples` from one or two bytes each, and returns whether the file had enough.
fn read_binary(bytes: &mut impl Read, most: u16, samples: &mut [u16]) -> Result<bool> {
    let sample_bytes = if most > u8::MAX.into() { 2 } else { 1 };
    let mut row = Vec::new();
    let length = sample_bytes * samples.len();
    bytes.take(length as u64).read_to_end(&mut row)?;
    samples.iter_mut().zip(row.chunks(sample_bytes)).for_each(|(sample, bytes)| *sample = big_endian(bytes));
    Ok(row.len() == length)
}

/// Fills `samples` from numbers in text, and returns whether the file had enough.
fn read_words(bytes: &mut impl BufRead, samples: &mut [u16]) -> Result<bool> {
    let mut word = Vec::new();
    for sample in samples {
        word.clear();
        let mut is_in_comment = false;
        for byte in bytes.bytes() {
            let byte = byte?;
            is_in_comment = byte == b'#' || is_in_comment && !b"\r\n".contains(&byte);
            let is_gap = is_in_comment || byte.is_ascii_whitespace() || byte.is_ascii_control();
            if !is_gap {
                word.push(byte);
            }
            if is_gap && !is_in_comment && !word.is_empty() || word.len() > LONGEST_WORD {
                break;
            }
        }
        if word.is_empty() {
            return Ok(false);
        }
        let word = String::from_utf8_lossy(&word);
        *sample = word.parse().map_err(|_| {
            Error::data(format!("expected a number from 0 to 65535, but found {}", quote(&word)))
        })?;
    }
    Ok(true)
}
