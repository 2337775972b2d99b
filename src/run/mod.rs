//! Whole runs, from a description to a report. Nothing here prints.
//!
//! - A [`Run`] says what is wanted, and its [`Settings`] say how to work it out.
//! - An [`execution`] starts it by way of [`recovery`](crate::run::recovery), has the board advanced, publishes the
//!   files and makes the [`report`].
//! - On one machine, [`advance`] chooses the engine, and [`local`] runs the passes. Scenes call that too.
//! - [`populations`] writes the statistics.
//! - A run may end in a [`census`] instead of an output, or be the [`diff`] of two boards.
//! - A [`stepper`] keeps its board in memory from one advance to the next.

mod advance;
mod builder;
mod census;
#[cfg(feature = "mpi")]
mod cluster;
pub(crate) mod cost;
mod diff;
pub(crate) mod engine;
mod execution;
#[cfg(test)]
mod fault_tests;
mod local;
mod populations;
pub(crate) mod recovery;
mod report;
mod settings;
mod stepper;
mod verify;

#[cfg(feature = "python")]
pub(crate) use advance::advance_to_cells;
pub(crate) use advance::{advance, advance_into};
pub use builder::Run;
pub use diff::Difference;
#[cfg(feature = "mpi")]
pub(crate) use execution::Execution;
pub use report::{Report, Timing};
pub(crate) use settings::Settings;
pub use stepper::Stepper;
pub use verify::Damage;
#[cfg(feature = "cli")]
pub(crate) use verify::Verification;
