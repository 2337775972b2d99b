//! Text grids: a rectangle of `#`, `O`, `*` or `X` with `.`, of 0 and 1, or of False and True. Dead cells may
//! also be [`blank`].

mod blank;
mod labels;
mod row;
mod write;

pub(super) use write::write;

use super::indentation::Indentation;
use super::reader::{Line, TextFile};
use super::reading::Reading;
use super::survey::{emit_row, survey};
use crate::base::error::Result;
use crate::base::geometry::{Edges, Size};
use crate::base::message::say;
use crate::step::sparse::{Emit, Extent};
use crate::store::board::Pattern;
use blank::BlankGrid;
use labels::{has_index, is_heading, is_spoilt_row};
use row::{Alphabet, SEPARATORS};

/// Reads a grid as a bounded board.
pub(super) fn read_board(file: TextFile, reading: &mut Reading) -> Result<Pattern> {
    let blank_grid = BlankGrid::find(&mut file.open()?)?;
    let has_index = blank_grid.is_none() && has_index(&mut file.open()?)?;
    survey(file, reading, move |reading: &mut Reading, emit: Emit<'_>| {
        let mut extent = Extent::default();
        let emit: Emit<'_> = &mut |y, span| {
            extent.add(y, span.clone());
            emit(y, span)
        };
        let (size, is_picture) = match blank_grid {
            Some(grid) => (grid.read(reading, emit)?, true),
            None => read(reading, has_index, emit)?,
        };
        reading.info.size = Some(size);
        reading.info.grid = Some((size, Edges::Dead));
        if has_index {
            reading.ledger.note("the first column is left out, as the labels of the rows");
            reading.ledger.leave_out("the labels of its rows");
        }
        let is_placed = reading.placement.edges.is_some() || reading.placement.size.is_some();
        if is_picture && !is_placed && extent.region().size == size {
            reading.ledger.note(say![
    "its live cells touch every side, and the edges are dead"; "for the infinite plane, give " GrowEdges
]);
        }
        Ok(())
    })
}

/// Gives the size, and whether it is drawn rather than written in numbers.
pub(super) fn read(reading: &mut Reading, has_index: bool, emit: Emit<'_>) -> Result<(Size, bool)> {
    let mut size = Size::default();
    let mut alphabet = Alphabet::default();
    let mut cells = Vec::new();
    let mut last = 0;
    let mut heading: Option<Line> = None;
    let mut indentation = Indentation::default();
    let mut has_tabs = false;
    while let Some(line) = reading.text.full_line()? {
        let row = line.trimmed();
        // Spreadsheets save an empty row as its separators.
        if row.chars().all(|c| SEPARATORS.contains(&c)) {
            continue;
        }
        if size.height == 0 && is_heading(row, has_index) {
            reading.ledger.title(&line);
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
        Err(reading.text.error("there is no grid of cells"))
    } else {
        Ok((size, alphabet.is_picture()))
    }
}
