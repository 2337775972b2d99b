//! The layout and the header of a new file.

use super::header::{Header, MadeBy};
use super::layout::{Container, MOST_BLOCK_ROWS};
use super::{npy, pbm};
use crate::board::BoardInfo;
use crate::codec::{Bits, Bytes, RowCodec};
use crate::error::Result;
use crate::format::{Format, Kind};
use std::sync::Arc;

impl Container {
    /// The layout and the header of a new file, if its format is a container. `codec` is for a `.board`.
    pub fn create(
        format: Format,
        info: BoardInfo,
        codec: &Arc<dyn RowCodec>,
        made_by: Option<MadeBy>,
    ) -> Result<Option<(Self, Vec<u8>)>> {
        Self::create_with_blocks(format, info, codec, made_by, MOST_BLOCK_ROWS)
    }

    /// The same, with blocks of at most `most_rows`, which is a power of two.
    pub fn create_with_blocks(
        format: Format,
        info: BoardInfo,
        codec: &Arc<dyn RowCodec>,
        made_by: Option<MadeBy>,
        most_rows: u64,
    ) -> Result<Option<(Self, Vec<u8>)>> {
        let (codec, header): (Arc<dyn RowCodec>, _) = match format.kind {
            Kind::Board => {
                let block_rows = Self::usual_block_rows(info.size, &**codec).min(most_rows);
                let header =
                    Header { info, codec: codec.name().into(), block_rows, made_by, half_advanced: false };
                return Ok(Some((header.container(std::slice::from_ref(codec))?, header.to_bytes()?)));
            }
            Kind::Raw => (Arc::new(Bytes), Vec::new()),
            Kind::Bits => (Arc::new(Bits), Vec::new()),
            Kind::Npy => (Arc::new(Bytes), npy::header(info.size)),
            Kind::Pbm => (Arc::new(pbm::HighBitFirst), pbm::header(info.size)?),
            _ => return Ok(None),
        };
        let bare = Self::bare(info.size, codec, header.len() as u64);
        Ok(Some((Self { block_rows: bare.block_rows.min(most_rows), ..bare }, header)))
    }
}
