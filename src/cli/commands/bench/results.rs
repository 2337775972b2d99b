//! What the trials showed, as a table, JSON and CSV.

use crate::cli::print::{
    bytes, counted, csv, distinct, json, machine_in_words, metric, predicted_time, seconds, table,
};
use crate::run::Report;
use crate::{Kernel, Result, Trial};
use serde::Serialize;
use serde_json::json;

const COLD: &str = "Every board is synced to the disk and dropped from the page cache before it is read.";

/// The columns of the CSV file. Users' scripts depend on their order, so new columns go at the end.
#[rustfmt::skip]
const CSV_COLUMNS: [&str; 32] = [
    "k", "codec", "io", "kernel", "threads", "width", "height", "generation", "passes", "seconds",
    "seconds_min", "seconds_max", "cell_updates_per_second", "bytes_read", "bytes_written",
    "read_wait_seconds", "decode_seconds", "compute_seconds", "encode_seconds", "write_wait_seconds",
    "halo_fraction", "logic_limit", "bound", "digest",
    "auto", "io_limit", "predicted_seconds", "predicted_io_seconds", "predicted_compute_seconds",
    "generations", "input", "machine",
];

pub struct Results {
    /// A description of the input. It never starts with a file's name, which a spreadsheet might take for a
    /// formula.
    input: String,
    generations: u64,
    /// The trials, of which there is at least one.
    trials: Vec<Trial>,
    machine: String,
    /// The notes of all the trials, each once.
    pub notes: Vec<String>,
    /// The logic limit of each kernel that was tried, in cell updates a second.
    logic_limits: Vec<(Kernel, f64)>,
}

#[derive(Serialize)]
struct BenchFields<'a> {
    runs: Vec<TrialFields<'a>>,
    machine: &'a str,
    disk_read_bytes_per_second: u64,
    disk_write_bytes_per_second: u64,
    cache: &'static str,
    notes: &'a [String],
}

#[derive(Serialize)]
struct TrialFields<'a> {
    #[serde(flatten)]
    median: &'a Report,
    codec: &'a str,
    io: String,
    bound: &'static str,
    repeats: usize,
    seconds_min: f64,
    seconds_max: f64,
    logic_limit: f64,
    auto: bool,
    io_limit: Option<u64>,
    predicted_seconds: f64,
    predicted_io_seconds: f64,
    predicted_compute_seconds: f64,
    generations: u64,
    input: &'a str,
    machine: &'a str,
}

impl Results {
    /// Collects the results of `trials`, and measures the logic limit of each kernel in them.
    pub fn new(input: String, generations: u64, trials: Vec<Trial>) -> Self {
        let was_tried = |kernel: &Kernel| trials.iter().any(|trial| trial.median.kernel == *kernel);
        let tried = Kernel::available().into_iter().filter(was_tried);
        let logic_limits = tried.map(|kernel| (kernel, kernel.logic_limit())).collect();
        let notes =
            distinct(trials.iter().flat_map(|trial| &trial.median.notes)).into_iter().cloned().collect();
        Self {
            input,
            generations,
            machine: machine_in_words(&trials[0].machine),
            notes,
            trials,
            logic_limits,
        }
    }

    pub fn as_json(&self) -> Result<String> {
        json(&BenchFields {
            runs: self.trials.iter().map(|trial| self.fields(trial)).collect(),
            machine: &self.machine,
            disk_read_bytes_per_second: self.trials[0].machine.read_rate.round() as u64,
            disk_write_bytes_per_second: self.trials[0].machine.write_rate.round() as u64,
            cache: COLD,
            notes: &self.notes,
        })
    }

    pub fn as_csv(&self) -> Result<Vec<u8>> {
        let objects = self.trials.iter().map(|trial| json!(self.fields(trial)));
        csv(&CSV_COLUMNS, objects.map(|object| CSV_COLUMNS.map(|name| object[name].clone())))
    }

    pub fn as_text(&self) -> String {
        let first = &self.trials[0];
        let limit =
            |(kernel, limit): &(Kernel, f64)| format!("{} with {kernel}", metric(*limit, " updates/s"));
        let runs = match first.seconds.len() {
            1 => "one run of each".into(),
            repeats => format!("the median of {repeats} runs"),
        };
        let lines = [
            format!(
                "{}, {}, through {}, from a file to a file; {runs}.",
                self.input,
                first.median.size,
                counted(self.generations, "generation", "generations"),
            ),
            COLD.into(),
            format!("Machine: {}.", self.machine),
            format!(
                "Logic limit of one core: {}.",
                self.logic_limits.iter().map(limit).collect::<Vec<_>>().join(", ")
            ),
        ];
        format!("{}\n\n{}\n\nAll digests agree: {}", lines.join("\n"), self.as_table(), first.median.digest)
    }

    fn as_table(&self) -> String {
        #[rustfmt::skip]
        const TITLES: [&str; 16] = [
            "codec", "io", "I/O limit", "kernel", "threads", "k", "passes", "time", "spread", "predicted",
            "updates/s", "of logic", "I/O", "I/O rate", "waiting", "",
        ];
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let mut rows = vec![TITLES.map(String::from).to_vec()];
        for trial in &self.trials {
            let report = &trial.median;
            let fields = self.fields(trial);
            let moved = (report.bytes_read + report.bytes_written) as f64;
            rows.push(vec![
                trial.codec.clone(),
                trial.io.to_string(),
                trial.io_limit.map_or("none".into(), |limit| metric(limit as f64, "B/s")),
                report.kernel.to_string(),
                report.threads.to_string(),
                trial.k.map_or_else(|| format!("auto: {}", report.k), |k| k.to_string()),
                report.passes.to_string(),
                seconds(report.seconds),
                format!("±{}", percent((fields.seconds_max - fields.seconds_min) / 2.0 / report.seconds)),
                predicted_time(&trial.predicted),
                metric(report.cell_updates_per_second, ""),
                percent(report.cell_updates_per_second / fields.logic_limit / report.threads as f64),
                bytes(moved),
                metric(moved / report.seconds, "B/s"),
                percent((report.timing.read_wait + report.timing.write_wait) / report.seconds),
                fields.bound.into(),
            ]);
        }
        // One run has no spread.
        if let Some(spread) =
            TITLES.iter().position(|title| *title == "spread" && self.trials[0].seconds.len() == 1)
        {
            rows.iter_mut().for_each(|row| drop(row.remove(spread)));
        }
        table(&rows, 4)
    }

    fn fields<'a>(&'a self, trial: &'a Trial) -> TrialFields<'a> {
        let logic_limit = self.logic_limits.iter().find(|(kernel, _)| *kernel == trial.median.kernel);
        TrialFields {
            median: &trial.median,
            codec: &trial.codec,
            io: trial.io.to_string(),
            bound: if trial.is_io_bound { "I/O-bound" } else { "compute-bound" },
            repeats: trial.seconds.len(),
            seconds_min: trial.seconds[0],
            seconds_max: trial.seconds[trial.seconds.len() - 1],
            logic_limit: logic_limit.map_or(0.0, |(_, limit)| *limit),
            auto: trial.k.is_none(),
            io_limit: trial.io_limit,
            predicted_seconds: trial.predicted.seconds,
            predicted_io_seconds: trial.predicted.moving_seconds(),
            predicted_compute_seconds: trial.predicted.stepping_seconds,
            generations: self.generations,
            input: &self.input,
            machine: &self.machine,
        }
    }
}
