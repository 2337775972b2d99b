//! Plaintext `.cells`: a picture in `O` and `.`, whose rows may be short or blank. dblife is the same, with counts
//! and a line of moves.

use super::classify::{is_comment, is_moves, is_title};
use super::form::{TextForm, TextOut};
use super::indentation::Indentation;
use super::reader::Line;
use super::sample::Sample;
use super::state::ParseState;
use super::survey::survey;
use crate::base::{FURTHEST_PLACEMENT, Point, Result, Size, quote};
use crate::step::sparse::Emit;
use crate::store::board::BoardInfo;
use crate::store::format::text::grid::write_cells;
use std::io::Write;

pub(crate) const TEXT: TextForm = TextForm {
    is_like,
    read: |state, _| survey(state, parse),
    write,
    least_bytes: |info, _| info.size.cells(),
};

fn is_like(sample: &Sample) -> bool {
    let has_counts = sample.is_made_of(".Oo*0123456789") && !sample.is_made_of("0123456789");
    let has_comments = sample.lines().any(|line| line.starts_with('!'));
    sample.starts_with_moves() || (sample.is_drawn() || has_counts) && has_comments
}

fn write(text: &mut TextOut<'_>) -> Result<()> {
    let BoardInfo { generation, background, .. } = text.board.info;
    text.comments.write_plain(&mut text.out)?;
    writeln!(text.out, "!Generation {generation}")?;
    write_cells(text, if background { *b"O." } else { *b".O" }, None)
}

fn parse(state: &mut ParseState, emit: Emit<'_>) -> Result<()> {
    let mut picture = DrawnRows::default();
    let mut size = Size::default();
    let mut y = 0;
    while let Some(line) = state.text.line()? {
        let row = line.trimmed();
        picture.has_counts |= row.starts_with('!') || is_moves(row);
        if is_comment(row) {
            state.read_comment(&line)?;
        } else if is_moves(row) && y > 0 {
            state
                .diagnostics
                .note(format!("the moves on line {} count as one blank row, as in Golly", line.number));
            y += 1;
        } else if y == 0 && (row.is_empty() || is_moves(row)) {
            continue;
        } else if y == 0 && is_title(row) {
            state.diagnostics.title(&line);
        } else {
            let width = picture.read_row(&line, Point::new(0, y), emit)?;
            y += 1;
            if width > 0 {
                size = Size::new(size.width.max(width), y as u64);
            }
        }
    }
    picture.finish(state)?;
    state.info.size = Some(size);
    Ok(())
}

/// A reader of drawn rows, as this format and Life 1.05 have them.
#[derive(Default)]
pub(super) struct DrawnRows {
    has_counts: bool,
    has_noughts: bool,
    has_crosses: bool,
    has_dots: bool,
    indentation: Indentation,
}

impl DrawnRows {
    /// Reads one row whose first cell is at `start`, and returns its width.
    pub fn read_row(&mut self, line: &Line, start: Point, emit: Emit<'_>) -> Result<u64> {
        let mut rest = line.trimmed();
        let mut x = start.x;
        if !rest.is_empty() {
            self.indentation.add(line);
        }
        while !rest.is_empty() {
            let digits =
                if self.has_counts { rest.bytes().take_while(u8::is_ascii_digit).count() } else { 0 };
            let (count, cells) = rest.split_at(digits);
            let Some(symbol) = cells.bytes().next().filter(|symbol| b".Oo*Xx".contains(symbol)) else {
                let found = quote(&cells[..cells.ceil_char_boundary(1)]);
                return Err(line.error(cells, format_args!("expected `O`, `*` or `.`, but found {found}")));
            };
            let repeats = if digits == 0 { 1 } else { line.number(count, FURTHEST_PLACEMENT - x)? };
            if repeats == 0 {
                return Err(line.error(count, "expected `O`, `*` or `.`, but found a zero"));
            }
            let written = cells.bytes().take_while(|other| *other == symbol).count();
            let end = x + repeats + written as i64 - 1;
            if symbol != b'.' {
                emit(start.y, x..end)?;
            }
            self.has_dots |= symbol == b'.';
            self.has_noughts |= symbol.eq_ignore_ascii_case(&b'O');
            self.has_crosses |= symbol.eq_ignore_ascii_case(&b'X');
            x = end;
            rest = &cells[written..];
        }
        Ok((x - start.x) as u64)
    }

    pub fn finish(self, state: &mut ParseState) -> Result<()> {
        if self.has_noughts && self.has_crosses {
            state.diagnostics.note("both `O` and `X` are read as live cells");
        }
        if self.has_dots { Ok(()) } else { self.indentation.check_even() }
    }
}
