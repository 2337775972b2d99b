//! Files that are a header and then blocks of encoded rows: where each block lies, and how it is written.

use super::{BoardInfo, Format, Header, Kind, MadeBy, npy, pbm};
use crate::codec::{Bits, Bytes, RowCodec};
use crate::error::{Error, Result, Within};
use crate::meter::lock;
use crate::rows::{RowSink, Rows, Size, rows_within};
use crate::storage::{InFile, Storage, WriteBehind};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// A block is decoded or encoded within the second-level cache. Smaller ones cost more system calls.
const BLOCK_BYTES: u64 = 256 << 10;

/// Even a narrow board should have enough blocks to share among threads. The fault tests make thousands of
/// runs of several blocks each, so theirs are short.
const MOST_BLOCK_ROWS: u64 = if cfg!(test) { 64 } else { 4096 };

/// A block's length and checksum, and an entry of the index, are each two words.
pub(super) const PAIR: u64 = 16;

#[derive(Clone)]
pub(crate) struct Container {
    pub size: Size,
    pub codec: Arc<dyn RowCodec>,
    pub block_rows: u64,
    /// The length of the header.
    pub start: u64,
    /// In a `.board`, whose blocks have a length and a checksum, the generation that the checksums cover.
    pub generation: Option<u64>,
}

impl Container {
    pub fn usual_block_rows(size: Size, codec: &dyn RowCodec) -> u64 {
        rows_within(BLOCK_BYTES, codec.most_bytes(size.width, 1).max(size.row_bytes())).min(MOST_BLOCK_ROWS)
    }

    /// Rows of a fixed length, with nothing between them.
    pub(super) fn bare(size: Size, codec: Arc<dyn RowCodec>, start: u64) -> Self {
        Self { size, block_rows: Self::usual_block_rows(size, &*codec), codec, start, generation: None }
    }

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

    pub(super) fn blocks(&self) -> u64 {
        self.size.height.div_ceil(self.block_rows)
    }

    pub(super) fn rows_of(&self, block: u64) -> Range<u64> {
        block * self.block_rows..self.size.height.min((block + 1) * self.block_rows)
    }

    /// The bytes before each block's rows.
    pub(super) fn framing(&self) -> u64 {
        if self.generation.is_some() { PAIR } else { 0 }
    }

    pub(super) fn most_block_bytes(&self) -> u64 {
        self.codec.most_bytes(self.size.width, self.block_rows).saturating_add(self.framing())
    }

    /// Where the block that starts at row `y` lies, or the file's length if `y` is the height. With a
    /// codec whose blocks vary in length, only the index knows.
    pub fn offset(&self, y: u64) -> Option<u64> {
        let rows = self.codec.row_bytes(self.size.width)?.saturating_mul(y);
        Some(rows.saturating_add(self.start + y.div_ceil(self.block_rows) * self.framing()))
    }

    /// The file's length, if that is known before it is written.
    pub fn length(&self) -> Option<u64> {
        self.offset(self.size.height)
    }

    /// The entries of the blocks from row `y` on, and their offset within the index.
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

    /// The checksum of the block that starts at row `y`.
    pub(super) fn block_checksum(&self, y: u64, rows: &[u8]) -> u64 {
        checksum(&[y, self.generation.unwrap_or(0), rows.len() as u64], rows)
    }

    /// Appends the block that holds `rows`.
    pub fn encode(&self, y: u64, rows: Rows<'_>, mut bytes: Vec<u8>) -> Result<Vec<u8>> {
        let framing = self.framing() as usize;
        bytes.resize(framing, 0);
        self.codec.encode(rows, &mut bytes)?;
        let (frame, encoded) = bytes.split_at_mut(framing);
        let (length, height) = (encoded.len() as u64, rows.height() as u64);
        let fixed = self.codec.row_bytes(self.size.width).map(|row| row * height);
        if length > self.codec.most_bytes(self.size.width, height)
            || fixed.is_some_and(|fixed| fixed != length)
        {
            let name = self.codec.name();
            return Err(Error::data(format!(
                "the codec `{name}` made {length} bytes of {height} rows, which is not what it declares"
            )));
        }
        if framing > 0 {
            frame.copy_from_slice(bytemuck::bytes_of(&[length, self.block_checksum(y, encoded)]));
        }
        Ok(bytes)
    }
}

/// The CRC-64/NVME of some words and then some bytes.
pub(crate) fn checksum(words: &[u64], bytes: &[u8]) -> u64 {
    let mut crc = crc_fast::Digest::new(crc_fast::CrcAlgorithm::Crc64Nvme);
    crc.update(bytemuck::cast_slice(words));
    crc.update(bytes);
    crc.finalize()
}

pub(super) fn index_entry(block: u64, offset: u64) -> [u64; 2] {
    [offset, checksum(&[block, offset], &[])]
}

/// Writes a container.
pub(crate) struct BlockSink {
    container: Container,
    out: WriteBehind,
    /// Where the next block goes, and where the earlier ones went if the file needs an index.
    offsets: Mutex<(u64, Vec<u64>)>,
}

impl BlockSink {
    pub fn start(container: Container, header: Vec<u8>, out: WriteBehind) -> Result<Self> {
        out.append(header)?;
        Ok(Self { offsets: Mutex::new((container.start, Vec::new())), container, out })
    }

    /// Continues a file that is whole above row `y`.
    pub fn resume(container: Container, storage: &Storage, path: &Path, y: u64) -> Result<Self> {
        let file = InFile::open_unmetered(path)?;
        let (mut end, mut index) = (container.offset(y).unwrap_or(container.start), Vec::new());
        if container.length().is_none() {
            while (index.len() as u64) < y.div_ceil(container.block_rows) && end <= file.length {
                index.push(end);
                let length: u64 =
                    bytemuck::pod_read_unaligned(&file.read(end..end + 8).cannot("read", path)?);
                end = length.saturating_add(end + PAIR);
            }
        }
        if end > file.length {
            return Err(Error::data(format!(
                "{} has lost rows since its checkpoint; start again with --force",
                path.display()
            )));
        }
        Ok(Self {
            container,
            out: WriteBehind::file(storage, path, end, false)?,
            offsets: Mutex::new((end, index)),
        })
    }

    pub fn sync(&self) -> Result<()> {
        self.out.sync()
    }

    /// Ends some blocks that are only part of a file. It returns their length, and the offsets that they
    /// would have if they came first.
    #[cfg(feature = "mpi")]
    pub fn end_part(&self) -> Result<(u64, Vec<u64>)> {
        let (end, offsets) = std::mem::take(&mut *lock(&self.offsets));
        self.out.end().map(|()| (end - self.container.start, offsets))
    }

    /// Writes the index and whatever is still queued, but does not sync.
    pub fn end(&self) -> Result<()> {
        let offsets = std::mem::take(&mut lock(&self.offsets).1);
        self.out.append(self.container.index(0, offsets).1)?;
        self.out.end()
    }
}

impl RowSink for BlockSink {
    fn block_rows(&self) -> u64 {
        self.container.block_rows
    }

    fn encode(&self, y: u64, rows: Rows<'_>) -> Result<Vec<u8>> {
        self.container.encode(y, rows, self.out.buffer())
    }

    fn append(&self, bytes: Vec<u8>) -> Result<()> {
        let (next, index) = &mut *lock(&self.offsets);
        index.extend(self.container.length().is_none().then_some(*next));
        *next += bytes.len() as u64;
        self.out.append(bytes)
    }

    fn has_room(&self) -> bool {
        self.out.has_room()
    }
}
