//! Rows as they leave a pass, and telling the caller of them.

use super::spec::Pass;
use super::tally::Tally;
use crate::base::error::Result;
use crate::base::geometry::Edges;
use crate::step::rows::packet::Parcel;
use crate::step::rows::{BlockRows, Summary};
use std::ops::Range;

impl Pass<'_> {
    /// Makes room for the rows of one block.
    pub fn start_block(&self, rows: &Range<i64>, block: &mut BlockRows) {
        let rows = rows.start as u64..rows.end as u64;
        block.start(self.sink, rows, self.spec.size.width as usize, self.spec.resources.kernel);
    }

    /// Summarises and encodes the finished block that starts at row `y`.
    pub fn end_block(&self, y: i64, block: &mut BlockRows) -> Result<(Summary, Option<Parcel>)> {
        block.rows_mut().tidy();
        let mut summary = Summary::default();
        if self.spec.measures.summary {
            let background = (self.spec.edges == Edges::Grow).then(|| self.outside(self.spec.k as usize));
            let remainder = block.remainder();
            summary = Summary::of(block.rows(), remainder, y as u64, self.spec.size.height, background);
        }
        Ok((summary, self.sink.map(|sink| sink.encode(y as u64, block)).transpose()?))
    }
}

/// A batch that has left the pass.
pub(crate) struct FinishedBatch<'a> {
    /// The sink has every row above this one.
    pub next_row: u64,
    pub is_last: bool,
    /// The share of the pass's work that is done.
    pub fraction: f64,
    /// What was counted in this batch.
    pub tally: &'a Tally,
}

pub(super) type OnBatch<'a> = &'a mut (dyn FnMut(FinishedBatch<'_>) -> Result<()> + Send);

/// Tells the caller of each batch, in order.
pub(super) struct Reporter<'a> {
    pass: &'a Pass<'a>,
    on_batch: OnBatch<'a>,
    done: f64,
    total: f64,
}

impl<'a> Reporter<'a> {
    pub fn new(pass: &'a Pass<'a>, on_batch: OnBatch<'a>) -> Self {
        // Only the batches at the two ends differ, so a tall board's middle is not walked.
        let batches = pass.batches();
        let ends = 2 * (pass.spec.k / pass.layout.batch_rows) as usize + 4;
        let count = (batches.end - batches.start) as usize;
        let at_ends = batches.clone().take(ends).chain(batches.skip(ends.max(count.saturating_sub(ends))));
        let middle = count.saturating_sub(2 * ends) as f64 * (pass.spec.k + 1) as f64;
        Self {
            pass,
            on_batch,
            done: 0.0,
            total: middle + at_ends.map(|batch| work(pass, batch)).sum::<f64>(),
        }
    }

    pub fn report(&mut self, batch: i64, tally: &Tally) -> Result<()> {
        let rows = &self.pass.spec.rows;
        let next_row =
            ((self.pass.entering(batch).end - self.pass.k()).max(0) as u64).clamp(rows.start, rows.end);
        self.done += work(self.pass, batch);
        let fraction = (self.done / self.total).min(1.0);
        (self.on_batch)(FinishedBatch { next_row, is_last: next_row == rows.end, fraction, tally })
    }
}

fn work(pass: &Pass<'_>, batch: i64) -> f64 {
    (pass.busy_stages(pass.entering(batch)).len() + 1) as f64
}
