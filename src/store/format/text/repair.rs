//! The one stage of repair, which comes before a text's format is told.
//!
//! It mends patterns that were pasted from a chat, an issue or a forum: quoted, fenced, or with their line breaks
//! lost.

use super::classify::{could_be_cells, is_comment, is_header, is_runs};
use super::diagnostics::Diagnostics;
use super::reader::{Line, TextFile};
use crate::base::Result;

/// The most bytes of text that are repaired. A longer text is taken as it is.
const LONGEST: usize = 1 << 20;

/// The marks that open a block of code, each with the mark that closes it.
#[rustfmt::skip]
const FENCES: [[&str; 2]; 8] = [
    ["```", "```"], ["~~~", "~~~"], ["[code]", "[/code]"], ["<code>", "</code>"], ["<pre>", "</pre>"], ["`", "`"],
    ["“", "”"], ["\"", "\""],
];

impl TextFile {
    /// Repairs the file if it is a pattern that was pasted with other text. What is dropped goes in `diagnostics`.
    pub fn repaired(self, diagnostics: &mut Diagnostics) -> Result<Self> {
        let pattern = self.open()?.whole(LONGEST)?.and_then(|text| unwrap(&text, diagnostics));
        Ok(Self { repaired: pattern.map(|text| text.into_bytes().into()), ..self })
    }
}

/// Returns the pattern in a text, unless it is the whole text. Quotation marks and other words become blanks, so that
/// the pattern keeps its line and column numbers.
fn unwrap(text: &str, diagnostics: &mut Diagnostics) -> Option<String> {
    let unquoted = unquote(text, diagnostics);
    let text = unquoted.as_deref().unwrap_or(text);
    let unfenced = FENCES.iter().find_map(|fence| unfence(text, *fence, diagnostics));
    break_line(unfenced.as_deref().unwrap_or(text)).or(unfenced).or(unquoted)
}

/// Keeps the first run of lines that start with `>`, if the pattern is there.
fn unquote(text: &str, diagnostics: &mut Diagnostics) -> Option<String> {
    let is_quoted = |line: &&str| line.trim_start().starts_with('>');
    let lines = || text.split_inclusive('\n');
    let start: usize = lines().take_while(|line| !is_quoted(line)).map(str::len).sum();
    let quoted = || text[start..].split_inclusive('\n').take_while(is_quoted);
    let unmarked = |line: &str| {
        let rest = line.trim_start_matches(['>', ' ', '\t']);
        " ".repeat(line.len() - rest.len()) + rest
    };
    let inside: String = quoted().map(unmarked).collect();
    keep(&text[..start], &inside, &text[start + inside.len()..], diagnostics)
}

/// Keeps the first block, if the pattern is there.
fn unfence(text: &str, [opener, closer]: [&str; 2], diagnostics: &mut Diagnostics) -> Option<String> {
    let (before, rest) = text.split_once(opener)?;
    let (inside, after) = rest.split_once(closer).unwrap_or((rest, ""));
    let is_in_comment = is_comment(before.rsplit('\n').next()?.trim_start());
    // Spreadsheets quote their fields.
    let is_field = opener == "\"" && !inside.contains(['$', '!', '\n']);
    if is_in_comment || is_field {
        return None;
    }
    // Markdown may name the language.
    let first = inside.lines().next()?;
    let is_language =
        first.trim().chars().all(char::is_alphabetic) && !could_be_cells(first) && !is_runs(first);
    keep(before, if is_language { &inside[first.len()..] } else { inside }, after, diagnostics)
}

/// Returns `inside`, after as many blank lines as `before` has, and records `before` and `after` as left out. It
/// returns `None` if `inside` has no cells, or the pattern starts earlier.
fn keep(before: &str, inside: &str, after: &str, diagnostics: &mut Diagnostics) -> Option<String> {
    let has_cells = |text: &str| text.lines().any(|line| could_be_cells(line.trim_matches(['`', '"'])));
    let starts_earlier = has_cells(before) || before.lines().any(|line| is_comment(line.trim()));
    if starts_earlier || !has_cells(inside) {
        return None;
    }
    let breaks = |text: &str| text.matches('\n').count();
    let lines = |text: &str, first: usize| -> Vec<Line> {
        let numbered = (first as u64 + 1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        numbered.map(|(number, line)| Line { number, column: 0, text: line.into(), is_ended: true }).collect()
    };
    lines(before, 0).iter().for_each(|line| diagnostics.title(line));
    lines(after, breaks(before) + breaks(inside)).iter().for_each(|line| diagnostics.trailer(line));
    Some(format!("{}{inside}\n", "\n".repeat(breaks(before))))
}

/// Gives RLE's comments, header and runs a line each, if its first runs share theirs with the header.
fn break_line(text: &str) -> Option<String> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| !is_comment(line)).or_else(|| lines.next_back())?;
    let starts_word = |at: &usize| *at == 0 || line[..*at].ends_with(char::is_whitespace);
    let header = line
        .match_indices(['x', 'X'])
        .map(|(at, _)| at)
        .filter(starts_word)
        .find(|at| is_header(&line[*at..]))?;
    let (comments, rest) = line.split_at(header);
    let first_end = rest.find(['$', '!'])?;
    // The word after the last `=` is a value.
    let value = rest[rest[..first_end].rfind('=')? + 1..].trim_start();
    let runs = value.trim_start_matches(|c: char| !c.is_whitespace());
    if runs.len() < rest.len() - first_end || !could_be_cells(runs) {
        return None;
    }
    let fields = &rest[..rest.len() - runs.len()];
    let comments = if is_comment(comments) { comments.replace(" #", "\n#") } else { comments.into() };
    Some(text.replacen(line, format!("{comments}\n{fields}\n{runs}").trim_start(), 1))
}
