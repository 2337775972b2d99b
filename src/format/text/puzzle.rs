//! The image-enhancement puzzle (Advent of Code 2021, day 20): a table, a blank line and a grid.

use super::grid;
use super::reader::{Text, quote};
use crate::board::PatternInfo;
use crate::error::Result;
use crate::sparse::Emit;

pub(super) fn parse(text: &mut Text, emit: Emit<'_>) -> Result<PatternInfo> {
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
    Ok(PatternInfo { rule: table.parse()?, size: Some(grid::read(text, emit)?), ..PatternInfo::default() })
}
