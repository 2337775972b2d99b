//! Predicting a run, and timing real ones beside their predictions.
//!
//! A [`probe`] of the machine and a [`sample`] of the board make a [`forecast`], which gives an estimate for any k.
//! The [`planner`] picks the best of those, and a [`bench`](mod@bench) puts them to the test.

mod bench;
mod forecast;
mod planner;
mod probe;
mod sample;

pub use bench::{Bench, Trial};
pub use planner::{Plan, Planner};
