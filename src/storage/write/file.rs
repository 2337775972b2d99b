//! Writing a file from some offset on, without letting dirty pages pile up.

use crate::storage::{IoMethod, Storage, explain_direct, system};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Writing out is started in steps of this many bytes, and direct writes are this long.
const STEP: u64 = 4 << 20;

/// The most bytes that may be on their way to the disk. It bounds the time that a sync can take.
const MOST_DIRTY: u64 = 32 * STEP;

pub(super) struct OutFile {
    storage: Storage,
    file: File,
    /// Where the next write goes.
    offset: u64,
    /// Writing out has been started below the first of these, and is finished below the second.
    started: u64,
    finished: u64,
    direct: Option<Direct>,
}

/// Bytes that wait to make up an aligned write.
struct Direct {
    file: File,
    memory: memmap2::MmapMut,
    filled: usize,
}

impl OutFile {
    /// Opens or makes a file, to write from `offset` on.
    pub fn open(storage: &Storage, path: &Path, offset: u64) -> io::Result<Self> {
        let file = storage.disk.open(path)?;
        let mut direct = None;
        if storage.method == IoMethod::Direct {
            let file = system::open_direct(path, File::options().write(true)).map_err(explain_direct)?;
            direct = Some(Direct { file, memory: memmap2::MmapMut::map_anon(STEP as usize)?, filled: 0 });
        }
        let behind = offset / STEP * STEP;
        Ok(Self { storage: storage.clone(), file, offset, started: behind, finished: behind, direct })
    }

    /// Drops the bytes that lie after the place of the next write.
    pub fn cut(self) -> io::Result<Self> {
        if self.file.metadata()?.len() != self.offset {
            self.storage.disk.set_len(&self.file, self.offset)?;
        }
        Ok(self)
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        self.storage.disk.sync(&self.file)?;
        if self.offset >= self.storage.uncached_from {
            system::forget(&self.file, 0..self.offset);
        }
        Ok(())
    }

    fn write_behind(&mut self) -> io::Result<()> {
        let whole = self.offset / STEP * STEP;
        if whole > self.started {
            system::start_write_back(&self.file, self.started..whole)?;
            self.started = whole;
        }
        if self.started - self.finished > MOST_DIRTY {
            let done = self.finished..self.started - MOST_DIRTY;
            system::finish_write_back(&self.file, done.clone())?;
            if self.offset >= self.storage.uncached_from {
                // The first time, this also drops what was written before the file proved to be large.
                system::forget(
                    &self.file,
                    if done.start < self.storage.uncached_from { 0..done.end } else { done.clone() },
                );
            }
            self.finished = done.end;
        }
        Ok(())
    }
}

impl Write for OutFile {
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<usize> {
        let to_boundary = (self.offset.wrapping_neg() % system::direct_alignment()) as usize;
        match &mut self.direct {
            Some(direct) if to_boundary == 0 => {
                let count = (&mut direct.memory[direct.filled..]).write(bytes)?;
                direct.filled += count;
                if direct.filled == direct.memory.len() {
                    self.flush()?;
                }
                return Ok(count);
            }
            Some(_) => bytes = &bytes[..bytes.len().min(to_boundary)],
            None => {}
        }
        self.storage.disk.write_at(&self.file, self.offset, bytes)?;
        self.offset += bytes.len() as u64;
        self.write_behind()?;
        self.storage.note_written(bytes.len() as u64);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some(direct) = self.direct.as_mut().filter(|direct| direct.filled > 0) else { return Ok(()) };
        let bytes = &direct.memory[..std::mem::take(&mut direct.filled)];
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % system::direct_alignment() as usize);
        self.storage.disk.write_at(&direct.file, self.offset, whole).map_err(explain_direct)?;
        self.storage.disk.write_at(&self.file, self.offset + whole.len() as u64, rest)?;
        self.offset += bytes.len() as u64;
        self.storage.note_written(bytes.len() as u64);
        Ok(())
    }
}
