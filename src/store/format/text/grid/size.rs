//! The size that is often written above a grid: one or two numbers, on one line or two, perhaps as a comment.

use super::labels::is_heading;
use super::row::Alphabet;
use crate::base::{Error, Result, Size};
use crate::store::format::text::reader::{Line, Text};
use crate::store::format::text::state::ParseState;

/// The most lines that are looked through for the size and the width of a row.
const MOST_LINES: usize = 100;

#[derive(Clone, Copy)]
pub(super) struct StatedSize {
    first_line: u64,
    pub last_line: u64,
    /// The width and the height, in either order. One number alone is the height.
    numbers: (u64, Option<u64>),
}

/// One of the first two lines below the titles.
struct Candidate {
    line: u64,
    numbers: Vec<u64>,
    /// The number of cells that the line has, if it could be a row.
    width: Option<u64>,
}

impl StatedSize {
    pub fn find(text: &mut Text) -> Result<Option<Self>> {
        let mut candidates = Vec::new();
        let mut row_width = None;
        for _ in 0..MOST_LINES {
            let Some(line) = text.full_line()? else { break };
            let numbers = numbers_in(&line);
            let is_title = matches!(numbers[..], [] | [1, 2]) && is_heading(line.trimmed(), false);
            match candidates.len() {
                0 if is_title => continue,
                0 if numbers.is_empty() => return Ok(None),
                _ => {}
            }
            let width = width_as_row(&line);
            row_width = width.or(row_width);
            if candidates.len() < 2 {
                candidates.push(Candidate { line: line.number, numbers, width });
            }
        }
        Ok(Self::among(&candidates, row_width))
    }

    /// Finds the size in the first of `candidates`, or in both, given the width of the rows further down.
    fn among(candidates: &[Candidate], row_width: Option<u64>) -> Option<Self> {
        // A number such as 10 is a row, unless the rows below are of another width.
        let is_no_row = |line: &&Candidate| line.width.is_none() || line.width != row_width;
        let first = candidates.first().filter(is_no_row)?;
        let second = candidates
            .get(1)
            .filter(is_no_row)
            .filter(|line| [&first.numbers, &line.numbers].map(Vec::len) == [1, 1]);
        let numbers =
            (first.numbers[0], second.map(|line| line.numbers[0]).or(first.numbers.get(1).copied()));
        let is_telling = |number: u64| {
            number.to_string().contains(|digit| digit > '1') || number > 1 && Some(number) == row_width
        };
        let size = Self { first_line: first.line, last_line: second.unwrap_or(first).line, numbers };
        (is_telling(numbers.0) || numbers.1.is_some_and(is_telling)).then_some(size)
    }

    /// Reads the size, and any titles above it.
    pub fn skip(self, state: &mut ParseState) -> Result<()> {
        state.diagnostics.leave_out(format_args!("the size on line {}", self.first_line));
        while let Some(line) = state.text.full_line()?.filter(|line| line.number < self.last_line) {
            if line.number < self.first_line {
                state.diagnostics.title(&line);
            }
        }
        Ok(())
    }

    /// Fails unless the grid is of this size.
    pub fn check(self, Size { width, height }: Size) -> Result<()> {
        let stated = match self.numbers {
            (rows, None) if rows == height => return Ok(()),
            (a, Some(b)) if [a, b] == [width, height] || [b, a] == [width, height] => return Ok(()),
            (rows, None) => rows.to_string(),
            (a, Some(b)) => format!("{a} by {b}"),
        };
        let cause =
            format!("it gives a size of {stated}, but the grid below is {width} wide and {height} high");
        Err(Error::data(cause).within(format_args!("line {}", self.first_line)))
    }
}

/// Returns the one or two numbers from 1 up that are all of a line, apart from the marks of a comment.
fn numbers_in(line: &Line) -> Vec<u64> {
    let text = line.trimmed().trim_start_matches(['#', '/', '%', ';', '!']);
    let words = text.split([' ', '\t', ',', ';', 'x', 'X', '×', '"']).filter(|word| !word.is_empty());
    let numbers = words.take(3).map(|word| word.parse().ok().filter(|_| !word.starts_with(['0', '+'])));
    numbers.collect::<Option<Vec<u64>>>().filter(|numbers| numbers.len() <= 2).unwrap_or_default()
}

fn width_as_row(line: &Line) -> Option<u64> {
    let mut cells = Vec::new();
    Alphabet::default().read_row(line, false, &mut cells).ok().map(|()| cells.len() as u64)
}
