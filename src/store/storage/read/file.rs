//! Reading a file at an offset, by any of the methods.
#![allow(unsafe_code)]

use super::mapped::Guarded;
use super::sigbus::Handler;
use crate::base::{Error, Result, Within, extend_checksum, lock, say};
use crate::store::storage::write::WriteBehind;
use crate::store::storage::{IoMethod, Stamp, Storage, explain_direct, system};
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

/// The distance behind the reader at which pages are dropped from the cache, where nothing maps them any longer.
const FORGET_LAG: u64 = 64 << 20;

/// How a file's bytes may be brought into memory.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetching {
    /// A memory map may be used, whose bytes can change while they are looked at.
    MayMap,
    Copy,
}

/// A regular file that is open for reading.
pub(crate) struct InFile {
    pub storage: Storage,
    /// The length that the file had when it was opened.
    pub length: u64,
    /// The time of the file's last change before it was opened, unless it is one that this run writes.
    modified: Option<SystemTime>,
    file: File,
    direct: Option<File>,
    /// The handler of SIGBUS, which is installed when the file is first mapped.
    handler: OnceLock<Handler>,
    /// Buffers that chunks have given back, which saves faulting fresh memory in for each.
    spare: Mutex<Vec<Vec<u8>>>,
}

impl InFile {
    pub fn open(storage: &Storage, path: &Path) -> Result<Arc<Self>> {
        let file = File::open(path);
        storage.confirm(path)?;
        let file = file.cannot("read", path)?;
        let direct = (storage.method == IoMethod::Direct)
            .then(|| system::open_direct(path, File::options().read(true)));
        let direct = direct.transpose().map_err(explain_direct).cannot("read", path)?;
        let mut file = Self::new(storage, file, direct)?;
        if storage.own.has(path) {
            file.modified = None;
        }
        Ok(Arc::new(file))
    }

    /// Opens a file for a short look, which no run accounts for.
    pub fn open_unmetered(path: &Path) -> Result<Arc<Self>> {
        Self::open(&Storage { uncached_from: u64::MAX, ..Storage::default() }, path)
    }

    /// Takes a file that has no name, and so cannot be opened again for direct I/O.
    pub fn unnamed(storage: &Storage, file: File) -> Result<Arc<Self>> {
        let mut file = Self::new(storage, file, None)?;
        file.modified = None;
        Ok(Arc::new(file))
    }

    fn new(storage: &Storage, file: File, direct: Option<File>) -> Result<Self> {
        system::will_read_in_order(&file);
        let Stamp(length, modified) = Stamp::from(&file.metadata()?);
        Ok(Self {
            storage: storage.clone(),
            length,
            modified: Some(modified),
            file,
            direct,
            handler: OnceLock::new(),
            spare: Mutex::default(),
        })
    }

    /// Fails if the file has changed since it was opened. A write changes a file's time before it changes its bytes.
    fn check_unchanged(&self) -> Result<()> {
        let Stamp(length, last_change) = Stamp::from(&self.file.metadata()?);
        if length < self.length {
            return Err(shrank());
        }
        if self.modified.is_some_and(|modified| modified != last_change) {
            return Err(Error::data("the file was changed while it was being read"));
        }
        Ok(())
    }

    /// Reads at least `needed` bytes. Direct I/O asks for more than that at the end of a file.
    fn fill(&self, file: &File, offset: u64, buffer: &mut [u8], needed: usize) -> Result<()> {
        let mut done = 0;
        while done < needed {
            match self.storage.disk.read_at(file, offset + done as u64, &mut buffer[done..]) {
                Ok(0) => return Err(shrank()),
                Ok(count) => done += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(explain_direct(error).into()),
            }
        }
        self.check_unchanged()
    }

    /// Returns a few bytes, such as a header or part of an index.
    pub fn read(&self, bytes: Range<u64>) -> Result<Vec<u8>> {
        let mut buffer = vec![0; (bytes.end - bytes.start) as usize];
        self.fill(&self.file, bytes.start, &mut buffer, (bytes.end - bytes.start) as usize)?;
        self.storage.note_read(buffer.len() as u64);
        Ok(buffer)
    }

    /// Brings a large run of bytes into memory.
    pub fn fetch(self: &Arc<Self>, bytes: Range<u64>, fetching: Fetching) -> Result<Chunk> {
        let length = (bytes.end - bytes.start) as usize;
        let memory = if self.storage.method == IoMethod::Mmap && fetching == Fetching::MayMap {
            self.handler.get_or_init(Guarded::install_handler);
            // SAFETY: the file may be changed meanwhile. The caller only copies and sums its bytes, `Guarded`
            // survives their loss, and `Chunk::check` disowns what was made of them.
            let map = unsafe { memmap2::MmapOptions::new().offset(bytes.start).len(length).map(&self.file) };
            let map = map
                .within("it cannot be mapped")
                .map_err(|error| error.followed_by(say!["; set " Io " to read"]))?;
            system::populate(&map);
            Memory::Mapped(Guarded::new(map))
        } else {
            let unit =
                if self.direct.is_some() { system::direct_alignment() as usize } else { size_of::<u64>() };
            let lead = bytes.start as usize % unit;
            let padded = (lead + length).next_multiple_of(unit);
            let mut buffer = lock(&self.spare).pop().unwrap_or_default();
            buffer.resize(buffer.len().max(padded + unit), 0);
            let skip = buffer.as_ptr().align_offset(unit);
            let file = self.direct.as_ref().unwrap_or(&self.file);
            self.fill(file, bytes.start - lead as u64, &mut buffer[skip..][..padded], lead + length)?;
            Memory::Owned(buffer, skip + lead..skip + lead + length)
        };
        self.forget_behind(&bytes);
        self.storage.note_read(length as u64);
        Ok(Chunk { memory, file: Some(self.clone()) })
    }

    fn forget_behind(&self, bytes: &Range<u64>) {
        // In large steps that overlap, since the system keeps a large page that is only partly named.
        const STEP: u64 = 16 << 20;
        if self.length >= self.storage.uncached_from && bytes.start / STEP != bytes.end / STEP {
            let behind = |offset: u64| (offset / STEP * STEP).saturating_sub(FORGET_LAG);
            system::forget(&self.file, behind(bytes.start)..behind(bytes.end));
        }
    }

    /// Appends the first `length` bytes to `out`, and syncs that.
    pub fn copy(&self, length: u64, out: &WriteBehind) -> Result<()> {
        self.pieces(length).try_for_each(|piece| out.append(piece?))?;
        out.sync()
    }

    /// Returns the checksum of the first `length` bytes.
    pub fn checksum(&self, length: u64) -> Result<u64> {
        self.pieces(length).try_fold(0, |sum, piece| Ok(extend_checksum(sum, &piece?)))
    }

    fn pieces(&self, length: u64) -> impl Iterator<Item = Result<Vec<u8>>> {
        const STEP: u64 = 1 << 20;
        (0..length).step_by(STEP as usize).map(move |at| self.read(at..length.min(at + STEP)))
    }

    /// Returns the whole file, from its start.
    pub fn stream(self: &Arc<Self>) -> impl Read + Send + use<> {
        FileStream { file: self.clone(), offset: 0 }
    }
}

impl Drop for InFile {
    fn drop(&mut self) {
        if self.length >= self.storage.uncached_from {
            system::forget(&self.file, 0..self.length);
        }
    }
}

fn shrank() -> Error {
    Error::data("the file shrank while it was being read")
}

struct FileStream {
    file: Arc<InFile>,
    offset: u64,
}

impl Read for FileStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = buffer.len().min((self.file.length - self.offset) as usize);
        self.file
            .fill(&self.file.file, self.offset, &mut buffer[..count], count)
            .map_err(io::Error::other)?;
        self.file.forget_behind(&(self.offset..self.offset + count as u64));
        self.offset += count as u64;
        self.file.storage.note_read(count as u64);
        Ok(count)
    }
}

/// Bytes that have been fetched.
pub(crate) struct Chunk {
    memory: Memory,
    file: Option<Arc<InFile>>,
}

enum Memory {
    Mapped(Guarded),
    Owned(Vec<u8>, Range<usize>),
}

impl From<Vec<u8>> for Chunk {
    fn from(bytes: Vec<u8>) -> Self {
        let all = 0..bytes.len();
        Self { memory: Memory::Owned(bytes, all), file: None }
    }
}

impl Chunk {
    pub fn read<T>(&self, read: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let result = self.look(read);
        self.check().and(result)
    }

    /// Calls `look` with the bytes. Nothing that is made of them counts until [`Chunk::check`] has passed.
    pub fn look<T>(&self, look: impl FnOnce(&[u8]) -> T) -> T {
        match &self.memory {
            Memory::Owned(buffer, part) => look(&buffer[part.clone()]),
            Memory::Mapped(map) => map.look(look),
        }
    }

    pub fn check(&self) -> Result<()> {
        let (Memory::Mapped(map), Some(file)) = (&self.memory, &self.file) else { return Ok(()) };
        // A page that is only partly cut reads as zeros, with no fault.
        file.check_unchanged()?;
        if map.has_faulted() {
            return Err(io::Error::other("its disk failed while it was being read").into());
        }
        Ok(())
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        if let (Memory::Owned(buffer, _), Some(file)) = (&mut self.memory, &self.file) {
            lock(&file.spare).push(std::mem::take(buffer));
        }
    }
}
