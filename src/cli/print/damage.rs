//! The result of verifying a board, as text and as JSON.

use super::units::labelled;
use crate::base::{Error, Result};
use crate::cli::options::ReportOptions;
use crate::run::{Damage, Run, Verification};
use crate::store::format::{Header, name_rows};
use serde_json::{Value, json};

/// The most ranges of rows that the error lists.
const MOST_LISTED: usize = 8;

impl ReportOptions {
    /// Verifies the input of a run and prints the result. It fails if there is any damage.
    pub fn verify(&self, run: &Run) -> Result<()> {
        let found = run.verification()?;
        let name = run.input.name();
        let text = if self.json { fields(&found).to_string() } else { summary(&found, &name) };
        self.deliver(&text, &found.notes, None)?;
        if found.damage.is_empty() { Ok(()) } else { Err(error(&found, &name)) }
    }
}

fn fields(found: &Verification) -> Value {
    let mut fields = json!({});
    if let Some(header) = &found.foreign_header {
        fields = json!(header.info);
        fields["codec"] = json!(header.codec);
        fields["population"] = Value::Null;
        fields["digest"] = Value::Null;
    }
    let entry = |Damage { rows, cause }: &Damage| json!({"first_row": rows.start, "last_row": rows.end - 1, "cause": cause});
    fields["ok"] = json!(found.damage.is_empty());
    fields["damaged"] = found.damage.iter().map(entry).collect();
    fields["notes"] = json!(found.notes);
    fields
}

fn summary(found: &Verification, name: &str) -> String {
    let mut lines: Vec<String> = found.foreign_header.iter().map(header_table).collect();
    lines.extend(found.damage.iter().map(|damage| format!("{}: {}", name_rows(&damage.rows), damage.cause)));
    if found.damage.is_empty() {
        lines.push(format!("{name}: ok"));
    }
    lines.join("\n")
}

fn error(found: &Verification, name: &str) -> Error {
    let listed: Vec<_> =
        found.damage.iter().take(MOST_LISTED).map(|damage| name_rows(&damage.rows)).collect();
    let mut message = format!("{name} is damaged in {}", listed.join(", "));
    if found.damage.len() > MOST_LISTED {
        message += &format!(" and {} more places", found.damage.len() - MOST_LISTED);
    }
    if found.foreign_header.is_none() {
        message += "; the other rows can be saved with convert --region";
    }
    Error::data(message)
}

fn header_table(Header { info, codec, .. }: &Header) -> String {
    let lines = [
        ("size", format!("{} at {},{}", info.size, info.origin.x, info.origin.y)),
        ("generation", info.generation.to_string()),
        ("rule", info.rule.to_string()),
        ("edges", info.edges.to_string()),
        ("codec", codec.clone()),
    ];
    labelled(lines)
}
