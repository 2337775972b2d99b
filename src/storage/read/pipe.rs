//! Reading a pipe without being stuck in it when the run is cancelled.

use crate::error::Result;
use crate::meter::POLL_INTERVAL;
use crate::storage::Storage;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;

pub(crate) struct Pipe {
    file: File,
    storage: Storage,
}

impl Pipe {
    pub fn new(pipe: impl AsFd, storage: &Storage) -> Result<Self> {
        Ok(Self { file: pipe.as_fd().try_clone_to_owned()?.into(), storage: storage.clone() })
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let patience = Timespec { tv_sec: 0, tv_nsec: POLL_INTERVAL.subsec_nanos().into() };
        while matches!(
            poll(&mut [PollFd::new(&self.file, PollFlags::IN)], Some(&patience)),
            Ok(0) | Err(rustix::io::Errno::INTR)
        ) {
            self.storage.meter.check().map_err(io::Error::other)?;
        }
        self.file.read(buffer).inspect(|count| self.storage.note_read(*count as u64))
    }
}
