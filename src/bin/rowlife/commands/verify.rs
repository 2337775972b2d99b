//! `rowlife verify`

use crate::options::{InputOptions, ReportOptions};
use crate::print::print;
use crate::signals::STOP;
use rowlife::internal::in_flags;
use rowlife::{Damage, Error, Result};
use serde_json::json;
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
        let name = self.input.as_ref().map_or("the soup".into(), |path| path.display().to_string());
        let run = rowlife::Run::new(self.reading.input(self.input.as_deref())?).cancel_on(STOP.clone());
        let mut found = run.verify()?;
        found.iter_mut().for_each(|damage| damage.cause = in_flags(&damage.cause));
        let rows = |damage: &Damage| format!("rows {} to {}", damage.rows.start, damage.rows.end - 1);
        if self.reporting.json {
            let entry = |Damage { rows, cause, .. }: &Damage| {
                json!({
                    "first_row": rows.start,
                    "last_row": rows.end - 1,
                    "cause": cause,
                })
            };
            print(json!({"ok": found.is_empty(), "damaged": found.iter().map(entry).collect::<Vec<_>>()}))?;
        } else if found.is_empty() {
            print(format_args!("{name}: ok"))?;
        } else {
            found.iter().try_for_each(|damage| print(format_args!("{}: {}", rows(damage), damage.cause)))?;
        }
        if found.is_empty() {
            return Ok(());
        }
        let more =
            if found.len() > 8 { format!(" and {} more places", found.len() - 8) } else { String::new() };
        let listed: Vec<_> = found.iter().take(8).map(rows).collect();
        Err(Error::data(format!(
            "{name} is damaged in {}{more}; the other rows can be saved with convert --region",
            listed.join(", ")
        )))
    }
}
