//! NumPy's `.npy` arrays.

use super::form::{BlockForm, Described, Hints};
use super::layout::Container;
use crate::base::{Error, Result, Size, bits, quote, say};
use crate::step::pass::Resources;
use crate::step::rows::{RowBuffer, RowSource, Rows, RowsMut, for_each_block};
use crate::store::codec::{Bytes, Nature, RowCodec, Sealed};
use bytesize::ByteSize;
use std::sync::{Arc, OnceLock};

const MAGIC: &[u8] = b"\x93NUMPY";

/// The bits of a 16-bit float's exponent, which are all set if it is infinite or not a number.
const HALF_EXPONENT: u64 = 0x7C00;

pub(crate) const BLOCKS: BlockForm = BlockForm {
    is_start: |head| head.starts_with(MAGIC),
    describe,
    create: |new| Ok(new.bare(Bytes, header(new.info.size))),
};

fn header(size: Size) -> Vec<u8> {
    let fields =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}", size.height, size.width);
    // NumPy starts the data at a multiple of 64 bytes.
    [MAGIC, &[1, 0, 118, 0], format!("{fields:117}\n").as_bytes()].concat()
}

fn describe(hints: &Hints<'_>) -> Result<Described> {
    let (fields, start) = Fields::read(hints.head)?;
    let is_fortran = fields.is_fortran()?;
    let (rows, columns) = fields.shape()?;
    let size = if is_fortran { Size::new(rows, columns) } else { Size::new(columns, rows) };
    let kind = fields.get("descr")?.strip_prefix('\'').and_then(|kind| kind.split('\'').next());
    let kind = kind.unwrap_or("a structure");
    let numbers = Numbers::new(kind, is_fortran).ok_or_else(|| {
        Error::data(format!(
            "its type is {}; a board needs booleans, integers or floats of up to 64 bits",
            quote(kind)
        ))
    })?;
    let container = Container::bare(size.check()?, Arc::new(numbers), start as u64);
    Ok(Described { container, header: None, is_transposed: is_fortran })
}

/// The Python dictionary in a header, with single quotes and no white space.
struct Fields(String);

impl Fields {
    /// Reads the dictionary, and returns it with the offset at which the header ends.
    fn read(bytes: &[u8]) -> Result<(Self, usize)> {
        let rest =
            bytes.strip_prefix(MAGIC).ok_or_else(|| Error::data("it does not begin as a .npy file does"))?;
        let (start, length) = match *rest {
            [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d])),
            [major @ (0 | 4..), minor, ..] => {
                return Err(Error::data(format!(
                    "it has .npy version {major}.{minor}; versions 1 to 3 can be read"
                )));
            }
            _ => (0, u32::MAX),
        };
        let end = start + length as usize;
        let text = bytes.get(start..end);
        let text =
            text.ok_or_else(|| Error::data("its header is cut short, or longer than the limit of 64 KiB"))?;
        Ok((Self(String::from_utf8_lossy(text).replace('"', "'").split_whitespace().collect()), end))
    }

    /// Returns the text from the start of a field's value on.
    fn get(&self, name: &str) -> Result<&str> {
        self.0.split_once(&format!("'{name}':")).map(|(_, value)| value).ok_or_else(|| unusable(name))
    }

    fn is_fortran(&self) -> Result<bool> {
        match self.get("fortran_order")? {
            order if order.starts_with("True") => Ok(true),
            order if order.starts_with("False") => Ok(false),
            _ => Err(unusable("fortran_order")),
        }
    }

    /// Returns the number of rows and of columns.
    fn shape(&self) -> Result<(u64, u64)> {
        let tuple = self.get("shape")?.strip_prefix('(').and_then(|shape| shape.split_once(')'));
        let (shape, _) = tuple.ok_or_else(|| unusable("shape"))?;
        let parse = |side: &str| side.trim_end_matches('L').parse().map_err(|_| unusable("shape"));
        match shape.split_terminator(',').map(parse).collect::<Result<Vec<u64>>>()?[..] {
            [0, _] | [_, 0] => Ok((0, 0)),
            // A batch of one board, or an image with one channel.
            [rows, columns]
            | [1, rows, columns]
            | [rows, columns, 1]
            | [1, 1, rows, columns]
            | [1, rows, columns, 1]
                if rows.min(columns) > 0 =>
            {
                Ok((rows, columns))
            }
            ref sides => Err(Error::data(format!(
                "its shape ({shape}) has {} dimensions, but a board has two",
                sides.len()
            ))),
        }
    }
}

fn unusable(field: &str) -> Error {
    Error::data(format!("its header has no usable `{field}`"))
}

/// Turns the stored rows of a Fortran array into the board's columns.
pub(crate) fn transpose(stored: &dyn RowSource, resources: Resources) -> Result<RowBuffer> {
    let size = Size::new(stored.size().height, stored.size().width);
    if size.packed_bytes().max(stored.size().width.saturating_mul(8)) > resources.memory {
        let needed = ByteSize(size.packed_bytes().max(stored.size().width.saturating_mul(8)));
        return Err(Error::out_of_memory(say![
            "an array in Fortran order is held whole, which needs {needed}, more than the " (ByteSize(resources.memory)) " allowed";
            "raise " Memory ", or save it in C order"
        ]));
    }
    let mut board = RowBuffer::uniform(size.width as usize, size.height as usize, false);
    for_each_block(stored, 0..size.width, resources.kernel, |first, columns| {
        for (x, column) in (first as usize..).zip(columns.iter()) {
            for (i, word) in column.iter().enumerate() {
                bits::ones(*word).for_each(|bit| board.flip(64 * i + bit, x..x + 1));
            }
        }
        Ok(())
    })?;
    Ok(board)
}

/// A codec that reads a number for each cell: 0 if it is dead, and otherwise any one other number.
struct Numbers {
    letter: char,
    bytes: usize,
    is_big_endian: bool,
    /// The bits of the first number other than 0 that was read.
    alive: OnceLock<u64>,
    is_fortran: bool,
}

impl Numbers {
    fn new(kind: &str, is_fortran: bool) -> Option<Self> {
        let (letter, bytes) = kind.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1)?;
        let letter = letter.chars().next()?;
        let bytes = bytes.parse().ok()?;
        let is_known = matches!((letter, bytes), ('b', 1) | ('i' | 'u', 1 | 2 | 4 | 8) | ('f', 2 | 4 | 8));
        is_known.then(|| Self {
            letter,
            bytes,
            is_big_endian: kind.starts_with('>'),
            alive: OnceLock::new(),
            is_fortran,
        })
    }

    /// Returns whether `value` stands for a live cell. The first number that is asked about does.
    fn is_alive(&self, value: u64) -> bool {
        let is_finite = match (self.letter, self.bytes) {
            ('f', 8) => f64::from_bits(value).is_finite(),
            ('f', 4) => f32::from_bits(value as u32).is_finite(),
            ('f', _) => value & HALF_EXPONENT != HALF_EXPONENT,
            _ => true,
        };
        is_finite && *self.alive.get_or_init(|| value) == value
    }

    /// Returns the error for a value at column `x` of the stored row `y`.
    fn stray(&self, value: u64, x: u64, y: u64) -> Error {
        let (row, column) = if self.is_fortran { (x, y) } else { (y, x) };
        let allowed = self
            .alive
            .get()
            .map_or("one other number".into(), |alive| format!("{}, as others are", self.show(*alive)));
        Error::data(format!(
            "the value at row {row}, column {column} is {}, but a cell must be 0 or {allowed}",
            self.show(value)
        ))
    }

    fn show(&self, value: u64) -> String {
        let unused = 64 - 8 * self.bytes;
        match (self.letter, self.bytes) {
            ('f', 8) => f64::from_bits(value).to_string(),
            ('f', 4) => f32::from_bits(value as u32).to_string(),
            ('f', _) => format!("the half-float {value:#06x}"),
            ('i', _) => ((value << unused) as i64 >> unused).to_string(),
            _ => value.to_string(),
        }
    }
}

impl RowCodec for Numbers {
    fn name(&self) -> &str {
        "npy"
    }

    fn nature(&self, _: Sealed) -> Nature {
        Nature::Plain
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        Some(width * self.bytes as u64)
    }

    fn encode(&self, _rows: Rows<'_>, _bytes: &mut Vec<u8>) -> Result<()> {
        Err(Error::refused("an array is written only as bytes"))
    }

    fn decode(&self, first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        if self.letter == 'b' {
            // A boolean is true unless it is 0. Pillow makes it 255.
            let ones: Vec<u8> = bytes.iter().map(|byte| u8::from(*byte != 0)).collect();
            return Bytes.decode(first_row, &ones, rows);
        }
        // Bytes that are 0 or 1 have a far faster codec.
        let height = rows.height();
        let is_packed = self.bytes == 1 && Bytes.decode(first_row, bytes, rows.part(0..height)).is_ok();
        if is_packed && (!bytes.contains(&1) || self.is_alive(1)) {
            return Ok(());
        }
        let negative_zero = if self.letter == 'f' { 1 << (8 * self.bytes - 1) } else { 0 };
        let length = rows.width() * self.bytes;
        rows.fill(false);
        for (y, (row, bytes)) in (first_row..).zip(rows.iter_mut().zip(bytes.chunks_exact(length))) {
            for (x, bytes) in bytes.chunks_exact(self.bytes).enumerate() {
                let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
                let value =
                    if self.is_big_endian { bytes.iter().fold(0, push) } else { bytes.iter().rfold(0, push) };
                if value & !negative_zero == 0 {
                    continue;
                } else if !self.is_alive(value) {
                    return Err(self.stray(value, x as u64, y));
                }
                row[x / 64] |= 1 << (x % 64);
            }
        }
        Ok(())
    }
}
