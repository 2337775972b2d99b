//! Sharing a shallow pass among threads by bands of rows. With one thread, any pass is one band.
//!
//! A thread takes a band of a few batches, and takes each batch from start to finish, so that its rows stay in that
//! thread's cache. It has a window of its own, which it first fills from the last batch of the band above. That batch
//! is read once for both bands.
//!
//! ```text
//! batch     0   1   2   3   4   5   6   7   8
//! thread A  ███████████         ·   ███████████
//! thread B          ·   ███████████             · fills the window
//! ```

use super::batch::Batch;
use super::coordinator::{Coordinator, Schedule, Turn};
use super::entering::Entering;
use super::geometry::Pass;
use super::layout::Layout;
use super::leaving::{Exit, Piece};
use super::memory::Workspace;
use super::window::{ThreadBuffers, WindowPart};
use crate::base::{Error, Phase, Result};
use crate::step::rows::{BlockRows, RowBuffer, WrappedReader};
use std::ops::Range;
use std::slice;
use std::sync::{Arc, OnceLock};

/// The last batch of a band. Whichever thread needs it first reads it.
type SharedBatch<'a> = Arc<OnceLock<Result<Entering<'a>>>>;

struct Band<'a> {
    batches: Range<i64>,
    above: Option<SharedBatch<'a>>,
    below: Option<SharedBatch<'a>>,
}

/// The bands that no thread has taken.
struct BandSchedule<'a> {
    layout: &'a Layout,
    band_batches: i64,
    untaken: Range<i64>,
    /// The shared batch above the untaken batches.
    shared: Option<SharedBatch<'a>>,
}

impl<'a> Schedule for BandSchedule<'a> {
    type Task = Band<'a>;

    fn take(&mut self, turn: Turn) -> Option<Band<'a>> {
        let Range { start, end } = self.untaken;
        let most_waiting = self.band_batches.saturating_mul(self.layout.bands_in_flight() - 1);
        if start == end || start - turn.batch > most_waiting {
            return None;
        }
        let batches = start..start.saturating_add(self.band_batches).min(end);
        self.untaken.start = batches.end;
        let below = (batches.end < end && self.layout.k > 0).then(SharedBatch::default);
        let above = std::mem::replace(&mut self.shared, below.clone());
        Some(Band { batches, above, below })
    }
}

/// Runs a pass in bands of `band_batches` batches.
pub(super) fn run<'a>(
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'_>,
    memory: &'a mut Workspace,
    exit: Exit<'a>,
    band_batches: i64,
) -> Result<()> {
    let (mut arena, buffers) = memory.divide(pass.layout)?;
    let lane = |buffers| Lane {
        pass,
        reader,
        window: arena.window(),
        rows: arena.batch(pass.spec.edges.wraps_x()),
        buffers,
    };
    let schedule = BandSchedule { layout: pass.layout, band_batches, untaken: pass.batches(), shared: None };
    let coordinator = Coordinator::new(pass, schedule, exit);
    coordinator.run(buffers.iter_mut().map(lane).collect(), |lane, Band { batches, above, below }| {
        if let Some(shared) = above {
            let batch = batches.start - 1;
            lane.fill_window(batch, lane.read_shared(&shared, batch)?)?;
        }
        for batch in batches.clone() {
            pass.meter.check()?;
            let piece = match &below {
                Some(shared) if batch + 1 == batches.end => {
                    lane.advance(batch, lane.read_shared(shared, batch)?)?
                }
                _ if pass.spec.k == 0 => lane.copy(batch)?,
                _ => lane.read_and_advance(batch)?,
            };
            coordinator.hand_in(Turn { batch, piece: 0 }, Piece { ends_batch: true, ..piece })?;
        }
        Ok(())
    })
}

/// Everything that one thread needs to take batches through the whole pass.
struct Lane<'a, 'r> {
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'r>,
    window: Vec<WindowPart<'a>>,
    rows: Batch<'a>,
    buffers: &'a mut ThreadBuffers,
}

impl<'a> Lane<'a, '_> {
    fn read_shared<'s>(&self, shared: &'s SharedBatch<'a>, batch: i64) -> Result<&'s Entering<'a>> {
        let read =
            || Entering::read(self.pass, self.reader, self.pass.rows_to_read(batch), RowBuffer::default());
        shared.get_or_init(read).as_ref().map_err(Error::clone)
    }

    fn fill_window(&mut self, batch: i64, entering: &Entering<'_>) -> Result<()> {
        self.pass.meter.time(Phase::Compute, || {
            for part in &mut self.window {
                part.fill(self.pass, batch, slice::from_ref(entering), self.buffers);
            }
        });
        entering.check()
    }

    fn read_and_advance(&mut self, batch: i64) -> Result<Piece> {
        let buffer = std::mem::take(&mut self.buffers.entering);
        let entering = Entering::read(self.pass, self.reader, self.pass.rows_to_read(batch), buffer)?;
        let piece = self.advance(batch, &entering);
        self.buffers.entering = entering.into_buffer();
        piece
    }

    /// Takes a batch through every group, and encodes the rows that come out.
    fn advance(&mut self, batch: i64, entering: &Entering<'_>) -> Result<Piece> {
        let pass = self.pass;
        let mut piece = Piece::default();
        let leaving = &mut self.buffers.leaving;
        leaving.resize_with(leaving.len().max(pass.blocks(batch).count()), BlockRows::default);
        pass.blocks(batch).zip(leaving).for_each(|(rows, block)| pass.start_block(&rows, block));

        let strips = pass.layout.strips.len();
        let groups = pass.busy_groups(batch);
        pass.meter.time(Phase::Compute, || -> Result<()> {
            for group in groups.clone() {
                if group > groups.start {
                    self.rows.refill_halos();
                }
                for part in &mut self.window[group * strips..][..strips] {
                    pass.meter.check()?;
                    part.advance(pass, batch, slice::from_ref(entering), &self.rows, self.buffers);
                    part.add_counts(pass, self.buffers, &mut piece.tally);
                }
            }
            Ok(())
        })?;
        entering.check()?;

        for (rows, block) in pass.blocks(batch).zip(&mut self.buffers.leaving) {
            piece.add_block(pass, rows.start, block)?;
        }
        Ok(piece)
    }

    /// Reads a batch straight into the blocks that are written, for a pass with no stages.
    fn copy(&mut self, batch: i64) -> Result<Piece> {
        let pass = self.pass;
        let mut piece = Piece::default();
        self.buffers.leaving.resize_with(1, BlockRows::default);
        let block = &mut self.buffers.leaving[0];
        for rows in pass.blocks(batch) {
            pass.start_block(&rows, block);
            pass.meter.time(Phase::Decode, || self.reader.read(0, rows.start, block.rows_mut()))?;
            piece.add_block(pass, rows.start, block)?;
        }
        Ok(piece)
    }
}
