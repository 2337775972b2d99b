//! One thread taking each batch from start to finish, so that its rows stay in that thread's cache.

use super::batch::Batch;
use super::entering::Entering;
use super::memory::{Arena, ThreadBuffers, WindowPart};
use super::ports::{StripInput, StripOutput};
use super::spec::Pass;
use super::tally::Tally;
use crate::base::error::Result;
use crate::base::geometry::overlap;
use crate::base::meter::Phase;
use crate::step::rows::packet::Parcel;
use crate::step::rows::{BlockRows, RowBuffer, WrappedReader};

/// A batch that has only to be appended and reported.
#[derive(Default)]
pub(super) struct Made {
    pub parcels: Vec<Parcel>,
    pub tally: Tally,
}

pub(super) struct Lane<'a> {
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'a>,
    window: Vec<WindowPart<'a>>,
    /// The rows between groups. Each group writes one of these, and the next reads it.
    sides: Vec<Batch<'a>>,
    pub buffers: ThreadBuffers,
}

impl<'a> Lane<'a> {
    pub fn new(
        pass: &'a Pass<'a>,
        reader: &'a WrappedReader<'a>,
        arena: &mut Arena<'a>,
        buffers: ThreadBuffers,
    ) -> Self {
        let sides = (0..pass.layout.sides()).map(|_| arena.batch()).collect();
        Self { pass, reader, window: arena.window(), sides, buffers }
    }

    /// Reads a batch, into `buffer` unless the source lends it.
    pub fn read(&self, batch: i64, buffer: RowBuffer) -> Result<Entering<'a>> {
        let pass = self.pass;
        let rows = overlap(&pass.entering(batch), &pass.input());
        pass.meter.time(Phase::Decode, || Entering::take(pass, self.reader, rows, buffer))
    }

    /// Fills the window from the last 2k rows of a batch, so that the next can follow. There is only one group.
    pub fn fill_window(&mut self, batch: i64, input: &Entering<'_>) -> Result<()> {
        let pass = self.pass;
        let end = pass.entering(batch).end;
        let rows = end - 2 * pass.k()..end;
        pass.meter.time(Phase::Compute, || {
            for (part, strip) in self.window.iter_mut().zip(&pass.layout.strips) {
                let input = StripInput::whole(pass, input, rows.start, strip);
                part.advance(
                    pass,
                    rows.clone(),
                    &input,
                    &mut StripOutput::Nowhere,
                    &mut self.buffers.tiles,
                    &mut self.buffers.skipping,
                );
            }
        });
        input.check()
    }

    /// Reads, advances and encodes the next batch.
    pub fn make(&mut self, batch: i64) -> Result<Made> {
        if self.pass.spec.k == 0 {
            return self.copy(batch);
        }
        let buffer = std::mem::take(&mut self.buffers.entering);
        let input = self.read(batch, buffer)?;
        let made = self.make_from(batch, &input);
        self.buffers.entering = input.into_buffer();
        made
    }

    /// The same, for a batch that has been read.
    pub fn make_from(&mut self, batch: i64, input: &Entering<'_>) -> Result<Made> {
        let pass = self.pass;
        let mut made = Made::default();
        let leaving = &mut self.buffers.leaving;
        leaving.resize_with(leaving.len().max(pass.blocks(batch).count()), BlockRows::default);
        pass.blocks(batch).zip(leaving).for_each(|(rows, block)| pass.start_block(&rows, block));
        pass.meter.time(Phase::Compute, || {
            pass.busy_groups(batch).try_for_each(|group| self.advance(batch, group, input, &mut made.tally))
        })?;
        input.check()?;
        for (rows, block) in pass.blocks(batch).zip(&mut self.buffers.leaving) {
            made.add(pass, rows.start, block)?;
        }
        Ok(made)
    }

    fn advance(&mut self, batch: i64, group: usize, input: &Entering<'_>, tally: &mut Tally) -> Result<()> {
        let pass = self.pass;
        let strips = &pass.layout.strips;
        let rows = pass.entering(batch);
        let ThreadBuffers { leaving, tiles, skipping, .. } = &mut self.buffers;
        for (index, strip) in strips.iter().enumerate() {
            pass.meter.check()?;
            let input = match group {
                0 => StripInput::whole(pass, input, rows.start, strip),
                _ => StripInput::Strips(
                    self.sides[(group - 1) % 2].with_halo(index, pass.spec.edges.wraps_x()),
                ),
            };
            let mut side = (group + 1 < pass.layout.groups()).then(|| self.sides[group % 2].strip_mut(index));
            let mut output = match &mut side {
                Some(side) => StripOutput::Strip(side),
                None => StripOutput::Blocks {
                    blocks: leaving,
                    block_rows: pass.block_rows() as usize,
                    height: pass.leaving(batch).count(),
                    strip,
                },
            };
            self.window[group * strips.len() + index].advance(
                pass,
                rows.clone(),
                &input,
                &mut output,
                tiles,
                skipping,
            );
            tally.add(pass.layout.stages(group).start, &tiles.counts);
        }
        Ok(())
    }

    /// With no stages, rows are read straight into the blocks that are written.
    fn copy(&mut self, batch: i64) -> Result<Made> {
        let pass = self.pass;
        let mut made = Made::default();
        self.buffers.leaving.resize_with(1, BlockRows::default);
        let block = &mut self.buffers.leaving[0];
        for rows in pass.blocks(batch) {
            pass.start_block(&rows, block);
            pass.meter.time(Phase::Decode, || self.reader.read(0, rows.start, block.rows_mut()))?;
            made.add(pass, rows.start, block)?;
        }
        Ok(made)
    }
}

impl Made {
    fn add(&mut self, pass: &Pass<'_>, y: i64, block: &mut BlockRows) -> Result<()> {
        let (summary, parcel) = pass.meter.time(Phase::Encode, || pass.end_block(y, block))?;
        self.tally.summary.merge(&summary);
        self.parcels.extend(parcel);
        Ok(())
    }
}
