//! The rates of a processor and a disk.

use crate::base::Rule;
use crate::step::kernel::{CompiledRule, Kernel};
use crate::step::pass::FINDING_SWEEPS;

/// The rates that predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// The cell updates a second, on one thread, deep inside a pass.
    pub updates_per_second: f64,
    /// The cells a second that one thread takes into and out of a pass: decoding, transposing and encoding.
    pub cells_per_second: f64,
    /// The bytes a second that are read from the disk.
    pub read_rate: f64,
    /// The bytes a second that are written to the disk and synced.
    pub write_rate: f64,
    /// The processor's time that the measuring threads got, divided by the clock's. It is near 1 on an idle machine, and
    /// less where other programs took their turns.
    pub processor_share: f64,
    pub(crate) skipping: Skipping,
    /// The processor's time that it takes to move a byte to or from a file, and to free it afterwards.
    pub(crate) byte_seconds: f64,
    /// The time that a pass takes to make, open and remove a file of any size.
    pub(crate) file_seconds: f64,
    /// The time that a run takes to start, and to publish its output.
    pub(crate) run_seconds: f64,
}

/// What a pass that skips costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Skipping {
    /// The time that a generation really takes, divided by the time that the board's activity stands for.
    pub markup: f64,
    /// The sweeps that a pass takes besides its generations, if it must find out what moves, and if it is told.
    pub finding_sweeps: f64,
    pub told_sweeps: f64,
}

impl Skipping {
    pub const TYPICAL: Self = Self { markup: 1.0, finding_sweeps: FINDING_SWEEPS, told_sweeps: 0.0 };
}

impl Machine {
    /// Returns typical rates, for choosing k without stopping to measure. The choice is not sensitive to them.
    pub(crate) fn typical(kernel: Kernel, rule: &Rule) -> Self {
        let life = kernel.typical_rate();
        Self {
            updates_per_second: life / CompiledRule::new(rule, kernel).cost(),
            cells_per_second: (life / 10.0).max(5e9),
            read_rate: 1e9,
            write_rate: 5e8,
            processor_share: 1.0,
            skipping: Skipping::TYPICAL,
            byte_seconds: 3e-10,
            file_seconds: 1e-3,
            run_seconds: 0.0,
        }
    }

    /// Returns the seconds that the disk takes to deliver `read` bytes and store `written` bytes.
    pub(crate) fn disk_seconds(&self, read: f64, written: f64) -> f64 {
        read / self.read_rate + written / self.write_rate
    }
}
