//! The options that describe a whole run, which `run` carries out and `plan` predicts.

use super::values::{Optional, or_word, parse_duration};
use super::{
    InputOptions, MethodOptions, OutputOptions, RegionOptions, ReportOptions, ResourceOptions, With, is_pipe,
};
use crate::base::reject_if;
use crate::{Input, Result, Run, StatsOutput, parse_count};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct RunOptions {
    /// A board or pattern file, or - for standard input
    #[arg(value_name = "IN")]
    pub path: Option<PathBuf>,
    /// Generations to advance from the input's own, such as 1000, 1e9 or 2^40
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    generations: u64,
    /// The file to write, or - for standard output. Without one the run only reports
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    cropping: RegionOptions,
    #[command(flatten)]
    pub reading: InputOptions,
    #[command(flatten)]
    pub writing: OutputOptions,
    #[command(flatten)]
    long: LongRunOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    /// Share the board among the ranks of the MPI job that this is part of
    #[arg(long)]
    pub mpi: bool,
    #[command(flatten)]
    pub reporting: ReportOptions,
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

impl RunOptions {
    pub fn input(&self) -> Result<Input> {
        self.reading.input(self.path.as_deref())
    }

    /// Returns the run from `input` to `output`.
    pub fn run(&self, input: Input, output: Option<&Path>) -> Result<Run> {
        let long = &self.long;
        reject_if!(
            long.census.as_deref().is_some_and(is_pipe),
            Census " needs a file"; "to print the table, run `rowlife census` with `--csv -`"
        );
        let run = self.resources.resumable_run(input).generations(self.generations);
        let run = self.cropping.apply(self.method.apply(self.writing.apply(run, output)?));
        let stats =
            long.stats.as_ref().map(|path| if is_pipe(path) { StatsOutput::Stdout } else { path.into() });
        Ok(run
            .resume(long.resume)
            .with(long.checkpoint_every, |run, interval| run.checkpoint_every(interval.0))
            .in_place(long.in_place)
            .with(long.keep_every, Run::keep_every)
            .with(stats, Run::stats)
            .activity(long.activity)
            .with(long.stats_every, Run::stats_every)
            .with(long.census.clone(), Run::census_file)
            .with(long.until_stable.then_some(long.max_period), Run::until_stable))
    }

    pub fn stats(&self) -> Option<&Path> {
        self.long.stats.as_deref()
    }

    pub fn is_in_place(&self) -> bool {
        self.long.in_place
    }

    /// Returns the paths of all the files that the run names.
    pub fn files(&self) -> Vec<&Path> {
        let named = [&self.path, &self.output, &self.long.stats, &self.long.census];
        self.reading.board.pasted_files().chain(named.into_iter().filter_map(Option::as_deref)).collect()
    }
}
