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
//! - [`stages`] takes one strip of one batch through one group, by sweeping every cell.
//! - Where little moves, [`patches`] takes its place, and keeps the window as a [`plane`].
//! - Its [`ports`] are the rows that are [`entering`] the pass, a [`batch`] between two groups, and the blocks
//!   that are [`leaving`]. [`memory`] holds those batches and the window.
//! - One thread takes each batch from start to finish, in a [`lane`]. A shallow pass is shared among lanes by
//!   [`bands`].
//! - Any other is shared by strips and groups: [`pipeline`] has the tasks, and [`schedule`] hands them out.

mod bands;
mod batch;
mod entering;
mod in_order;
mod lane;
mod layout;
mod leaving;
mod memory;
mod patches;
mod pipeline;
mod ports;
mod resources;
mod run;
mod schedule;
mod spec;
mod stages;
mod strips;
mod tally;
mod task;

pub(crate) use layout::DEEPEST_SWEPT;
pub(crate) use leaving::FinishedBatch;
pub(crate) use resources::{Resources, SHARING_SECONDS, Threads, queue_divisor};
pub(crate) use run::{Workspace, run_pass};
pub(crate) use spec::{CALM, Footprint, PassSpec};
pub(crate) use tally::{GenerationTally, Measures, Tally};
