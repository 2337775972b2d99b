//! The empty lines among the rows of a grid. There may be none, or one after every row.

use crate::base::{Error, Result};
use crate::store::format::text::diagnostics::Diagnostics;

#[derive(Clone, Copy, Default)]
pub(super) struct Spacing {
    /// The number of the line that has the last row.
    last_row: Option<u64>,
    /// The number of the first empty line between two rows.
    first_gap: Option<u64>,
    /// Whether any two rows have other than one empty line between them.
    is_uneven: bool,
}

impl Spacing {
    pub fn add_row(&mut self, line: u64) {
        let Some(last) = self.last_row.replace(line) else { return };
        self.is_uneven |= line != last + 2;
        if line > last + 1 {
            self.first_gap.get_or_insert(last + 1);
        }
    }

    /// Returns the lines from each row to the next.
    ///
    /// # Errors
    /// If empty lines follow some rows and not others, as when there is a second grid.
    pub fn step(self) -> Result<u64> {
        match self.first_gap {
            None => Ok(1),
            Some(_) if !self.is_uneven => Ok(2),
            Some(gap) => {
                Err(Error::data("a grid cannot go on after an empty line, unless one follows every row")
                    .within(format_args!("line {gap}")))
            }
        }
    }
}

/// Notes that empty lines are left out, if the rows are `step` lines apart. In a pattern they would be dead rows.
pub(super) fn note_step(step: u64, diagnostics: &mut Diagnostics) {
    if step > 1 {
        diagnostics.note("the empty line after each row is left out");
    }
}
