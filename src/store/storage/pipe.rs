//! Opening, reading and writing pipes without being stuck in them when the run is cancelled.

use super::Storage;
use crate::base::error::{Error, Result, Within};
use crate::base::meter::POLL_INTERVAL;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::Errno;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A pipe or a device.
pub(crate) struct Pipe {
    file: File,
    storage: Storage,
}

impl Pipe {
    pub fn new(pipe: impl AsFd, storage: &Storage) -> Result<Self> {
        Ok(Self { file: pipe.as_fd().try_clone_to_owned()?.into(), storage: storage.clone() })
    }

    /// It is the first read that waits for a writer.
    pub fn open_to_read(path: &Path, storage: &Storage) -> Result<Self> {
        Self::new(open_at_once(File::options().read(true), path)?, storage)
    }

    /// Waits for a reader.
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

/// Waits a little for a pipe to be ready. One that has failed counts as ready, so that using it gives the error.
fn is_ready(pipe: impl AsFd, wanted: PollFlags) -> bool {
    let patience = Timespec { tv_sec: 0, tv_nsec: POLL_INTERVAL.subsec_nanos().into() };
    !matches!(poll(&mut [PollFd::new(&pipe, wanted)], Some(&patience)), Ok(0) | Err(Errno::INTR))
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !is_ready(&self.file, PollFlags::IN) {
            self.storage.meter.check().map_err(io::Error::other)?;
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
        while !is_ready(&out, PollFlags::OUT) {
            if cancel.load(Relaxed) {
                return Err(Error::interrupted());
            }
        }
        out.write_all(piece).within("cannot write standard output")?;
    }
    Ok(())
}
