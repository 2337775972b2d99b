//! `rowlife info`

use crate::Result;
use crate::cli::options::{InputOptions, ReportOptions, ResourceOptions};
use crate::cli::print::{DamageReport, Detail};
use crate::run::foreign_header;
use std::path::PathBuf;

/// Read a board, and show its size, rule, population and digest
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rowlife info soup.board\n  rowlife info cells.raw --size 1000x800 --json"
)]
pub struct InfoArgs {
    /// A board or pattern file, or - for standard input
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    #[command(flatten)]
    reading: InputOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl InfoArgs {
    pub fn execute(self) -> Result<()> {
        let path = self.input.as_deref();
        let input = self.reading.input(path)?;
        let header = foreign_header(&input)?;
        let run = self.resources.run(input);
        if header.is_some() {
            return DamageReport::of(&run, path, header)?.deliver(&self.reporting);
        }
        self.reporting.execute(run, None, Detail::Board)
    }
}
