//! `rowlife verify`

use crate::Result;
use crate::cli::options::{ReportOptions, SourceOptions};

/// Check every block of a board, and name the rows that are damaged
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rowlife verify soup.board")]
pub struct VerifyArgs {
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl VerifyArgs {
    pub fn execute(self) -> Result<()> {
        self.reporting.verify(&self.source.run()?)
    }
}
