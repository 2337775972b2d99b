//! Codecs such as a user might write.

use rowlife::codec::{self, RowCodec};
use rowlife::{Error, Result, Rows, RowsMut};

/// A codec from outside the crate, whose blocks vary in length: each row lists its live columns.
pub struct Columns;

impl RowCodec for Columns {
    fn name(&self) -> &str {
        "columns"
    }

    fn row_bytes(&self, _width: u64) -> Option<u64> {
        None
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        for row in rows.iter() {
            bytes.extend(
                (0..rows.width()).filter(|x| row[x / 64] >> (x % 64) & 1 == 1).map(|x| x as u8).chain([255]),
            );
        }
        Ok(())
    }

    fn decode(&self, _first_row: u64, bytes: &[u8], mut rows: RowsMut<'_>) -> Result<()> {
        let mut lists = bytes.split(|byte| *byte == 255);
        for row in rows.iter_mut() {
            row.fill(0);
            lists
                .next()
                .ok_or_else(|| Error::data("a row is missing"))?
                .iter()
                .for_each(|x| row[usize::from(x / 64)] |= 1 << (x % 64));
        }
        Ok(())
    }
}

/// A codec from outside the crate, whose rows have a fixed length.
pub struct Renamed;

impl RowCodec for Renamed {
    fn name(&self) -> &str {
        "renamed"
    }

    fn row_bytes(&self, width: u64) -> Option<u64> {
        codec::Bytes.row_bytes(width)
    }

    fn encode(&self, rows: Rows<'_>, bytes: &mut Vec<u8>) -> Result<()> {
        codec::Bytes.encode(rows, bytes)
    }

    fn decode(&self, first_row: u64, bytes: &[u8], rows: RowsMut<'_>) -> Result<()> {
        codec::Bytes.decode(first_row, bytes, rows)
    }
}
