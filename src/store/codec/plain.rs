//! The two codecs whose rows have a fixed length.

use super::row_codec::{Nature, RowCodec, Sealed};
use crate::base::{Error, Result, bits};
use crate::step::rows::{Rows, RowsMut};

/// The codec with one bit for each cell, lowest bit first, and each row padded to whole bytes by zeros.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits;

impl RowCodec for Bits {
    fn name(&self) -> &str {
        "bits"
    }

    fn nature(&self, _: Sealed) -> Nature {
        Nature::Packed
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        Some(width.div_ceil(8))
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let length = rows.width().div_ceil(8);
        bytes.reserve(length * rows.height());
        rows.iter().for_each(|row| bytes.extend_from_slice(&bytemuck::cast_slice(row)[..length]));
        Ok(())
    }

    fn decode(&self, first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        let width = rows.width();
        let length = rows.width().div_ceil(8);
        check_length(bytes, length * rows.height())?;
        for (y, (row, bytes)) in (first_row..).zip(rows.iter_mut().zip(bytes.chunks_exact(length))) {
            let last = row.len() - 1;
            row[last] = 0;
            bytemuck::cast_slice_mut(row)[..length].copy_from_slice(bytes);
            if row[last] & !bits::tail_mask(width) != 0 {
                let cause = "has a bit set past its last column; the width or the bit order may be wrong";
                return Err(Error::data(format!("row {y} {cause}")));
            }
        }
        Ok(())
    }
}

/// The codec with one byte for each cell, 0 or 1.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bytes;

impl RowCodec for Bytes {
    fn name(&self) -> &str {
        "bytes"
    }

    fn nature(&self, _: Sealed) -> Nature {
        Nature::Plain
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        Some(width)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let start = bytes.len();
        bytes.resize(start + rows.width() * rows.height(), 0);
        rows.copy_to_bytes(&mut bytes[start..]);
        Ok(())
    }

    fn decode(&self, first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        check_length(bytes, rows.width() * rows.height())?;
        rows.copy_from_bytes(first_row, bytes)
    }
}

fn check_length(bytes: &[u8], expected: usize) -> Result<()> {
    if bytes.len() == expected {
        return Ok(());
    }
    Err(Error::data(format!("these rows take {expected} bytes, not {}", bytes.len())))
}
