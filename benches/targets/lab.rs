//! Timing commands on a noisy machine.

use serde_json::Value;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

/// A folder on the disk that the build is on.
pub struct Lab(tempfile::TempDir);

/// One command's runs.
#[derive(Default)]
pub struct Timed {
    pub seconds: Vec<f64>,
    /// What each printed, if that was JSON.
    pub reports: Vec<Value>,
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

pub fn number(report: &Value, field: &str) -> f64 {
    report[field].as_f64().unwrap_or_else(|| panic!("no {field} in {report}"))
}

impl Timed {
    pub fn median(&self) -> f64 {
        median(self.seconds.iter().copied())
    }

    /// How many times as long `other` took, as the median over the rounds.
    pub fn beats(&self, other: &Timed) -> f64 {
        median(self.seconds.iter().zip(&other.seconds).map(|(ours, theirs)| theirs / ours))
    }

    /// Returns the JSON report of the last run.
    pub fn report(&self) -> &Value {
        self.reports.last().expect("at least one round")
    }

    pub fn number(&self, field: &str) -> f64 {
        number(self.report(), field)
    }

    /// Cell updates a second, for a run from generation 0.
    pub fn rate(&self) -> f64 {
        self.number("width") * self.number("height") * self.number("generation") / self.median()
    }
}

impl Lab {
    pub fn new() -> Self {
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a folder"))
    }

    /// A shell line, in which `rowlife` is the program that was just built.
    pub fn command(&self, line: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_rowlife")).parent().expect("the program's folder");
        let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap_or_default());
        let mut command = Command::new("sh");
        command.args(["-c", line]).env("PATH", path).current_dir(self.0.path());
        command
    }

    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().expect("a shell");
        assert!(output.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    /// Times each line in turn, for some rounds, so that a slow spell falls on all alike. `before` is run
    /// untimed before each.
    pub fn race_all(&self, rounds: usize, before: &str, lines: &[String]) -> Vec<Timed> {
        let mut results: Vec<_> = lines.iter().map(|_| Timed::default()).collect();
        for (i, line) in lines.iter().enumerate().cycle().take(rounds * lines.len()) {
            self.run(before);
            let start = Instant::now();
            let text = self.run(line);
            results[i].seconds.push(start.elapsed().as_secs_f64());
            results[i].reports.push(serde_json::from_str(&text).unwrap_or_default());
        }
        results
    }

    pub fn race<const N: usize>(&self, rounds: usize, before: &str, lines: [String; N]) -> [Timed; N] {
        self.race_all(rounds, before, &lines)
            .try_into()
            .unwrap_or_else(|_| unreachable!("there is one result for each line"))
    }
}

pub fn run(arguments: &str) -> String {
    format!("rowlife run {arguments} --json --quiet --force")
}

/// Drops a file from the page cache.
pub fn evict(file: &str) -> String {
    format!("dd if={file} iflag=nocache count=0 status=none")
}

pub fn giga(rate: f64) -> String {
    format!("{:.1} G/s", rate / 1e9)
}
