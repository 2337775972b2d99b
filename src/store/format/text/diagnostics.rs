//! The record of all that a parser did not use, or had to guess.

use super::classify::{could_be_cells, is_comment, rule_among};
use super::reader::Line;
use crate::base::{Error, Message, Result, Rule, quote, say};
use crate::store::board::{Notes, Pattern};

/// The most bytes of a line that are looked at.
const JUDGED: usize = 4096;

/// The most notes that a file gets.
const MOST_NOTES: usize = 8;

#[derive(Default)]
pub(crate) struct Diagnostics {
    notes: Vec<Message>,
    /// The first line that is left out as a title, and the number of the last.
    titles: Option<(Quoted, u64)>,
    /// The first line after the pattern that could be another.
    later_cells: Option<Quoted>,
    /// The first line of any kind that was left out and could be cells.
    unused_cells: Option<Quoted>,
    /// The first line that names a rule other than Life, without being the format's way to give one.
    unused_rule: Option<(u64, Rule)>,
    /// The sign that the file has lost its end.
    cut_short: Option<String>,
    /// The first part of the file that is neither in the pattern nor among its comments.
    left_out: Option<String>,
    /// Whether the file or the user has given a rule.
    pub(in crate::store::format) has_rule: bool,
}

/// A line's number, and its start.
type Quoted = (u64, String);

impl Diagnostics {
    pub fn note(&mut self, note: impl Into<Message>) {
        let note = note.into();
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Records a part of the file, such as "line 3", that writing the pattern back would not restore.
    pub fn leave_out(&mut self, part: impl std::fmt::Display) {
        self.left_out.get_or_insert_with(|| part.to_string());
    }

    /// Records text that the format says is no part of the pattern.
    pub(super) fn comment(&mut self, line: &Line, text: &str) {
        let text = &text[..text.floor_char_boundary(JUDGED)];
        if self.unused_cells.is_none() && could_be_cells(text) {
            self.unused_cells = Some((line.number, quote(text.trim())));
        }
        if self.unused_rule.is_none() && !self.has_rule {
            self.unused_rule =
                rule_among(text).filter(|rule| *rule != Rule::LIFE).map(|rule| (line.number, rule));
        }
    }

    /// Records a line before the pattern.
    pub(super) fn title(&mut self, line: &Line) {
        self.titles.get_or_insert_with(|| ((line.number, quote(line.trimmed())), 0)).1 = line.number;
        self.leave_out(format_args!("the title on line {}", line.number));
        self.comment(line, line.trimmed());
    }

    /// Records a line after the pattern.
    pub(super) fn trailer(&mut self, line: &Line) {
        let text = line.trimmed();
        let text = &text[..text.floor_char_boundary(JUDGED)];
        if self.later_cells.is_none() && could_be_cells(text) {
            self.later_cells = Some((line.number, quote(text)));
        }
        if !is_comment(text) {
            self.leave_out(format_args!("what follows the pattern on line {}", line.number));
        }
        self.comment(line, text);
    }

    /// Returns whether a line after the pattern has looked like more cells, so that later lines could add nothing.
    pub(super) fn has_later_cells(&self) -> bool {
        self.later_cells.is_some()
    }

    pub(super) fn ends_early(&mut self, sign: impl std::fmt::Display) {
        self.cut_short = Some(format!("it seems to be cut short: {sign}"));
    }

    /// Adds to `notes` every note on the file `name`, which gave `pattern`.
    ///
    /// # Errors
    /// If the file has no live cell and is not plainly empty, or if it is cut short and that is not allowed.
    pub(in crate::store::format) fn settle(
        self,
        pattern: &Pattern,
        allows_truncated: bool,
        name: &str,
        notes: &Notes,
    ) -> Result<()> {
        if let Some(doubt) = self.doubt(pattern).filter(|_| pattern.bounds.size.is_empty()) {
            return Err(Error::data(format!("no live cell was found in it, but {doubt}")));
        }
        if let Some(sign) = self.cut_short.as_ref().filter(|_| !allows_truncated) {
            return Err(Error::data(say!["{sign}"; "to take the cells that it has, give " AllowTruncated]));
        }
        if let Some(part) = self.left_out {
            notes.leave_out(part);
        }
        let titles = self.titles.map(|((first, text), last)| match last - first {
            0 => format!("line {first} is left out as a title: {text}"),
            _ => format!("lines {first} to {last} are left out as titles, from {text}"),
        });
        let later = self.later_cells.map(|(number, text)| {
            format!("only the first pattern is read, and line {number} looks like more cells: {text}")
        });
        let rule = self.unused_rule.filter(|_| !self.has_rule).map(|(number, rule)| {
            say!["it is run as Life, though line {number} mentions {rule}"; "give " Rule " to use that"]
        });
        let [titles, later, cut_short] = [titles, later, self.cut_short].map(|note| note.map(Message::from));
        for note in [titles, rule, later, cut_short].into_iter().flatten().chain(self.notes) {
            notes.add(name, note);
        }
        Ok(())
    }

    /// Returns a reason to think that a file was not meant to be empty.
    fn doubt(&self, pattern: &Pattern) -> Option<String> {
        let has_dead_cells = pattern.info.size.is_some_and(|size| !size.is_empty());
        let title = self.titles.as_ref().map(|(first, _)| first).filter(|_| !has_dead_cells);
        let unused = self.unused_cells.as_ref().or(title);
        let unused = unused.map(|(number, text)| format!("line {number} could not be used: {text}"));
        unused.or_else(|| self.cut_short.clone())
    }
}
