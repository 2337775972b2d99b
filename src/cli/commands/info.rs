//! `rowlife info`

use crate::Result;
use crate::cli::options::{InputOptions, ReportOptions, ResourceOptions};
use crate::cli::print::Detail;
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
        let run = self.resources.run(self.reading.input(self.input.as_deref())?);
        if run.input.foreign_codec()?.is_some() {
            return self.reporting.verify(&run);
        }
        self.reporting.execute(run, None, Detail::Board)
    }
}
