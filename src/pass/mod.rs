//! One pass: advance some rows of a source by k generations, into a sink.
//!
//! A pass is a chain of k stages. Stage j keeps the last two rows of generation j. Each new row makes
//! three, from which it works out one row of generation j + 1 and hands that on. The 2k kept rows and
//! the incoming one are the window, and nothing else is remembered.
//!
//! ```text
//!            stage 0     stage 1     stage 2
//! y-4                                ########
//! y-3                    ########    ########--> sink
//! y-2        ########    ########--> ········
//! y-1        ########--> ········
//! y  source->········                # kept   · arriving
//! ```
//!
//! For speed, rows arrive in *batches*, the board is cut into *strips* that overlap by a halo, and the
//! stages are taken in *groups*, after each of which the strips exchange their halos.
//!
//! - [`layout`] chooses the strips, groups and batches.
//! - [`stages`] takes one strip of one batch through one group: the only stepping loop.
//! - [`quiet`] spares it the rows in which nothing happens.
//! - [`batch`] holds the rows between groups.
//! - [`pipeline`] is what happens to a batch: read, advance, write, report.
//! - [`schedule`] shares that work among threads.

mod batch;
mod layout;
mod pipeline;
mod quiet;
mod schedule;
mod stages;
mod tally;

pub(crate) use layout::{Layout, Resources};
pub(crate) use pipeline::Workspace;
#[cfg(feature = "mpi")]
pub(crate) use tally::GenerationTally;
pub(crate) use tally::{Measures, Tally};

use crate::error::Result;
use crate::geometry::Edges;
use crate::kernel::CompiledRule;
use crate::meter::Meter;
use crate::rows::{RowSink, RowSource};
use std::ops::Range;

/// One pass, ready to run.
pub(crate) struct Pass<'a> {
    pub source: &'a dyn RowSource,
    /// Where the rows go. Without one they are only measured.
    pub sink: Option<&'a dyn RowSink>,
    /// The rows to produce. They start at a multiple of the sink's grain.
    pub rows: Range<u64>,
    pub rule: &'a CompiledRule,
    pub edges: Edges,
    pub outside: Outside,
    /// It holds k, which may be 0 to copy the rows unchanged.
    pub layout: &'a Layout,
    pub measures: &'a Measures,
    pub meter: &'a Meter,
}

/// The cells past an edge that does not wrap, at generations 0, 1 and 2 of a pass. A uniform
/// background has two states, so after that it repeats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outside(pub [bool; 3]);

impl Outside {
    pub fn at(self, generation: u64) -> bool {
        self.0[if generation == 0 { 0 } else { 2 - generation as usize % 2 }]
    }
}

/// A batch that has left the pass. Batches are reported in order.
pub(crate) struct FinishedBatch<'a> {
    /// The sink has every row above this one.
    pub next_row: u64,
    /// The share of the pass's work that is done.
    pub fraction: f64,
    /// What was counted in this batch.
    pub tally: &'a Tally,
}

impl Pass<'_> {
    /// Runs the pass, calling `report` after each batch. An error from it ends the pass.
    pub fn run(
        &self,
        workspace: &mut Workspace,
        report: &mut (dyn FnMut(FinishedBatch<'_>) -> Result<()> + Send),
    ) -> Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        schedule::run(&pipeline::Pipeline::new(self, workspace, report)?, self.layout, self.meter)
    }

    fn k(&self) -> i64 {
        self.layout.k as i64
    }

    fn height(&self) -> i64 {
        self.source.size().height as i64
    }

    /// The rows of generation 0 that the output depends on. Beyond an edge, one row stands for all.
    fn cone(&self) -> Range<i64> {
        let cone = self.rows.start as i64 - self.k()..self.rows.end as i64 + self.k();
        if self.edges.wraps_y() { cone } else { cone.start.max(-1)..cone.end.min(self.height() + 1) }
    }

    /// The stages that have something to do as `rows` of generation 0 enter the chain. Stage j then
    /// receives those rows less j, and needs the ones within k - j of the output.
    fn busy_stages(&self, rows: Range<i64>) -> Range<usize> {
        if rows.start >= self.rows.end as i64 + self.k() {
            return 0..0;
        }
        let mut stages = 0..self.k().min((rows.end - self.rows.start as i64 + self.k() + 1) / 2);
        if !self.edges.wraps_y() {
            stages = (rows.start - self.height()).max(0)..stages.end.min(rows.end + 1);
        }
        stages.start as usize..stages.end.max(stages.start) as usize
    }
}
