//! Writing behind: bytes are queued, and a thread of their own takes them to a file or a pipe.

use super::file::{CachedFile, OutFile};
use crate::base::{Error, Meter, POLL_INTERVAL, Result, Within, lock, spawn, unpoison};
use crate::step::rows::{ByteBuffer, EncodedBlock};
use crate::store::storage::{IoMethod, Pipe, Storage};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::JoinHandle;

/// The most bytes that go in one call, unless one buffer has more.
const MOST_AT_ONCE: u64 = 4 << 20;

pub(crate) struct WriteBehind {
    /// The file, if other threads may write their own blocks.
    for_workers: Option<Arc<CachedFile>>,
    is_direct: bool,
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
    /// The numbers of commands that have been given, and that have been carried out.
    given: u64,
    finished: u64,
    /// The bytes in the commands that have not been carried out.
    bytes: u64,
    /// Buffers that have been written, and can be filled again.
    spare: Vec<Vec<u8>>,
    failure: Option<Error>,
    is_abandoned: bool,
}

enum WriteCommand {
    StartGzip,
    Write(EncodedBlock),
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

impl Outlet {
    fn write(&mut self, runs: &[&[u8]]) -> io::Result<()> {
        match self {
            Self::File(file) => file.write(runs),
            Self::Pipe(pipe) => runs.iter().try_for_each(|bytes| pipe.write_all(bytes)),
        }
    }

    /// Runs `work` on the file, and does nothing if the outlet is a pipe.
    fn on_file(&mut self, work: impl FnOnce(&mut OutFile) -> io::Result<()>) -> io::Result<()> {
        if let Self::File(file) = self { work(file) } else { Ok(()) }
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

    /// Writes over a range of a file, whose other bytes may be written by other machines meanwhile.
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
        let for_workers = if let Outlet::File(file) = &outlet { file.for_workers() } else { None };
        let theirs = shared.clone();
        let name = name.to_owned();
        let thread = spawn("write", move || {
            let result = theirs.serve(outlet).cannot("write", &name);
            lock(&theirs.queue).failure = result.err();
            theirs.drained.notify_all();
        })?;
        Ok(Self { for_workers, is_direct: storage.method == IoMethod::Direct, shared, thread: Some(thread) })
    }

    /// Compresses all that follows.
    pub fn start_gzip(&mut self) {
        self.for_workers = None;
        self.push(WriteCommand::StartGzip);
    }

    /// Returns a buffer that may have been used before.
    pub fn buffer(&self) -> Vec<u8> {
        lock(&self.shared.queue).spare.pop().unwrap_or_default()
    }

    /// Returns a buffer for the `length` bytes that will go at `offset`. The rows in it start after the first `head`
    /// bytes.
    pub fn placed_buffer(&self, offset: u64, head: u64, length: usize) -> ByteBuffer {
        // Only direct I/O cares where they lie. Otherwise they are best at the start of a cache line.
        ByteBuffer::placed(self.buffer(), if self.is_direct { offset } else { head.wrapping_neg() }, length)
    }

    /// Writes bytes at their offset now, on this thread, if that is allowed. The result must still be appended.
    pub fn deliver_if_able(&self, offset: u64, buffer: ByteBuffer) -> Result<EncodedBlock> {
        let Some(file) = &self.for_workers else { return Ok(EncodedBlock::Bytes(buffer)) };
        file.deliver(offset, buffer.bytes()).cannot("write", &file.path)?;
        let length = buffer.bytes().len() as u64;
        self.shared.recycle(&mut lock(&self.shared.queue), buffer);
        Ok(EncodedBlock::Written(length))
    }

    pub fn append(&self, encoded: impl Into<EncodedBlock>) -> Result<()> {
        let encoded = encoded.into();
        let mut queue = self.wait(Cancel::Allowed, |queue| queue.bytes < self.shared.capacity)?;
        queue.bytes += encoded.length();
        // Waking the thread for each block would cost more than it gains.
        let can_wait =
            queue.bytes < (self.shared.capacity / 8).min(MOST_AT_ONCE) && self.for_workers.is_some();
        queue.commands.push_back(WriteCommand::Write(encoded));
        queue.given += 1;
        if !can_wait {
            self.shared.added.notify_one();
        }
        Ok(())
    }

    /// Waits until all that was appended would outlast a power cut, even if the run is cancelled.
    pub fn sync(&self) -> Result<()> {
        let number = self.push(WriteCommand::Sync);
        // A pipe has nothing to sync, and may never drain.
        let cancel = if self.thread.is_none() { Cancel::Allowed } else { Cancel::Ignored };
        self.wait(cancel, |queue| queue.finished >= number).map(drop)
    }

    /// Waits until all is written, though not synced. Nothing may be appended afterwards.
    pub fn end(&self) -> Result<()> {
        let number = self.push(WriteCommand::End);
        self.wait(Cancel::Allowed, |queue| queue.finished >= number).map(drop)
    }

    /// Queues a command, and returns its number.
    fn push(&self, command: WriteCommand) -> u64 {
        let mut queue = lock(&self.shared.queue);
        queue.commands.push_back(command);
        queue.given += 1;
        self.shared.added.notify_one();
        queue.given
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
        while let Some(commands) = self.next_commands() {
            let runs: Vec<&[u8]> = commands.iter().filter_map(WriteCommand::bytes).collect();
            match (&commands[0], &mut gzip) {
                (WriteCommand::StartGzip, gzip) => {
                    *gzip = Some(GzEncoder::new(Vec::new(), Compression::default()))
                }
                (WriteCommand::Write(EncodedBlock::Written(length)), _) => {
                    outlet.on_file(|file| file.pass_over(*length))?
                }
                (WriteCommand::Write(_), None) => outlet.write(&runs)?,
                (WriteCommand::Write(_), Some(gzip)) => {
                    runs.iter().try_for_each(|bytes| gzip.write_all(bytes))?;
                    outlet.write(&[&std::mem::take(gzip.get_mut())])?;
                }
                (WriteCommand::End, gzip) => {
                    outlet.write(&[&gzip.take().map_or(Ok(Vec::new()), GzEncoder::finish)?])?;
                    outlet.on_file(OutFile::flush)?;
                }
                (WriteCommand::Sync, _) => outlet.on_file(OutFile::sync)?,
            }
            self.finish(commands);
        }
        Ok(())
    }

    /// Waits for one command, or for several that are all bytes to write.
    fn next_commands(&self) -> Option<Vec<WriteCommand>> {
        let is_idle = |queue: &mut WriteQueue| queue.commands.is_empty() && !queue.is_abandoned;
        let mut queue = unpoison(self.added.wait_while(lock(&self.queue), is_idle));
        let first = queue.commands.pop_front().filter(|_| !queue.is_abandoned)?;
        let mut length = first.bytes().map_or(u64::MAX, |bytes| bytes.len() as u64);
        let mut commands = vec![first];
        while length < MOST_AT_ONCE.min(self.capacity / 4)
            && let Some(next) = queue.commands.pop_front_if(|next| next.bytes().is_some())
        {
            length += next.bytes().unwrap_or_default().len() as u64;
            commands.push(next);
        }
        Some(commands)
    }

    /// Counts commands as finished, and keeps their buffers for use again.
    fn finish(&self, commands: Vec<WriteCommand>) {
        let mut queue = lock(&self.queue);
        queue.finished += commands.len() as u64;
        let is_awaited = !matches!(commands[0], WriteCommand::Write(_));
        for command in commands {
            let WriteCommand::Write(encoded) = command else { continue };
            queue.bytes -= encoded.length();
            if let EncodedBlock::Bytes(buffer) = encoded {
                self.recycle(&mut queue, buffer);
            }
        }
        // Waking a thread for each buffer would cost more than it gains.
        if is_awaited || queue.bytes <= self.capacity / 2 {
            self.drained.notify_all();
        }
    }

    fn recycle(&self, queue: &mut WriteQueue, buffer: ByteBuffer) {
        if queue.spare.iter().map(|spare| spare.capacity() as u64 + 4096).sum::<u64>() < self.capacity {
            queue.spare.push(buffer.into_memory());
        }
    }
}

impl WriteCommand {
    fn bytes(&self) -> Option<&[u8]> {
        if let Self::Write(EncodedBlock::Bytes(buffer)) = self { Some(buffer.bytes()) } else { None }
    }
}

/// Writing for text, which comes a little at a time. Put a `BufWriter` around it.
impl Write for &WriteBehind {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut buffer = self.buffer();
        buffer.clear();
        buffer.extend_from_slice(bytes);
        self.append(buffer).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
