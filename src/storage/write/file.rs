//! Writing a file from some offset on, without letting dirty pages pile up.

use crate::error::{Result, Within};
use crate::storage::{IoMethod, OpenMode, Storage, explain_direct, system};
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Writing out is started in steps of this many bytes, and direct writes are this long.
const STEP: u64 = 4 << 20;

/// The most bytes that may be on their way to the disk. It bounds the time that a sync can take.
const MOST_DIRTY: u64 = 32 * STEP;

/// The largest page of any machine that may share a file.
const LARGEST_PAGE: u64 = 64 << 10;

pub(super) struct OutFile {
    path: PathBuf,
    storage: Storage,
    file: File,
    /// Where the next write goes.
    offset: u64,
    /// Writing out has been started below the first of these, and is finished below the second.
    started: u64,
    finished: u64,
    direct: Option<Direct>,
    part: Option<Part>,
}

/// On NFS, Linux may widen a buffered write to its whole page, and so undo what another machine wrote there. It
/// leaves a synchronous write as it is.
struct Part {
    /// The pages that hold only our bytes.
    own_pages: Range<u64>,
    synchronous: File,
}

/// Bytes that wait to make up an aligned write.
struct Direct {
    file: File,
    memory: memmap2::MmapMut,
    filled: usize,
}

impl OutFile {
    /// Opens a file, to write from `offset` on.
    pub fn open(storage: &Storage, path: &Path, offset: u64) -> Result<Self> {
        let file = storage.open(path, OpenMode::Existing)?;
        let mut direct = None;
        if storage.method == IoMethod::Direct {
            let file = system::open_direct(path, File::options().write(true))
                .map_err(explain_direct)
                .cannot("write", path)?;
            direct = Some(Direct { file, memory: memmap2::MmapMut::map_anon(STEP as usize)?, filled: 0 });
        }
        let behind = offset / STEP * STEP;
        Ok(Self {
            path: path.into(),
            storage: storage.clone(),
            file,
            offset,
            started: behind,
            finished: behind,
            direct,
            part: None,
        })
    }

    /// Opens a file, to write just some of its bytes.
    pub fn open_part(storage: &Storage, path: &Path, bytes: Range<u64>) -> Result<Self> {
        let own_pages = bytes.start.next_multiple_of(LARGEST_PAGE)..bytes.end / LARGEST_PAGE * LARGEST_PAGE;
        let part = Part { own_pages, synchronous: storage.open(path, OpenMode::Synchronous)? };
        Ok(Self { part: Some(part), ..Self::open(storage, path, bytes.start)? })
    }

    fn write_buffered(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let shares_a_page =
            |part: &&Part| offset < part.own_pages.start || offset + bytes.len() as u64 > part.own_pages.end;
        let file = self.part.as_ref().filter(shares_a_page).map_or(&self.file, |part| &part.synchronous);
        self.storage.disk.write_at(file, offset, bytes)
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
        self.storage.confirm(&self.path).map_err(io::Error::other)?;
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
        self.write_buffered(self.offset, bytes)?;
        self.offset += bytes.len() as u64;
        self.write_behind()?;
        self.storage.note_written(bytes.len() as u64);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let filled = self.direct.as_mut().map_or(0, |direct| std::mem::take(&mut direct.filled));
        let Some(direct) = self.direct.as_ref().filter(|_| filled > 0) else { return Ok(()) };
        let bytes = &direct.memory[..filled];
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % system::direct_alignment() as usize);
        self.storage.disk.write_at(&direct.file, self.offset, whole).map_err(explain_direct)?;
        self.write_buffered(self.offset + whole.len() as u64, rest)?;
        self.offset += bytes.len() as u64;
        self.storage.note_written(bytes.len() as u64);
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
        let part = out.part.as_mut().unwrap();
        assert_ne!(rustix::fs::fcntl_getfl(&part.synchronous).unwrap().bits() & libc::O_DSYNC as u32, 0);

        // Those writes are sent elsewhere, so that they can be told apart.
        let synchronous = tempfile::NamedTempFile::new().unwrap();
        part.synchronous = synchronous.reopen().unwrap();
        (0..30).for_each(|_| out.write_all(&[1; 10_000]).unwrap());
        let buffered = std::fs::read(file.path()).unwrap();
        assert_eq!((buffered.iter().position(|byte| *byte == 1), buffered.len()), (Some(71_000), 261_000));
        assert_eq!(
            std::fs::read(synchronous.path()).unwrap().iter().filter(|byte| **byte == 1).count(),
            110_000
        );
    }
}
