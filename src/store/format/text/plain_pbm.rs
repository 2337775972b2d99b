//! Netpbm's bitmaps in text, P1.

use super::form::TextForm;
use super::reader::after;
use super::sample::Sample;
use super::state::ParseState;
use super::survey::{emit_row, survey};
use crate::base::{Edges, Error, Result};
use crate::step::sparse::Emit;
use crate::store::board::{Pattern, Shade};
use crate::store::format::container::pbm;
use crate::store::format::unsupported::TO_PNG;

pub(crate) const TEXT: TextForm = TextForm {
    is_like,
    read,
    write: |_| Err(Error::refused("a bitmap is written as P4")),
    least_bytes: |_, _| 0,
};

/// Returns whether a text is in any of Netpbm's formats, so that one whose header is unusable can be refused by name.
fn is_like(sample: &Sample) -> bool {
    let magic = sample.first_line().split([' ', '\t', '#']).next().unwrap_or_default();
    ["P1", "P2", "P3", "P5", "P6", "P7"].iter().any(|known| known.eq_ignore_ascii_case(magic))
}

fn read(state: &mut ParseState, sample: &Sample) -> Result<Pattern> {
    if after(sample.first_line(), "P1").is_none() {
        return Err(Error::data(format!("it is a Netpbm image whose header cannot be used; {TO_PNG}")));
    }
    survey(state, parse)
}

fn parse(state: &mut ParseState, emit: Emit<'_>) -> Result<()> {
    let is_white_alive = state.file.placement.alive == Some(Shade::White);
    if is_white_alive {
        state.diagnostics.leave_out("its colours");
    }
    let text = &mut state.text;
    text.skip_space()?;
    let (size, length) = pbm::parse_header(text.available()?)?;
    if text.available()?[..length].contains(&b'#') {
        state.diagnostics.leave_out("its comments");
    }
    (0..length).for_each(|_| text.consume(1));
    let mut cells = Vec::new();
    let mut y = 0;
    while y < size.height {
        match text.skip_space()? {
            Some(b'#') => {
                text.line()?.iter().for_each(|line| state.diagnostics.comment(line, line.trimmed()));
                state.diagnostics.leave_out("its comments");
            }
            Some(cell @ (b'0' | b'1')) => {
                text.consume(1);
                cells.push((cell == b'1') != is_white_alive);
                if cells.len() as u64 == size.width {
                    emit_row(y as i64, 0, &std::mem::take(&mut cells), emit)?;
                    y += 1;
                }
            }
            Some(_) => {
                return Err(text.error(format_args!("expected 0 or 1, but found {}", text.quote_next())));
            }
            None => return Err(text.error(format_args!("it ends in row {y} of a bitmap of {size}"))),
        }
    }
    if matches!(text.skip_space()?, Some(b'0' | b'1')) {
        state
            .diagnostics
            .note(format!("it has more digits than a bitmap of {size} holds, and the rest are left out"));
        state.diagnostics.leave_out("the digits after its last row");
        text.finish()?;
    }
    state.info.size = Some(size);
    state.info.grid = Some((size, Edges::Dead));
    state.read_trailers()
}
