//! A report, for people.

use super::objects::share;
use super::progress::with_progress;
use super::streams::{json, print, tell, tell_notes};
use super::units::{bytes, counted, grouped, labelled, memory, metric, seconds};
use crate::cli::options::{ReportOptions, is_pipe};
use crate::{Census, Edges, Engine, Report, Result, Run};
use serde_json::value::RawValue;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

#[rustfmt::skip]
const BOARD_FIELDS: [&str; 10] = [
    "width", "height", "generation", "rule", "edges", "origin", "background", "population", "digest", "notes",
];

/// The number of kinds of object that a run's summary names.
const COMMONEST: usize = 4;

/// The part of a report that a subcommand prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Board,
    Run,
}

impl ReportOptions {
    /// Executes a run with its progress on display, and prints its report.
    pub fn execute(&self, run: Run, output: Option<&Path>, detail: Detail) -> Result<()> {
        self.print(&with_progress(run, self.quiet, Run::execute)?, output, detail)
    }

    pub fn print(&self, report: &Report, output: Option<&Path>, detail: Detail) -> Result<()> {
        let text = match (self.json, detail) {
            (true, Detail::Board) => board_json(report)?,
            (true, Detail::Run) => json(report)?,
            (false, Detail::Board) if output.is_some_and(is_stdout) => String::new(),
            (false, _) => summary(report, detail),
        };
        self.deliver(&text, &report.notes, output)
    }

    /// Prints `notes` to standard error, and then `text` to standard output. If the command's `output` has
    /// gone to standard output, `text` goes to standard error too.
    pub fn deliver(&self, text: &str, notes: &[String], output: Option<&Path>) -> Result<()> {
        tell_notes(notes, self.quiet);
        if !output.is_some_and(is_stdout) {
            return print(text);
        }
        if self.json || !self.quiet && !text.is_empty() {
            tell(text);
        }
        Ok(())
    }
}

/// Returns the fields of a report that describe its board, and not the work.
fn board_json(report: &Report) -> Result<String> {
    let all = json(report)?;
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(&all).map_err(io::Error::from)?;
    fields.retain(|name, _| BOARD_FIELDS.contains(name));
    json(&fields)
}

fn is_stdout(path: &Path) -> bool {
    is_pipe(path) || path == Path::new("/dev/stdout")
}

/// A line of a summary: its heading and its text.
type SummaryLine = (&'static str, String);

fn summary(report: &Report, detail: Detail) -> String {
    let mut lines = board_lines(report);
    if let (Some(at), Some(period)) = (report.stable_at, report.period) {
        lines.push(("stable", format!("from generation {at}, with period {period}")));
    } else if let Some(longest) = report.max_period {
        lines.push((
            "stable",
            format!("not by generation {}, with any period up to {longest}", report.generation),
        ));
        lines.extend(report.why_unstable.clone().map(|reason| ("", reason)));
    }
    lines.extend(report.census.iter().flat_map(census_lines));
    if let Some(from) = report.resumed_from {
        lines.push(("resumed", format!("from generation {}, row {}", from.generation, from.row)));
    }
    match (detail, report.engine) {
        (Detail::Board, _) => {}
        (Detail::Run, Engine::HashLife) => {
            let time = seconds(report.seconds);
            lines
                .push(("time", format!("{time} with hashlife, in {} of memory", memory(report.peak_memory))));
        }
        (Detail::Run, _) => lines.extend(pass_lines(report)),
    }
    labelled(lines)
}

fn board_lines(report: &Report) -> Vec<SummaryLine> {
    let Report { size, origin: [x, y], population, .. } = report;
    let is_plane = report.edges == Edges::Grow;
    let place =
        if is_plane || report.origin != [0, 0] { format!("{size} at {x},{y}") } else { size.to_string() };
    let population = if report.background {
        format!("{population} dead cells on a live background: infinitely many cells are alive")
    } else if is_plane {
        population.to_string()
    } else {
        format!("{population} (density {:.6})", *population as f64 / size.cells() as f64)
    };
    vec![
        ("size", place),
        ("generation", report.generation.to_string()),
        ("rule", report.rule.to_string()),
        ("edges", report.edges.to_string()),
        ("population", population),
        ("digest", report.digest.to_string()),
    ]
}

fn census_lines(census: &Census) -> Vec<SummaryLine> {
    let total = census.total();
    let kinds = counted(census.objects.len() as u64, "kind", "kinds");
    let commonest =
        census.objects.iter().take(COMMONEST).map(|object| {
            format!("{} {}", object.name.unwrap_or(&object.apgcode), share(object.count, total))
        });
    let unsettled = grouped(census.unsettled_cells);
    let mut lines = vec![("objects", format!("{} of {kinds}; unsettled cells: {unsettled}", grouped(total)))];
    if total > 0 {
        lines.push(("", commonest.collect::<Vec<_>>().join(", ")));
    }
    lines
}

fn pass_lines(report: &Report) -> Vec<SummaryLine> {
    let Report { k, kernel, timing, ranks, halo_messages, .. } = report;
    let passes = counted(report.passes, "pass", "passes");
    let threads = counted(report.threads as u64, "thread", "threads");
    let halo = 100.0 * report.halo_fraction;
    let rate = metric(report.cell_updates_per_second, " cell updates/s");
    let phases = [
        ("waiting to read", timing.read_wait),
        ("decoding", timing.decode),
        ("computing", timing.compute),
        ("encoding", timing.encode),
        ("waiting to write", timing.write_wait),
    ];
    let [read, written] = [report.bytes_read, report.bytes_written].map(|count| bytes(count as f64));
    let mut lines = vec![
        ("work", format!("{passes} of k = {k}, on {threads} with {kernel}; {halo:.1}% of it was halo")),
        ("time", format!("{}, at {rate}", seconds(report.seconds))),
        ("", phases.map(|(phase, time)| format!("{phase} {}", seconds(time))).join(", ")),
        ("i/o", format!("{read} read, {written} written")),
        ("memory", format!("{} at the peak", memory(report.peak_memory))),
    ];
    if *ranks > 1 {
        let waited = seconds(timing.halo_wait);
        lines.push((
            "ranks",
            format!("{ranks}, which sent {halo_messages} halos and waited {waited} for them"),
        ));
    }
    lines
}
