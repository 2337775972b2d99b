//! Text grids: a rectangle of `#`, `O`, `*` or `X` with `.`, of 0 and 1, or of False and True.

mod labels;
mod row;
mod write;

pub(super) use write::write;

use super::reader::{Line, Text};
use super::reading::Reading;
use super::survey::{Parser, emit_row};
use crate::error::Result;
use crate::geometry::{Edges, Size};
use crate::sparse::{Emit, Extent};
use labels::{has_index, is_heading, is_spoilt_row};
use row::{Alphabet, SEPARATORS};

pub(super) fn parser_for(mut text: Text) -> Result<Parser> {
    Ok(if has_index(&mut text)? {
        |reading, emit| parse(reading, true, emit)
    } else {
        |reading, emit| parse(reading, false, emit)
    })
}

fn parse(reading: &mut Reading, has_index: bool, emit: Emit<'_>) -> Result<()> {
    let mut extent = Extent::default();
    let (size, is_picture) = read(reading, has_index, &mut |y, span| {
        extent.add(y, span.clone());
        emit(y, span)
    })?;
    reading.info.size = Some(size);
    reading.info.grid = Some((size, Edges::Dead));
    if has_index {
        reading.ledger.note("the first column is left out, as the labels of the rows");
    }
    let is_placed = reading.placement.edges.is_some() || reading.placement.size.is_some();
    if is_picture && !is_placed && extent.region().size == size {
        reading.ledger.note("its live cells touch every side, and the edges are dead; for the infinite plane, give `Edges::Grow`");
    }
    Ok(())
}

/// Gives the size, and whether it is drawn rather than written in numbers.
pub(super) fn read(reading: &mut Reading, has_index: bool, emit: Emit<'_>) -> Result<(Size, bool)> {
    let mut size = Size::default();
    let mut alphabet = Alphabet::default();
    let mut cells = Vec::new();
    let mut last = 0;
    let mut heading: Option<Line> = None;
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
            let advice = "for a pattern whose blank lines are rows, give `Input::format` cells";
            return Err(line.error(row, format_args!("a grid cannot go on after a blank line; {advice}")));
        }
        alphabet.read_row(&line, has_index, &mut cells)?;
        if size.height > 0 && cells.len() as u64 != size.width {
            let cause = format!("this row has {} cells, but the rows above have {}", cells.len(), size.width);
            let advice = if alphabet.is_plaintext() {
                "; for a pattern with short rows, give `Input::format` cells"
            } else {
                ""
            };
            return Err(line.error(&row[row.len()..], cause + advice));
        }
        emit_row(size.height as i64, 0, &cells, emit)?;
        size = Size::new(cells.len() as u64, size.height + 1);
        last = line.number;
    }
    if size.is_empty() {
        Err(reading.text.error("there is no grid of cells"))
    } else {
        Ok((size, alphabet.is_picture()))
    }
}
