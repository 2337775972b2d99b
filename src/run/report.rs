//! The report that a run returns.

use crate::base::{Edges, Phase, Rule, Size, Usage, as_bit, as_text};
use crate::observe::census::Census;
use crate::run::engine::Engine;
use crate::run::recovery::Resumed;
use crate::step::kernel::Kernel;
use crate::step::rows::{Cells, Digest};
use serde::Serialize;

/// The board that a run ended with, and what the run took. It serialises as the command's `--json` prints it.
///
/// The counts and times of the work leave out whatever was done before a resume.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The board's size. On the infinite plane it is the size of the bounding box, which may be empty.
    #[serde(flatten)]
    pub size: Size,
    /// The generation reached.
    pub generation: u64,
    /// The rule.
    #[serde(with = "as_text")]
    pub rule: Rule,
    /// The edges: what lies outside the board.
    #[serde(with = "as_text")]
    pub edges: Edges,
    /// The x and y of the top-left cell.
    pub origin: [i64; 2],
    /// Whether the infinite plane is alive outside the board. False for a bounded board.
    #[serde(with = "as_bit")]
    pub background: bool,
    /// The number of cells that differ from the background.
    pub population: u128,
    /// A checksum of the size and the cells.
    #[serde(with = "as_text")]
    pub digest: Digest,
    /// The cells themselves, if the output was [`Output::memory`](crate::Output::memory).
    #[serde(skip)]
    pub cells: Option<Cells>,
    /// The objects of the last board, if [`Run::census_file`](crate::Run::census_file) asked for them. It is `None` if
    /// the run was resumed after they had been written.
    pub census: Option<Census>,
    /// The first generation of the cycle, if the run stopped because the board repeats. If spaceships escape, it is the
    /// first from which the population is periodic.
    pub stable_at: Option<u64>,
    /// The period of the board's cycle, if the run stopped because the board repeats.
    pub period: Option<u64>,
    /// The longest period that was looked for, if any was.
    pub max_period: Option<u64>,
    /// The reason why a pattern on the infinite plane is not stable, if one is known, such as that it keeps growing.
    pub why_unstable: Option<String>,
    /// The engine that was used.
    #[serde(with = "as_text")]
    pub engine: Engine,
    /// The k that was asked for, or else the deepest that was chosen. It leaves out the generations that a settled
    /// board sleeps through.
    pub k: u64,
    /// The number of passes that advanced the board.
    pub passes: u64,
    /// The number of threads that were allowed.
    pub threads: usize,
    /// The kernel that was used.
    #[serde(with = "as_text")]
    pub kernel: Kernel,
    /// The number of bytes read from files and pipes.
    pub bytes_read: u64,
    /// The number of bytes written to files and pipes.
    pub bytes_written: u64,
    /// The time on the clock.
    pub seconds: f64,
    /// The cells times the generations, divided by `seconds`.
    pub cell_updates_per_second: f64,
    /// The time in each phase of the work.
    #[serde(flatten)]
    pub timing: Timing,
    /// The share of the stepped cells that were halo or padding, and so were thrown away. It is understated where
    /// quiet cells were skipped.
    pub halo_fraction: f64,
    /// The cells that were stepped, halos included, divided by the cells that were advanced. It is far below 1 where
    /// little moves, and 0 if HashLife did all the work.
    pub stepped_fraction: f64,
    /// The most resident memory that this process has had, in bytes.
    #[serde(rename = "peak_memory_bytes")]
    pub peak_memory: u64,
    /// The number of MPI ranks that shared the board, or 1.
    pub ranks: u64,
    /// The number of halos that the ranks sent to each other.
    pub halo_messages: u64,
    /// The place from which the run continued an earlier one.
    pub resumed_from: Option<Resumed>,
    /// Things that the user should be told, such as what the output's format cannot hold.
    pub notes: Vec<String>,
}

/// The seconds that a computing thread spent in each phase, on average. Other threads do the reading and
/// writing meanwhile, so storage shows only where it is waited for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The time spent waiting for bytes to be read.
    #[serde(rename = "read_wait_seconds")]
    pub read_wait: f64,
    /// The time spent checking and decoding bytes, parsing a pattern, or making a soup.
    #[serde(rename = "decode_seconds")]
    pub decode: f64,
    /// The time spent stepping and counting cells.
    #[serde(rename = "compute_seconds")]
    pub compute: f64,
    /// The time spent encoding rows, with their checksums and digest.
    #[serde(rename = "encode_seconds")]
    pub encode: f64,
    /// The time spent waiting for bytes to be written and synced.
    #[serde(rename = "write_wait_seconds")]
    pub write_wait: f64,
    /// The time spent waiting for other ranks' halos.
    #[serde(rename = "halo_wait_seconds")]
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
