//! The first 4096 bytes of a `.board` file. `notes/board-format.md` specifies them.

use super::layout::{Container, Framing};
use crate::base::{Edges, Error, FURTHEST_ORIGIN, Result, checksum, is_default};
use crate::store::board::BoardInfo;
use crate::store::codec::{self, RowCodec};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(super) const MAGIC: &[u8; 8] = b"ROWLIFE\x1a";
const VERSION: u32 = 1;

/// The most bytes that a block of several rows may decode from, whatever a header asks for.
pub(super) const LARGEST_BLOCK: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    pub info: BoardInfo,
    pub codec: String,
    pub block_rows: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub made_by: Option<MadeBy>,
    /// Whether an in-place run has rows of two generations in the file.
    #[serde(default, skip_serializing_if = "is_default")]
    pub half_advanced: bool,
}

/// The run that made a board, so that the same run can see that it is done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MadeBy {
    /// A hash of everything that decides the run's results.
    #[serde(rename = "job")]
    pub run: String,
    /// The period at which the board was found to repeat.
    #[serde(default, skip_serializing_if = "is_default")]
    pub period: Option<u64>,
}

impl Header {
    pub const LENGTH: usize = 4096;

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let json = serde_json::to_vec(self).map_err(std::io::Error::from)?;
        let mut bytes =
            [MAGIC, &VERSION.to_le_bytes()[..], &(json.len() as u32).to_le_bytes(), &json].concat();
        if bytes.len() > Self::LENGTH - 8 {
            return Err(Error::usage(format!(
                "the codec's name is too long for the {} bytes of a board's header",
                Self::LENGTH
            )));
        }
        bytes.resize(Self::LENGTH - 8, 0);
        bytes.extend(checksum(&[], &bytes).to_le_bytes());
        Ok(bytes)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(Error::data(
                "it does not begin as a .board file does; it is damaged, or of another format",
            ));
        }
        let Some((body, sum)) = bytes.get(..Self::LENGTH).and_then(<[u8]>::split_last_chunk) else {
            return Err(Error::data(format!(
                "it is cut short: its header has {} of {} bytes",
                bytes.len(),
                Self::LENGTH
            )));
        };
        let [version, length]: [u32; 2] = bytemuck::pod_read_unaligned(&body[8..16]);
        if version != VERSION {
            return Err(Error::data(format!(
                "it has format version {version}, and this rowlife reads version {VERSION}; upgrade rowlife"
            )));
        }
        let json =
            body[16..].get(..length as usize).filter(|_| checksum(&[], body) == u64::from_le_bytes(*sum));
        let json = json.ok_or_else(|| Error::data("its header is damaged: the checksum does not match"))?;
        let header: Self = serde_json::from_slice(json)
            .map_err(|error| Error::data(format!("its header is malformed: {error}")))?;
        let BoardInfo { size, edges, origin, background, .. } = header.info;
        size.check()?;
        let is_bounded = edges != Edges::Grow;
        if size.is_empty() && (is_bounded || size.width != size.height)
            || is_bounded && background
            || !origin.is_within(FURTHEST_ORIGIN)
        {
            return Err(Error::data(
                "its header is malformed: the size, origin, background and edges cannot go together",
            ));
        }
        Ok(header)
    }

    /// Returns the layout of the blocks. A codec from outside this crate must be supplied.
    pub fn container(&self, supplied: &[Arc<dyn RowCodec>]) -> Result<Container> {
        let size = self.info.size;
        let block_rows = self.block_rows;
        let own = supplied.iter().find(|codec| codec.name() == self.codec).cloned();
        let codec = own.or_else(|| codec::named(&self.codec).ok()).ok_or_else(|| {
            Error::data(format!(
                "its cells are in the unknown codec `{}`, so only a program that supplies that can read them",
                self.codec
            ))
        })?;
        let bytes = codec.most_bytes(size.width, block_rows).max(size.row_bytes().saturating_mul(block_rows));
        if !block_rows.is_power_of_two() || block_rows > 1 && bytes > LARGEST_BLOCK || block_rows > 1 << 20 {
            return Err(Error::data(format!(
                "its header is malformed: a block cannot have {block_rows} rows"
            )));
        }
        Ok(Container {
            size,
            codec,
            block_rows,
            start: Self::LENGTH as u64,
            framing: Framing::Checksum { generation: self.info.generation },
        })
    }
}
