//! `rowlife diff`

use crate::cli::options::{InputOptions, OutputOptions, ReportOptions, ResourceOptions};
use crate::cli::print::{ProgressDisplay, as_flags, json, table};
use crate::cli::signals::with_files;
use crate::{Difference, Region, Result, Size};
use serde::Serialize;
use std::path::PathBuf;

/// Count the cells in which two boards differ
#[derive(clap::Args)]
#[command(after_help = "\
The options for a board apply to both. A difference is no failure, so the exit status is 0.

Example:
  rowlife diff ash.board damaged.board -o damage.board")]
pub struct DiffArgs {
    /// A board or pattern file, or - for standard input
    #[arg(value_name = "A", conflicts_with = "soup")]
    first: PathBuf,
    /// Another
    #[arg(value_name = "B")]
    second: PathBuf,
    /// Write the cells that differ to a file, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    writing: OutputOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

#[derive(Serialize)]
struct DifferenceFields<'a> {
    differing: u128,
    bounds: Option<BoundsFields>,
    #[serde(serialize_with = "as_flags")]
    notes: &'a [String],
}

#[derive(Serialize)]
struct BoundsFields {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

impl DiffArgs {
    pub fn execute(self) -> Result<()> {
        let output = self.output.as_deref();
        let run = self.writing.apply(self.resources.run(self.reading.input(Some(&self.first))?), output)?;
        let other = self.reading.input(Some(&self.second))?;
        let (run, display) = ProgressDisplay::attach(run, self.reporting.quiet);
        let Difference { differing, bounds, notes, .. } = with_files(|| run.diff(&other))?;
        drop(display);

        let text = if self.reporting.json {
            let bounds = bounds.map(|Region { x, y, size: Size { width, height } }| BoundsFields {
                x,
                y,
                width,
                height,
            });
            json(&DifferenceFields { differing, bounds, notes: &notes })?
        } else {
            let mut lines = vec![vec!["differing cells".into(), differing.to_string()]];
            lines.extend(bounds.map(|bounds| vec!["bounding box".into(), bounds.to_string()]));
            table(&lines, 2)
        };
        self.reporting.deliver(&text, &notes, output)
    }
}
