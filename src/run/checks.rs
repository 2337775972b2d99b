//! Requests that are refused before anything is opened.

use super::Run;
use super::files::partial;
use crate::error::{Error, Result};
use crate::storage::{folder_of, system};
use std::path::Path;

const MOST_THREADS: usize = 4096;

/// Each checkpoint holds a fingerprint for every generation of this.
const LONGEST_PERIOD: u64 = 1 << 20;

impl Run {
    /// Refuses settings that are wrong whatever the input is.
    pub(crate) fn check(&self) -> Result<()> {
        let is_counted =
            self.stats.is_some() || self.on_population.is_some() || self.longest_period.is_some();
        let is_far = |at: i64| at.unsigned_abs() > 1 << 62;
        let faults = [
            (self.k == Some(0), "-k must be at least 1"),
            (
                self.threads.is_some_and(|threads| !(1..=MOST_THREADS).contains(&threads)),
                "--threads must be from 1 to 4096",
            ),
            (self.io_limit == Some(0), "--io-limit must be above 0"),
            (self.keep_every == Some(0), "--keep-every must be at least 1"),
            (self.stats_every == 0, "--stats-every must be at least 1"),
            (
                self.longest_period.is_some_and(|period| !(1..=LONGEST_PERIOD).contains(&period)),
                "--max-period must be from 1 to 2^20",
            ),
            (
                self.region
                    .is_some_and(|region| region.size.is_empty() || is_far(region.x) || is_far(region.y)),
                "--region needs at least one cell, within 2^62 of (0, 0)",
            ),
            (
                self.region.is_some() && is_counted,
                "--stats and --until-stable need the whole board, so they cannot go with --region",
            ),
            (
                self.in_place && self.output.is_some(),
                "--in-place writes over the input, so it cannot go with -o",
            ),
            (
                self.in_place && self.region.is_some(),
                "--in-place would lose the cells outside --region; write them to another file with -o",
            ),
            (
                self.in_place && self.longest_period.is_some(),
                "--until-stable goes back to where a cycle began, which --in-place has overwritten; use -o",
            ),
            (
                self.in_place && !self.input.path().is_some_and(|path| path.is_file() || !path.exists()),
                "--in-place needs a file to write over",
            ),
            (
                self.keep_every.is_some() && self.output.is_none() && !self.in_place,
                "--keep-every names its snapshots after the output; give -o",
            ),
        ];
        self.region.filter(|_| self.look.is_none()).map(|region| region.size.check()).transpose()?;
        faults
            .into_iter()
            .find(|(is_at_fault, _)| *is_at_fault)
            .map_or(Ok(()), |(_, fault)| Err(Error::usage(fault)))
    }

    /// Refuses to write one file twice, or over the input.
    pub(super) fn check_names(&self, written: &[&Path]) -> Result<()> {
        let is_same = |a: &Path, b: &Path| {
            system::is_same_file(a, b)
                || a.file_name() == b.file_name() && system::is_same_file(folder_of(a), folder_of(b))
        };
        if let [output, stats] = written
            && is_same(output, stats)
        {
            return Err(Error::usage("the statistics and the board cannot go to the same file"));
        }
        if let Some(stats) = self.stats.as_ref().filter(|path| path.exists() && !path.is_file()) {
            return Err(Error::usage(format!(
                "--stats needs an ordinary file, which {} is not",
                stats.display()
            )));
        }
        let others = &written[usize::from(self.in_place)..];
        match self
            .input
            .path()
            .filter(|input| others.iter().any(|path| is_same(input, path) || is_same(input, &partial(path))))
        {
            Some(input) => Err(Error::refused(format!(
                "the output is the same file as the input, {}; choose another name, or use --in-place",
                input.display()
            ))),
            None => Ok(()),
        }
    }
}
