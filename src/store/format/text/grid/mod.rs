//! Text grids: a rectangle of cells, whatever program or person wrote it. They all have one grammar:
//!
//! ```text
//! grid = titles, [size], [names of columns], rows
//! rows = a line for each, perhaps with an empty line after every one | a list in brackets for each
//! row  = [label], cells with or without one separator
//! ```
//!
//! | Part | File |
//! |---|---|
//! | The symbols for cells, and their separators | [`row`], or [`blank`] if dead cells have no symbol |
//! | Titles, names and labels | [`labels`] |
//! | The size | [`size`] |
//! | Empty lines | [`spacing`] |
//! | Brackets | [`brackets`] |

mod blank;
mod brackets;
mod labels;
mod puzzle;
mod row;
mod size;
mod spacing;
mod write;

use super::coordinates;
use super::form::{TextForm, TextOut};
use super::indentation::Indentation;
use super::reader::{Line, TextFile};
use super::sample::Sample;
use super::state::ParseState;
use super::survey::{emit_row, survey};
use crate::base::{Edges, Error, Result, Size, say};
use crate::step::sparse::{Emit, Extent};
use crate::store::board::{Comments, Pattern};
use blank::BlankGrid;
use brackets::{BracketRows, FirstBracket};
use labels::{has_index, is_heading, is_spoilt_row};
use row::{Alphabet, SEPARATORS};
use size::StatedSize;
use spacing::{Spacing, note_step};
pub(super) use write::write_cells;

/// A grid of `#` and `.`. A text is taken for a grid when it is like no other format.
pub(crate) const DRAWN: TextForm = TextForm {
    is_like: |_| false,
    read,
    write: |text| write(text, *b".#", None),
    least_bytes: |info, _| info.size.cells(),
};

/// Returns the form of a grid of digits, with `SEPARATOR` between them.
pub(crate) const fn separated<const SEPARATOR: u8>() -> TextForm {
    TextForm {
        write: |text| write(text, *b"01", Some(SEPARATOR)),
        least_bytes: |info, _| info.size.cells().saturating_mul(2),
        ..DRAWN
    }
}

fn write(text: &mut TextOut<'_>, symbols: [u8; 2], separator: Option<u8>) -> Result<()> {
    if text.board.info.size.is_empty() {
        return Err(Error::refused(
            "the universe is empty, and a grid cannot be; write .rle or .board instead",
        ));
    }
    write_cells(text, symbols, separator)
}

fn read(state: &mut ParseState, sample: &Sample) -> Result<Pattern> {
    let pattern = if coordinates::is_like(sample) {
        coordinates::read(state)
    } else if puzzle::is_like(sample) {
        survey(state, read_puzzle)
    } else {
        read_board(state)
    };
    // In a grid, `#` is a cell.
    state.text.comments = Comments::default();
    pattern
}

fn read_puzzle(state: &mut ParseState, emit: Emit<'_>) -> Result<()> {
    puzzle::read_table(state)?;
    state.info.size = Some(read_rows(state, Rows::Lines { has_index: false }, emit)?.0);
    Ok(())
}

/// The way in which a file sets out its rows.
#[derive(Clone, Copy)]
enum Arrangement {
    Lines { has_index: bool },
    Blank(BlankGrid),
    Brackets(FirstBracket),
}

impl Arrangement {
    /// Finds the arrangement of a file, and any size that is written above its rows.
    fn of(file: &TextFile) -> Result<(Self, Option<StatedSize>)> {
        if let Some(bracket) = FirstBracket::find(&mut file.open()?)? {
            return Ok((Self::Brackets(bracket), None));
        }
        let has_index = has_index(&mut file.open()?)?;
        // A label and one cell would look like a size.
        let size = if has_index { None } else { StatedSize::find(&mut file.open()?)? };
        let blank = BlankGrid::find(&mut file.open()?, size.map_or(0, |size| size.last_line))?;
        Ok((blank.map_or(Self::Lines { has_index }, Self::Blank), size))
    }

    /// Reads the rows. It returns the grid's size, and whether it is drawn rather than written in numbers.
    fn read(self, state: &mut ParseState, emit: Emit<'_>) -> Result<(Size, bool)> {
        match self {
            Self::Lines { has_index } => read_rows(state, Rows::Lines { has_index }, emit),
            Self::Blank(grid) => Ok((grid.read(state, emit)?, true)),
            Self::Brackets(first) => {
                first.rows(state).and_then(|rows| read_rows(state, Rows::Brackets(rows), emit))
            }
        }
    }
}

/// Reads a grid as a bounded board.
fn read_board(state: &mut ParseState) -> Result<Pattern> {
    let (arrangement, stated_size) = Arrangement::of(&state.file)?;
    survey(state, move |state: &mut ParseState, emit: Emit<'_>| {
        let mut extent = Extent::default();
        let emit: Emit<'_> = &mut |y, span| {
            extent.add(y, span.clone());
            emit(y, span)
        };
        stated_size.map_or(Ok(()), |stated| stated.skip(state))?;
        let (size, is_picture) = arrangement.read(state, emit)?;
        stated_size.map_or(Ok(()), |stated| stated.check(size))?;
        state.info.size = Some(size);
        state.info.grid = Some((size, Edges::Dead));
        let is_placed = state.file.placement.edges.is_some() || state.file.placement.size.is_some();
        if is_picture && !is_placed && extent.region().size == size {
            let cause = "its live cells touch every side, and the edges are dead";
            state.diagnostics.note(say!["{cause}"; "for the infinite plane, give " GrowEdges]);
        }
        Ok(())
    })
}

/// A source of rows that have a symbol for every cell.
enum Rows {
    Lines { has_index: bool },
    Brackets(BracketRows),
}

/// Reads the rows of a grid. It returns the grid's size, and whether it is drawn rather than written in numbers.
fn read_rows(state: &mut ParseState, mut rows: Rows, emit: Emit<'_>) -> Result<(Size, bool)> {
    let has_index = matches!(rows, Rows::Lines { has_index: true });
    let mut size = Size::default();
    let mut alphabet = Alphabet::default();
    let mut cells = Vec::new();
    let mut spacing = Spacing::default();
    let mut indentation = Indentation::default();
    let mut has_tabs = false;
    loop {
        let line = match &mut rows {
            Rows::Lines { .. } => next_line(state, has_index, size.height == 0)?,
            Rows::Brackets(rows) => rows.next(state)?,
        };
        let Some(line) = line else { break };
        let row = line.trimmed();
        if !matches!(&rows, Rows::Brackets(rows) if !rows.are_loose()) {
            spacing.add_row(line.number);
            spacing.step()?;
        }
        if matches!(rows, Rows::Lines { .. }) {
            indentation.add(&line);
        }
        alphabet.read_row(&line, has_index, &mut cells)?;
        if size.height > 0 && cells.len() as u64 != size.width {
            let cause = format!("this row has {} cells, but the rows above have {}", cells.len(), size.width);
            return Err(line.error(&row[row.len()..], cause));
        }
        has_tabs |= row.contains('\t');
        emit_row(size.height as i64, 0, &cells, emit)?;
        size = Size::new(cells.len() as u64, size.height + 1);
    }
    // A row's first tabs are its empty fields.
    if has_tabs || !alphabet.has_dead() {
        indentation.check_even()?;
    }
    if size.is_empty() {
        return Err(state.text.error("there is no grid of cells"));
    }
    note_step(spacing.step()?, &mut state.diagnostics);
    if has_index {
        state.diagnostics.note("the first column is left out, as the labels of the rows");
        state.diagnostics.leave_out("the labels of its rows");
    }
    Ok((size, alphabet.is_picture()))
}

/// Returns the next line that is a row. Headings may come before the first.
fn next_line(state: &mut ParseState, has_index: bool, is_first: bool) -> Result<Option<Line>> {
    let mut heading = None;
    while let Some(line) = state.text.full_line()? {
        let row = line.trimmed();
        // Spreadsheets save an empty row as its separators.
        if row.chars().all(|c| SEPARATORS.contains(&c)) {
            continue;
        }
        if is_first && is_heading(row, has_index) {
            state.diagnostics.title(&line);
            heading = Some(line);
            continue;
        }
        if let Some(spoilt) = heading.filter(|heading| is_spoilt_row(heading, &line, has_index)) {
            Alphabet::default().read_row(&spoilt, has_index, &mut Vec::new())?;
        }
        return Ok(Some(line));
    }
    Ok(None)
}
