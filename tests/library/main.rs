//! The library against the reference. No test here starts a process, so all can run under emulation.

#[path = "../support/mod.rs"]
mod support;

mod boards;
mod census;
mod compatibility;
mod differences;
mod engine;
mod ensembles;
mod formats;
mod fuzz;
mod grids;
mod hashlife;
mod images;
mod in_memory;
mod lifespans;
mod long_runs;
mod other_lengths;
mod pasting;
mod regions;
mod rules;
mod settings;
mod skipping;
mod sleeping;
mod small_boards;
mod text_files;
