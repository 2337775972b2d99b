//! A report, for people and as JSON.

use crate::options::{ReportOptions, is_pipe};
use crate::progress::ProgressDisplay;
use crate::units::{bytes, memory, metric, seconds, table};
use rowlife::{Edges, Engine, Report, Result, Run};
use serde::Serialize;
use std::path::Path;

#[derive(Serialize)]
pub struct BoardFields {
    width: u64,
    height: u64,
    generation: u64,
    rule: String,
    edges: String,
    origin: [i64; 2],
    background: u8,
    population: u128,
    digest: String,
}

#[derive(Serialize)]
pub struct RunFields {
    #[serde(flatten)]
    board: BoardFields,
    engine: String,
    k: u64,
    passes: u64,
    threads: usize,
    kernel: &'static str,
    bytes_read: u64,
    bytes_written: u64,
    seconds: f64,
    cell_updates_per_second: f64,
    read_wait_seconds: f64,
    decode_seconds: f64,
    compute_seconds: f64,
    encode_seconds: f64,
    write_wait_seconds: f64,
    halo_fraction: f64,
    peak_memory_bytes: u64,
    resumed_from: Option<ResumedFields>,
    stable_at: Option<u64>,
    period: Option<u64>,
    ranks: u64,
    halo_wait_seconds: f64,
    halo_messages: u64,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ResumedFields {
    generation: u64,
    row: u64,
}

impl From<&Report> for BoardFields {
    fn from(report: &Report) -> Self {
        Self {
            width: report.size.width,
            height: report.size.height,
            generation: report.generation,
            rule: report.rule.to_string(),
            edges: report.edges.to_string(),
            origin: report.origin,
            background: report.background.into(),
            population: report.population,
            digest: report.digest.to_string(),
        }
    }
}

impl From<&Report> for RunFields {
    fn from(report: &Report) -> Self {
        Self {
            board: report.into(),
            engine: report.engine.to_string(),
            k: report.k,
            passes: report.passes,
            threads: report.threads,
            kernel: report.kernel.name(),
            bytes_read: report.bytes_read,
            bytes_written: report.bytes_written,
            seconds: report.seconds,
            cell_updates_per_second: report.cell_updates_per_second,
            read_wait_seconds: report.timing.read_wait,
            decode_seconds: report.timing.decode,
            compute_seconds: report.timing.compute,
            encode_seconds: report.timing.encode,
            write_wait_seconds: report.timing.write_wait,
            halo_fraction: report.halo_fraction,
            peak_memory_bytes: report.peak_memory,
            resumed_from: report
                .resumed_from
                .map(|from| ResumedFields { generation: from.generation, row: from.row }),
            stable_at: report.stable_at,
            period: report.period,
            ranks: report.ranks,
            halo_wait_seconds: report.timing.halo_wait,
            halo_messages: report.halo_messages,
            notes: report.notes.clone(),
        }
    }
}

pub fn json(fields: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(fields).map_err(std::io::Error::from)?)
}

/// How much a subcommand says.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Board,
    Run,
}

impl ReportOptions {
    /// Executes a run with its progress on display, and prints its report.
    pub fn execute(&self, run: Run, output: Option<&Path>, detail: Detail) -> Result<()> {
        let (run, display) = ProgressDisplay::attach(run, self.quiet);
        let report = run.execute()?;
        drop(display);
        self.print(&report, output, detail)
    }

    /// Prints to standard output, unless the board has gone there.
    pub fn print(&self, report: &Report, output: Option<&Path>, detail: Detail) -> Result<()> {
        report
            .notes
            .iter()
            .filter(|_| !self.quiet)
            .for_each(|note| crate::tell(format_args!("note: {note}")));
        let text = match (self.json, detail) {
            (true, Detail::Board) => json(&BoardFields::from(report))?,
            (true, Detail::Run) => json(&RunFields::from(report))?,
            (false, _) => summary(report, detail),
        };
        if !output.is_some_and(|path| is_pipe(path) || path == Path::new("/dev/stdout")) {
            return crate::print(text);
        }
        if self.json || !self.quiet && detail == Detail::Run {
            crate::tell(text);
        }
        Ok(())
    }
}

fn summary(report: &Report, detail: Detail) -> String {
    let Report { size, origin: [x, y], timing, .. } = report;
    let count = report.population.to_string();
    let mut lines = vec![
        (
            "size",
            if report.edges == Edges::Grow || report.origin != [0, 0] {
                format!("{size} at {x},{y}")
            } else {
                size.to_string()
            },
        ),
        ("generation", report.generation.to_string()),
        ("rule", report.rule.to_string()),
        ("edges", report.edges.to_string()),
        (
            "population",
            match (report.background, report.edges) {
                (true, _) => {
                    format!("{count} dead cells on a live background: infinitely many cells are alive")
                }
                (_, Edges::Grow) => count,
                _ => format!("{count} (density {:.6})", report.population as f64 / size.cells() as f64),
            },
        ),
        ("digest", report.digest.to_string()),
    ];
    lines.extend(
        report
            .stable_at
            .zip(report.period)
            .map(|(at, period)| ("stable", format!("from generation {at}, with period {period}"))),
    );
    lines.extend(
        report
            .resumed_from
            .map(|from| ("resumed", format!("from generation {}, row {}", from.generation, from.row))),
    );
    if detail == Detail::Run && report.engine == Engine::HashLife {
        lines.push((
            "time",
            format!("{} with hashlife, in {} of memory", seconds(report.seconds), memory(report.peak_memory)),
        ));
    } else if detail == Detail::Run {
        let plural =
            |count: u64, one: &str, more: &str| format!("{count} {}", if count == 1 { one } else { more });
        let (passes, threads) =
            (plural(report.passes, "pass", "passes"), plural(report.threads as u64, "thread", "threads"));
        let phases = [
            ("waiting to read", timing.read_wait),
            ("decoding", timing.decode),
            ("computing", timing.compute),
            ("encoding", timing.encode),
            ("waiting to write", timing.write_wait),
        ];
        lines.extend([
            (
                "work",
                format!(
                    "{passes} of k = {}, on {threads} with {}; {:.1}% of it was halo",
                    report.k,
                    report.kernel,
                    100.0 * report.halo_fraction
                ),
            ),
            (
                "time",
                format!(
                    "{}, at {}",
                    seconds(report.seconds),
                    metric(report.cell_updates_per_second, " cell updates/s").replace("  ", " ")
                ),
            ),
            ("", phases.map(|(phase, time)| format!("{phase} {}", seconds(time))).join(", ")),
            (
                "i/o",
                format!(
                    "{} read, {} written",
                    bytes(report.bytes_read as f64),
                    bytes(report.bytes_written as f64)
                ),
            ),
            ("memory", format!("{} at the peak", memory(report.peak_memory))),
        ]);
        if report.ranks > 1 {
            lines.push((
                "ranks",
                format!(
                    "{}, which sent {} halos and waited {} for them",
                    report.ranks,
                    report.halo_messages,
                    seconds(timing.halo_wait)
                ),
            ));
        }
    }
    table(&lines.into_iter().map(|(name, value)| vec![name.into(), value]).collect::<Vec<_>>(), 2)
}
