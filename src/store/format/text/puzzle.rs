//! The image-enhancement puzzle (Advent of Code 2021, day 20): a table, a blank line and a grid.

use super::grid;
use super::reader::quote;
use super::reading::Reading;
use crate::base::error::Result;
use crate::step::sparse::Emit;

pub(super) fn parse(reading: &mut Reading, emit: Emit<'_>) -> Result<()> {
    let text = &mut reading.text;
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
    reading.info.rule = table.parse()?;
    reading.ledger.has_rule = true;
    reading.ledger.leave_out("its table");
    reading.info.size = Some(grid::read(reading, false, emit)?.0);
    Ok(())
}
