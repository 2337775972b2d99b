//! The state of one parse of a text file, and the lines that mean the same in every format.

use super::diagnostics::Diagnostics;
use super::reader::{Line, Text, TextFile, after};
use crate::base::{Result, Rule};
use crate::store::board::PatternInfo;

pub(crate) struct ParseState {
    pub file: TextFile,
    pub text: Text,
    pub info: PatternInfo,
    pub diagnostics: Diagnostics,
    /// Whether the rule has further states that only mark cells.
    pub has_marks: bool,
    /// The number of the line that gave the rule.
    pub rule_line: Option<u64>,
}

impl ParseState {
    pub fn new(file: TextFile, mut diagnostics: Diagnostics) -> Result<Self> {
        diagnostics.has_rule = file.placement.rule.is_some();
        Ok(Self {
            text: file.open()?,
            info: PatternInfo::default(),
            diagnostics,
            file,
            has_marks: false,
            rule_line: None,
        })
    }

    /// Reads a line that starts with `#` or `!`, and that its format has no other use for.
    pub fn read_comment(&mut self, line: &Line) -> Result<()> {
        let content = line.trimmed();
        if let Some(rule) = after(content, "#R").and_then(rule_in_setting) {
            return self.read_rule(line, rule);
        }
        let marks = ["#C ", "#D ", "#N ", "#O ", "#", "!"];
        self.diagnostics.comment(line, marks.iter().find_map(|mark| after(content, mark)).unwrap_or(content));
        Ok(())
    }

    /// Reads all that follows the pattern, which also checks a gzip file's checksum.
    pub fn read_trailers(&mut self) -> Result<()> {
        while !self.diagnostics.has_later_cells()
            && let Some(line) = self.text.full_line()?
        {
            match after(line.trimmed(), "#R").and_then(rule_in_setting) {
                Some(_) => {
                    let rule = format!("the rule on line {}", line.number);
                    self.diagnostics.note(format!("{rule} is not used, since it follows the pattern"));
                    self.diagnostics.leave_out(rule);
                }
                None => self.diagnostics.trailer(&line),
            }
        }
        self.text.finish()
    }
}

/// Finds the rule in the text after `#R`. That text may instead be a position, which is ignored, or the rest of a
/// word.
fn rule_in_setting(rest: &str) -> Option<&str> {
    let whole = rest.trim();
    let first = whole.split_whitespace().next()?;
    let is_known = |text: &&str| text.split(':').next().is_some_and(|rule| rule.parse::<Rule>().is_ok());
    let is_spaced = rest.starts_with(char::is_whitespace);
    let is_name = is_spaced && first == whole && first.starts_with(char::is_alphabetic);
    let is_notation = first.contains('/')
        && first
            .trim_start_matches(['B', 'b', 'S', 's'])
            .starts_with(|c: char| c.is_ascii_digit() || c == '/');
    [whole, first].into_iter().find(is_known).or((is_name || is_notation).then_some(first))
}
