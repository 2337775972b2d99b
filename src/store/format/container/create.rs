//! The layout and the header of a new file.

use super::header::{Header, MadeBy};
use super::layout::{Container, MOST_BLOCK_ROWS};
use super::{npy, pbm};
use crate::base::error::{Error, Result};
use crate::store::board::BoardInfo;
use crate::store::codec::{Bits, Bytes, RowCodec};
use crate::store::format::{Encoding, Kind};
use std::sync::Arc;

/// A container that is yet to be written.
pub(crate) struct NewContainer {
    pub layout: Container,
    pub header: Vec<u8>,
}

impl Encoding {
    /// # Errors
    /// If the format is text, or cannot hold the board.
    pub fn container(&self, info: BoardInfo, made_by: Option<MadeBy>) -> Result<NewContainer> {
        self.container_with_blocks(info, made_by, MOST_BLOCK_ROWS)
    }

    /// The same, with blocks of at most `most_rows`, which is a power of two.
    pub fn container_with_blocks(
        &self,
        info: BoardInfo,
        made_by: Option<MadeBy>,
        most_rows: u64,
    ) -> Result<NewContainer> {
        let (codec, header): (Arc<dyn RowCodec>, _) = match self.format.kind {
            Kind::Board => {
                let block_rows = Container::usual_block_rows(info.size, &*self.codec).min(most_rows);
                let header = Header {
                    info,
                    codec: self.codec.name().into(),
                    block_rows,
                    made_by,
                    half_advanced: false,
                };
                let layout = header.container(std::slice::from_ref(&self.codec))?;
                return Ok(NewContainer { layout, header: header.to_bytes()? });
            }
            Kind::Raw => (Arc::new(Bytes), Vec::new()),
            Kind::Bits => (Arc::new(Bits), Vec::new()),
            Kind::Npy => (Arc::new(Bytes), npy::header(info.size)),
            Kind::Pbm => (Arc::new(pbm::HighBitFirst), pbm::header(info.size)?),
            _ => return Err(Error::usage(format!("a .{} file cannot be written in blocks", self.format))),
        };
        let bare = Container::bare(info.size, codec, header.len() as u64);
        Ok(NewContainer { layout: Container { block_rows: bare.block_rows.min(most_rows), ..bare }, header })
    }
}
