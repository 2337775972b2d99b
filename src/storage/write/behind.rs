//! Writing behind: bytes are queued, and a thread of their own takes them to a file or a pipe.

use super::file::OutFile;
use crate::error::{Error, Result, Within};
use crate::meter::{Meter, POLL_INTERVAL};
use crate::storage::{Pipe, Storage};
use crate::sync::{lock, spawn, unpoison};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;

pub(crate) struct WriteBehind {
    shared: Arc<WriteChannel>,
    /// A file's thread, which must end before anything else touches the file. A pipe's may be stuck.
    thread: Option<JoinHandle<()>>,
}

struct WriteChannel {
    queue: Mutex<WriteQueue>,
    added: Condvar,
    drained: Condvar,
    capacity: u64,
    meter: Arc<Meter>,
}

#[derive(Default)]
struct WriteQueue {
    commands: VecDeque<WriteCommand>,
    /// Commands that are queued or under way, and their bytes.
    unfinished: usize,
    bytes: u64,
    /// Buffers that have been written, and can be filled again.
    spare: Vec<Vec<u8>>,
    failure: Option<Error>,
    is_abandoned: bool,
}

enum WriteCommand {
    StartGzip,
    Write(Vec<u8>),
    Sync,
    /// Writes what is held back. Nothing may follow but a sync.
    End,
}

/// Whether cancelling the run ends a wait.
#[derive(Clone, Copy, PartialEq)]
enum Cancel {
    Allowed,
    Ignored,
}

enum Outlet {
    File(OutFile),
    Pipe(Pipe),
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.write(bytes),
            Self::Pipe(pipe) => pipe.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::File(file) => file.flush(),
            Self::Pipe(pipe) => pipe.flush(),
        }
    }
}

impl WriteBehind {
    /// Starts a file, or empties one.
    pub fn create(storage: &Storage, path: &Path) -> Result<Self> {
        storage.create(path)?;
        Self::start(storage, Outlet::File(OutFile::open(storage, path, 0)?), path)
    }

    /// Continues an adopted file from `offset`, and drops whatever lay beyond.
    pub fn resume(storage: &Storage, path: &Path, offset: u64) -> Result<Self> {
        let file = OutFile::open(storage, path, offset)?.cut().cannot("write", path)?;
        Self::start(storage, Outlet::File(file), path)
    }

    /// Writes over some bytes of a file, whose other bytes may be written by other machines meanwhile.
    pub fn patch(storage: &Storage, path: &Path, bytes: Range<u64>) -> Result<Self> {
        Self::start(storage, Outlet::File(OutFile::open_part(storage, path, bytes)?), path)
    }

    /// Writes to a pipe or a device, or to standard output if there is no path.
    pub fn pipe(storage: &Storage, path: Option<&Path>) -> Result<Self> {
        let name = path.unwrap_or(Path::new("standard output"));
        let pipe = match path {
            Some(path) => Pipe::open_to_write(path, storage),
            // Through `Stdout`, every block would be searched for line ends.
            None => Pipe::new(io::stdout(), storage),
        };
        let outlet = Outlet::Pipe(pipe.cannot("write", name)?);
        let mut writer = Self::start(storage, outlet, name)?;
        writer.thread = None;
        Ok(writer)
    }

    fn start(storage: &Storage, outlet: Outlet, name: &Path) -> Result<Self> {
        let queue = Mutex::default();
        let meter = storage.meter.clone();
        let shared = Arc::new(WriteChannel {
            queue,
            added: Condvar::new(),
            drained: Condvar::new(),
            capacity: storage.queue_bytes,
            meter,
        });
        let theirs = shared.clone();
        let name = name.to_owned();
        let thread = spawn("write", move || {
            let result = theirs.serve(outlet).cannot("write", &name);
            lock(&theirs.queue).failure = result.err();
            theirs.drained.notify_all();
        })?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// Compresses all that follows.
    pub fn start_gzip(&self) {
        self.push(lock(&self.shared.queue), WriteCommand::StartGzip);
    }

    /// An empty buffer, which may have room already.
    pub fn buffer(&self) -> Vec<u8> {
        lock(&self.shared.queue).spare.pop().unwrap_or_default()
    }

    pub fn has_room(&self) -> bool {
        lock(&self.shared.queue).bytes < self.shared.capacity
    }

    pub fn append(&self, bytes: Vec<u8>) -> Result<()> {
        let mut queue = self.wait(Cancel::Allowed, |queue| queue.bytes < self.shared.capacity)?;
        queue.bytes += bytes.len() as u64;
        self.push(queue, WriteCommand::Write(bytes));
        Ok(())
    }

    /// Waits until all that was appended would outlast a power cut, even if the run is cancelled.
    pub fn sync(&self) -> Result<()> {
        self.push(lock(&self.shared.queue), WriteCommand::Sync);
        // A pipe has nothing to sync, and may never drain.
        let cancel = if self.thread.is_none() { Cancel::Allowed } else { Cancel::Ignored };
        self.wait(cancel, |queue| queue.unfinished == 0).map(drop)
    }

    /// Waits until all is written, though not synced. Nothing may be appended afterwards.
    pub fn end(&self) -> Result<()> {
        self.push(lock(&self.shared.queue), WriteCommand::End);
        self.wait(Cancel::Allowed, |queue| queue.unfinished == 0).map(drop)
    }

    fn push(&self, mut queue: MutexGuard<'_, WriteQueue>, command: WriteCommand) {
        queue.commands.push_back(command);
        queue.unfinished += 1;
        self.shared.added.notify_one();
    }

    fn wait(
        &self,
        cancel: Cancel,
        is_done: impl Fn(&WriteQueue) -> bool,
    ) -> Result<MutexGuard<'_, WriteQueue>> {
        let mut queue = lock(&self.shared.queue);
        loop {
            match &queue.failure {
                Some(failure) => return Err(failure.clone()),
                None if is_done(&queue) => return Ok(queue),
                None if cancel == Cancel::Allowed => self.shared.meter.check()?,
                None => {}
            }
            queue = unpoison(self.shared.drained.wait_timeout(queue, POLL_INTERVAL)).0;
        }
    }
}

impl Drop for WriteBehind {
    fn drop(&mut self) {
        lock(&self.shared.queue).is_abandoned = true;
        self.shared.added.notify_one();
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl WriteChannel {
    fn serve(&self, mut outlet: Outlet) -> io::Result<()> {
        let mut gzip = None;
        loop {
            let is_idle = |queue: &mut WriteQueue| queue.commands.is_empty() && !queue.is_abandoned;
            let mut queue = unpoison(self.added.wait_while(lock(&self.queue), is_idle));
            let Some(command) = queue.commands.pop_front().filter(|_| !queue.is_abandoned) else {
                return Ok(());
            };
            drop(queue);
            match (&command, &mut gzip, &mut outlet) {
                (WriteCommand::StartGzip, gzip, _) => {
                    *gzip = Some(GzEncoder::new(Vec::new(), Compression::default()))
                }
                (WriteCommand::Write(bytes), None, outlet) => outlet.write_all(bytes)?,
                (WriteCommand::Write(bytes), Some(gzip), outlet) => {
                    gzip.write_all(bytes)?;
                    outlet.write_all(&std::mem::take(gzip.get_mut()))?;
                }
                (WriteCommand::End, gzip, outlet) => {
                    outlet.write_all(&gzip.take().map_or(Ok(Vec::new()), GzEncoder::finish)?)?;
                    outlet.flush()?;
                }
                (WriteCommand::Sync, _, Outlet::File(file)) => file.sync()?,
                (WriteCommand::Sync, _, Outlet::Pipe(..)) => {}
            }
            self.finish(command);
        }
    }

    /// Takes a command off the books, and keeps its buffer for another.
    fn finish(&self, command: WriteCommand) {
        let mut queue = lock(&self.queue);
        queue.unfinished -= 1;
        if let WriteCommand::Write(mut bytes) = command {
            queue.bytes -= bytes.len() as u64;
            bytes.clear();
            if queue.spare.iter().map(|spare| spare.capacity() as u64 + 4096).sum::<u64>() < self.capacity {
                queue.spare.push(bytes);
            }
        }
        // Waking a thread for each buffer would cost more than it gains.
        if queue.bytes <= self.capacity / 2 {
            self.drained.notify_all();
        }
    }
}

/// For text, which comes a little at a time: put a `BufWriter` around it.
impl Write for &WriteBehind {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffer = self.buffer();
        buffer.extend_from_slice(bytes);
        self.append(buffer).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
