//! Writing a file from some offset on, without letting dirty pages pile up.

use super::direct::DirectFile;
use crate::base::{Result, Within};
use crate::store::storage::{IoMethod, OpenMode, Storage, system};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The number of bytes that are sent on their way to the disk at a time.
const STEP: u64 = 4 << 20;

/// The most bytes that may be on their way to the disk. It bounds the time that a sync can take.
const MOST_DIRTY: u64 = 32 * STEP;

/// The largest page of any machine that may share a file.
const LARGEST_PAGE: u64 = 64 << 10;

pub(super) struct OutFile {
    cached: Arc<CachedFile>,
    /// The offset of the next write.
    offset: u64,
    /// The offsets below which writing to the disk has been started, and has finished.
    started: u64,
    finished: u64,
    direct: Option<DirectFile>,
}

/// A file that any thread can write, through the page cache.
pub(super) struct CachedFile {
    pub path: PathBuf,
    storage: Storage,
    file: File,
    part: Option<Part>,
}

/// The means to write part of a file that other machines write too.
///
/// On NFS, Linux may widen a buffered write to its whole page, and so undo what another machine wrote there. It
/// leaves a synchronous write as it is.
struct Part {
    /// The pages that hold only our bytes.
    own_pages: Range<u64>,
    synchronous: File,
}

impl CachedFile {
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let end = offset + bytes.len() as u64;
        let shares_a_page = |part: &&Part| offset < part.own_pages.start || end > part.own_pages.end;
        let file = self.part.as_ref().filter(shares_a_page).map_or(&self.file, |part| &part.synchronous);
        self.storage.disk.write_at(file, offset, bytes)?;
        self.storage.note_written(bytes.len() as u64);
        Ok(())
    }

    /// Writes out of turn, and starts a step of what came before on its way to the disk.
    pub fn deliver(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.write_at(offset, bytes)?;
        let [first, last] = [offset, offset + bytes.len() as u64].map(|offset| offset / STEP * STEP);
        if first < last && self.storage.pushes_writes {
            system::start_write_back(&self.file, first..last)?;
        }
        Ok(())
    }
}

impl OutFile {
    /// Opens a file, to write from `offset` on.
    pub fn open(storage: &Storage, path: &Path, offset: u64) -> Result<Self> {
        Self::new(storage, path, offset, None)
    }

    /// Opens a file, to write only the range `bytes`.
    pub fn open_part(storage: &Storage, path: &Path, bytes: Range<u64>) -> Result<Self> {
        let own_pages = bytes.start.next_multiple_of(LARGEST_PAGE)..bytes.end / LARGEST_PAGE * LARGEST_PAGE;
        let part = Part { own_pages, synchronous: storage.open(path, OpenMode::Synchronous)? };
        Self::new(storage, path, bytes.start, Some(part))
    }

    fn new(storage: &Storage, path: &Path, offset: u64, part: Option<Part>) -> Result<Self> {
        let file = storage.open(path, OpenMode::Existing)?;
        let direct = (storage.method == IoMethod::Direct).then(|| DirectFile::open(path));
        let direct = direct.transpose().cannot("write", path)?;
        let cached = Arc::new(CachedFile { path: path.into(), storage: storage.clone(), file, part });
        let behind = offset / STEP * STEP;
        Ok(Self { cached, offset, started: behind, finished: behind, direct })
    }

    /// Returns the file, if other threads should write to it themselves.
    pub fn for_workers(&self) -> Option<Arc<CachedFile>> {
        (self.cached.storage.workers_write && self.direct.is_none()).then(|| self.cached.clone())
    }

    /// Drops the bytes that lie after the place of the next write.
    pub fn cut(self) -> io::Result<Self> {
        let CachedFile { storage, file, .. } = &*self.cached;
        if file.metadata()?.len() != self.offset {
            storage.disk.set_len(file, self.offset)?;
        }
        Ok(self)
    }

    pub fn write(&mut self, runs: &[&[u8]]) -> io::Result<()> {
        let mut runs = runs.to_vec();
        for bytes in &mut runs {
            let to_boundary = (self.offset.wrapping_neg() % system::direct_alignment()) as usize;
            let count = if self.direct.is_some() { bytes.len().min(to_boundary) } else { bytes.len() };
            let (cached, rest) = bytes.split_at(count);
            *bytes = rest;
            self.write_cached(cached)?;
        }
        if let Some(direct) = &mut self.direct {
            let storage = &self.cached.storage;
            let written = direct.write(&*storage.disk, self.offset, runs.into_iter())?;
            self.offset += written;
            storage.note_written(written);
        }
        Ok(())
    }

    fn write_cached(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        self.cached.write_at(self.offset, bytes)?;
        self.pass_over(bytes.len() as u64)
    }

    /// Moves past bytes that have been written, and sees that they go on to the disk if they should.
    pub fn pass_over(&mut self, length: u64) -> io::Result<()> {
        let CachedFile { storage, file, .. } = &*self.cached;
        self.offset += length;
        if !storage.pushes_writes {
            return Ok(());
        }
        let whole = self.offset / STEP * STEP;
        if whole > self.started {
            system::start_write_back(file, self.started..whole)?;
            self.started = whole;
        }
        if self.started - self.finished > MOST_DIRTY {
            let done = self.finished..self.started - MOST_DIRTY;
            system::finish_write_back(file, done.clone())?;
            if self.offset >= storage.uncached_from {
                // The first time, this also drops what was written before the file proved to be large.
                system::forget(
                    file,
                    if done.start < storage.uncached_from { 0..done.end } else { done.clone() },
                );
            }
            self.finished = done.end;
        }
        Ok(())
    }

    /// Writes what is held back.
    pub fn flush(&mut self) -> io::Result<()> {
        let Some(direct) = &mut self.direct else { return Ok(()) };
        let storage = &self.cached.storage;
        let (written, rest) = direct.drain(&*storage.disk, self.offset)?;
        self.offset += written;
        storage.note_written(written);
        self.write_cached(&rest)
    }

    pub fn sync(&mut self) -> io::Result<()> {
        self.flush()?;
        let CachedFile { storage, file, path, .. } = &*self.cached;
        storage.disk.sync(file)?;
        storage.confirm(path).map_err(io::Error::other)?;
        if self.offset >= storage.uncached_from {
            system::forget(file, 0..self.offset);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_writes_that_share_a_page_with_other_parts_are_synchronous() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut out = OutFile::open_part(&Storage::default(), file.path(), 1000..301_000).unwrap();
        let part = Arc::get_mut(&mut out.cached).unwrap().part.as_mut().unwrap();
        assert_ne!(rustix::fs::fcntl_getfl(&part.synchronous).unwrap().bits() & libc::O_DSYNC as u32, 0);

        // Those writes are sent elsewhere, so that they can be told apart.
        let synchronous = tempfile::NamedTempFile::new().unwrap();
        part.synchronous = synchronous.reopen().unwrap();
        (0..30).for_each(|_| out.write(&[&[1; 10_000]]).unwrap());
        let buffered = std::fs::read(file.path()).unwrap();
        assert_eq!((buffered.iter().position(|byte| *byte == 1), buffered.len()), (Some(71_000), 261_000));
        assert_eq!(
            std::fs::read(synchronous.path()).unwrap().iter().filter(|byte| **byte == 1).count(),
            110_000
        );
    }
}
