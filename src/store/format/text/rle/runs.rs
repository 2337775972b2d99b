//! The runs of cells, which may be on lines of any length.

use crate::base::{FURTHEST_PLACEMENT, Result, Size};
use crate::step::sparse::Emit;
use crate::store::format::text::diagnostics::Diagnostics;
use crate::store::format::text::golly::is_alive;
use crate::store::format::text::state::ParseState;

pub(super) fn read_runs(state: &mut ParseState, emit: Emit<'_>) -> Result<()> {
    let mut runs = RunReader { has_marks: state.has_marks, ..RunReader::default() };
    let mut ends_line = false;
    let has_end = loop {
        let bytes = state.text.available()?;
        let is_end = bytes.is_empty();
        let (used, fault) = runs.draw(bytes, emit)?;
        let next = bytes.get(used).copied();
        if !is_end {
            ends_line = next == Some(b'\n');
        }
        let text = &mut state.text;
        text.consume(used);
        if let Some(fault) = fault {
            return Err(text.error(fault));
        }
        match next {
            None if !is_end => {}
            Some(b'\n' | 0x0C) => text.consume(1),
            Some(b'#') => text.line()?.map_or(Ok(()), |line| state.read_comment(&line))?,
            None | Some(b'!') if runs.has_marks && PREFIXES.contains(&runs.last_tag) => {
                return Err(text.error("a state lacks its second letter; the file may be cut short"));
            }
            None if runs.count.is_some() => {
                return Err(text.error("a count has no cell after it; the file may be cut short"));
            }
            None => break false,
            Some(b'!') => {
                text.consume(1);
                break true;
            }
            Some(_) => {
                let found = text.quote_next();
                return Err(
                    text.error(format_args!("expected a count, `b`, `o`, `$` or `!`, but found {found}"))
                );
            }
        }
    };
    if let Some(declared) = state.info.size.filter(|_| !has_end) {
        runs.check_reach(declared, ends_line, &mut state.diagnostics);
    }
    if runs.has_rare_letters {
        state.diagnostics.note("the letters from `p` to `w` are read as live cells, as in Golly");
    }
    state.read_trailers()
}

/// The letters that are each a live cell, or that before a capital add a multiple of 24 to its state.
const PREFIXES: std::ops::RangeInclusive<u8> = b'p'..=b'y';

/// The state of reading runs: where the next one starts, and what has been seen so far.
#[derive(Default)]
struct RunReader {
    x: i64,
    y: i64,
    /// The length of the longest row above this one.
    widest: i64,
    count: Option<i64>,
    last_tag: u8,
    has_marks: bool,
    /// Whether `B` or `O` has been seen. They are `b` and `o` in capitals, unless `.` or `A` shows that they
    /// are further states.
    has_capitals: bool,
    has_states: bool,
    has_rare_letters: bool,
}

impl RunReader {
    /// Reads runs up to the first byte that is no part of one. It returns the bytes used, and any fault in the next.
    fn draw(&mut self, bytes: &[u8], emit: Emit<'_>) -> Result<(usize, Option<&'static str>)> {
        for (used, &byte) in bytes.iter().enumerate() {
            let is_alive = match byte {
                b'0'..=b'9' => {
                    let digit = i64::from(byte - b'0');
                    self.count = Some(self.count.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                    continue;
                }
                b' ' | b'\t' => continue,
                b'b' | b'$' | b'o' if !self.has_marks => byte == b'o',
                b'p'..=b'y' if self.has_marks && !PREFIXES.contains(&self.last_tag) => {
                    self.last_tag = byte;
                    continue;
                }
                b'b' | b'$' | b'o'..=b'z' | b'.' | b'A'..=b'X' => match self.is_alive(byte) {
                    Ok(is_alive) => is_alive,
                    Err(fault) => return Ok((used, Some(fault))),
                },
                _ => return Ok((used, None)),
            };
            self.last_tag = byte;
            let run = self.count.take().unwrap_or(1);
            if run == 0 {
                return Ok((used, Some("a count cannot be 0")));
            } else if run > FURTHEST_PLACEMENT - if byte == b'$' { self.y } else { self.x } {
                return Ok((
                    used,
                    Some("this count takes the pattern beyond the limit of 2^61 cells a side"),
                ));
            }
            if is_alive {
                emit(self.y, self.x..self.x + run)?;
            }
            if byte == b'$' {
                self.widest = self.widest.max(self.x);
                self.x = 0;
                self.y += run;
            } else {
                self.x += run;
            }
        }
        Ok((bytes.len(), None))
    }

    /// Records in `diagnostics` any sign that runs which have no `!` stop short of the size in their header.
    fn check_reach(&self, declared: Size, ends_line: bool, diagnostics: &mut Diagnostics) {
        let rows = self.y as u64 + u64::from(self.x > 0);
        let columns = self.widest.max(self.x) as u64;
        let Size { width, height } = declared;
        if rows < height {
            diagnostics
                .ends_early(format_args!("it has no `!`, and {rows} of the {height} rows in its header"));
        } else if columns < width && !ends_line {
            // A header may allow for a margin, but whoever leaves out only the `!` still ends the line.
            diagnostics.ends_early(format_args!(
                "it has no `!`, and {columns} of the {width} columns in its header"
            ));
        }
    }

    /// Returns whether a run's tag stands for live cells. The plainest files, of only `b`, `o` and `$`, never
    /// need this.
    fn is_alive(&mut self, tag: u8) -> Result<bool, &'static str> {
        let prefix = PREFIXES.contains(&self.last_tag).then(|| self.last_tag - b'o');
        if prefix.is_some() && self.has_marks && !tag.is_ascii_uppercase() {
            return Err("a state lacks its second letter");
        }
        self.has_capitals |= !self.has_marks && matches!(tag, b'B' | b'O');
        self.has_states |= matches!(tag, b'.' | b'A');
        self.has_rare_letters |= matches!(tag, b'p'..=b'w');
        let state = match tag {
            _ if self.has_capitals && self.has_states => 2,
            b'B' | b'O' if !self.has_marks => u8::from(tag == b'O'),
            b'A'..=b'X' => (24 * prefix.unwrap_or(0)).saturating_add(tag - b'A' + 1),
            _ => u8::from(tag >= b'o'),
        };
        is_alive(state, self.has_marks)
    }
}
