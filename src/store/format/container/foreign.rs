//! A `.board` whose codec this program lacks. Its cells cannot be read, but its blocks can be found and checked.

use super::header::{Header, LARGEST_BLOCK};
use super::layout::{PAIR, index_entry};
use crate::base::{Error, Result};
use crate::step::rows::{Rows, RowsMut};
use crate::store::codec::{self, RowCodec};
use crate::store::storage::InFile;
use std::sync::Arc;

/// A stand-in for a codec that this program lacks. It knows only the lengths of blocks.
pub(crate) struct ForeignCodec {
    pub header: Header,
    row_bytes: Option<u64>,
}

impl ForeignCodec {
    /// Returns the stand-in for a file's codec, if the file is a `.board` whose codec is neither built in nor
    /// supplied.
    pub fn of(file: &InFile, supplied: &[Arc<dyn RowCodec>]) -> Result<Option<Self>> {
        let head = file.read(0..file.length.min(Header::LENGTH as u64))?;
        let Ok(header) = Header::parse(&head) else { return Ok(None) };
        if codec::named(&header.codec).is_ok() || supplied.iter().any(|codec| codec.name() == header.codec) {
            return Ok(None);
        }
        Ok(Some(Self { row_bytes: row_bytes(file, &header)?, header }))
    }
}

/// Returns the length of every row, unless the file ends with an index, which only blocks of varying length need.
fn row_bytes(file: &InFile, header: &Header) -> Result<Option<u64>> {
    let start = Header::LENGTH as u64;
    let height = header.info.size.height;
    let block_rows = header.block_rows.clamp(1, height.max(1));
    let blocks = height.div_ceil(block_rows);
    let pair_at = |offset| {
        file.read(offset..offset + PAIR).map(|bytes| bytemuck::pod_read_unaligned::<[u64; 2]>(&bytes))
    };
    if blocks == 0 || file.length < start + PAIR {
        return Ok(None);
    }
    // One end of the index may be damaged.
    for block in [0, blocks - 1] {
        let entry = pair_at(file.length.saturating_sub((blocks - block) * PAIR))?;
        if entry == index_entry(block, entry[0]) {
            return Ok(None);
        }
    }
    // Damage may have changed the file's length or that of its first block, but seldom both.
    let all_rows = (file.length - start).saturating_sub(blocks * PAIR);
    let lengths = [(all_rows, height), (pair_at(start)?[0], block_rows)];
    let is_whole_rows =
        |&(bytes, rows): &(u64, u64)| bytes.is_multiple_of(rows) && (1..file.length).contains(&bytes);
    Ok(lengths.into_iter().find(is_whole_rows).map(|(bytes, rows)| bytes / rows))
}

impl RowCodec for ForeignCodec {
    fn name(&self) -> &str {
        &self.header.codec
    }

    fn row_bytes(&self, _width: u64) -> Option<u64> {
        self.row_bytes
    }

    fn most_bytes(&self, width: u64, height: u64) -> u64 {
        match self.row_bytes {
            Some(row) => row.saturating_mul(height),
            None if height > 1 => LARGEST_BLOCK,
            None => LARGEST_BLOCK.max(16 * width),
        }
    }

    fn encode(&self, _rows: Rows<'_>, _bytes: &mut Vec<u8>) -> Result<()> {
        Err(Error::refused(format!("the codec `{}` is not here to write with", self.name())))
    }

    /// Does nothing. The block's checksum has matched by now, and nobody will look at the rows.
    fn decode(&self, _first_row: u64, _bytes: &[u8], _rows: RowsMut<'_>) -> Result<()> {
        Ok(())
    }
}
