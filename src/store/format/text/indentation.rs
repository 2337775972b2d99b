//! White space before a row, which is no part of it unless it stands for dead cells.

use super::reader::Line;
use crate::base::{Error, Result};

#[derive(Default)]
pub(super) struct Indentation {
    /// The bytes of white space before the first row.
    first: Option<usize>,
    /// The error for the first row that has another number.
    uneven: Option<Error>,
}

impl Indentation {
    pub fn add(&mut self, row: &Line) {
        let indent = row.text.len() - row.text.trim_start().len();
        if *self.first.get_or_insert(indent) != indent && self.uneven.is_none() {
            let cause = "this row is not indented as the first is, so its blanks may be dead cells; write each dead cell as `.` or 0";
            self.uneven = Some(row.error(row.trimmed(), cause));
        }
    }

    /// Fails if the rows would be shifted against each other by leaving out their indentation.
    pub fn check_even(self) -> Result<()> {
        self.uneven.map_or(Ok(()), Err)
    }
}
