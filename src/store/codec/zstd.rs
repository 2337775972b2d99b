//! Packed rows, compressed.

use super::plain::Bits;
use super::row_codec::RowCodec;
use crate::base::{Error, Result};
use crate::step::rows::{Rows, RowsMut};
use zstd::zstd_safe::CParameter;

/// The codec that compresses. Each block is the bytes of [`Bits`] in one Zstandard frame, or those bytes themselves
/// if the frame would be no shorter.
#[derive(Clone, Copy, Debug, Default)]
pub struct Zstd;

impl RowCodec for Zstd {
    fn name(&self) -> &str {
        "zstd"
    }

    fn row_bytes(&self, _width: u64) -> Option<u64> {
        None
    }

    fn most_bytes(&self, width: u64, height: u64) -> u64 {
        Bits.most_bytes(width, height)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        let mut plain = Vec::new();
        Bits.encode(rows, &mut plain)?;
        let mut compressor = zstd::bulk::Compressor::new(1)?;
        // In ash, short matches cost more than the bytes that they replace.
        compressor.set_parameter(CParameter::MinMatch(7))?;
        let frame = compressor.compress(&plain)?;
        bytes.extend_from_slice(if frame.len() < plain.len() { &frame } else { &plain });
        Ok(())
    }

    fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()> {
        let length = self.most_bytes(rows.width() as u64, rows.height() as u64) as usize;
        if bytes.len() == length {
            return Bits.decode(first_row, bytes, rows);
        }
        // Given its whole output at once, the decoder allocates no window, whatever the frame asks for.
        let mut plain = Vec::with_capacity(length);
        let result = zstd::bulk::Decompressor::new()?.decompress_to_buffer(bytes, &mut plain);
        result.map_err(|error| Error::data(format!("they cannot be decompressed: {error}")))?;
        Bits.decode(first_row, &plain, rows)
    }
}
