//! The image-enhancement puzzle (Advent of Code 2021, day 20): a table, a blank line and a grid.

use crate::base::{Result, quote};
use crate::store::format::text::sample::Sample;
use crate::store::format::text::state::ParseState;

/// Returns whether about 512 cells come before a blank line and more cells. A near miss gets the puzzle's error.
pub(super) fn is_like(sample: &Sample) -> bool {
    let table: String = sample.lines().take_while(|line| !line.is_empty()).collect();
    let has_more = sample.lines().skip_while(|line| !line.is_empty()).any(|line| !line.is_empty());
    (480..=544).contains(&table.len()) && table.starts_with(['#', '.']) && has_more
}

/// Reads the table as the pattern's rule. The grid follows.
pub(super) fn read_table(state: &mut ParseState) -> Result<()> {
    let text = &mut state.text;
    let mut table = String::new();
    text.skip_space()?;
    while let Some(line) = text.line()?.filter(|line| !line.trimmed().is_empty()) {
        if let Some(bad) = line.trimmed().matches(|c| !matches!(c, '#' | '.')).next() {
            return Err(
                line.error(bad, format_args!("a table holds only `#` and `.`, but this is {}", quote(bad)))
            );
        }
        table += line.trimmed();
        if table.len() > 512 {
            return Err(line.error(line.trimmed(), "the table has more than 512 entries"));
        }
    }
    if table.len() != 512 {
        return Err(text.error(format_args!("the table above has {} entries, not 512", table.len())));
    }
    state.info.rule = table.parse()?;
    state.diagnostics.has_rule = true;
    state.diagnostics.leave_out("its table");
    Ok(())
}
