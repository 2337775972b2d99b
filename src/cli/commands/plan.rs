//! `rowlife plan`

use crate::cli::options::{InputOptions, MethodOptions, ReportOptions, SourceOptions, With, parse_rate};
use crate::cli::print::{
    bytes, counted, grouped, machine_in_words, memory, metric, predicted_time, print, table,
};
use crate::codec::{self, RowCodec};
use crate::{Error, Estimate, Output, Plan, Planner, Result, Run, Size, parse_count};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

/// Predict a run's memory, disk and time for a range of k, and recommend one
#[derive(clap::Args)]
#[command(after_help = "\
The run is from a file to a file, unless --soup or --no-output says otherwise.

Examples:
  rowlife plan --size 1M -n 1000
  rowlife plan --size 10M -n 10000 --ranks 256 --network 10GB/s --memory 64GiB")]
pub struct PlanArgs {
    /// Generations to advance
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
    generations: u64,
    /// The share of cells that are alive, for the size of a set of them [default: the soup's, or 0.5]
    #[arg(long)]
    density: Option<f64>,
    /// Where the result would go, which decides the disk that is measured [default: this folder]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The run would only report
    #[arg(long, conflicts_with = "output")]
    no_output: bool,
    /// The codec of every board [default: bits]
    #[arg(long, value_parser = codec::named)]
    codec: Option<Arc<dyn RowCodec>>,
    /// MPI ranks, each on a machine like this one
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    ranks: u64,
    /// The rate between two ranks
    #[arg(long, value_name = "RATE", default_value = "10GB/s", value_parser = parse_rate)]
    network: u64,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    method: MethodOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl PlanArgs {
    pub fn execute(self) -> Result<()> {
        let SourceOptions { path, reading: InputOptions { board, .. }, resources } = &self.source;
        let density = self.density.or(board.soup).unwrap_or(0.5);
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::usage(format!("a density must be from 0 to 1, not {density}")));
        }
        let is_imagined = path.is_none() && board.soup.is_none();
        let input = if is_imagined { board.soup(density)? } else { self.source.input()? };
        let output = Output::file(self.output.clone().unwrap_or_else(|| "planned.board".into()))
            .with(self.codec.clone(), Output::codec);
        let run =
            resources.run(input).generations(self.generations).with(self.codec.clone(), Run::scratch_codec);
        let run = self.method.apply(run).with((!self.no_output).then_some(output), Run::output);
        let plan = Planner::new(run).stored_input(is_imagined).ranks(self.ranks, self.network).plan()?;
        let forms = representations(plan.size, density);
        print(if self.reporting.json {
            self.as_json(&plan, &forms).to_string()
        } else {
            self.as_text(&plan, &forms, density)
        })
    }

    /// Returns the flags to add to the run's command, and the estimate for the run with those flags.
    fn recommendation(&self, plan: &Plan) -> Option<(String, Estimate)> {
        let estimate = plan.recommended?;
        let k = if estimate.is_auto { "auto".into() } else { estimate.k.to_string() };
        let codec = self.codec.as_ref().filter(|_| !self.method.has_scratch_codec());
        let codec = codec.map(|codec| format!(" --scratch-codec {}", codec.name()));
        Some((format!("-k {k}{}", codec.unwrap_or_default()), estimate))
    }

    fn fits_disk(&self, plan: &Plan, estimate: &Estimate) -> bool {
        plan.free_disk.is_none_or(|free| estimate.disk / self.ranks as f64 <= free as f64)
    }

    fn as_json(&self, plan: &Plan, forms: &[Form]) -> Value {
        let entry = |estimate: &Estimate| {
            json!({
                "k": estimate.k,
                "passes": estimate.passes,
                "memory_bytes": estimate.memory,
                "disk_bytes": estimate.disk.round(),
                "io_bytes": estimate.io_bytes.round(),
                "halo_bytes": estimate.halo_bytes.round(),
                "redundancy": estimate.redundancy,
                "compute_seconds": estimate.compute_seconds,
                "io_seconds": estimate.io_seconds,
                "network_seconds": estimate.network_seconds,
                "predicted_seconds": estimate.seconds,
                "is_upper_bound": estimate.is_upper_bound,
                "fits_memory": estimate.fits_memory,
                "fits_disk": self.fits_disk(plan, estimate),
            })
        };
        let forms = forms.iter().map(|(key, _, bytes)| {
            (
                (*key).into(),
                json!({"one_board_bytes": bytes.round(), "old_and_new_bytes": 2.0 * bytes.round()}),
            )
        });
        json!({
            "width": plan.size.width,
            "height": plan.size.height,
            "generations": self.generations,
            "ranks": self.ranks,
            "representations": Value::Object(forms.collect()),
            "machine": {
                "description": machine_in_words(&plan.machine),
                "cell_updates_per_second_per_thread": plan.machine.updates_per_second,
                "read_bytes_per_second": plan.machine.read_rate, "write_bytes_per_second": plan.machine.write_rate,
            },
            "estimates": plan.estimates.iter().map(entry).collect::<Vec<_>>(),
            "auto": plan.auto.as_ref().map(entry),
            "recommended_flags": self.recommendation(plan).map(|(flags, _)| flags),
            "notes": plan.notes,
            "memory_bytes": self.source.resources.memory, "free_disk_bytes": plan.free_disk,
        })
    }

    fn as_text(&self, plan: &Plan, forms: &[Form], density: f64) -> String {
        let mut sizes = vec![["held as", "one board", "old plus new"].map(String::from).to_vec()];
        for (_, name, one) in forms {
            sizes.push(vec![name.replace("{}", &density.to_string()), bytes(*one), bytes(2.0 * one)]);
        }
        let rate = metric(plan.machine.updates_per_second, " updates/s");
        let parts = [
            format!("A board of {} has {} cells.", plan.size, grouped(plan.size.cells())),
            table(&sizes, 1),
            format!("Measured here: {rate} on each of {}.", machine_in_words(&plan.machine)),
            self.table_of_k(plan),
            plan.notes.join("\n"),
            self.advice(plan),
        ];
        parts.join("\n\n")
    }

    fn table_of_k(&self, plan: &Plan) -> String {
        let mut titles = vec!["k", "passes", "memory", "disk", "total I/O"];
        if self.ranks > 1 {
            titles.extend(["halos sent", "redundant"]);
        }
        titles.extend(["predicted time", "bound by", ""]);
        let mut rows = vec![titles.into_iter().map(String::from).collect()];
        rows.extend(plan.estimates.iter().map(|estimate| self.row(estimate.k.to_string(), estimate, plan)));
        rows.extend(plan.auto.map(|auto| self.row("auto".into(), &auto, plan)));
        table(&rows, 0)
    }

    fn row(&self, k: String, estimate: &Estimate, plan: &Plan) -> Vec<String> {
        let costs = [
            (estimate.stepping_seconds, "compute"),
            (estimate.moving_seconds(), "I/O"),
            (estimate.network_seconds, "network"),
        ];
        let bound = costs.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, name)| name);
        let lacking = match (estimate.fits_memory, self.fits_disk(plan, estimate)) {
            (true, true) => "",
            (true, false) => "too little disk",
            (false, _) => "too little memory",
        };
        let mut row = vec![
            k,
            grouped(estimate.passes),
            memory(estimate.memory),
            bytes(estimate.disk),
            bytes(estimate.io_bytes),
        ];
        if self.ranks > 1 {
            row.extend([bytes(estimate.halo_bytes), format!("{:.1}%", 100.0 * (estimate.redundancy - 1.0))]);
        }
        row.extend([predicted_time(estimate), bound.into(), lacking.into()]);
        row
    }

    fn advice(&self, plan: &Plan) -> String {
        let allowed = memory(self.source.resources.memory);
        let Some((flags, best)) = self.recommendation(plan) else {
            return format!("No k fits the {allowed} of memory allowed; raise --memory.");
        };
        let free = plan.free_disk.map_or("an unknown amount".into(), |free| bytes(free as f64));
        format!(
            "Recommended: {flags}, which takes {} in {}.\nMemory: it needs {} of the {allowed} allowed: enough.\n\
             Disk: it needs {} beside the input{}, and {free} is free: {}.",
            predicted_time(&best),
            counted(best.passes, "pass", "passes"),
            memory(best.memory),
            bytes(best.disk / self.ranks as f64),
            if self.ranks > 1 { " for each rank" } else { "" },
            if self.fits_disk(plan, &best) { "enough" } else { "NOT enough" },
        )
    }
}

/// A way to hold a board: its JSON key, its name and its bytes.
type Form = (&'static str, &'static str, f64);

/// Returns the ways to hold a board of `size`, each with its bytes.
///
/// The Python figures are for 64-bit CPython. A list is 56 bytes and a pointer for each item. A live cell is
/// a tuple of 56 bytes, two integers of 32, and 40 of a set's table at its usual load.
fn representations(size: Size, density: f64) -> [Form; 4] {
    let cells = size.cells() as f64;
    let height = size.height as f64;
    [
        ("python_lists", "Python lists", 8.0 * cells + 64.0 * height),
        ("live_cell_set", "a Python set of live cells, at density {}", 160.0 * cells * density),
        ("bytes", "bytes", cells),
        ("bits", "bits", size.width.div_ceil(8) as f64 * height),
    ]
}
