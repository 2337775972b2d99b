//! Rows as they leave a pass: encoding them, appending them, and telling the caller.

use super::geometry::Pass;
use super::tally::Tally;
use crate::base::{Edges, Phase, Region, Result};
use crate::step::rows::{BlockRows, EncodedBlock, Summary};
use std::ops::Range;

impl Pass<'_> {
    /// Makes room for the rows of one block.
    pub fn start_block(&self, rows: &Range<i64>, block: &mut BlockRows) {
        let rows = rows.start as u64..rows.end as u64;
        block.start(self.sink, rows, self.spec.size.width as usize, self.spec.resources.kernel);
    }
}

/// A part of the result that is ready to be appended: encoded blocks, and what was counted for them.
#[derive(Default)]
pub(super) struct Piece {
    pub blocks: Vec<EncodedBlock>,
    pub tally: Tally,
    pub ends_batch: bool,
}

impl Piece {
    /// Summarises and encodes the finished block that starts at row `y`.
    pub fn add_block(&mut self, pass: &Pass<'_>, y: i64, block: &mut BlockRows) -> Result<()> {
        let spec = pass.spec;
        pass.meter.time(Phase::Encode, || {
            block.rows_mut().tidy();
            if spec.measures.summary {
                let background = (spec.edges == Edges::Grow).then(|| pass.outside(spec.k as usize));
                let remainder = block.remainder();
                self.tally.summary.merge(&Summary::of(
                    block.rows(),
                    remainder,
                    y as u64,
                    spec.size.height,
                    background,
                ));
            }
            if let Some(sink) = pass.sink {
                self.blocks.push(sink.encode(y as u64, block)?);
            }
            Ok(())
        })
    }
}

/// A batch that has left the pass.
pub(crate) struct FinishedBatch<'a> {
    /// The first row that the sink does not yet have.
    pub next_row: u64,
    pub is_last: bool,
    /// The share of the pass's work that is done.
    pub fraction: f64,
    /// The counts of this batch.
    pub tally: &'a Tally,
}

pub(super) type OnBatch<'a> = &'a mut (dyn FnMut(FinishedBatch<'_>) -> Result<()> + Send);

/// The way out of a pass. It appends the pieces to the sink in order, and tells the caller of each batch.
pub(super) struct Exit<'a> {
    pass: &'a Pass<'a>,
    on_batch: OnBatch<'a>,
    /// The counts of the batch that is leaving.
    tally: Tally,
    /// The places that are moving in the batches so far, unless they are not wanted or are too many.
    moving: &'a mut Option<Vec<Region>>,
    work_done: f64,
    total_work: f64,
}

impl<'a> Exit<'a> {
    pub fn new(pass: &'a Pass<'a>, on_batch: OnBatch<'a>, moving: &'a mut Option<Vec<Region>>) -> Self {
        Self { pass, on_batch, moving, tally: Tally::default(), work_done: 0.0, total_work: total_work(pass) }
    }

    pub fn append(&mut self, batch: i64, piece: Piece) -> Result<()> {
        let pass = self.pass;
        if let Some(sink) = pass.sink {
            pass.meter.time(Phase::WriteWait, || {
                piece.blocks.into_iter().try_for_each(|block| sink.append(block))
            })?;
        }
        self.tally.merge(&piece.tally);
        self.moving.take_if(|moving| moving.len() + piece.tally.moving.len() > pass.layout.most_moving);
        if let Some(moving) = self.moving {
            moving.extend(piece.tally.moving);
        }
        if !piece.ends_batch {
            return Ok(());
        }
        let rows = pass.rows();
        let next_row = (pass.entering(batch).end - pass.k()).clamp(rows.start, rows.end);
        self.work_done += work(pass, batch);
        (self.on_batch)(FinishedBatch {
            next_row: next_row as u64,
            is_last: next_row == rows.end,
            fraction: (self.work_done / self.total_work).min(1.0),
            tally: &std::mem::take(&mut self.tally),
        })
    }
}

/// Adds up the work of every batch. Only those near the two ends differ, so the middle of a tall board is not walked.
fn total_work(pass: &Pass<'_>) -> f64 {
    let batches = pass.batches();
    let ends = 2 * (pass.spec.k / pass.layout.batch_rows) as usize + 4;
    let count = batches.clone().count();
    let at_ends = batches.clone().take(ends).chain(batches.skip(ends.max(count.saturating_sub(ends))));
    let middle = count.saturating_sub(2 * ends) as f64 * (pass.spec.k + 1) as f64;
    middle + at_ends.map(|batch| work(pass, batch)).sum::<f64>()
}

/// Returns the work of a batch: one for each stage that it goes through, and one for reading and writing it.
fn work(pass: &Pass<'_>, batch: i64) -> f64 {
    (pass.busy_stages(pass.entering(batch)).len() + 1) as f64
}
