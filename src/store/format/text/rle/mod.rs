//! Run-length encoding, Golly's usual format.

mod runs;
mod write;

pub(super) use write::write;

use super::looks::{is_header, is_runs, is_title};
use super::reader::{Line, after};
use super::reading::Reading;
use crate::base::error::Result;
use crate::base::geometry::{FURTHEST_PLACEMENT, Point, Size};
use crate::step::sparse::Emit;
use runs::read_runs;

pub(super) fn parse(reading: &mut Reading, emit: Emit<'_>) -> Result<()> {
    read_preamble(reading)?;
    if reading.info.size.is_none() && reading.text.skip_space()?.is_none() {
        return Err(reading.text.error("there is no header and no cell"));
    }
    read_runs(reading, emit)?;
    reading.take_golly_background();
    Ok(())
}

/// All that comes before the runs.
fn read_preamble(reading: &mut Reading) -> Result<()> {
    while reading.text.skip_space()?.is_some() {
        let ahead = reading.text.available()?;
        let start = String::from_utf8_lossy(&ahead[..ahead.len().min(200)]);
        let start = start.lines().next().unwrap_or_default();
        let is_early = reading.info.size.is_none();
        // After the header, `!` is the end.
        let is_comment = start.starts_with('#') || is_early && start.starts_with('!');
        // The header may be the last thing in the buffer.
        let is_header = is_early && (start.trim_end().eq_ignore_ascii_case("x") || is_header(start));
        let is_title = is_early && !is_runs(start) && !start.contains('$') && is_title(start);
        if !(is_comment || is_header || is_title) {
            break;
        }
        let Some(line) = reading.text.line()? else { break };
        match after(line.trimmed(), "#CXRLE") {
            Some(fields) => read_extension(reading, &line, fields)?,
            None if is_comment => reading.read_comment(&line)?,
            None if is_header => read_header(reading, &line)?,
            None => reading.ledger.title(&line),
        }
    }
    Ok(())
}

fn read_extension(reading: &mut Reading, line: &Line, fields: &str) -> Result<()> {
    let value = |name: &str| {
        let start = fields.to_ascii_lowercase().find(name)?;
        fields[start + name.len()..].trim_start().strip_prefix('=').map(str::trim_start)
    };
    if let Some(position) = value("pos") {
        let (x, y) = position.split_once(',').ok_or_else(|| line.error(position, "expected Pos=X,Y"))?;
        let y = y.split_whitespace().next().unwrap_or(y);
        let [x, y] = [x.trim(), y].map(|text| line.number(text, FURTHEST_PLACEMENT));
        reading.info.position = Some(Point::new(x?, y?));
    }
    if let Some(generation) = value("gen") {
        reading.read_generation(line, generation.split_whitespace().next().unwrap_or(generation))?;
    }
    Ok(())
}

fn read_header(reading: &mut Reading, line: &Line) -> Result<()> {
    let mut rest = line.trimmed();
    if let Some(end) = rest.matches(['$', '!']).next() {
        return Err(line.error(end, "the header runs into the cells; put a line break after its last value"));
    }
    let mut sides = [0, 0];
    while !rest.is_empty() {
        let (name, value) =
            rest.split_once('=').ok_or_else(|| line.error(rest, "expected `x = …, y = …, rule = …`"))?;
        let (value, later) = split_value(value.trim_start());
        match &*name.trim().to_ascii_lowercase() {
            "x" => sides[0] = line.number(value, FURTHEST_PLACEMENT)?,
            "y" => sides[1] = line.number(value, FURTHEST_PLACEMENT)?,
            "rule" => reading.read_rule(line, value)?,
            // It may be a misspelt rule.
            _ => reading.ledger.comment(line, &format!("rule {value}")),
        }
        rest = later;
    }
    reading.info.size = Some(Size::new(sides[0].max(0) as u64, sides[1].max(0) as u64));
    Ok(())
}

/// A field's value, which may have commas and spaces in it, and the fields after that.
fn split_value(text: &str) -> (&str, &str) {
    const SEPARATORS: [char; 3] = [',', ' ', '\t'];
    let before_name = text.match_indices('=').find_map(|(sign, _)| {
        let value = text[..sign].trim_end().trim_end_matches(char::is_alphabetic);
        // A MAP rule may end in `==`.
        (value.ends_with(SEPARATORS) || value.is_empty()).then_some(value.len())
    });
    let (value, later) = text.split_at(before_name.unwrap_or(text.len()));
    (value.trim_end_matches(SEPARATORS), later)
}
