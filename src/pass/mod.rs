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
//! - [`spec`] describes a pass, and [`run_pass`] is the one way to run it.
//! - [`layout`] chooses the [`strips`], groups and batches.
//! - [`stages`] takes one strip of one batch through one group: the only stepping loop.
//! - [`quiet`] spares it the rows in which nothing happens.
//! - [`batch`] holds the rows between groups.
//! - [`pipeline`] is what happens to a batch: read, advance, write, report.
//! - [`schedule`] shares that work among threads.

mod batch;
mod in_order;
mod layout;
mod pipeline;
mod quiet;
mod resources;
mod run;
mod schedule;
mod spec;
mod stages;
mod strips;
mod tally;
mod task;

pub(crate) use pipeline::FinishedBatch;
pub(crate) use resources::{Resources, Threads};
pub(crate) use run::{Workspace, run_pass};
pub(crate) use spec::PassSpec;
pub(crate) use tally::{GenerationTally, Measures, Tally};
