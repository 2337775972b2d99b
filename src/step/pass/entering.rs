//! Rows as they enter a pass: whole, and where the source has them if it will lend them.

use super::spec::Pass;
use crate::base::error::Result;
use crate::base::geometry::overlap;
use crate::step::rows::{Loan, RowBuffer, WrappedReader};
use std::ops::Range;

pub(super) struct Entering<'a> {
    /// Each with its rows. They are followed by those in `read`.
    lent: Vec<(Range<i64>, Box<dyn Loan + 'a>)>,
    read: (Range<i64>, RowBuffer),
    row_words: usize,
}

impl<'a> Entering<'a> {
    /// Takes some rows from a reader. Those that it will not lend go in `buffer`.
    pub fn take(
        pass: &Pass<'_>,
        reader: &'a WrappedReader<'_>,
        mut rows: Range<i64>,
        mut buffer: RowBuffer,
    ) -> Result<Self> {
        let mut lent = Vec::new();
        while !rows.is_empty()
            && let Some(loan) = reader.lend(rows.clone())?
        {
            let end = rows.start + loan.height() as i64;
            lent.push((rows.start..end, loan));
            rows.start = end;
        }
        let width = pass.spec.size.width as usize;
        if !rows.is_empty() {
            buffer.fill(pass.spec.resources.kernel, width, rows.clone().count(), |buffer| {
                reader.read(0, rows.start, buffer)
            })?;
        }
        Ok(Self { lent, read: (rows, buffer), row_words: width.div_ceil(64) })
    }

    /// Shows each of some rows that it has, with its number.
    pub fn each_row(&self, wanted: Range<i64>, mut visit: impl FnMut(i64, &[u64])) {
        let mut show = |held: &Range<i64>, words: &[u64]| {
            for y in overlap(held, &wanted) {
                visit(y, &words[(y - held.start) as usize * self.row_words..][..self.row_words]);
            }
        };
        for (held, loan) in self.lent.iter().filter(|(held, _)| !overlap(held, &wanted).is_empty()) {
            loan.look(&mut |words| show(held, words));
        }
        show(&self.read.0, self.read.1.rows().words());
    }

    /// Vouches for all that has been shown.
    pub fn check(&self) -> Result<()> {
        self.lent.iter().try_for_each(|(_, loan)| loan.check())
    }

    pub fn into_buffer(self) -> RowBuffer {
        self.read.1
    }
}
