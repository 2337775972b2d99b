//! Classifying a line, in a file of any format.

use super::reader::after;
use crate::base::Rule;
use crate::store::format::apgcode::is_apgcode;

/// Returns whether a line is a comment. One of only `#`, `.` and separators is a row of cells.
pub(crate) fn is_comment(line: &str) -> bool {
    line.starts_with('!') || line.starts_with('#') && line.contains(|c: char| !"#. \t,;".contains(c))
}

/// Returns whether a line is words, rather than a row of cells with a slip in it.
pub(super) fn is_title(line: &str) -> bool {
    let start = || line.chars().take(200);
    let mut letters: Vec<_> = start().filter(|c| c.is_alphabetic() && !matches!(c, 'O' | 'o')).collect();
    let is_wordy = letters.len() >= start().filter(|c| "#.*01".contains(*c)).count()
        && 2 * letters.len() >= start().filter(|c| *c == 'O').count();
    letters.dedup();
    is_wordy && letters.len() >= 2
}

/// Returns whether a line is RLE's `x = …`.
pub(super) fn is_header(line: &str) -> bool {
    after(line, "x").is_some_and(|rest| rest.trim_start().starts_with('='))
}

/// Returns whether a line holds nothing but RLE's runs, up to any `!`.
pub(super) fn is_runs(line: &str) -> bool {
    let runs = line.split('!').next().unwrap_or_default();
    runs.bytes().all(|byte| b"0123456789bBoO.A$ \t".contains(&byte))
}

/// Returns whether a line is dblife's `6k2h@!`, which says where a picture goes.
pub(super) fn is_moves(line: &str) -> bool {
    line.strip_suffix("@!")
        .is_some_and(|moves| moves.bytes().all(|byte| b"0123456789hjklyubn ".contains(&byte)))
}

/// Returns whether `text` could be part of a pattern.
pub(super) fn could_be_cells(text: &str) -> bool {
    let text = text.trim();
    let has_live_cell = |text: &str| text.contains(['O', 'o', '*', 'X', '#', '1']);
    let is_made_of = |symbols: &str| text.chars().all(|c| symbols.contains(c));
    let is_picture = text.len() > 1 && has_live_cell(text) && is_made_of(".Oo*X#01 \t,;")
        // A comment may be a rule of dashes.
        || has_live_cell(text.trim_start_matches('#')) && is_made_of("-_Oo*X# ") && text.contains(['-', '_'])
        || text.starts_with('[') && text.contains([',', ' ']) && is_made_of("[]01., ");
    let is_place = text.split_whitespace().map(|word| word.parse::<i64>().is_ok()).eq([true, true]);
    let has_runs = |word: &str| word.contains(['$', '!']) && word.contains(['o', 'A']) && is_runs(word);
    let first = text.split([' ', '\t', ',', ';']).next().unwrap_or_default();
    let starts_file = ["[M1]", "[M2]", "#Life", "P1", "True", "False"].contains(&first);
    let has_code = text.split_whitespace().any(|word| has_runs(word) || is_apgcode(word));
    is_picture || is_place || starts_file || has_code || is_header(text)
}

/// Finds a rule that `text` names: one such as `B36/S23`, or any after the word `rule`.
pub(super) fn rule_among(text: &str) -> Option<Rule> {
    let words = text.split(|c: char| c.is_whitespace() || "#!,;:=()\"'".contains(c));
    let mut follows_rule = false;
    words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()).find_map(|word| {
        let is_labelled = word.starts_with(['B', 'b', 'S', 's']) && word.contains('/');
        let is_wanted = std::mem::replace(&mut follows_rule, word.eq_ignore_ascii_case("rule"));
        (is_labelled || is_wanted).then(|| word.parse().ok())?
    })
}
