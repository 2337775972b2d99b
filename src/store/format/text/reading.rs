//! One reading of a text file: what has been learnt so far, and the lines that mean the same in every format.

use super::ledger::Ledger;
use super::reader::{Line, Text, TextFile, after};
use crate::base::error::Result;
use crate::base::rule::Rule;
use crate::store::board::{PatternInfo, Placement};

pub(super) struct Reading {
    pub text: Text,
    pub info: PatternInfo,
    pub ledger: Ledger,
    /// What the user has said, which overrides the file.
    pub placement: Placement,
    /// Whether the rule has further states that only mark cells.
    pub has_marks: bool,
    /// The line that gave the rule.
    pub rule_line: Option<u64>,
}

impl Reading {
    pub fn new(file: &TextFile, mut ledger: Ledger) -> Result<Self> {
        ledger.has_rule = file.placement.rule.is_some();
        Ok(Self {
            text: file.open()?,
            info: PatternInfo::default(),
            ledger,
            placement: file.placement,
            has_marks: false,
            rule_line: None,
        })
    }

    /// Takes a line that starts with `#` or `!`, and that its format has no other use for.
    pub fn read_comment(&mut self, line: &Line) -> Result<()> {
        let content = line.trimmed();
        if let Some(rule) = after(content, "#R").and_then(rule_in_setting) {
            return self.read_rule(line, rule);
        }
        let marks = ["#C ", "#D ", "#N ", "#O ", "#", "!"];
        self.ledger.comment(line, marks.iter().find_map(|mark| after(content, mark)).unwrap_or(content));
        Ok(())
    }

    /// Takes all that follows the pattern, which also checks a gzip file's checksum.
    pub fn read_trailers(&mut self) -> Result<()> {
        while !self.ledger.has_later_cells()
            && let Some(line) = self.text.full_line()?
        {
            match after(line.trimmed(), "#R").and_then(rule_in_setting) {
                Some(_) => {
                    let rule = format!("the rule on line {}", line.number);
                    self.ledger.note(format!("{rule} is not used, since it follows the pattern"));
                    self.ledger.leave_out(rule);
                }
                None => self.ledger.trailer(&line),
            }
        }
        self.text.finish()
    }
}

/// The rule in what follows `#R`. That may instead be a position, which Golly ignores, or the rest of a word.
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
