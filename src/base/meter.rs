//! What the threads of a run share: where its time and bytes went, and whether to stop.

use crate::base::{Error, Result, lock};
use serde::{Deserialize, Serialize};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64};
use std::sync::{Arc, Mutex};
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
    HaloWait,
}

const PHASES: usize = Phase::HaloWait as usize + 1;

#[derive(Default)]
pub(crate) struct Meter {
    /// The time in each phase, summed over the threads that are at work now.
    nanoseconds: [AtomicI64; PHASES],
    /// The time in each phase before the present threads started, as that of an average thread.
    seconds: Mutex<[f64; PHASES]>,
    pub bytes_read: AtomicU64,
    pub bytes_written: AtomicU64,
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

    /// Runs `work`, which `threads` threads share, so that their times are averaged rather than added.
    pub fn on_threads<T>(&self, threads: usize, work: impl FnOnce() -> T) -> T {
        self.collect_times(1);
        let result = work();
        self.collect_times(threads);
        result
    }

    fn collect_times(&self, threads: usize) {
        for (sum, time) in lock(&self.seconds).iter_mut().zip(&self.nanoseconds) {
            *sum += time.swap(0, Relaxed).max(0) as f64 / 1e9 / threads as f64;
        }
    }

    /// Returns the totals so far.
    pub fn usage(&self) -> Usage {
        self.collect_times(1);
        Usage {
            bytes_read: self.bytes_read.load(Relaxed),
            bytes_written: self.bytes_written.load(Relaxed),
            seconds: *lock(&self.seconds),
        }
    }
}

/// A reading of a [`Meter`].
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub bytes_read: u64,
    pub bytes_written: u64,
    seconds: [f64; PHASES],
}

impl Usage {
    pub fn seconds(&self, phase: Phase) -> f64 {
        self.seconds[phase as usize]
    }

    /// Adds the usage of one of `ranks` ranks that worked side by side. Their times are averaged.
    #[cfg(feature = "mpi")]
    pub fn add_rank(&mut self, rank: &Usage, ranks: usize) {
        self.bytes_read += rank.bytes_read;
        self.bytes_written += rank.bytes_written;
        for (sum, time) in self.seconds.iter_mut().zip(rank.seconds) {
            *sum += time / ranks as f64;
        }
    }
}
