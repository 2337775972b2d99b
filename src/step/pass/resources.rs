//! What a pass may use.

use crate::base::Size;
use crate::step::kernel::Kernel;

/// The bytes of rows that one thread may hold to decode or encode, which is more than a file's block.
pub(super) const PART_BYTES: u64 = 1 << 20;

/// The bytes of stack, heap and tiles that each further thread takes.
const OWN_BYTES: u64 = 256 << 10;

/// The time that a pass loses by having several threads, as they start, wake each other and wait for the last.
pub(crate) const SHARING_SECONDS: f64 = 0.5e-3;

/// The seconds of work that are worth another thread. The second then saves as much as sharing loses.
const WORTH_A_THREAD: f64 = 2.0 * SHARING_SECONDS;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resources {
    pub kernel: Kernel,
    pub threads: Threads,
    /// The bytes of memory.
    pub memory: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Threads {
    Exactly(usize),
    /// A limit. A pass that is small, or short of memory, takes fewer threads.
    UpTo(usize),
}

impl Threads {
    pub fn most(self) -> usize {
        let (Self::Exactly(threads) | Self::UpTo(threads)) = self;
        threads
    }

    /// Caps the number of threads at `limit`.
    pub fn within(self, limit: usize) -> Self {
        match self {
            Self::Exactly(threads) => Self::Exactly(threads.min(limit)),
            Self::UpTo(most) => Self::UpTo(most.min(limit)),
        }
    }

    /// Returns the number of threads to start for work that would take one thread `seconds`.
    pub fn for_work(self, seconds: f64) -> Self {
        match self {
            Self::Exactly(_) => self,
            Self::UpTo(most) => {
                Self::Exactly(most.min(((seconds / WORTH_A_THREAD) as usize).saturating_add(1)))
            }
        }
    }
}

impl Resources {
    /// Returns the bytes that the threads take for themselves, and for the rows of a board of `size` that they decode
    /// or encode.
    pub(super) fn thread_bytes(self, size: Size) -> u64 {
        let threads = self.threads.most() as u64;
        let part = PART_BYTES.max(size.row_bytes()).min(size.packed_bytes());
        let parts = threads.min(size.packed_bytes().div_ceil(part.max(1)));
        2 * parts * part + (threads - 1) * OWN_BYTES
    }

    /// Lowers the number of threads until their own buffers fit half of the memory, or until one is left.
    pub fn fitted_to(self, size: Size) -> Self {
        let with = |threads: usize| Self { threads: self.threads.within(threads), ..self };
        let mut ways = (2..=self.threads.most()).rev().map(with);
        ways.find(|way| way.thread_bytes(size) <= self.memory / 2).unwrap_or(with(1))
    }

    pub fn on_one_thread(self) -> Self {
        Self { threads: Threads::Exactly(1), ..self }
    }

    /// Returns the capacity of the reader's queue in bytes, which is also that of the writer's.
    pub fn queue_bytes(self) -> u64 {
        (self.memory / 16).min((8 + 4 * self.threads.most() as u64) * PART_BYTES)
    }
}
