//! `rowlife run`

use crate::base::reject_if;
use crate::cli::options::{
    InputOptions, MethodOptions, Optional, OutputOptions, RegionOptions, ReportOptions, ResourceOptions,
    With, is_pipe, or_word, parse_duration,
};
use crate::cli::print::Detail;
use crate::cli::resume_command::resume_command;
use crate::run::recovery::StatsOutput;
use crate::{Result, Run, parse_count};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Advance a board by a number of generations
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rowlife run --soup 0.5 --size 64Ki -n 256 -o soup.board
  rowlife run soup.board -n 10000 -o ash.board --stats pop.csv --resume
  rowlife run acorn.rle -n 5206")]
pub struct RunArgs {
    /// A board or pattern file, or - for standard input
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    /// Generations to advance from the input's own, such as 1000, 1e9 or 2^40
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    generations: u64,
    /// The file to write, or - for standard output. Without one the run only reports
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    cropping: RegionOptions,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    writing: OutputOptions,
    #[command(flatten)]
    long: LongRunOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    /// Share the board among the ranks of the MPI job that this is part of
    #[arg(long)]
    mpi: bool,
    #[command(flatten)]
    reporting: ReportOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Long runs")]
struct LongRunOptions {
    /// Continue from a checkpoint, or start if there is none, or report if the output is complete. -n may be changed
    #[arg(long)]
    resume: bool,
    /// How often to save progress, or never [default: 60s]
    #[arg(long, value_name = "TIME", value_parser = or_word("never", parse_duration))]
    checkpoint_every: Option<Optional<Duration>>,
    /// Write the result over the input, with no second copy of the board
    #[arg(long, conflicts_with_all = ["output", "soup", "to", "codec"])]
    in_place: bool,
    /// Save a numbered snapshot beside the output at every multiple of N generations
    #[arg(long, value_name = "N", value_parser = parse_count)]
    keep_every: Option<u64>,
    /// Write generation,population,density for every generation to a file, or - for standard output
    #[arg(long, value_name = "FILE.csv")]
    stats: Option<PathBuf>,
    /// Add a column of the cells that have changed since the generation before
    #[arg(long, requires = "stats")]
    activity: bool,
    /// Count only multiples of N generations, and the first and last
    #[arg(long, value_name = "N", requires = "stats", value_parser = parse_count)]
    stats_every: Option<u64>,
    /// Count the objects of the last board, as the command `census` does, and write their table to a file
    #[arg(long, value_name = "FILE.csv")]
    census: Option<PathBuf>,
    /// Stop early if the whole board repeats, apart from any spaceships that escape on the infinite plane
    #[arg(long)]
    until_stable: bool,
    /// The longest period that --until-stable looks for [default: 2^18]
    #[arg(long, value_name = "N", requires = "until_stable", value_parser = parse_count)]
    max_period: Option<u64>,
}

impl RunArgs {
    /// Carries out the run, whose whole command line is `words`.
    pub fn execute(self, words: &[OsString]) -> Result<()> {
        let Self { long, output, .. } = &self;
        reject_if!(
            long.census.as_deref().is_some_and(is_pipe),
            Census " needs a file"; "to print the table, run `rowlife census` with `--csv -`"
        );
        let run = self
            .resources
            .resumable_run(self.reading.input(self.input.as_deref())?)
            .generations(self.generations);
        let run = self.cropping.apply(self.method.apply(self.writing.apply(run, output.as_deref())?));
        let stats =
            long.stats.as_ref().map(|path| if is_pipe(path) { StatsOutput::Stdout } else { path.into() });
        let run = run
            .resume(long.resume)
            .resume_command(resume_command(words, self.mpi))
            .with(long.checkpoint_every, |run, interval| run.checkpoint_every(interval.0))
            .in_place(long.in_place)
            .with(long.keep_every, Run::keep_every)
            .with(stats, Run::stats)
            .activity(long.activity)
            .with(long.stats_every, Run::stats_every)
            .with(long.census.clone(), Run::census_file)
            .with(long.until_stable.then_some(long.max_period), Run::until_stable);
        if self.mpi {
            self.execute_on_ranks(run)
        } else {
            self.reporting.execute(run, self.piped_stats().or(output.as_deref()), Detail::Run)
        }
    }

    fn piped_stats(&self) -> Option<&Path> {
        self.long.stats.as_deref().filter(|path| is_pipe(path))
    }

    #[cfg(feature = "mpi")]
    fn execute_on_ranks(&self, run: Run) -> Result<()> {
        use crate::cli::print::{complain, with_progress};
        let execute = |run: &Run| run.execute_on_ranks(|error| complain(error).into());
        let report = with_progress(run, self.reporting.quiet, execute)?;
        report.map_or(Ok(()), |report| self.reporting.print(&report, self.piped_stats(), Detail::Run))
    }

    #[cfg(not(feature = "mpi"))]
    fn execute_on_ranks(&self, _run: Run) -> Result<()> {
        Err(crate::Error::usage(
            "this rowlife was built without MPI; install an MPI library and libclang, and build it with \
             `cargo install --features mpi`",
        ))
    }
}
