//! `rowlife info`

use crate::Result;
use crate::cli::options::{ReportOptions, SourceOptions};
use crate::cli::print::Detail;

/// Read a board, and show its size, rule, population and digest
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rowlife info soup.board\n  rowlife info cells.raw --size 1000x800 --json"
)]
pub struct InfoArgs {
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    reporting: ReportOptions,
}

impl InfoArgs {
    pub fn execute(self) -> Result<()> {
        let run = self.source.run()?;
        if run.input.foreign_codec()?.is_some() {
            return self.reporting.verify(&run);
        }
        self.reporting.execute(run, None, Detail::Board)
    }
}
