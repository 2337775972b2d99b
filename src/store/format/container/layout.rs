//! Files that are a header and then blocks of encoded rows: where each block lies, and what it holds.

use crate::base::{Error, Remainder, Result, Size, checksum, rows_within};
use crate::step::rows::Rows;
use crate::store::codec::{Nature, RowCodec, Sealed};
use std::ops::Range;
use std::sync::Arc;

/// The usual size of a block, which is decoded or encoded within the second-level cache. Smaller ones cost more
/// system calls.
const BLOCK_BYTES: u64 = 256 << 10;

/// The most rows in a block, so that even a narrow board has enough blocks to share among threads. The fault tests
/// make thousands of runs of several blocks each, so theirs are short.
pub(crate) const MOST_BLOCK_ROWS: u64 = if cfg!(test) { 64 } else { 4096 };

/// The bytes in two words, which is the size of a block's frame and of an entry in the index.
pub(super) const PAIR: u64 = 16;

#[derive(Clone)]
pub(crate) struct Container {
    pub size: Size,
    pub codec: Arc<dyn RowCodec>,
    pub block_rows: u64,
    /// The length of the header.
    pub start: u64,
    pub framing: Framing,
}

/// What comes before each block's rows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Framing {
    Nothing,
    /// The rows' length, and a checksum that also covers their place and this generation.
    Checksum {
        generation: u64,
    },
}

impl Container {
    pub fn usual_block_rows(size: Size, codec: &dyn RowCodec) -> u64 {
        rows_within(BLOCK_BYTES, codec.most_bytes(size.width, 1).max(size.row_bytes())).min(MOST_BLOCK_ROWS)
    }

    /// Lays out rows of a fixed length, with nothing between them.
    pub fn bare(size: Size, codec: Arc<dyn RowCodec>, start: u64) -> Self {
        Self {
            size,
            block_rows: Self::usual_block_rows(size, &*codec),
            codec,
            start,
            framing: Framing::Nothing,
        }
    }

    pub(super) fn blocks(&self) -> u64 {
        self.size.height.div_ceil(self.block_rows)
    }

    pub(super) fn rows_of(&self, block: u64) -> Range<u64> {
        block * self.block_rows..self.size.height.min((block + 1) * self.block_rows)
    }

    /// Returns the bytes before each block's rows.
    pub(super) fn frame_bytes(&self) -> u64 {
        if self.framing == Framing::Nothing { 0 } else { PAIR }
    }

    pub(super) fn most_block_bytes(&self) -> u64 {
        self.codec.most_bytes(self.size.width, self.block_rows).saturating_add(self.frame_bytes())
    }

    /// Returns where the block that starts at row `y` lies, or the file's length if `y` is the height. With a
    /// codec whose blocks vary in length, only the index knows.
    pub fn offset(&self, y: u64) -> Option<u64> {
        let rows = self.codec.row_bytes(self.size.width)?.saturating_mul(y);
        Some(rows.saturating_add(self.start + y.div_ceil(self.block_rows) * self.frame_bytes()))
    }

    /// Returns the file's length, if that is known before it is written.
    pub fn length(&self) -> Option<u64> {
        self.offset(self.size.height)
    }

    /// Returns the entries of the blocks from row `y` on, and their offset within the index.
    pub fn index(&self, y: u64, offsets: impl IntoIterator<Item = u64>) -> (u64, Vec<u8>) {
        let first = y.div_ceil(self.block_rows);
        (
            first * PAIR,
            (first..)
                .zip(offsets)
                .flat_map(|(block, offset)| index_entry(block, offset))
                .flat_map(u64::to_le_bytes)
                .collect(),
        )
    }

    /// Returns the length and the checksum of the block that starts at row `y`, if blocks have them.
    pub(super) fn frame(&self, y: u64, rows: &[u8]) -> Option<[u64; 2]> {
        let Framing::Checksum { generation } = self.framing else { return None };
        let length = rows.len() as u64;
        Some([length, checksum(&[y, generation, length], rows)])
    }

    /// Checks the block that holds `rows` against its checksum, if it has one.
    pub(super) fn check(&self, rows: &Range<u64>, block: &[u8]) -> Result<()> {
        let (frame, bytes) = block.split_at(self.frame_bytes() as usize);
        match self.frame(rows.start, bytes) {
            Some(sound) if frame != bytemuck::bytes_of(&sound) => {
                Err(damaged(rows, "their checksum does not match"))
            }
            _ => Ok(()),
        }
    }

    /// Returns whether a block's bytes, after its frame, can be used as its rows.
    pub(super) fn is_packed(&self) -> bool {
        self.codec.nature(Sealed) == Nature::Packed
            && self.size.width.is_multiple_of(64)
            && self.start.is_multiple_of(8)
    }

    /// Fills in the frame of a packed block, given the remainder of its rows.
    pub(super) fn frame_packed(&self, y: u64, block: &mut [u8], remainder: Remainder) {
        let Framing::Checksum { generation } = self.framing else { return };
        let length = block.len() as u64 - PAIR;
        let sum = remainder.checksum_after(&[y, generation, length], length.into());
        block[..PAIR as usize].copy_from_slice(bytemuck::bytes_of(&[length, sum]));
    }

    /// Returns the block that holds `rows`, in a buffer that may have room for it.
    pub fn encode(&self, y: u64, rows: Rows<'_>, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let frame_bytes = self.frame_bytes() as usize;
        bytes.clear();
        bytes.resize(frame_bytes, 0);
        self.codec.encode(rows, &mut bytes)?;
        let (frame, encoded) = bytes.split_at_mut(frame_bytes);
        let length = encoded.len() as u64;
        let height = rows.height() as u64;
        let fixed = self.codec.row_bytes(self.size.width).map(|row| row * height);
        if length > self.codec.most_bytes(self.size.width, height)
            || fixed.is_some_and(|fixed| fixed != length)
        {
            let name = self.codec.name();
            return Err(Error::data(format!(
                "the codec `{name}` made {length} bytes of {height} rows, which is not what it declares"
            )));
        }
        if let Some(words) = self.frame(y, encoded) {
            frame.copy_from_slice(bytemuck::bytes_of(&words));
        }
        Ok(bytes)
    }
}

pub(super) fn index_entry(block: u64, offset: u64) -> [u64; 2] {
    [offset, checksum(&[block, offset], &[])]
}

pub(crate) fn name_rows(rows: &Range<u64>) -> String {
    format!("rows {} to {}", rows.start, rows.end - 1)
}

pub(super) fn damaged(rows: &Range<u64>, cause: &str) -> Error {
    Error::data(format!("{} are damaged: {cause}", name_rows(rows)))
}
