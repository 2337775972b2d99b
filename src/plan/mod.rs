//! Predicting a run, and timing real ones beside their predictions.
//!
//! A [`probe`] of the machine and a [`sample`] of the board make a [`forecast`], which gives an estimate for any k.
//! The probe also times [`skipping`] on that sample, and notices the [`load`] that other programs put on the machine.
//! [`cautions`] says what a forecast leaves out. The [`planner`] picks the best estimate,
//! and a [`bench`](mod@bench) puts them to the test.

mod bench;
mod cautions;
mod forecast;
mod load;
mod planner;
mod probe;
mod sample;
mod skipping;

pub use bench::{Bench, BenchProgress, Trial};
pub use planner::{Plan, Planner};
