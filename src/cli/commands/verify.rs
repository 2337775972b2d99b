//! `rowlife verify`

use crate::cli::options::{InputOptions, ReportOptions};
use crate::cli::print::DamageReport;
use crate::cli::signals::STOP;
use crate::run::foreign_header;
use crate::{Result, Run};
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
    reporting: ReportOptions,
}

impl VerifyArgs {
    pub fn execute(self) -> Result<()> {
        let input = self.reading.input(self.input.as_deref())?;
        let header = foreign_header(&input)?;
        let run = Run::new(input).cancel_on(STOP.clone());
        DamageReport::of(&run, self.input.as_deref(), header)?.deliver(&self.reporting)
    }
}
