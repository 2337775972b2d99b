//! Grids that mark only their live cells: a sheet whose dead cells are empty fields, or a picture whose dead cells are
//! spaces. A grid is one of these only if it has no symbol for a dead cell anywhere.

use super::labels::is_heading;
use super::row::{Alphabet, is_alive, symbol};
use super::spacing::{Spacing, note_step};
use crate::base::{Error, Result, Size};
use crate::step::sparse::Emit;
use crate::store::format::text::reader::{Line, Text};
use crate::store::format::text::state::ParseState;

const SEPARATORS: [char; 3] = [';', ',', '\t'];

/// The place in its file of a grid whose dead cells are blank.
#[derive(Clone, Copy)]
pub(super) struct BlankGrid {
    /// The number of the line that has its first row.
    first_line: u64,
    /// The lines from each row to the next.
    step: u64,
    size: Size,
}

impl BlankGrid {
    /// Measures the grid below line `above` of a text, if its dead cells are blank. Any other grid shows that in its first
    /// few cells.
    pub fn find(text: &mut Text, above: u64) -> Result<Option<Self>> {
        let mut outline = GridOutline { titles: above, ..GridOutline::default() };
        while let Some(line) = text.line()? {
            if line.number <= above {
                continue;
            } else if cells(&line).all(|cell| cell.is_empty() || symbol(cell).is_some_and(is_alive)) {
                outline.add(&line);
            } else if outline.live_columns.is_none() && is_title(&line) {
                outline = GridOutline { titles: line.number, ..GridOutline::default() };
            } else {
                return Ok(None);
            }
        }
        outline.grid()
    }

    /// Passes the live cells to `emit`, and returns the grid's size.
    pub fn read(self, state: &mut ParseState, emit: Emit<'_>) -> Result<Size> {
        let mut alphabet = Alphabet::default();
        while let Some(line) = state.text.line()? {
            let Some(y) = line.number.checked_sub(self.first_line) else {
                if !line.trimmed().is_empty() {
                    state.diagnostics.title(&line);
                }
                continue;
            };
            for (x, cell) in (0..).zip(cells(&line)).filter(|(_, cell)| !cell.is_empty()) {
                alphabet.cell(&line, cell)?;
                emit((y / self.step) as i64, x..x + 1)?;
            }
        }
        state.diagnostics.note(format!("its blanks are read as dead cells, on a board of {}", self.size));
        note_step(self.step, &mut state.diagnostics);
        Ok(self.size)
    }
}

/// Returns the cells of a row, of which the dead ones are empty: its fields, or if it has no separator, its characters.
fn cells(line: &Line) -> Box<dyn Iterator<Item = &str> + '_> {
    let row = line.text.as_str();
    match separator_of(line) {
        Some(separator) => Box::new(row.split(separator).map(|field| field.trim().trim_matches('"'))),
        // One cell may be a word, or a number such as 1.0.
        None if row.len() > 1 && symbol(row).is_some() => Box::new([row].into_iter()),
        None => Box::new(row.matches(|_| true).map(str::trim)),
    }
}

fn separator_of(line: &Line) -> Option<char> {
    SEPARATORS.into_iter().find(|separator| line.text.contains(*separator))
}

/// Returns whether a line above the first live cell is a title in the first column, or names every column after that.
/// A word anywhere else, such as `NaN`, is a slip in a row.
fn is_title(line: &Line) -> bool {
    let is_placed_as_one = separator_of(line).is_none()
        || cells(line).skip(1).all(str::is_empty)
        || !cells(line).skip(1).any(str::is_empty);
    let has_words = cells(line).any(|cell| !cell.is_empty() && symbol(cell).is_none());
    has_words && is_placed_as_one && is_heading(line.trimmed(), false)
}

/// The extent of a grid, as far as the lines so far show it.
#[derive(Default)]
struct GridOutline {
    /// The number of the last line that is a title.
    titles: u64,
    last_line: u64,
    /// The numbers of the first and the last line that is not empty.
    filled: Option<(u64, u64)>,
    spacing: Spacing,
    width: u64,
    /// The first live cell's column, and whether any other is in another column.
    live_columns: Option<(u64, bool)>,
    /// Whether two live cells are an odd number of columns apart, so that spaces cannot be separators.
    has_odd_step: bool,
    has_separators: bool,
    has_blanks: bool,
    /// Whether a row ends in a blank, which shows that no editor has trimmed the lines.
    has_right_margin: bool,
    /// Whether a row is anything but ones with a space between each two, as NumPy writes a solid board.
    is_drawn: bool,
}

impl GridOutline {
    fn add(&mut self, line: &Line) {
        self.last_line = line.number;
        let has_separator = separator_of(line).is_some();
        // In a sheet, a line of spaces is no row.
        if line.text.is_empty() || self.has_separators && !has_separator && line.trimmed().is_empty() {
            return;
        }
        if has_separator && !self.has_separators && self.live_columns.is_none() {
            *self = Self { titles: self.titles, last_line: line.number, ..Self::default() };
        }
        self.filled = Some((self.filled.map_or(line.number, |(first, _)| first), line.number));
        self.spacing.add_row(line.number);
        self.has_separators |= has_separator;
        self.is_drawn |= line.text.trim_end().split(' ').any(|word| word != "1");
        let mut ends_blank = false;
        for (x, cell) in (0..).zip(cells(line)) {
            self.width = self.width.max(x + 1);
            ends_blank = cell.is_empty();
            self.has_blanks |= cell.is_empty();
            if !cell.is_empty() {
                let (column, has_others) = self.live_columns.get_or_insert((x, false));
                *has_others |= x != *column;
                self.has_odd_step |= x % 2 != *column % 2;
            }
        }
        self.has_right_margin |= ends_blank;
    }

    fn grid(self) -> Result<Option<BlankGrid>> {
        let (Some((first, last)), Some((_, has_columns))) = (self.filled, self.live_columns) else {
            return Ok(None);
        };
        if !self.has_blanks || !self.is_drawn {
            return Ok(None);
        }
        if has_columns && !self.has_odd_step && !self.has_separators {
            return Err(Error::data(
                "its spaces could be dead cells or separators; write each dead cell as `.` or 0",
            ));
        }
        // Where lines have been trimmed, an empty one is a row of dead cells.
        let (first_line, last_line, step) = match self.has_right_margin {
            false => (self.titles + 1, self.last_line, 1),
            true => (first, last, self.spacing.step()?),
        };
        Ok(Some(BlankGrid {
            first_line,
            step,
            size: Size::new(self.width, (last_line - first_line) / step + 1),
        }))
    }
}
