//! Patterns that were pasted from a chat, an issue or a forum: quoted, fenced, or with their line breaks lost.

use super::ledger::Ledger;
use super::looks::{could_be_cells, is_comment, is_header, is_runs};
use super::reader::Line;

/// A longer text is taken as it is.
pub(super) const LONGEST: usize = 1 << 20;

/// What opens a block, and what closes it.
#[rustfmt::skip]
const FENCES: [[&str; 2]; 8] = [
    ["```", "```"], ["~~~", "~~~"], ["[code]", "[/code]"], ["<code>", "</code>"], ["<pre>", "</pre>"], ["`", "`"],
    ["“", "”"], ["\"", "\""],
];

/// The pattern in a text, if that is not all of it. Marks and other words become spaces, so that the rest keeps its
/// place.
pub(super) fn unwrap(text: &str, ledger: &mut Ledger) -> Option<String> {
    let unquoted = unquote(text, ledger);
    let text = unquoted.as_deref().unwrap_or(text);
    let unfenced = FENCES.iter().find_map(|fence| unfence(text, *fence, ledger));
    break_line(unfenced.as_deref().unwrap_or(text)).or(unfenced).or(unquoted)
}

/// Keeps the first run of lines that start with `>`, if the pattern is there.
fn unquote(text: &str, ledger: &mut Ledger) -> Option<String> {
    let is_quoted = |line: &&str| line.trim_start().starts_with('>');
    let lines = || text.split_inclusive('\n');
    let start: usize = lines().take_while(|line| !is_quoted(line)).map(str::len).sum();
    let quoted = || text[start..].split_inclusive('\n').take_while(is_quoted);
    let unmarked = |line: &str| {
        let rest = line.trim_start_matches(['>', ' ', '\t']);
        " ".repeat(line.len() - rest.len()) + rest
    };
    let inside: String = quoted().map(unmarked).collect();
    keep(&text[..start], &inside, &text[start + inside.len()..], ledger)
}

/// Keeps the first block, if the pattern is there.
fn unfence(text: &str, [opener, closer]: [&str; 2], ledger: &mut Ledger) -> Option<String> {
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
    keep(before, if is_language { &inside[first.len()..] } else { inside }, after, ledger)
}

/// Blanks what is before some cells and drops what is after, unless there are no cells or those are not the first.
fn keep(before: &str, inside: &str, after: &str, ledger: &mut Ledger) -> Option<String> {
    let has_cells = |text: &str| text.lines().any(|line| could_be_cells(line.trim_matches(['`', '"'])));
    let starts_earlier = has_cells(before) || before.lines().any(|line| is_comment(line.trim()));
    if starts_earlier || !has_cells(inside) {
        return None;
    }
    let breaks = |text: &str| text.matches('\n').count();
    let lines = |text: &str, first: usize| -> Vec<Line> {
        let numbered = (first as u64 + 1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
        numbered.map(|(number, line)| Line { number, text: line.into(), is_ended: true }).collect()
    };
    lines(before, 0).iter().for_each(|line| ledger.title(line));
    lines(after, breaks(before) + breaks(inside)).iter().for_each(|line| ledger.trailer(line));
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
