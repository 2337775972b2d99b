//! A table of live cells, one to a row, under a heading that names the axes, such as `x,y` or `row,col`.

use super::classify::is_title;
use super::reader::Line;
use super::sample::Sample;
use super::state::ParseState;
use crate::base::{Error, FURTHEST_PLACEMENT, Point, Result, say};
use crate::step::sparse::{Extent, SpanList};
use crate::store::board::Pattern;
use bytesize::ByteSize;
use std::sync::Arc;

const X_NAMES: [&str; 3] = ["x", "col", "column"];
const Y_NAMES: [&str; 2] = ["y", "row"];

/// The order of a table's two columns.
#[derive(Clone, Copy)]
pub(super) enum Axes {
    XThenY,
    YThenX,
}

impl Axes {
    /// Returns the order of the axes that a line names, if it is such a heading.
    pub fn named_by(line: &str) -> Option<Self> {
        let is_among =
            |field: &str, names: &[&str]| names.iter().any(|name| field.eq_ignore_ascii_case(name));
        match fields(line)[..] {
            [x, y] if is_among(x, &X_NAMES) && is_among(y, &Y_NAMES) => Some(Self::XThenY),
            [y, x] if is_among(x, &X_NAMES) && is_among(y, &Y_NAMES) => Some(Self::YThenX),
            _ => None,
        }
    }
}

/// Returns the first few fields of a line that are not empty.
pub(super) fn fields(line: &str) -> Vec<&str> {
    line.split([',', ';', '\t', ' ', '"']).filter(|field| !field.is_empty()).take(4).collect()
}

/// Parses a whole number, which NumPy and pandas may have written as `3.0` or `3.000e+00`.
pub(super) fn coordinate(line: &Line, field: &str) -> Result<i64> {
    let is_exact =
        |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32);
    match field.parse().ok().filter(is_exact) {
        Some(number) => Ok(number as i64),
        None => line.number(field, FURTHEST_PLACEMENT),
    }
}

/// Returns whether a heading such as `x,y` comes before any row of cells or numbers.
pub(super) fn is_like(sample: &Sample) -> bool {
    let is_empty_row = |line: &str| line.chars().all(|c| ",;".contains(c));
    let mut headings = sample.data().take_while(|line| is_title(line) || is_empty_row(line));
    headings.any(|line| Axes::named_by(line).is_some())
}

/// Reads the cells as a pattern on the infinite plane.
pub(super) fn read(state: &mut ParseState) -> Result<Pattern> {
    state.info.position = Some(Point::ZERO);
    state.diagnostics.leave_out("the names of its columns");
    let mut list = SpanList::default();
    let mut axes = None;
    // Pandas and R number the rows, under a heading that is empty.
    let mut labels = 0;
    while let Some(line) = state.text.full_line()? {
        let Some(order) = axes else {
            axes = Axes::named_by(line.trimmed());
            match axes {
                Some(_) => {
                    labels = usize::from(line.text.starts_with([',', ';']) || line.text.starts_with("\"\""))
                }
                None => state.diagnostics.title(&line),
            }
            continue;
        };
        let (x, y) = match (fields(line.trimmed()).get(labels..).unwrap_or_default(), order) {
            ([], _) => continue,
            (&[x, y], Axes::XThenY) | (&[y, x], Axes::YThenX) => (x, y),
            _ => {
                return Err(line.error(line.trimmed(), "expected the two coordinates that the heading names"));
            }
        };
        let x = coordinate(&line, x)?;
        list.push(coordinate(&line, y)?, x..x + 1);
        check_room(&list, &line, state.file.memory)?;
    }
    pattern_of(list, state)
}

/// Refuses a list of cells that has outgrown the memory by `line`.
pub(super) fn check_room(list: &SpanList, line: &Line, memory: u64) -> Result<()> {
    if list.bytes() <= memory / 2 {
        return Ok(());
    }
    let message = say!["its cells need more than the " (ByteSize(memory)) " allowed"; "raise " Memory];
    Err(Error::out_of_memory(message).within(format_args!("line {}", line.number)))
}

pub(super) fn pattern_of(list: SpanList, state: &ParseState) -> Result<Pattern> {
    let spans = list.sorted();
    let bounds = Extent::of(&spans)?;
    Ok(Pattern { info: state.info, spans: Arc::new(spans), bounds })
}
