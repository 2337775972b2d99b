//! Whole rows as they enter a pass. They stay in the source's own memory if it will lend them.

use super::geometry::Pass;
use crate::base::{Phase, Result, overlap};
use crate::step::rows::{Loan, RowBuffer, WrappedReader};
use std::ops::Range;

pub(super) struct Entering<'a> {
    /// The borrowed rows, each loan with its row numbers. The rows in `read` come after them.
    lent: Vec<(Range<i64>, Box<dyn Loan + 'a>)>,
    read: (Range<i64>, RowBuffer),
    row_words: usize,
}

impl<'a> Entering<'a> {
    /// Borrows `rows` from a reader as far as it will lend them, and reads the rest into `buffer`.
    pub fn read(
        pass: &Pass<'_>,
        reader: &'a WrappedReader<'_>,
        rows: Range<i64>,
        buffer: RowBuffer,
    ) -> Result<Self> {
        pass.meter.time(Phase::Decode, || Self::borrow_or_copy(pass, reader, rows, buffer))
    }

    fn borrow_or_copy(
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
        } else if !lent.is_empty() {
            // The borrowed rows count against the memory in its place.
            buffer = RowBuffer::default();
        }
        Ok(Self { lent, read: (rows, buffer), row_words: width.div_ceil(64) })
    }

    /// Calls `visit` with the number and the words of each `wanted` row that is here.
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

    /// Fails if any borrowed row was lost or changed while it was being visited.
    pub fn check(&self) -> Result<()> {
        self.lent.iter().try_for_each(|(_, loan)| loan.check())
    }

    pub fn into_buffer(self) -> RowBuffer {
        self.read.1
    }
}
