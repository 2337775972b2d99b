//! The rates of a processor and a disk.

use crate::kernel::{CompiledRule, Kernel};
use crate::rule::Rule;

/// The rates that predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// Cell updates a second, on one thread, deep inside a pass.
    pub updates_per_second: f64,
    /// Cells a second that one thread takes into and out of a pass: decoding, transposing and encoding.
    pub cells_per_second: f64,
    /// Bytes a second from the disk.
    pub read_rate: f64,
    /// Bytes a second to the disk, synced.
    pub write_rate: f64,
}

impl Machine {
    /// Typical rates, for choosing k without stopping to measure. The choice is not sensitive to them.
    pub(crate) fn typical(kernel: Kernel, rule: &Rule) -> Self {
        let life = kernel.typical_rate();
        Self {
            updates_per_second: life / CompiledRule::cost(rule),
            cells_per_second: (life / 10.0).max(5e9),
            read_rate: 1e9,
            write_rate: 5e8,
        }
    }
}

/// The time that moving some bytes takes, under any cap on their rate.
pub fn io_seconds(machine: &Machine, read: f64, written: f64, limit: Option<u64>) -> f64 {
    let capped = limit.map_or(0.0, |limit| (read + written) / limit as f64);
    capped.max(read / machine.read_rate + written / machine.write_rate)
}
