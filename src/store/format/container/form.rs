//! What the [table](crate::store::format::table) needs of each container, with the three that are rowlife's own.

use super::header::{Header, MAGIC, MadeBy};
use super::layout::Container;
use crate::base::{Error, Result, Size, say};
use crate::store::board::{BoardInfo, Notes, Shade};
use crate::store::codec::{Bits, Bytes, RowCodec};
use std::sync::Arc;

/// How a container is recognised, read and written.
pub(crate) struct BlockForm {
    /// A test of whether a file that starts with the given bytes is surely of this format.
    pub is_start: fn(&[u8]) -> bool,
    pub describe: fn(&Hints<'_>) -> Result<Described>,
    pub create: fn(Blueprint) -> Result<NewContainer>,
}

/// The start of a file, and what the user has said of it.
pub(crate) struct Hints<'a> {
    pub head: &'a [u8],
    pub size: Option<Size>,
    pub alive: Option<Shade>,
    pub codecs: &'a [Arc<dyn RowCodec>],
    pub notes: &'a Notes,
}

/// What the start of a container says.
pub(crate) struct Described {
    pub container: Container,
    pub header: Option<Header>,
    /// Whether the stored rows are the board's columns.
    pub is_transposed: bool,
}

/// What a new container is to hold.
pub(crate) struct Blueprint {
    pub info: BoardInfo,
    pub codec: Arc<dyn RowCodec>,
    pub made_by: Option<MadeBy>,
    /// The most rows in a block, which is a power of two.
    pub most_rows: u64,
}

/// A container that is yet to be written.
pub(crate) struct NewContainer {
    pub layout: Container,
    pub header: Vec<u8>,
}

pub(crate) const BOARD: BlockForm =
    BlockForm { is_start: |head| head.starts_with(MAGIC), describe: describe_board, create: create_board };
pub(crate) const RAW: BlockForm = BlockForm {
    is_start: |_| false,
    describe: |hints| hints.headerless(Bytes),
    create: |new| Ok(new.bare(Bytes, Vec::new())),
};
pub(crate) const BITS: BlockForm = BlockForm {
    is_start: |_| false,
    describe: |hints| hints.headerless(Bits),
    create: |new| Ok(new.bare(Bits, Vec::new())),
};

fn describe_board(hints: &Hints<'_>) -> Result<Described> {
    let header = Header::parse(hints.head)?;
    let container = header.container(hints.codecs)?;
    if header.half_advanced {
        return Err(Error::data(say![
            "it is half-advanced by a run with " InPlace ", whose checkpoint is not beside it";
            "bring back that run's files, and repeat it with " Resume
        ]));
    }
    Ok(Described { container, header: Some(header), is_transposed: false })
}

fn create_board(Blueprint { info, codec, made_by, most_rows }: Blueprint) -> Result<NewContainer> {
    let block_rows = Container::usual_block_rows(info.size, &*codec).min(most_rows);
    let header = Header { info, codec: codec.name().into(), block_rows, made_by, half_advanced: false };
    Ok(NewContainer { layout: header.container(&[codec])?, header: header.to_bytes()? })
}

impl Hints<'_> {
    fn headerless(&self, codec: impl RowCodec + 'static) -> Result<Described> {
        let no_size =
            || Error::usage(say!["its format has no header"; "give its width and height with " Size]);
        let container = Container::bare(self.size.ok_or_else(no_size)?, Arc::new(codec), 0);
        Ok(Described { container, header: None, is_transposed: false })
    }
}

impl Blueprint {
    /// Lays out a file that is `header`, and then rows of a fixed length with nothing between them.
    pub(super) fn bare(&self, codec: impl RowCodec + 'static, header: Vec<u8>) -> NewContainer {
        let bare = Container::bare(self.info.size, Arc::new(codec), header.len() as u64);
        NewContainer { layout: Container { block_rows: bare.block_rows.min(self.most_rows), ..bare }, header }
    }
}
