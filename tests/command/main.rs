//! The command, as a user runs it.

#[path = "../support/mod.rs"]
mod support;

mod basics;
mod census;
mod changed_files;
mod checkpoints;
mod experiments;
mod instruments;
mod interruptions;
mod memory;
mod names;
mod pictures;
mod privacy;
mod processes;
mod refusals;
mod stored_runs;
mod text;
mod viewer;
mod wild;
