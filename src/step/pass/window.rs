//! The part of the window that one group keeps for one strip, and the unit of work: taking a batch through it.

use super::batch::{Batch, Slab, StripBatch};
use super::entering::Entering;
use super::geometry::Pass;
use super::patches::{PatchBuffers, Seam};
use super::ports::{Ports, StripOutput};
use super::stages::{Group, TileBuffers};
use super::stepping::Stepping;
use super::tally::Tally;
use crate::step::kernel::{STEP, Shape};
use crate::step::rows::{BlockRows, RowBuffer};

/// One thread's own memory.
#[derive(Default)]
pub(super) struct ThreadBuffers {
    pub entering: RowBuffer,
    pub leaving: Vec<BlockRows>,
    tiles: TileBuffers,
    patches: Box<PatchBuffers>,
}

/// The rows that a group keeps: a slab and a seam for every eight stages. [`Patches`](super::patches) use them as such.
/// A sweep uses only their memory, and keeps the two rows of four stages in each.
pub(super) struct Window<'a> {
    /// A spare slab, and then that of each step from the last to the first, which is the order of their rows.
    pub slabs: Vec<Slab<'a>>,
    pub seams: Vec<Seam<'a>>,
}

impl Window<'_> {
    /// Returns the two rows that a sweep keeps for one stage, counted from the group's first.
    #[inline(always)]
    pub fn saved_rows(&mut self, stage: usize, shape: Shape) -> &mut [u64] {
        let step = stage / STEP;
        let memory = match stage % STEP {
            0..4 => &mut self.seams[step].memory,
            _ => &mut self.slabs[self.seams.len() - step].cells,
        };
        &mut memory[stage % 4 * shape.saved_words()..][..shape.saved_words()]
    }
}

/// One group's work on one strip.
pub(super) struct WindowPart<'a> {
    group: usize,
    strip: usize,
    window: Window<'a>,
    stepping: Stepping,
}

impl<'a> WindowPart<'a> {
    pub fn new(group: usize, strip: usize, window: Window<'a>) -> Self {
        Self { group, strip, window, stepping: Stepping::default() }
    }

    /// Takes the strip of a batch through the group.
    ///
    /// The first group reads the `entering` rows, and any other reads what the group before left in `rows`. It leaves
    /// its own output there, or in the blocks of `buffers.leaving` if the layout says so.
    pub fn advance(
        &mut self,
        pass: &Pass<'_>,
        batch: i64,
        entering: &[Entering<'_>],
        rows: &Batch<'a>,
        buffers: &mut ThreadBuffers,
    ) {
        let layout = pass.layout;
        let strip = layout.strip(self.group, self.strip);
        let output = if self.group + 1 < layout.groups() {
            StripOutput::Bricks
        } else if layout.writes_blocks() {
            StripOutput::Blocks {
                blocks: &mut buffers.leaving,
                block_rows: pass.block_rows() as usize,
                height: pass.leaving(batch).count(),
            }
        } else {
            StripOutput::Rows
        };
        let StripBatch { slabs, changes, share_of_sweep } = &mut *rows.strip_mut(self.strip);
        let entering = Some(entering).filter(|_| self.group == 0);
        let mut ports =
            Ports { pass, strip, top: pass.entering(batch).start, entering, slabs, changes, output };
        let stages = layout.stages(self.group);
        let mut group = Group { pass, strip, stages, window: &mut self.window, buffers: &mut buffers.tiles };
        group.prepare();
        self.stepping.advance(&mut group, &mut ports, share_of_sweep, &mut buffers.patches);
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
        let strip = &pass.layout.strips[self.strip];
        let stages = pass.layout.stages(0);
        let mut ports = Ports {
            pass,
            strip,
            top: pass.entering(batch).end - 2 * pass.k(),
            entering: Some(entering),
            slabs: &mut [],
            changes: &mut [],
            output: StripOutput::Nowhere,
        };
        let mut group = Group {
            pass,
            strip,
            stages: stages.clone(),
            window: &mut self.window,
            buffers: &mut buffers.tiles,
        };
        group.prepare();
        group.sweep(0..2 * stages.len(), stages, &mut ports);
    }

    /// Adds to `tally` what the thread counted in its last call of [`advance`](Self::advance).
    pub fn add_counts(&self, pass: &Pass<'_>, buffers: &mut ThreadBuffers, tally: &mut Tally) {
        tally.add(pass.layout.stages(self.group).start, &buffers.tiles.counts);
        tally.effort.add(std::mem::take(&mut buffers.tiles.effort));
        tally.moving.append(&mut buffers.tiles.moving);
    }
}
