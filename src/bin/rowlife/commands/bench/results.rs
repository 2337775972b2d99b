//! What the trials showed, as a table, JSON, CSV and a chart.

use super::trial::Trial;
use crate::print::{Bar, Panel, bytes, chart, json, metric, seconds, table};
use rowlife::internal::io_seconds;
use rowlife::internal::{RunFields, in_flags};
use rowlife::{Kernel, Machine, Report, Result};
use serde::Serialize;
use std::io;

const COLD: &str = "Every board is synced to the disk and dropped from the page cache before it is read.";

pub struct Results {
    title: String,
    trials: Vec<Trial>,
    machine: Machine,
    io_limit: Option<u64>,
    /// Of each kernel that was tried.
    logic_limits: Vec<(Kernel, f64)>,
}

#[derive(Serialize)]
struct BenchFields<'a> {
    runs: Vec<TrialFields<'a>>,
    disk_read_bytes_per_second: u64,
    disk_write_bytes_per_second: u64,
    cache: &'static str,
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

impl Results {
    /// Measures the logic limits too.
    pub fn new(title: String, trials: Vec<Trial>, machine: Machine, io_limit: Option<u64>) -> Self {
        let tried = Kernel::available()
            .into_iter()
            .filter(|kernel| trials.iter().any(|trial| trial.kernel == *kernel));
        let logic_limits = tried.map(|kernel| (kernel, kernel.logic_limit())).collect();
        Self { title, trials, machine, io_limit, logic_limits }
    }

    pub fn as_json(&self) -> Result<String> {
        json(&BenchFields {
            runs: self.trials.iter().map(|trial| self.fields(trial)).collect(),
            disk_read_bytes_per_second: self.machine.read_rate.round() as u64,
            disk_write_bytes_per_second: self.machine.write_rate.round() as u64,
            cache: COLD,
        })
    }

    pub fn as_csv(&self) -> Result<Vec<u8>> {
        #[rustfmt::skip]
        const COLUMNS: [&str; 24] = [
            "k", "codec", "io", "kernel", "threads", "width", "height", "generation", "passes", "seconds",
            "seconds_min", "seconds_max", "cell_updates_per_second", "bytes_read", "bytes_written",
            "read_wait_seconds", "decode_seconds", "compute_seconds", "encode_seconds", "write_wait_seconds",
            "halo_fraction", "logic_limit", "bound", "digest",
        ];
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(COLUMNS).map_err(io::Error::from)?;
        for trial in &self.trials {
            let fields = serde_json::to_value(self.fields(trial)).map_err(io::Error::from)?;
            let cell = |name| fields[name].as_str().map_or_else(|| fields[name].to_string(), String::from);
            csv.write_record(COLUMNS.map(cell)).map_err(io::Error::from)?;
        }
        Ok(csv.into_inner().map_err(|error| error.into_error())?)
    }

    /// A bar for each k, and a panel for each other setting.
    pub fn as_chart(&self) -> Result<String> {
        let bar = |trial: &Trial| Bar {
            k: trial.k,
            timing: trial.median().timing,
            seconds: trial.median().seconds,
        };
        let panel = |trials: &[Trial]| {
            let [codec, io, kernel, threads] = trials[0].settings();
            let caption = format!("codec {codec}, I/O by {io}, kernel {kernel}, threads {threads}");
            Panel { caption, bars: trials.iter().map(bar).collect() }
        };
        let panels: Vec<_> = self.trials.chunk_by(|a, b| a.settings() == b.settings()).map(panel).collect();
        chart::phases(&self.title, &panels)
    }

    pub fn as_text(&self) -> String {
        let limit =
            |(kernel, limit): &(Kernel, f64)| format!("{} with {kernel}", metric(*limit, " updates/s"));
        let cap = self.io_limit.map(|limit| format!(", capped at {}", metric(limit as f64, "B/s")));
        format!(
            "{}, from a file to a file; the median of {} runs.\n{COLD}\nDisk rate: {} read, {} written{}. Logic \
             limit of one core: {}.\n\n{}\n\nAll digests agree: {}",
            self.title,
            self.trials[0].reports.len(),
            metric(self.machine.read_rate, "B/s"),
            metric(self.machine.write_rate, "B/s"),
            cap.unwrap_or_default(),
            self.logic_limits.iter().map(limit).collect::<Vec<_>>().join(", "),
            self.as_table(),
            self.trials[0].median().digest,
        )
    }

    fn as_table(&self) -> String {
        #[rustfmt::skip]
        const TITLES: [&str; 14] = [
            "codec", "io", "kernel", "threads", "k", "passes", "time", "spread", "updates/s", "of limit", "I/O",
            "I/O rate", "waiting", "",
        ];
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let mut rows = vec![TITLES.map(String::from).to_vec()];
        for trial in &self.trials {
            let report = trial.median();
            let fields = self.fields(trial);
            let moved = (report.bytes_read + report.bytes_written) as f64;
            let cells = [
                trial.k.to_string(),
                report.passes.to_string(),
                seconds(report.seconds),
                format!("±{}", percent((fields.seconds_max - fields.seconds_min) / 2.0 / report.seconds)),
                metric(report.cell_updates_per_second, ""),
                percent(report.cell_updates_per_second / fields.logic_limit / report.threads as f64),
                bytes(moved),
                metric(moved / report.seconds, "B/s"),
                percent((report.timing.read_wait + report.timing.write_wait) / report.seconds),
                fields.bound.into(),
            ];
            rows.push(trial.settings().into_iter().chain(cells).collect());
        }
        table(&rows, 3)
    }

    fn fields<'a>(&self, trial: &'a Trial) -> TrialFields<'a> {
        let logic_limit = self.logic_limits.iter().find(|(kernel, _)| *kernel == trial.kernel);
        TrialFields {
            median: RunFields::new(trial.median(), in_flags),
            codec: trial.codec.name(),
            io: trial.io.to_string(),
            bound: if self.is_io_bound(trial.median()) { "I/O-bound" } else { "compute-bound" },
            repeats: trial.reports.len(),
            seconds_min: trial.reports[0].seconds,
            seconds_max: trial.reports[trial.reports.len() - 1].seconds,
            logic_limit: logic_limit.map_or(0.0, |(_, limit)| *limit),
        }
    }

    /// Whether a run's waiting, or its bytes at the measured rates, take longer than its work.
    fn is_io_bound(&self, report: &Report) -> bool {
        let time = report.timing;
        let moving =
            io_seconds(&self.machine, report.bytes_read as f64, report.bytes_written as f64, self.io_limit);
        moving.max(time.read_wait + time.write_wait) > time.decode + time.compute + time.encode
    }
}
