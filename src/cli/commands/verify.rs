//! `rowlife verify`

use crate::Result;
use crate::cli::options::{InputOptions, ReportOptions, ResourceOptions};
use std::path::PathBuf;

/// Check every block of a board, and name the rows that are damaged
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rowlife verify soup.board")]
pub struct VerifyArgs {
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

impl VerifyArgs {
    pub fn execute(self) -> Result<()> {
        self.reporting.verify(&self.resources.run(self.reading.input(self.input.as_deref())?))
    }
}
