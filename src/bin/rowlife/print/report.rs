//! A report, for people.

use super::json::{BoardFields, RunFields, json};
use super::progress::ProgressDisplay;
use super::streams::{print, tell};
use super::units::{bytes, memory, metric, seconds, table};
use crate::options::{ReportOptions, is_pipe};
use rowlife::{Edges, Engine, Report, Result, Run};
use std::path::Path;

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
        report.notes.iter().filter(|_| !self.quiet).for_each(|note| tell(format_args!("note: {note}")));
        let text = match (self.json, detail) {
            (true, Detail::Board) => json(&BoardFields::from(report))?,
            (true, Detail::Run) => json(&RunFields::from(report))?,
            (false, _) => summary(report, detail),
        };
        if !output.is_some_and(|path| is_pipe(path) || path == Path::new("/dev/stdout")) {
            return print(text);
        }
        if self.json || !self.quiet && detail == Detail::Run {
            tell(text);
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
        let passes = plural(report.passes, "pass", "passes");
        let threads = plural(report.threads as u64, "thread", "threads");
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
