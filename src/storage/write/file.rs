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
    /// Opens or makes a file, and cuts it at `offset` unless its later bytes are to be kept.
    pub fn open(storage: &Storage, path: &Path, offset: u64, keeps_rest: bool) -> io::Result<Self> {
        let file = storage.disk.open(path)?;
        if !keeps_rest && file.metadata()?.len() != offset {
            storage.disk.set_len(&file, offset)?;
        }
        let mut direct = None;
        if storage.method == IoMethod::Direct {
            let file = system::open_direct(path, true).map_err(explain_direct)?;
            direct = Some(Direct { file, memory: memmap2::MmapMut::map_anon(STEP as usize)?, filled: 0 });
        }
        let behind = offset / STEP * STEP;
        Ok(Self { storage: storage.clone(), file, offset, started: behind, finished: behind, direct })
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
            system::write_back(&self.file, self.started..whole, false)?;
            self.started = whole;
        }
        if self.started - self.finished > MOST_DIRTY {
            let done = self.finished..self.started - MOST_DIRTY;
            system::write_back(&self.file, done.clone(), true)?;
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
