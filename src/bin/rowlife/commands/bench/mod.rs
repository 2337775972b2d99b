//! `rowlife bench`

mod results;
mod trial;

use crate::options::{ReportOptions, With, is_pipe, parse_bytes, parse_rate};
use crate::print::{SmallOutput, print, tell};
use crate::signals::{STOP, with_files};
use results::Results;
use rowlife::codec::{self, RowCodec};
use rowlife::internal::io_seconds;
use rowlife::{
    Edges, Error, Input, IoMethod, Kernel, Machine, Output, Planner, Result, Rule, Run, Size, Soup,
    parse_count,
};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use trial::Trial;

/// The time that the runs may take if no size is given, by the measured disk rates.
const BUDGET_SECONDS: f64 = 20.0;

/// Time real runs on real files, for several values of k
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rowlife bench
  rowlife bench --size 32Ki -n 64 -k 1,2,4,8,16,32,64 --codec bits,bytes --plot phases.svg")]
pub struct BenchArgs {
    /// WIDTHxHEIGHT of the soup [default: as large as keeps the whole benchmark under a minute]
    #[arg(long)]
    size: Option<Size>,
    /// Generations in each run
    #[arg(short = 'n', long, value_name = "N", default_value = "64", value_parser = parse_count)]
    generations: u64,
    /// The values of k to compare
    #[arg(short, long, value_delimiter = ',', default_value = "1,2,4,8,16,32,64", value_parser = parse_count)]
    k: Vec<u64>,
    /// The codecs to compare
    #[arg(long, value_delimiter = ',', default_value = "bits", value_parser = codec::named, alias = "codecs")]
    codec: Vec<Arc<dyn RowCodec>>,
    /// The I/O methods to compare
    #[arg(long, value_name = "METHOD", value_delimiter = ',', default_value = "mmap")]
    io: Vec<IoMethod>,
    /// The kernels to compare [default: the fastest here]
    #[arg(long, value_name = "NAME", value_delimiter = ',', alias = "kernels")]
    kernel: Vec<Kernel>,
    /// The numbers of threads to compare [default: one for each core]
    #[arg(long, value_delimiter = ',')]
    threads: Vec<usize>,
    /// How many times to make each run
    #[arg(long, value_name = "N", default_value = "3", alias = "repeats")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The soup's density
    #[arg(long, value_name = "DENSITY", default_value = "0.5", allow_negative_numbers = true)]
    soup: f64,
    /// Which soup
    #[arg(long, default_value = "0", value_parser = parse_count)]
    seed: u64,
    /// The rule
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
    /// What lies outside the board
    #[arg(long, default_value = "dead")]
    edges: Edges,
    /// The most memory to use
    #[arg(long, value_name = "BYTES", default_value = "1GiB", value_parser = parse_bytes)]
    memory: u64,
    /// Cap reads plus writes, as in 150MB/s
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    io_limit: Option<u64>,
    /// A folder on the disk to measure
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    scratch: PathBuf,
    /// Write the results as CSV, to a file or else in place of the table
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-")]
    csv: Option<PathBuf>,
    /// Draw each run's time, split by phase, as SVG
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl BenchArgs {
    pub fn execute(self) -> Result<()> {
        let piped =
            [&self.csv, &self.plot].iter().filter(|path| path.as_deref().is_some_and(is_pipe)).count();
        if piped > 1 || piped > 0 && self.reporting.json {
            return Err(Error::usage(
                "only one of --json, --csv and --plot can go to standard output; name a file for the others",
            ));
        }
        let reserve = |path: &PathBuf, other: &Option<PathBuf>| {
            SmallOutput::reserve(path, self.force, other.as_deref().as_slice())
        };
        let csv = self.csv.as_ref().map(|csv| reserve(csv, &self.plot)).transpose()?;
        let plot = self.plot.as_ref().map(|plot| reserve(plot, &self.csv)).transpose()?;

        let results = with_files(|| self.measure())?;
        if let Some(csv) = csv {
            csv.write(&results.as_csv()?)?;
        }
        if let Some(plot) = plot {
            plot.write(results.as_chart()?.as_bytes())?;
        }
        if piped > 0 {
            return Ok(());
        }
        print(if self.reporting.json { results.as_json()? } else { results.as_text() })
    }

    fn measure(&self) -> Result<Results> {
        let folder = std::fs::create_dir_all(&self.scratch)
            .and_then(|()| tempfile::Builder::new().prefix("rowlife-bench-").tempdir_in(&self.scratch));
        let folder = folder.map_err(|error| {
            std::io::Error::other(format!("cannot write in {}: {error}", self.scratch.display()))
        })?;
        let probe = self.run(self.soup(Size::new(1 << 14, 1 << 14))?).scratch(folder.path());
        let machine = Planner::new(probe).plan()?.machine;
        let mut trials = self.trials();
        let size = self.size.unwrap_or_else(|| self.affordable_size(&trials, &machine));
        self.time(&mut trials, size, folder.path())?;
        let title = format!("A {size} soup through {} generations", self.generations);
        Ok(Results::new(title, trials, machine, self.io_limit))
    }

    fn soup(&self, size: Size) -> Result<Input> {
        Ok(Input::soup(Soup::new(size, self.soup, self.seed)?).rule(self.rule).edges(self.edges))
    }

    fn run(&self, input: Input) -> Run {
        Run::new(input)
            .memory(self.memory)
            .cold_cache(true)
            .force(true)
            .checkpoint_every(None)
            .cancel_on(STOP.clone())
    }

    fn trials(&self) -> Vec<Trial> {
        let kernels = if self.kernel.is_empty() { vec![Kernel::best()] } else { self.kernel.clone() };
        let threads: Vec<_> = if self.threads.is_empty() {
            vec![None]
        } else {
            self.threads.iter().copied().map(Some).collect()
        };
        let mut trials = Vec::new();
        for (codec, &io) in self.codec.iter().flat_map(|codec| self.io.iter().map(move |io| (codec, io))) {
            for (&kernel, &threads) in
                kernels.iter().flat_map(|kernel| threads.iter().map(move |threads| (kernel, threads)))
            {
                trials.extend(self.k.iter().map(|&k| Trial {
                    codec: codec.clone(),
                    io,
                    kernel,
                    threads,
                    k,
                    reports: Vec::new(),
                }));
            }
        }
        trials
    }

    fn affordable_size(&self, trials: &[Trial], machine: &Machine) -> Size {
        let per_byte = io_seconds(machine, 1.0, 1.0, self.io_limit);
        let per_cell = |trial: &Trial| {
            let per_pass =
                per_byte * trial.codec.most_bytes(64, 1) as f64 / 64.0 + 1.0 / machine.cells_per_second;
            per_pass * self.generations.div_ceil(trial.k.max(1)) as f64
                + self.generations as f64 / machine.updates_per_second
        };
        let cells = BUDGET_SECONDS / f64::from(self.repeat) / trials.iter().map(per_cell).sum::<f64>();
        let side = (cells.sqrt() as u64 / 1024).clamp(1, 64) * 1024;
        Size::new(side, side)
    }

    /// Repeats the whole list rather than each run, so that a slow spell does not fall on one k.
    fn time(&self, trials: &mut [Trial], size: Size, folder: &Path) -> Result<()> {
        let input = folder.join("in.board");
        let output = folder.join("out.board");
        let mut stored = String::new();
        let mut digest = None;
        for repeat in 1..=self.repeat {
            if !self.reporting.quiet {
                tell(format_args!("round {repeat} of {}", self.repeat));
            }
            for trial in &mut *trials {
                if stored != trial.codec.name() {
                    self.run(self.soup(size)?)
                        .output(Output::file(&input).codec(trial.codec.clone()))
                        .execute()?;
                    stored = trial.codec.name().into();
                }
                let run = self
                    .run(Input::file(&input))
                    .output(Output::file(&output).codec(trial.codec.clone()))
                    .scratch_codec(trial.codec.clone());
                let run = run.generations(self.generations).k(trial.k).io(trial.io).kernel(trial.kernel);
                let report =
                    run.with(trial.threads, Run::threads).with(self.io_limit, Run::io_limit).execute()?;
                std::fs::remove_file(&output)?;
                if *digest.get_or_insert(report.digest) != report.digest {
                    return Err(Error::data(format!(
                        "the run with k = {} gave other cells than the first; this machine or rowlife is faulty",
                        trial.k
                    )));
                }
                trial
                    .reports
                    .insert(trial.reports.partition_point(|other| other.seconds < report.seconds), report);
            }
        }
        Ok(())
    }
}
