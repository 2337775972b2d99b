//! The command, as a user runs it.

#[path = "../support/shell.rs"]
mod shell;
#[path = "../support/mod.rs"]
mod support;

mod advice;
mod basics;
mod bench;
mod census;
mod changed_files;
mod checkpoints;
mod diff;
mod ensemble;
mod help_and_summaries;
mod info;
mod interruptions;
mod memory;
mod names;
mod paste;
mod pattern_files;
mod pictures;
mod plan;
mod plot;
mod privacy;
mod processes;
mod refusals;
mod regions;
mod statistics;
mod stored_runs;
mod users_text;
mod verify;
mod viewer;
