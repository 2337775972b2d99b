//! What the checking of a board has found.

use super::streams::json;
use super::units::table;
use crate::base::wording::in_flags;
use crate::cli::options::ReportOptions;
use crate::run::verify_with_notes;
use crate::{Damage, Error, Result, Run};
use serde_json::{Map, Value, json};
use std::path::Path;

/// The most places that the error lists.
const MOST_LISTED: usize = 8;

pub struct DamageReport<'a> {
    path: Option<&'a Path>,
    /// The board's header, if its codec is not here, so that nothing else can be said of it.
    header: Option<Map<String, Value>>,
    found: Vec<Damage>,
    notes: Vec<String>,
}

impl<'a> DamageReport<'a> {
    /// Checks the input of a run.
    pub fn of(run: &Run, path: Option<&'a Path>, header: Option<Map<String, Value>>) -> Result<Self> {
        let (found, mut notes) = verify_with_notes(run)?;
        if header.is_some() {
            notes.push(
                "its codec is not here, so the checksums were checked but the cells were not read".into(),
            );
        }
        Ok(Self { path, header, found, notes })
    }

    /// Prints it, and fails if there is any damage.
    pub fn deliver(&self, reporting: &ReportOptions) -> Result<()> {
        let text = if reporting.json { json(&self.fields())? } else { self.summary() };
        reporting.deliver(&text, &self.notes, None)?;
        if self.found.is_empty() { Ok(()) } else { Err(self.error()) }
    }

    fn name(&self) -> String {
        self.path.map_or("the soup".into(), |path| path.display().to_string())
    }

    fn fields(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        if let Some(header) = &self.header {
            let names = ["width", "height", "generation", "rule", "edges", "origin", "background", "codec"];
            fields.extend(names.map(|name| (name.into(), header[name].clone())));
            fields.extend(["population", "digest"].map(|name| (name.into(), Value::Null)));
        }
        let entry = |Damage { rows, cause, .. }: &Damage| json!({"first_row": rows.start, "last_row": rows.end - 1, "cause": in_flags(cause)});
        fields.insert("ok".into(), self.found.is_empty().into());
        fields.insert("damaged".into(), self.found.iter().map(entry).collect());
        fields.insert("notes".into(), self.notes.iter().map(|note| in_flags(note)).collect());
        fields
    }

    fn summary(&self) -> String {
        let mut lines: Vec<String> = self.header.iter().map(header_table).collect();
        lines
            .extend(self.found.iter().map(|damage| format!("{}: {}", rows(damage), in_flags(&damage.cause))));
        if self.found.is_empty() {
            lines.push(format!("{}: ok", self.name()));
        }
        lines.join("\n")
    }

    fn error(&self) -> Error {
        let listed: Vec<_> = self.found.iter().take(MOST_LISTED).map(rows).collect();
        let mut message = format!("{} is damaged in {}", self.name(), listed.join(", "));
        if self.found.len() > MOST_LISTED {
            message += &format!(" and {} more places", self.found.len() - MOST_LISTED);
        }
        if self.header.is_none() {
            message += "; the other rows can be saved with convert --region";
        }
        Error::data(message)
    }
}

fn rows(damage: &Damage) -> String {
    format!("rows {} to {}", damage.rows.start, damage.rows.end - 1)
}

fn header_table(header: &Map<String, Value>) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let [x, y] = [0, 1].map(|axis| &header["origin"][axis]);
    let mut lines = vec![vec!["size".into(), format!("{}x{} at {x},{y}", header["width"], header["height"])]];
    lines.extend(["generation", "rule", "edges", "codec"].map(|name| vec![name.into(), text(&header[name])]));
    table(&lines, 2)
}
