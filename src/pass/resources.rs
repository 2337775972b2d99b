//! What a pass may use.

use crate::geometry::Size;
use crate::kernel::Kernel;

/// The rows that one task reads or writes, and about the size of a file's block.
pub(super) const PART_BYTES: u64 = 1 << 20;

/// The cell updates that are worth starting a thread for.
const WORTH_A_THREAD: f64 = 5e7;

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

    /// The number to start for work that takes as long as some updates of Life.
    pub(super) fn for_work(self, updates: f64) -> Self {
        match self {
            Self::Exactly(_) => self,
            Self::UpTo(most) => {
                Self::Exactly(most.min(((updates / WORTH_A_THREAD) as usize).saturating_add(1)))
            }
        }
    }
}

impl Resources {
    /// The memory for the rows of a board that the threads are decoding or encoding.
    pub(super) fn coding_bytes(self, size: Size) -> u64 {
        let part = part_bytes(size);
        let threads = (self.threads.most() as u64).min(size.packed_bytes().div_ceil(part.max(1)));
        2 * threads * part
    }

    /// With no more threads than can decode and encode the rows of a board in half of the memory, but at least one.
    pub fn fitted_to(self, size: Size) -> Self {
        let allowed = self.memory / 2;
        if self.coding_bytes(size) <= allowed {
            return self;
        }
        let most = allowed / (2 * part_bytes(size));
        Self { threads: self.threads.within(most.max(1) as usize), ..self }
    }

    /// The bytes that may wait to be decoded, and again to be written.
    pub fn queue_bytes(self) -> u64 {
        (self.memory / 16).min((8 + 4 * self.threads.most() as u64) * PART_BYTES)
    }

    /// The same, given the depth of every pass if that is known. Deep ones take their rows slowly, and need less.
    pub fn queue_bytes_at(self, k: Option<u64>) -> u64 {
        if k.is_some_and(|k| k >= LEAST_SLOW_K) { self.queue_bytes() / 2 } else { self.queue_bytes() }
    }
}

/// What one thread decodes or encodes of a board at a time.
fn part_bytes(size: Size) -> u64 {
    PART_BYTES.max(size.row_bytes()).min(size.packed_bytes())
}
