//! What the threads of a run share: where its time and bytes went, and whether to stop.

use crate::error::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};
use std::time::{Duration, Instant};

/// How often a thread that is waiting for I/O looks whether it should stop.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What a worker thread may be doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    ReadWait,
    Decode,
    Compute,
    Encode,
    WriteWait,
}

#[derive(Default)]
pub(crate) struct Meter {
    nanoseconds: [AtomicI64; 5],
    pub bytes_read: Counter,
    pub bytes_written: Counter,
    /// Cell updates made, in units of 64, halos and padding included.
    pub words_stepped: Counter,
    cancel: Arc<AtomicBool>,
}

impl Meter {
    pub fn new(cancel: Arc<AtomicBool>) -> Self {
        Self { cancel, ..Self::default() }
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::interrupted()) } else { Ok(()) }
    }

    pub fn add(&self, phase: Phase, time: Duration) {
        self.nanoseconds[phase as usize].fetch_add(time.as_nanos() as i64, Relaxed);
    }

    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(phase, start.elapsed());
        result
    }

    /// Counts `time` as waiting to read, where the caller is being timed as decoding.
    pub fn waited_to_read(&self, time: Duration) {
        self.add(Phase::ReadWait, time);
        self.nanoseconds[Phase::Decode as usize].fetch_sub(time.as_nanos() as i64, Relaxed);
    }

    /// Moves the time in each phase so far to `seconds`, as that of an average one of this many threads.
    pub fn book(&self, seconds: &mut [f64; 5], threads: usize) {
        for (sum, time) in seconds.iter_mut().zip(&self.nanoseconds) {
            *sum += time.swap(0, Relaxed).max(0) as f64 / 1e9 / threads as f64;
        }
    }
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}
