//! The memory that a run really takes, which is less than a pass must allow for.

use crate::run::cost::Workload;
use crate::step::pass::{Footprint, Resources, queue_divisor};

/// The memory of the program itself, and of its threads' stacks.
const PROGRAM_BYTES: u64 = 7500 << 10;

/// How full the queues of the reader and the writer get, where 1 is their capacity.
#[derive(Clone, Copy)]
pub(super) struct Queues {
    undecoded: f64,
    unwritten: f64,
}

impl Queues {
    /// The reader is ahead, with a full queue and one more fetch in hand.
    pub const FAST_STORAGE: Self = Self { undecoded: 1.25, unwritten: 0.25 };
    /// The same, where workers write their own blocks.
    pub const NO_WRITER: Self = Self { unwritten: 0.0, ..Self::FAST_STORAGE };
    /// Each fills while the other has the disk.
    pub const SLOW_STORAGE: Self = Self { undecoded: 1.0, unwritten: 1.0 };

    /// In a run that was given some number for k, or none.
    pub fn at(self, k: Option<u64>) -> Self {
        let divisor = queue_divisor(k) as f64;
        Self { undecoded: self.undecoded / divisor, unwritten: self.unwritten / divisor }
    }
}

/// The memory that some passes would take, with so many `boards` if they are resident, and whether they are
/// allowed it.
pub(super) fn peak_memory(part: &Workload, k: u64, boards: u64, queues: Queues) -> (u64, bool) {
    let Ok(Footprint { memory, undecoded, unwritten, .. }) = part.footprint(k) else {
        return (memory_wanted(part, k), false);
    };
    // Half of a small file has gone by when the rest of the memory has been touched.
    let half_file = |bits: f64| bits / 16.0 * part.board.size.cells() as f64;
    let to_decode = (queues.undecoded * undecoded as f64).min(half_file(part.bits.input));
    let to_write = (queues.unwritten * unwritten as f64).min(half_file(part.bits.output));
    let waiting = (to_decode + to_write) as u64;
    let never_held = part.resident_bytes(k) / 2 * (2 - boards);
    (PROGRAM_BYTES + memory - undecoded - unwritten + waiting + part.held_bytes(k) - never_held, true)
}

/// The memory that a pass would ask for, if it could have any.
fn memory_wanted(part: &Workload, k: u64) -> u64 {
    let window = part.board.size.row_bytes().saturating_mul(k.saturating_mul(2).saturating_add(1));
    let unlimited = Workload {
        resources: Resources { memory: u64::MAX / 4, ..part.resources },
        may_reside: false,
        ..*part
    };
    // Laying out a vast window would itself take much memory.
    let pass = if window >= 1 << 44 { window } else { unlimited.pass_memory(k).unwrap_or(window) };
    pass.saturating_add(part.held_bytes(k))
}
