//! What a pass may use.

use crate::base::geometry::Size;
use crate::step::kernel::Kernel;

/// The rows that one task reads or writes, and about the size of a file's block.
pub(super) const PART_BYTES: u64 = 1 << 20;

/// The stack, heap and tiles of each thread that is started.
const OWN_BYTES: u64 = 256 << 10;

/// The time that a pass loses by having several threads, as they start, wake each other and wait for the last.
pub(crate) const SHARING_SECONDS: f64 = 0.5e-3;

/// The seconds of work that are worth another thread. The second then saves as much as sharing loses.
const WORTH_A_THREAD: f64 = 2.0 * SHARING_SECONDS;

/// From this depth on, even a pass in which nothing moves is slower than the page cache.
const LEAST_SLOW_K: u64 = 1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resources {
    pub kernel: Kernel,
    pub threads: Threads,
    /// In bytes.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Threads {
    Exactly(usize),
    /// A pass that is small, or short of memory, takes fewer.
    UpTo(usize),
}

impl Threads {
    pub fn most(self) -> usize {
        let (Self::Exactly(threads) | Self::UpTo(threads)) = self;
        threads
    }

    /// No more than some limit, such as the number of cores.
    pub fn within(self, limit: usize) -> Self {
        match self {
            Self::Exactly(threads) => Self::Exactly(threads.min(limit)),
            Self::UpTo(most) => Self::UpTo(most.min(limit)),
        }
    }

    /// The number to start for work that would take one of them so long.
    pub(super) fn for_work(self, seconds: f64) -> Self {
        match self {
            Self::Exactly(_) => self,
            Self::UpTo(most) => {
                Self::Exactly(most.min(((seconds / WORTH_A_THREAD) as usize).saturating_add(1)))
            }
        }
    }
}

impl Resources {
    /// The memory that the threads take for themselves, and for the rows of a board that they decode or encode.
    pub(super) fn thread_bytes(self, size: Size) -> u64 {
        let threads = self.threads.most() as u64;
        let part = PART_BYTES.max(size.row_bytes()).min(size.packed_bytes());
        let parts = threads.min(size.packed_bytes().div_ceil(part.max(1)));
        2 * parts * part + (threads - 1) * OWN_BYTES
    }

    /// With no more threads than half of the memory has room for on some board, but at least one.
    pub fn fitted_to(self, size: Size) -> Self {
        let with = |threads: usize| Self { threads: self.threads.within(threads), ..self };
        let mut ways = (2..=self.threads.most()).rev().map(with);
        ways.find(|way| way.thread_bytes(size) <= self.memory / 2).unwrap_or(with(1))
    }

    /// The bytes that may wait to be decoded, and again to be written.
    pub fn queue_bytes(self) -> u64 {
        (self.memory / 16).min((8 + 4 * self.threads.most() as u64) * PART_BYTES)
    }
}

/// What a run divides its queues by, given the depth of every pass if that is known. Deep ones take their rows slowly.
pub(crate) fn queue_divisor(k: Option<u64>) -> u64 {
    if k.is_some_and(|k| k >= LEAST_SLOW_K) { 2 } else { 1 }
}
