//! `rowlife run`

use crate::cli::options::{RunOptions, is_pipe};
use crate::cli::print::Detail;
use crate::cli::resume_command::resume_command;
use crate::{Result, Run};
use std::ffi::OsString;
use std::path::Path;

/// Advance a board by a number of generations
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rowlife run --soup 0.5 --size 64Ki -n 256 -o soup.board
  rowlife run soup.board -n 10000 -o ash.board --stats pop.csv --census objects.csv --resume
  rowlife run acorn.rle -n 5206")]
pub struct RunArgs {
    #[command(flatten)]
    options: RunOptions,
}

impl RunArgs {
    /// Carries out the run, whose whole command line is `words`.
    pub fn execute(self, words: &[OsString]) -> Result<()> {
        let options = &self.options;
        let output = options.output.as_deref();
        let run = options.run(options.input()?, output)?.resume_command(resume_command(words, options.mpi));
        if options.mpi {
            self.execute_on_ranks(run)
        } else {
            options.reporting.execute(run, self.piped_stats().or(output), Detail::Run)
        }
    }

    fn piped_stats(&self) -> Option<&Path> {
        self.options.stats().filter(|path| is_pipe(path))
    }

    #[cfg(feature = "mpi")]
    fn execute_on_ranks(&self, run: Run) -> Result<()> {
        use crate::cli::print::{complain, with_progress};
        let reporting = &self.options.reporting;
        let execute = |run: &Run| run.execute_on_ranks(|error| complain(error).into());
        let report = with_progress(run, reporting.quiet, execute)?;
        report.map_or(Ok(()), |report| reporting.print(&report, self.piped_stats(), Detail::Run))
    }

    #[cfg(not(feature = "mpi"))]
    fn execute_on_ranks(&self, _run: Run) -> Result<()> {
        Err(crate::Error::usage(
            "this rowlife was built without MPI; install an MPI library and libclang, and build it with \
             `cargo install --features mpi`",
        ))
    }
}
