//! Text grids: a rectangle of `#`, `O`, `*` or `X` with `.`, of 0 and 1, or of False and True. Dead cells may
//! also be [`blank`].

mod blank;
mod labels;
mod puzzle;
mod row;
mod write;

use super::coordinates;
use super::form::{TextForm, TextOut};
use super::indentation::Indentation;
use super::reader::Line;
use super::sample::Sample;
use super::state::ParseState;
use super::survey::{emit_row, survey};
use crate::base::{Edges, Error, Result, Size, say};
use crate::step::sparse::{Emit, Extent};
use crate::store::board::{Comments, Pattern};
use blank::BlankGrid;
use labels::{has_index, is_heading, is_spoilt_row};
use row::{Alphabet, SEPARATORS};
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
    state.info.size = Some(read_rows(state, false, emit)?.0);
    Ok(())
}

/// Reads a grid as a bounded board.
fn read_board(state: &mut ParseState) -> Result<Pattern> {
    let blank_grid = BlankGrid::find(&mut state.file.open()?)?;
    let has_index = blank_grid.is_none() && has_index(&mut state.file.open()?)?;
    survey(state, move |state: &mut ParseState, emit: Emit<'_>| {
        let mut extent = Extent::default();
        let emit: Emit<'_> = &mut |y, span| {
            extent.add(y, span.clone());
            emit(y, span)
        };
        let (size, is_picture) = match blank_grid {
            Some(grid) => (grid.read(state, emit)?, true),
            None => read_rows(state, has_index, emit)?,
        };
        state.info.size = Some(size);
        state.info.grid = Some((size, Edges::Dead));
        if has_index {
            state.diagnostics.note("the first column is left out, as the labels of the rows");
            state.diagnostics.leave_out("the labels of its rows");
        }
        let is_placed = state.file.placement.edges.is_some() || state.file.placement.size.is_some();
        if is_picture && !is_placed && extent.region().size == size {
            state.diagnostics.note(say![
    "its live cells touch every side, and the edges are dead"; "for the infinite plane, give " GrowEdges
]);
        }
        Ok(())
    })
}

/// Reads the rows of a grid. It returns the grid's size, and whether it is drawn rather than written in numbers.
fn read_rows(state: &mut ParseState, has_index: bool, emit: Emit<'_>) -> Result<(Size, bool)> {
    let mut size = Size::default();
    let mut alphabet = Alphabet::default();
    let mut cells = Vec::new();
    let mut last = 0;
    let mut heading: Option<Line> = None;
    let mut indentation = Indentation::default();
    let mut has_tabs = false;
    while let Some(line) = state.text.full_line()? {
        let row = line.trimmed();
        // Spreadsheets save an empty row as its separators.
        if row.chars().all(|c| SEPARATORS.contains(&c)) {
            continue;
        }
        if size.height == 0 && is_heading(row, has_index) {
            state.diagnostics.title(&line);
            heading = Some(line);
            continue;
        }
        if let Some(spoilt) = heading.take().filter(|heading| is_spoilt_row(heading, &line, has_index)) {
            alphabet.read_row(&spoilt, has_index, &mut cells)?;
        }
        if size.height > 0 && line.number > last + 1 {
            let advice = say!["for a pattern whose blank lines are rows, set " InputFormat " to cells"];
            return Err(line.error(row, say!["a grid cannot go on after a blank line"; (advice)]));
        }
        alphabet.read_row(&line, has_index, &mut cells)?;
        if size.height > 0 && cells.len() as u64 != size.width {
            let cause = format!("this row has {} cells, but the rows above have {}", cells.len(), size.width);
            let mut error = line.error(&row[row.len()..], cause);
            if alphabet.is_plaintext() {
                error =
                    error.followed_by(say!["; for a pattern with short rows, set " InputFormat " to cells"]);
            }
            return Err(error);
        }
        indentation.add(&line);
        has_tabs |= row.contains('\t');
        emit_row(size.height as i64, 0, &cells, emit)?;
        size = Size::new(cells.len() as u64, size.height + 1);
        last = line.number;
    }
    // A row's first tabs are its empty fields.
    if has_tabs || !alphabet.has_dead() {
        indentation.check_even()?;
    }
    if size.is_empty() {
        Err(state.text.error("there is no grid of cells"))
    } else {
        Ok((size, alphabet.is_picture()))
    }
}
