//! Tests that need other programs. They are ignored by default; `.ci/run` installs those and runs them.

#[path = "../support/shell.rs"]
mod shell;
#[path = "../support/mod.rs"]
mod support;

mod arrays;
#[cfg(feature = "mpi")]
mod cluster;
mod golly;
mod lexicon;
mod lifelib;
