//! The unit of work: taking one strip of one batch through one group of stages.

use super::batch::Batch;
use super::entering::Entering;
use super::geometry::Pass;
use super::patches::PatchMemory;
use super::ports::{StripInput, StripOutput};
use super::stages::{Group, TileBuffers};
use super::tally::Tally;
use crate::step::pass::patches::switch::Stepping;
use crate::step::rows::{BlockRows, RowBuffer};

/// One thread's own memory.
#[derive(Default)]
pub(super) struct ThreadBuffers {
    pub entering: RowBuffer,
    pub leaving: Vec<BlockRows>,
    tiles: TileBuffers,
    patches: PatchMemory,
}

/// The part of the window that one group keeps for one strip.
pub(super) struct WindowPart<'a> {
    group: usize,
    strip: usize,
    words: &'a mut [u64],
    stepping: Stepping,
}

impl<'a> WindowPart<'a> {
    pub fn new(group: usize, strip: usize, words: &'a mut [u64]) -> Self {
        Self { group, strip, words, stepping: Stepping::default() }
    }

    /// Takes the strip of a batch through the group.
    ///
    /// The first group reads the `entering` rows, and any other reads the one of the two `sides` that the group
    /// before it wrote. It writes the other side, or the blocks in `buffers.leaving` if the layout says so.
    pub fn advance(
        &mut self,
        pass: &Pass<'_>,
        batch: i64,
        entering: &[Entering<'_>],
        sides: &[Batch<'_>],
        buffers: &mut ThreadBuffers,
    ) {
        let strip = &pass.layout.strips[self.strip];
        let rows = pass.entering(batch);
        let input = match self.group.checked_sub(1) {
            None => StripInput::whole(pass, entering, rows.start, strip),
            Some(before) => {
                StripInput::Strips(sides[before % 2].with_halo(self.strip, pass.spec.edges.wraps_x()))
            }
        };
        let mut side = (self.group < pass.layout.groups_to_strips())
            .then(|| sides[self.group % 2].strip_mut(self.strip));
        let mut output = match &mut side {
            Some(side) => {
                side.change_map.changes.clear();
                StripOutput::Strip(side)
            }
            None => StripOutput::Blocks {
                blocks: &mut buffers.leaving,
                block_rows: pass.block_rows() as usize,
                height: pass.leaving(batch).count(),
                strip,
            },
        };
        let stages = pass.layout.stages(self.group);
        let mut group =
            Group { pass, strip, stages, batch: rows, window: self.words, buffers: &mut buffers.tiles };
        group.prepare();
        self.stepping.advance(&mut group, &input, &mut output, &mut buffers.patches);
    }

    /// Fills the window from the last 2k rows of a batch, so that the next batch can follow. The pass must have one
    /// group.
    pub fn fill(
        &mut self,
        pass: &Pass<'_>,
        batch: i64,
        entering: &[Entering<'_>],
        buffers: &mut ThreadBuffers,
    ) {
        let end = pass.entering(batch).end;
        let rows = end - 2 * pass.k()..end;
        let strip = &pass.layout.strips[self.strip];
        let stages = pass.layout.stages(0);
        let mut group = Group {
            pass,
            strip,
            stages: stages.clone(),
            batch: rows.clone(),
            window: self.words,
            buffers: &mut buffers.tiles,
        };
        group.prepare();
        let input = StripInput::whole(pass, entering, rows.start, strip);
        group.sweep(rows, stages, &input, &mut StripOutput::Nowhere);
    }

    /// Adds to `tally` what the thread counted in its last call of [`advance`](Self::advance).
    pub fn add_counts(&self, pass: &Pass<'_>, buffers: &mut ThreadBuffers, tally: &mut Tally) {
        tally.add(pass.layout.stages(self.group).start, &buffers.tiles.counts);
        tally.effort.add(std::mem::take(&mut buffers.tiles.effort));
    }
}
