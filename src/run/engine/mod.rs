//! Advancing a board, or a region of it, by either engine. Nothing here knows of checkpoints or outputs.
//!
//! An [`Advance`] holds a [`Goal`], and those who are told of the work. From a [`Position`], [`choice`] picks
//! one of two ways to reach it:
//!
//! - [`driver`] is the one loop over passes. It shapes each as a [`PlannedPass`], and an [`Executor`] runs
//!   that on this machine or on many. Once the board has settled, a pass may [`sleep`] through most generations.
//!   The engine for [small boards](crate::step::ensemble) stands in for a pass where it can.
//! - [`leaps`] uses HashLife, in leaps that a [`stride`] keeps short enough for checkpoints.
//!
//! Both give their populations to [`statistics`], where [`cycles`] looks for a repeat among the [`fingerprints`] of
//! the rows under [`watch`], and their [`progress`] to a [`WorkLog`].

mod advance;
mod choice;
mod cycles;
mod driver;
mod executor;
mod fingerprints;
mod goal;
mod leaps;
mod planned_pass;
mod position;
mod progress;
mod sleep;
mod statistics;
mod stride;
mod watch;
mod work_log;

pub(crate) use advance::Advance;
pub use choice::Engine;
pub(crate) use choice::{Choice, Handover, choose_engine, hashlife_obstacle};
pub(crate) use driver::{Stop, drive};
pub(crate) use executor::{Executor, Snapshot, UnfinishedPass};
pub(crate) use fingerprints::Fingerprints;
pub(crate) use goal::{DEFAULT_PERIOD, Goal};
pub(crate) use leaps::{BoardHolder, leap};
pub(crate) use planned_pass::PlannedPass;
pub(crate) use position::{Outcome, Position, StatsState};
pub use progress::Progress;
pub(crate) use progress::{Listener, Task};
pub use statistics::Population;
pub(crate) use statistics::Statistics;
pub(crate) use watch::Watch;
pub(crate) use work_log::WorkLog;
