//! The command, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

mod basics;
mod instruments;
mod interruptions;
mod pictures;
mod refusals;
mod stored_runs;
