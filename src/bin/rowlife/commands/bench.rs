//! `rowlife bench`

use crate::options::{ReportOptions, With, is_pipe, parse_bytes, parse_rate};
use crate::print::{RunFields, SmallOutput, bytes, chart, json, metric, print, seconds, table, tell};
use crate::signals::STOP;
use rowlife::codec::{self, RowCodec};
use rowlife::{
    Edges, Error, Input, IoMethod, Kernel, Machine, Output, Planner, Report, Result, Rule, Run, Size, Soup,
    parse_count,
};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COLD: &str = "Every board is synced to the disk and dropped from the page cache before it is read.";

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

/// One way of running, and its repeats from fastest to slowest.
pub struct Trial {
    codec: Arc<dyn RowCodec>,
    io: IoMethod,
    kernel: Kernel,
    threads: Option<usize>,
    k: u64,
    reports: Vec<Report>,
    /// The time that its bytes alone would take, at the measured rates.
    io_seconds: f64,
}

#[derive(Serialize)]
struct TrialFields<'a> {
    #[serde(flatten)]
    median: RunFields,
    codec: &'a str,
    io: String,
    bound: &'static str,
    repeats: usize,
    seconds_min: f64,
    seconds_max: f64,
    logic_limit: f64,
}

impl Trial {
    pub fn median(&self) -> &Report {
        &self.reports[self.reports.len() / 2]
    }

    /// Everything that sets it apart, except k.
    pub fn settings(&self) -> [String; 4] {
        [
            self.codec.name().into(),
            self.io.to_string(),
            self.kernel.to_string(),
            self.median().threads.to_string(),
        ]
    }

    fn bound(&self) -> &'static str {
        let time = self.median().timing;
        if self.io_seconds.max(time.read_wait + time.write_wait) > time.decode + time.compute + time.encode {
            "I/O-bound"
        } else {
            "compute-bound"
        }
    }

    fn fields(&self, logic_limit: f64) -> TrialFields<'_> {
        let [seconds_min, seconds_max] = [0, self.reports.len() - 1].map(|i| self.reports[i].seconds);
        let codec = self.codec.name();
        let io = self.io.to_string();
        let repeats = self.reports.len();
        TrialFields {
            median: self.median().into(),
            codec,
            io,
            bound: self.bound(),
            repeats,
            seconds_min,
            seconds_max,
            logic_limit,
        }
    }
}

impl BenchArgs {
    pub fn execute(self) -> Result<()> {
        let to_stdout =
            [&self.csv, &self.plot].iter().filter(|path| path.as_deref().is_some_and(is_pipe)).count();
        if to_stdout + usize::from(self.reporting.json) > 1 {
            return Err(Error::usage(
                "only one of --json, --csv and --plot can go to standard output; name a file for the others",
            ));
        }
        let [csv, plot] = [&self.csv, &self.plot]
            .map(|path| path.as_deref().map(|path| SmallOutput::reserve(path, self.force)).transpose());
        let csv = csv?;
        let plot = plot?;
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
        for trial in &mut trials {
            let read = trial.median().bytes_read as f64;
            let written = trial.median().bytes_written as f64;
            let capped = self.io_limit.map_or(0.0, |limit| (read + written) / limit as f64);
            trial.io_seconds = capped.max(read / machine.read_rate + written / machine.write_rate);
        }

        let limits: Vec<_> = Kernel::available()
            .into_iter()
            .filter(|kernel| trials.iter().any(|trial| trial.kernel == *kernel))
            .map(|kernel| (kernel, kernel.logic_limit()))
            .collect();
        let limit = |trial: &Trial| {
            limits.iter().find(|(kernel, _)| *kernel == trial.kernel).map_or(0.0, |(_, limit)| *limit)
        };
        let runs: Vec<_> = trials.iter().map(|trial| trial.fields(limit(trial))).collect();
        let title = format!("A {size} soup through {} generations", self.generations);
        csv.map(|file| file.write(&as_csv(&runs)?)).transpose()?;
        plot.map(|file| file.write(chart::phases(&title, &trials)?.as_bytes())).transpose()?;
        if self.reporting.json {
            let disk = format!(
                r#""disk_read_bytes_per_second":{:.0},"disk_write_bytes_per_second":{:.0}"#,
                machine.read_rate, machine.write_rate
            );
            return print(format_args!(r#"{{"runs":{},{disk},"cache":"{COLD}"}}"#, json(&runs)?));
        }
        if to_stdout > 0 {
            return Ok(());
        }
        let limits: Vec<_> = limits
            .iter()
            .map(|(kernel, limit)| format!("{} with {kernel}", metric(*limit, " updates/s")))
            .collect();
        print(format_args!(
            "{title}, from a file to a file; the median of {} runs.\n{COLD}\nDisk rate: {} read, {} \
             written{}. Logic limit of one core: {}.\n\n{}\n\nAll digests agree: {}",
            self.repeat,
            metric(machine.read_rate, "B/s"),
            metric(machine.write_rate, "B/s"),
            self.io_limit
                .map_or(String::new(), |limit| format!(", capped at {}", metric(limit as f64, "B/s"))),
            limits.join(", "),
            as_table(&trials, limit),
            trials[0].median().digest,
        ))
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
                    io_seconds: 0.0,
                }));
            }
        }
        trials
    }

    fn affordable_size(&self, trials: &[Trial], machine: &Machine) -> Size {
        let per_byte = (1.0 / machine.read_rate + 1.0 / machine.write_rate)
            .max(self.io_limit.map_or(0.0, |limit| 2.0 / limit as f64));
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

fn as_table(trials: &[Trial], limit: impl Fn(&Trial) -> f64) -> String {
    let titles = [
        "codec",
        "io",
        "kernel",
        "threads",
        "k",
        "passes",
        "time",
        "spread",
        "updates/s",
        "of limit",
        "I/O",
        "I/O rate",
        "waiting",
        "",
    ];
    let row = |trial: &Trial| {
        let report = trial.median();
        let fields = trial.fields(0.0);
        let moved = (report.bytes_read + report.bytes_written) as f64;
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let cells = [
            trial.k.to_string(),
            report.passes.to_string(),
            seconds(report.seconds),
            format!("±{}", percent((fields.seconds_max - fields.seconds_min) / 2.0 / report.seconds)),
            metric(report.cell_updates_per_second, ""),
            percent(report.cell_updates_per_second / limit(trial) / report.threads as f64),
            bytes(moved),
            metric(moved / report.seconds, "B/s"),
            percent((report.timing.read_wait + report.timing.write_wait) / report.seconds),
            trial.bound().into(),
        ];
        trial.settings().into_iter().chain(cells).collect()
    };
    table(
        &std::iter::once(titles.map(String::from).to_vec()).chain(trials.iter().map(row)).collect::<Vec<_>>(),
        3,
    )
}

fn as_csv(runs: &[TrialFields<'_>]) -> Result<Vec<u8>> {
    #[rustfmt::skip]
    const COLUMNS: [&str; 24] = [
        "k", "codec", "io", "kernel", "threads", "width", "height", "generation", "passes", "seconds",
        "seconds_min", "seconds_max", "cell_updates_per_second", "bytes_read", "bytes_written",
        "read_wait_seconds", "decode_seconds", "compute_seconds", "encode_seconds", "write_wait_seconds",
        "halo_fraction", "logic_limit", "bound", "digest",
    ];
    let mut lines = COLUMNS.join(",") + "\n";
    for run in runs {
        let fields = serde_json::to_value(run).map_err(std::io::Error::from)?;
        lines += &(COLUMNS.map(|name| fields[name].to_string().replace('"', "")).join(",") + "\n");
    }
    Ok(lines.into_bytes())
}
