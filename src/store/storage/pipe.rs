//! Opening, reading and writing pipes without being stuck in them when the run is cancelled.

use super::Storage;
use super::system::{Direction, wait_for_pipe};
use crate::base::{Error, POLL_INTERVAL, Result, Within};
use rustix::fs::{OFlags, fcntl_setfl};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A pipe or a device.
pub(crate) struct Pipe {
    file: File,
    storage: Storage,
    /// A flag that is set when nobody wants any more bytes, to end a wait for them.
    pub is_abandoned: Arc<AtomicBool>,
}

impl Pipe {
    pub fn new(pipe: impl AsFd, storage: &Storage) -> Result<Self> {
        let file = pipe.as_fd().try_clone_to_owned()?.into();
        Ok(Self { file, storage: storage.clone(), is_abandoned: Arc::default() })
    }

    /// Opens a pipe at once. It is the first read that waits for a writer.
    pub fn open_to_read(path: &Path, storage: &Storage) -> Result<Self> {
        Self::new(open_at_once(File::options().read(true), path)?, storage)
    }

    /// Opens a pipe for writing, and waits until it has a reader.
    pub(super) fn open_to_write(path: &Path, storage: &Storage) -> Result<Self> {
        let is_fifo = path.metadata()?.file_type().is_fifo();
        loop {
            match open_at_once(File::options().write(true), path) {
                Err(error) if is_fifo && error.raw_os_error() == Some(libc::ENXIO) => {
                    storage.meter.check()?;
                    std::thread::sleep(POLL_INTERVAL / 10);
                }
                file => return Self::new(file?, storage),
            }
        }
    }
}

fn open_at_once(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    let file = options.custom_flags(libc::O_NONBLOCK).open(path)?;
    fcntl_setfl(&file, OFlags::empty())?;
    Ok(file)
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !wait_for_pipe(&self.file, Direction::Read, POLL_INTERVAL) {
            if self.storage.meter.is_cancelled() || self.is_abandoned.load(Relaxed) {
                return Err(io::Error::other(Error::interrupted()));
            }
        }
        self.file.read(buffer).inspect(|count| self.storage.note_read(*count as u64))
    }
}

/// A write may wait for ever, so it is made on a thread that nobody waits for.
impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|count| self.storage.note_written(*count as u64))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes to a standard stream with no buffer between, and gives up if the reader has stalled and `cancel` is set.
pub fn write_unless_cancelled(out: impl AsFd, bytes: &[u8], cancel: &AtomicBool) -> Result<()> {
    let mut out = File::from(out.as_fd().try_clone_to_owned()?);
    // A pipe that is ready has room for this many.
    for piece in bytes.chunks(libc::PIPE_BUF) {
        while !wait_for_pipe(&out, Direction::Write, POLL_INTERVAL) {
            if cancel.load(Relaxed) {
                return Err(Error::interrupted());
            }
        }
        out.write_all(piece).within("cannot write standard output")?;
    }
    Ok(())
}
