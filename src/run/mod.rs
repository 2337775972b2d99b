//! A whole job, from its description to its report, kept durable on the way. Nothing here prints.
//!
//! A [`Run`] says what is wanted, and its [`Settings`] say how to work it out. Executing one goes through these layers:
//!
//! ```text
//! execution     starts the run, has it advanced, publishes its files and makes the report
//!   fate        looks ahead for escaping spaceships, if a run on the infinite plane is to stop when it is stable
//!   recovery    locks the outputs, finds any checkpoint, and keeps the board between passes
//!   local       runs passes or HashLife on this machine (cluster runs passes on MPI ranks)
//!     engine    chooses the engine, and has the one loop over passes
//!       cost    predicts time and memory, and so chooses k
//! ```
//!
//! A run can also end in a [`census`], be the [`diff`] of two boards, or [`verify`] its input. A [`stepper`] keeps
//! its board in memory. Such work has no checkpoints, and goes through [`advance`](mod@advance) in place of
//! [`execution`]. An [`ensemble`] gives many boards the results that a run of each would.

mod advance;
mod builder;
mod census;
#[cfg(feature = "mpi")]
mod cluster;
pub(crate) mod cost;
mod diff;
pub(crate) mod engine;
mod ensemble;
mod execution;
mod fate;
#[cfg(test)]
mod fault_tests;
mod local;
mod populations;
pub(crate) mod recovery;
mod report;
mod settings;
mod stepper;
mod verify;

pub(crate) use advance::{advance, advance_to, advance_to_cells};
pub use builder::Run;
pub use diff::Difference;
pub use ensemble::{Ensemble, EnsembleReport, Mean, Member};
pub(crate) use local::Destination;
pub use report::{Report, Timing};
pub(crate) use settings::Settings;
pub use stepper::{Cycle, Stepper};
pub use verify::Damage;
#[cfg(feature = "cli")]
pub(crate) use verify::Verification;
