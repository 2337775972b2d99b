//! Rows in brackets, as JSON, Python and NumPy print them, or in braces, as in C and Java.
//!
//! A row is the text in an innermost pair, and may take any number of lines. The grid is the list that holds the first row,
//! or else every row to the end of the file.

use super::row::{symbol, unquoted};
use crate::base::{Result, quote};
use crate::store::format::text::classify::{could_be_cells, is_comment};
use crate::store::format::text::reader::{Line, Text};
use crate::store::format::text::state::ParseState;

const OPENERS: [char; 2] = ['[', '{'];
const CLOSERS: [char; 2] = [']', '}'];

/// The most lines that are looked through for the first row, and the most bytes of each.
const MOST_LINES: usize = 100;
const MOST_BYTES: usize = 4096;

/// The place in a file of the bracket that opens its grid.
#[derive(Clone, Copy)]
pub(super) struct FirstBracket {
    line: u64,
    offset: usize,
}

impl FirstBracket {
    /// Finds a bracket that starts a line or a value, and whose first item is a cell. In a list of lists, the second will do.
    pub fn find(text: &mut Text) -> Result<Option<Self>> {
        let mut head = String::new();
        for _ in 0..MOST_LINES {
            let Some(line) = text.line()? else { break };
            head.extend([&line.text[..line.text.floor_char_boundary(MOST_BYTES)], "\n"]);
        }
        let opens_grid = |at: &usize| {
            let before = head[..*at].trim_end_matches([' ', '\t']);
            let is_gap =
                |c: char| c.is_whitespace() || c == ',' || OPENERS.contains(&c) || CLOSERS.contains(&c);
            let is_nested = head[at + 1..].trim_start().starts_with(OPENERS);
            let mut items =
                head[*at..].split(is_gap).filter(|item| !item.is_empty()).take(1 + usize::from(is_nested));
            (before.is_empty() || before.ends_with(['\n', '=', ':', '(']))
                && items.any(|item| symbol(unquoted(item)).is_some())
        };
        let Some(at) = head.match_indices(OPENERS).map(|(at, _)| at).find(opens_grid) else {
            return Ok(None);
        };
        let (above, before) = head[..at].split_at(head[..at].rfind('\n').map_or(0, |end| end + 1));
        let starts_earlier = above.lines().any(|line| could_be_cells(line) && !is_comment(line.trim()));
        Ok((!starts_earlier).then(|| Self { line: 1 + above.lines().count() as u64, offset: before.len() }))
    }

    /// Reads up to the bracket, and returns a reader of the rows from there.
    pub fn rows(self, state: &mut ParseState) -> Result<BracketRows> {
        state.diagnostics.leave_out("its brackets");
        let mut rows = BracketRows::default();
        while let Some(line) = state.text.line()? {
            let is_first = line.number == self.line;
            let before = line.part(0..if is_first { self.offset } else { line.text.len() });
            // NumPy shows an array as a call.
            if !["", "array("].contains(&before.trimmed()) {
                state.diagnostics.title(&before);
            }
            if is_first {
                rows.rest = Some(line);
                rows.pass(self.offset);
                break;
            }
        }
        Ok(rows)
    }
}

#[derive(Default)]
pub(super) struct BracketRows {
    /// The line that is being read, and the bytes and the characters of it that have been passed.
    rest: Option<Line>,
    offset: usize,
    column: u64,
    /// The number of brackets that are open, and the number that were in the first row.
    depth: usize,
    row_depth: Option<usize>,
}

impl BracketRows {
    /// Returns whether the rows are in no list, so that only their lines hold them together.
    pub fn are_loose(&self) -> bool {
        self.row_depth == Some(1)
    }

    fn pass(&mut self, bytes: usize) {
        let passed = self.rest.as_ref().map_or("", |line| &line.text[self.offset..][..bytes]);
        self.column += passed.chars().count() as u64;
        self.offset += bytes;
    }

    /// Returns the text of the next row, without its brackets.
    pub fn next(&mut self, state: &mut ParseState) -> Result<Option<Line>> {
        // The text since the last bracket, if that was an opener.
        let mut row: Option<Line> = None;
        while let Some(line) = &self.rest {
            let ahead = &line.text[self.offset..];
            let (text, from_bracket) =
                ahead.split_at(ahead.find([OPENERS, CLOSERS].as_flattened()).unwrap_or(ahead.len()));
            let between = text.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            match &mut row {
                Some(row) => row.text += text,
                None if between.is_empty() => {}
                None if self.depth == 0 => return self.end(state),
                None => {
                    let cause =
                        format!("expected the next row in brackets, but found {}", quote(between.trim()));
                    return Err(line.error(between, cause));
                }
            }
            let Some(bracket) = from_bracket.chars().next() else {
                row.iter_mut().for_each(|row| row.text.push('\n'));
                (self.rest, self.offset, self.column) = (state.text.line()?, 0, 0);
                continue;
            };
            let number = line.number;
            let is_too_deep = self.row_depth == Some(self.depth)
                || row.as_ref().is_some_and(|row| !row.trimmed().is_empty());
            if OPENERS.contains(&bracket) && is_too_deep {
                return Err(line.error(from_bracket, "expected a cell, but found another bracket"));
            } else if CLOSERS.contains(&bracket)
                && row.is_some()
                && *self.row_depth.get_or_insert(self.depth) != self.depth
            {
                return Err(line.error(from_bracket, "expected a row in brackets, as the rows before are"));
            }
            self.pass(text.len() + 1);
            if OPENERS.contains(&bracket) {
                self.depth += 1;
                row = Some(Line { number, column: self.column, text: String::new(), is_ended: true });
                continue;
            }
            self.depth = self.depth.saturating_sub(1);
            return if row.is_some() { Ok(row) } else { self.end(state) };
        }
        if self.depth > 0 {
            return Err(state.text.error("it is cut short: a bracket is still open"));
        }
        Ok(None)
    }

    /// Reads all that follows the grid.
    fn end(&mut self, state: &mut ParseState) -> Result<Option<Line>> {
        let mut next = self.rest.take().map(|line| line.part(self.offset..line.text.len()));
        while let Some(line) = next {
            if line.text.contains(OPENERS) {
                state
                    .diagnostics
                    .note(format!("only the first list of rows is read, and line {} has more", line.number));
                break;
            }
            state.diagnostics.trailer(&line);
            next = state.text.full_line()?;
        }
        state.text.finish().map(|()| None)
    }
}
