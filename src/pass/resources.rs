//! What a pass may use.

use crate::kernel::Kernel;

/// The rows that one task reads or writes, and about the size of a file's block.
pub(super) const PART_BYTES: u64 = 1 << 20;

/// The cell updates that are worth starting a thread for.
const WORTH_A_THREAD: f64 = 5e7;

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
    /// A small pass takes fewer.
    UpTo(usize),
}

impl Threads {
    pub fn most(self) -> usize {
        let (Self::Exactly(threads) | Self::UpTo(threads)) = self;
        threads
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
    /// The bytes that may wait to be decoded, and again to be written.
    pub fn queue_bytes(self) -> u64 {
        (self.memory / 16).min((8 + 4 * self.threads.most() as u64) * PART_BYTES)
    }
}
