//! A table of live cells, one to a row, under a heading that names the axes, such as `x,y` or `row,col`.

use super::lif::{check_room, pattern_of};
use super::reader::Line;
use super::reading::Reading;
use crate::base::error::Result;
use crate::base::geometry::{FURTHEST_PLACEMENT, Point};
use crate::step::sparse::SpanList;
use crate::store::board::Pattern;

const X_NAMES: [&str; 3] = ["x", "col", "column"];
const Y_NAMES: [&str; 2] = ["y", "row"];

/// The order of a table's two columns.
#[derive(Clone, Copy)]
pub(super) enum Axes {
    XThenY,
    YThenX,
}

impl Axes {
    /// The axes that a line names, if it is such a heading.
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

/// The first few fields of a line that are not empty.
fn fields(line: &str) -> Vec<&str> {
    line.split([',', ';', '\t', ' ', '"']).filter(|field| !field.is_empty()).take(4).collect()
}

/// A whole number, which NumPy and pandas may have written as `3.0` or `3.000e+00`.
fn coordinate(line: &Line, field: &str) -> Result<i64> {
    let is_exact =
        |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(f64::MANTISSA_DIGITS as i32);
    match field.parse().ok().filter(is_exact) {
        Some(number) => Ok(number as i64),
        None => line.number(field, FURTHEST_PLACEMENT),
    }
}

/// Reads the cells as a pattern on the infinite plane.
pub(super) fn read(reading: &mut Reading, memory: u64) -> Result<Pattern> {
    reading.info.position = Some(Point::ZERO);
    reading.ledger.leave_out("the names of its columns");
    let mut list = SpanList::default();
    let mut axes = None;
    // Pandas and R number the rows, under a heading that is empty.
    let mut labels = 0;
    while let Some(line) = reading.text.full_line()? {
        let Some(order) = axes else {
            axes = Axes::named_by(line.trimmed());
            match axes {
                Some(_) => {
                    labels = usize::from(line.text.starts_with([',', ';']) || line.text.starts_with("\"\""))
                }
                None => reading.ledger.title(&line),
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
        check_room(&list, &line, memory)?;
    }
    pattern_of(list, reading)
}
