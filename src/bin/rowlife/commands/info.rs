//! `rowlife info`

use crate::options::{InputOptions, ReportOptions, ResourceOptions};
use crate::print::Detail;
use rowlife::Result;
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
        self.reporting.execute(
            self.resources.run(self.reading.input(self.input.as_deref())?),
            None,
            Detail::Board,
        )
    }
}
