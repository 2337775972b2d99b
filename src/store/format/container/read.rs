//! Reading a container. One thread fetches its bytes, and the threads that want rows check and decode them.

use super::layout::{Container, Framing, PAIR, damaged, index_entry, name_rows};
use crate::base::{Error, Result, Size, Within, lock, overlap, say};
use crate::step::kernel::Kernel;
use crate::step::rows::{Loan, RowBuffer, RowReader, RowSource, RowsMut};
use crate::store::board::read_from;
use crate::store::codec::{Nature, Sealed};
use crate::store::format::stream::Stream;
use crate::store::storage::{Chunk, Fetching, InFile, Producer, ReadAhead, Storage};
use std::io::Read;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

/// The most bytes of blocks that are fetched together, which spreads the cost of mapping them.
const FETCH_BYTES: u64 = 4 << 20;

/// A container as a source of rows.
pub(crate) struct BlockSource {
    name: String,
    container: Container,
    storage: Storage,
    supply: BlockSupply,
}

enum BlockSupply {
    /// A file, and the offset at which its blocks end.
    File(Arc<InFile>, u64),
    /// The bytes after the header until they are taken, and the flag that ends a wait for them.
    Stream(Mutex<Option<Stream>>, Arc<AtomicBool>),
}

struct Block {
    rows: Range<u64>,
    chunk: Arc<Chunk>,
    bytes: Range<usize>,
    checked: OnceLock<Result<()>>,
    /// The block's rows, if it can only be decoded whole and is wanted in parts.
    decoded: OnceLock<Result<RowBuffer>>,
}

impl BlockSource {
    /// Takes the first `length` bytes of a file, and checks that they are as many as they should be.
    pub fn of_file(name: &str, container: Container, file: Arc<InFile>, length: u64) -> Result<Self> {
        let index = container.blocks() * PAIR;
        let end = match container.length() {
            Some(expected) if expected != length => return Err(wrong_length(&container, length, expected)),
            None if length < container.start + 2 * index => {
                return Err(Error::data(format!(
                    "it is cut short: {length} bytes cannot hold {} rows",
                    container.size.height
                )));
            }
            Some(_) => length,
            None => length - index,
        };
        Ok(Self::as_it_is(name, container, file, end))
    }

    /// Takes a file whose blocks end at `end`, unchecked.
    pub fn as_it_is(name: &str, container: Container, file: Arc<InFile>, end: u64) -> Self {
        let storage = file.storage.clone();
        Self { name: name.into(), container, storage, supply: BlockSupply::File(file, end) }
    }

    pub fn of_stream(
        name: &str,
        container: Container,
        stream: Stream,
        is_abandoned: Arc<AtomicBool>,
        storage: &Storage,
    ) -> Self {
        let supply = BlockSupply::Stream(Mutex::new(Some(stream)), is_abandoned);
        Self { name: name.into(), container, storage: storage.clone(), supply }
    }
}

fn wrong_length(container: &Container, length: u64, expected: u64) -> Error {
    let size = container.size;
    let mut fault = if length < expected { "it is cut short".into() } else { "it is too long".to_owned() };
    if let Some(first) = container
        .offset(container.block_rows)
        .filter(|_| length < expected && container.framing != Framing::Nothing)
    {
        let whole = length.saturating_sub(container.start) / (first - container.start);
        fault += &format!(", and {} are missing", name_rows(&(whole * container.block_rows..size.height)));
    }
    let error =
        Error::data(format!("{fault}: a board of {size} takes {expected} bytes, but it has {length}"));
    if container.start == 0 { error.followed_by(say!["; check " Size]) } else { error }
}

impl RowSource for BlockSource {
    fn size(&self) -> Size {
        self.container.size
    }

    fn block_rows(&self) -> u64 {
        self.container.block_rows
    }

    fn is_one_shot(&self) -> bool {
        matches!(self.supply, BlockSupply::Stream(..))
    }

    fn rows_present(&self) -> u64 {
        let Container { size, block_rows, start, .. } = self.container;
        match (&self.supply, self.container.length()) {
            (BlockSupply::File(_, end), Some(length)) if *end < length => {
                end.saturating_sub(start) / self.container.most_block_bytes() * block_rows
            }
            _ => size.height,
        }
    }

    fn open(&self, rows: Range<u64>) -> Result<Box<dyn RowReader + '_>> {
        let Storage { queue_bytes, meter, .. } = &self.storage;
        let fetcher = Fetcher { container: self.container.clone(), rows };
        let read_ahead = match &self.supply {
            BlockSupply::File(file, end) => {
                let file = file.clone();
                let end = *end;
                ReadAhead::start(*queue_bytes, meter, move |producer| {
                    fetcher.fetch_file(&file, end, producer)
                })
            }
            BlockSupply::Stream(stream, _) => {
                let stream = lock(stream).take().ok_or_else(|| Error::refused("a pipe cannot be read twice"));
                let stream = stream.within(&self.name)?;
                ReadAhead::start(*queue_bytes, meter, move |producer| fetcher.fetch_stream(stream, producer))
            }
        };
        Ok(Box::new(Decoder { blocks: self, read_ahead: read_ahead? }))
    }
}

/// The work of fetching the blocks that hold `rows`.
struct Fetcher {
    container: Container,
    rows: Range<u64>,
}

impl Fetcher {
    fn wanted(&self) -> Range<u64> {
        let block_rows = self.container.block_rows;
        if self.rows.is_empty() {
            0..0
        } else {
            self.rows.start / block_rows..self.rows.end.div_ceil(block_rows)
        }
    }

    fn deliver(
        &self,
        producer: &Producer<Block>,
        block: u64,
        chunk: Arc<Chunk>,
        bytes: Range<usize>,
    ) -> Result<()> {
        let rows = self.container.rows_of(block);
        let weight = self.container.most_block_bytes();
        producer.put(
            overlap(&rows, &self.rows),
            weight,
            Block { rows, chunk, bytes, checked: OnceLock::new(), decoded: OnceLock::new() },
        )
    }

    fn fetch_file(&self, file: &Arc<InFile>, end: u64, producer: &Producer<Block>) -> Result<()> {
        let wanted = self.wanted();
        let together =
            (FETCH_BYTES.min(file.storage.queue_bytes / 4) / self.container.most_block_bytes()).max(1);
        let is_plain = self.container.codec.nature(Sealed) != Nature::Unknown;
        let fetching = if is_plain { Fetching::MayMap } else { Fetching::Copy };
        let mut first = wanted.start;
        // Unmapping waits for mapping, so the chunks that nobody else wants any more are dropped here.
        let mut chunks = Vec::<Arc<Chunk>>::new();
        while first < wanted.end {
            chunks.retain(|chunk| Arc::strong_count(chunk) > 1);
            let offsets = self.offsets(file, end, first..wanted.end.min(first + together))?;
            let chunk = Arc::new(file.fetch(offsets[0]..offsets[offsets.len() - 1], fetching)?);
            chunks.push(chunk.clone());
            for pair in offsets.windows(2) {
                self.deliver(
                    producer,
                    first,
                    chunk.clone(),
                    (pair[0] - offsets[0]) as usize..(pair[1] - offsets[0]) as usize,
                )?;
                first += 1;
            }
        }
        Ok(())
    }

    /// Returns the offsets at which `blocks` start and the last one ends, as far as the first block that is at fault.
    fn offsets(&self, file: &InFile, end: u64, blocks: Range<u64>) -> Result<Vec<u64>> {
        let container = &self.container;
        let ends = blocks.start..=blocks.end;
        let fixed = |block: u64| container.offset(container.size.height.min(block * container.block_rows));
        let found: Vec<Option<u64>> = if container.length().is_some() {
            ends.map(|block| fixed(block).filter(|offset| *offset <= end)).collect()
        } else {
            let entries =
                file.read(end + PAIR * blocks.start..end + PAIR * container.blocks().min(blocks.end + 1))?;
            let mut entries =
                entries.chunks_exact(PAIR as usize).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
            let check = |block, entry: [u64; 2]| {
                (entry == index_entry(block, entry[0]) && entry[0] < end).then_some(entry[0])
            };
            ends.map(|block| entries.next().map_or(Some(end), |entry| check(block, entry))).collect()
        };
        let mut offsets: Vec<u64> = found.into_iter().map_while(|offset| offset).collect();
        let is_sane = |pair: &&[u64]| {
            (container.frame_bytes().max(1)..=container.most_block_bytes())
                .contains(&pair[1].saturating_sub(pair[0]))
        };
        offsets.truncate(1 + offsets.windows(2).take_while(is_sane).count());
        if offsets.len() < 2 {
            let cause = if container.length().is_some() {
                "the file ends before them"
            } else {
                "their place in the index is wrong, or the file is cut short"
            };
            return Err(damaged(&container.rows_of(blocks.start), cause));
        }
        Ok(offsets)
    }

    fn fetch_stream(&self, mut stream: Stream, producer: &Producer<Block>) -> Result<()> {
        let container = &self.container;
        let wanted = self.wanted();
        let mut at = container.start;
        let mut index = Vec::new();
        let mut take = |bytes: &mut Vec<u8>, count: u64| {
            bytes.reserve(count.min(FETCH_BYTES) as usize);
            stream.by_ref().take(count).read_to_end(bytes).map(|found| found as u64)
        };
        for block in 0..wanted.end {
            let rows = container.rows_of(block);
            let mut bytes = Vec::new();
            let mut length = container.offset(rows.end).map_or(PAIR, |end| end - at);
            if take(&mut bytes, length)? == PAIR && container.length().is_none() {
                length = bytemuck::pod_read_unaligned::<u64>(&bytes[..8]).saturating_add(PAIR);
                if length > container.most_block_bytes() {
                    return Err(damaged(&rows, "their length is impossible"));
                }
                take(&mut bytes, length - PAIR)?;
                index.push(index_entry(block, at));
            }
            at += bytes.len() as u64;
            // The end is checked before the last rows are given out, since nobody asks for more.
            let mut rest = Vec::new();
            if rows.end == container.size.height {
                at += take(&mut rest, index.len() as u64 * PAIR + FETCH_BYTES)?;
            }
            if (bytes.len() as u64) < length
                || rows.end == container.size.height && rest != bytemuck::cast_slice::<_, u8>(&index)
            {
                return Err(match container.length() {
                    Some(expected) if rest.len() as u64 == FETCH_BYTES => Error::data(format!(
                        "it is longer than the {expected} bytes that a board of {} takes",
                        container.size
                    )),
                    Some(expected) => wrong_length(container, at, expected),
                    None => damaged(&rows, "they are cut short, or the index after them is wrong"),
                });
            }
            if block >= wanted.start {
                self.deliver(producer, block, Arc::new(bytes.into()), 0..length as usize)?;
            }
        }
        Ok(())
    }
}

struct Decoder<'a> {
    blocks: &'a BlockSource,
    read_ahead: ReadAhead<Block>,
}

impl Drop for Decoder<'_> {
    /// Lets the thread that fetches from a stalled pipe end, since dropping `read_ahead` will wait for it.
    fn drop(&mut self) {
        if let BlockSupply::Stream(_, is_abandoned) = &self.blocks.supply {
            is_abandoned.store(true, Relaxed);
        }
    }
}

impl Decoder<'_> {
    /// Decodes whole rows of a block: all of them, or any if they have a fixed length.
    fn decode(&self, block: &Block, y: u64, rows: RowsMut<'_>) -> Result<()> {
        let container = &self.blocks.container;
        block.chunk.read(|chunk| {
            let framed = &chunk[block.bytes.clone()];
            block.checked.get_or_init(|| container.check(&block.rows, framed)).clone()?;
            let bytes = &framed[container.frame_bytes() as usize..];
            match container.codec.row_bytes(container.size.width) {
                Some(row) => container.codec.decode(
                    y,
                    &bytes[((y - block.rows.start) * row) as usize..][..rows.height() * row as usize],
                    rows,
                ),
                None => container.codec.decode(y, bytes, rows).within(name_rows(&block.rows)),
            }
        })
    }

    fn buffered(&self, block: &Block, rows: Range<u64>, kernel: Kernel) -> Result<RowBuffer> {
        let mut buffer = RowBuffer::default();
        let width = self.blocks.container.size.width as usize;
        buffer
            .fill(kernel, width, (rows.end - rows.start) as usize, |to| self.decode(block, rows.start, to))?;
        Ok(buffer)
    }
}

impl RowReader for Decoder<'_> {
    fn read(&self, x: u64, y: u64, rows: RowsMut<'_>) -> Result<()> {
        let container = &self.blocks.container;
        let read = |block: &Block, y: u64, rows: RowsMut<'_>| {
            let part = y..y + rows.height() as u64;
            if container.length().is_none() && part != block.rows {
                let whole =
                    block.decoded.get_or_init(|| self.buffered(block, block.rows.clone(), rows.kernel()));
                whole.as_ref().map_err(Error::clone)?.rows().read(x, y - block.rows.start, rows)
            } else if x == 0 && rows.width() as u64 == container.size.width {
                self.decode(block, y, rows)
            } else {
                self.buffered(block, part, rows.kernel())?.rows().read(x, 0, rows)
            }
        };
        read_from(&self.read_ahead, y, rows, read).within(&self.blocks.name)
    }

    fn lend(&self, rows: Range<u64>) -> Result<Option<Box<dyn Loan + '_>>> {
        let BlockSource { container, name, supply, .. } = self.blocks;
        // Only a file's bytes lie in memory as they do in the file, and so are aligned.
        if !container.is_packed() || !matches!(supply, BlockSupply::File(..)) {
            return Ok(None);
        }
        let (block, height) = self.read_ahead.take(rows.clone()).within(name)?;
        let check = || block.chunk.read(|chunk| container.check(&block.rows, &chunk[block.bytes.clone()]));
        block.checked.get_or_init(check).clone().within(name)?;
        let row_bytes = container.size.row_bytes();
        let start = block.bytes.start
            + (container.frame_bytes() + (rows.start - block.rows.start) * row_bytes) as usize;
        let bytes = start..start + (height * row_bytes) as usize;
        Ok(Some(Box::new(BlockLoan { name, chunk: block.chunk.clone(), bytes, height: height as usize })))
    }

    fn is_ready(&self, y: u64) -> bool {
        self.read_ahead.is_ready(y)
    }
}

struct BlockLoan<'a> {
    name: &'a str,
    chunk: Arc<Chunk>,
    bytes: Range<usize>,
    height: usize,
}

impl Loan for BlockLoan<'_> {
    fn height(&self) -> usize {
        self.height
    }

    fn look(&self, visit: &mut dyn FnMut(&[u64])) {
        // Strictly, a slice of a map that another process may change is undefined. It is harmless here, since no
        // index or length depends on these words, and `check` disowns whatever was made of them.
        self.chunk.look(|chunk| visit(bytemuck::cast_slice(&chunk[self.bytes.clone()])));
    }

    fn check(&self) -> Result<()> {
        self.chunk.check().within(self.name)
    }
}
