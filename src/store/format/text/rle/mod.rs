//! Run-length encoding, Golly's usual format.

mod runs;
mod write;

use super::classify::{is_header, is_runs, is_title};
use super::form::TextForm;
use super::reader::{Line, after};
use super::sample::Sample;
use super::state::ParseState;
use super::survey::survey;
use crate::base::{Edges, FURTHEST_PLACEMENT, Point, Result, Size};
use crate::step::sparse::Emit;
use crate::store::board::BoardInfo;
use runs::read_runs;
use write::write;

pub(crate) const TEXT: TextForm =
    TextForm { is_like, read: |state, _| survey(state, parse), write, least_bytes };

fn is_like(sample: &Sample) -> bool {
    let has_runs = |line: &str| line.contains(['$', '!']) && line.len() > 1 && is_runs(line);
    !sample.starts_with_moves() && sample.data().any(|line| is_header(line) || has_runs(line))
}

/// Bounds the length of a file. Long runs are possible, but a pattern of billions of cells is not made of them.
fn least_bytes(info: &BoardInfo, population: u128) -> u128 {
    if info.edges == Edges::Grow { population / 1024 } else { 0 }
}

fn parse(state: &mut ParseState, emit: Emit<'_>) -> Result<()> {
    read_preamble(state)?;
    if state.info.size.is_none() && state.text.skip_space()?.is_none() {
        return Err(state.text.error("there is no header and no cell"));
    }
    read_runs(state, emit)?;
    state.take_golly_background();
    Ok(())
}

/// Reads all that comes before the runs.
fn read_preamble(state: &mut ParseState) -> Result<()> {
    while state.text.skip_space()?.is_some() {
        let ahead = state.text.available()?;
        let start = String::from_utf8_lossy(&ahead[..ahead.len().min(200)]);
        let start = start.lines().next().unwrap_or_default();
        let is_early = state.info.size.is_none();
        // After the header, `!` is the end.
        let is_comment = start.starts_with('#') || is_early && start.starts_with('!');
        // The header may be the last thing in the buffer.
        let is_header = is_early && (start.trim_end().eq_ignore_ascii_case("x") || is_header(start));
        let is_title = is_early && !is_runs(start) && !start.contains('$') && is_title(start);
        if !(is_comment || is_header || is_title) {
            break;
        }
        let Some(line) = state.text.line()? else { break };
        match after(line.trimmed(), "#CXRLE") {
            Some(fields) => read_extension(state, &line, fields)?,
            None if is_comment => state.read_comment(&line)?,
            None if is_header => read_header(state, &line)?,
            None => state.diagnostics.title(&line),
        }
    }
    Ok(())
}

fn read_extension(state: &mut ParseState, line: &Line, fields: &str) -> Result<()> {
    let value = |name: &str| {
        let start = fields.to_ascii_lowercase().find(name)?;
        fields[start + name.len()..].trim_start().strip_prefix('=').map(str::trim_start)
    };
    if let Some(position) = value("pos") {
        let (x, y) = position.split_once(',').ok_or_else(|| line.error(position, "expected Pos=X,Y"))?;
        let y = y.split_whitespace().next().unwrap_or(y);
        let [x, y] = [x.trim(), y].map(|text| line.number(text, FURTHEST_PLACEMENT));
        state.info.position = Some(Point::new(x?, y?));
    }
    if let Some(generation) = value("gen") {
        state.read_generation(line, generation.split_whitespace().next().unwrap_or(generation))?;
    }
    Ok(())
}

fn read_header(state: &mut ParseState, line: &Line) -> Result<()> {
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
            "rule" => state.read_rule(line, value)?,
            // It may be a misspelt rule.
            _ => state.diagnostics.comment(line, &format!("rule {value}")),
        }
        rest = later;
    }
    state.info.size = Some(Size::new(sides[0].max(0) as u64, sides[1].max(0) as u64));
    Ok(())
}

/// Splits the text after an `=` into the field's value, which may have commas and spaces in it, and the later fields.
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
