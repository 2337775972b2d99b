//! What a run tells its caller.

use crate::base::geometry::{Edges, Size};
use crate::base::meter::{Phase, Usage};
use crate::base::rule::Rule;
use crate::run::engine::Engine;
use crate::run::recovery::Resumed;
use crate::step::kernel::Kernel;
use crate::step::rows::{Cells, Digest};

/// The board that a run ended with, and what the run took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// On the infinite plane, that of the bounding box, which may be empty.
    pub size: Size,
    /// The generation reached.
    pub generation: u64,
    /// The rule.
    pub rule: Rule,
    /// What lies outside the board.
    pub edges: Edges,
    /// The x and y of the top-left cell.
    pub origin: [i64; 2],
    /// Whether the infinite plane is alive outside the board. False for a bounded board.
    pub background: bool,
    /// The cells that differ from the background.
    pub population: u128,
    /// A fingerprint of the size and the cells.
    pub digest: Digest,
    /// The cells themselves, if the output was [`Output::memory`](crate::Output::memory).
    pub cells: Option<Cells>,
    /// The first generation of the cycle, if the run stopped because the board repeats.
    pub stable_at: Option<u64>,
    /// The length of that cycle.
    pub period: Option<u64>,
    /// The longest period that was looked for, if any was.
    pub max_period: Option<u64>,
    /// The engine that was used.
    pub engine: Engine,
    /// The k that was asked for, or else the deepest that was chosen.
    pub k: u64,
    /// The passes that advanced the board. Like all that follows, it leaves out the runs that were resumed.
    pub passes: u64,
    /// The threads that were allowed.
    pub threads: usize,
    /// The kernel that was used.
    pub kernel: Kernel,
    /// Bytes read from files and pipes.
    pub bytes_read: u64,
    /// Bytes written to files and pipes.
    pub bytes_written: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// Cells times generations, for each of those seconds.
    pub cell_updates_per_second: f64,
    /// Where the time went.
    pub timing: Timing,
    /// The share of the cells stepped that were halo or padding, and so were thrown away. Quiet cells that
    /// were skipped count against it.
    pub halo_fraction: f64,
    /// The cells that were stepped, halos included, for each that was advanced. It is far below 1 where little moves,
    /// and 0 if HashLife did all the work.
    pub stepped_fraction: f64,
    /// The most resident memory that this process has had, in bytes.
    pub peak_memory: u64,
    /// The MPI ranks that shared the board, or 1.
    pub ranks: u64,
    /// The halos that they sent to each other.
    pub halo_messages: u64,
    /// Where the run took up an earlier one.
    pub resumed_from: Option<Resumed>,
    /// Things that the user should be told, such as what the output's format cannot hold.
    pub notes: Vec<String>,
}

/// The seconds that a computing thread spent in each phase, on average. Other threads do the reading and
/// writing meanwhile, so storage shows only where it is waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Timing {
    /// Waiting for bytes to arrive.
    pub read_wait: f64,
    /// Checking and decoding them, parsing a pattern, or making a soup.
    pub decode: f64,
    /// Stepping and counting cells.
    pub compute: f64,
    /// Encoding rows, with their checksums and digest.
    pub encode: f64,
    /// Waiting for bytes to leave, and for syncs.
    pub write_wait: f64,
    /// Waiting for other ranks' halos.
    pub halo_wait: f64,
}

impl Timing {
    pub(super) fn of(usage: &Usage) -> Self {
        Self {
            read_wait: usage.seconds(Phase::ReadWait),
            decode: usage.seconds(Phase::Decode),
            compute: usage.seconds(Phase::Compute),
            encode: usage.seconds(Phase::Encode),
            write_wait: usage.seconds(Phase::WriteWait),
            halo_wait: usage.seconds(Phase::HaloWait),
        }
    }
}
