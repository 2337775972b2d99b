//! The memory of a pass, which the next can use again.

use super::batch::{Batch, Slab, StripBatch};
use super::changes::ChangeMap;
use super::layout::Layout;
use super::patches::Seam;
use super::strips::Strip;
use super::window::{ThreadBuffers, Window, WindowPart};
use crate::base::{Result, Within};
use crate::step::kernel::STEP;
use crate::step::pages::map_pages;
use bytesize::ByteSize;
use memmap2::{MmapMut, MmapOptions};

/// The most that a new arena leaves room to grow by. Passes deepen as a soup settles.
const MOST_GROWTH: usize = 4;

/// The memory that one pass leaves for the next, so that short passes do not spend their time on page faults.
#[derive(Default)]
pub(crate) struct Workspace {
    arena: Option<MmapMut>,
    /// The bytes of the arena that any pass has used. The rest cost nothing.
    used: usize,
    thread_buffers: Vec<ThreadBuffers>,
}

impl Workspace {
    /// Returns aligned memory for a layout, and the buffers of each thread. The memory is not cleared, since nothing
    /// that it held can reach a wanted cell.
    pub(super) fn divide<'a>(
        &'a mut self,
        layout: &'a Layout,
    ) -> Result<(Arena<'a>, &'a mut [ThreadBuffers])> {
        let bytes = layout.arena_words() as usize * 8;
        // New pages are slow to get, so the last pass's are used again if this pass's memory allows it.
        let allowed = bytes.saturating_add(layout.resources.memory.saturating_sub(layout.memory()) as usize);
        self.used = self.used.max(bytes);
        if self.used > allowed || self.arena.as_ref().is_none_or(|arena| arena.len() < bytes) {
            (self.arena, self.used) = (None, bytes);
            let map = |length: usize| map_pages(MmapOptions::new().len(length.max(8) / 8 * 8));
            let place = format_args!("cannot get {} of memory for the window", ByteSize(bytes as u64));
            let roomy = map(allowed.min(bytes.saturating_mul(MOST_GROWTH)));
            self.arena = Some(roomy.or_else(|_| map(bytes)).within(place)?);
        }
        let rest = self.arena.as_deref_mut().map(bytemuck::cast_slice_mut).unwrap_or_default();
        self.thread_buffers.resize_with(layout.threads, ThreadBuffers::default);
        Ok((Arena { layout, rest }, &mut self.thread_buffers))
    }
}

/// One block of memory, from which the windows and the batches are cut.
pub(super) struct Arena<'a> {
    layout: &'a Layout,
    rest: &'a mut [u64],
}

impl<'a> Arena<'a> {
    /// Returns the parts of one window, by group and then by strip.
    pub fn window(&mut self) -> Vec<WindowPart<'a>> {
        let layout = self.layout;
        let places =
            (0..layout.groups()).flat_map(|group| (0..layout.strips.len()).map(move |strip| (group, strip)));
        let part =
            |(group, strip)| WindowPart::new(group, strip, self.window_of(group, &layout.strips[strip]));
        places.map(part).collect()
    }

    /// Returns what one group keeps for one strip.
    fn window_of(&mut self, group: usize, strip: &Strip) -> Window<'a> {
        let layout = self.layout;
        let stages = layout.stages(group);
        let may_skip = layout.may_skip_from(stages.start);
        let mut memory = self.take(layout.window_words(strip, group));
        // A group that only sweeps has no memory beyond that of its stages, so its last parts are short or empty.
        let mut take = |words: usize| memory.split_off_mut(..words.min(memory.len())).unwrap_or_default();
        let slab_words = STEP / 2 * strip.shape.saved_words();
        let steps = stages.len().div_ceil(STEP);
        let mut slabs = Vec::with_capacity(1 + steps + if may_skip { layout.batch_slabs() } else { 0 });
        let mut seams = Vec::with_capacity(steps);
        // A sweep goes through its memory in this order, and fetches ahead.
        for _ in 0..steps {
            seams.push(Seam::new(take(slab_words)));
            slabs.push(Slab { cells: take(slab_words), ..Slab::default() });
        }
        slabs.push(Slab { cells: take(slab_words), ..Slab::default() });
        slabs.reverse();
        if may_skip {
            slabs.iter_mut().for_each(|slab| slab.odd = take(layout.odd_words(strip)));
            seams.iter_mut().for_each(|seam| seam.changes = ChangeMap::new(take(layout.map_words(strip))));
        }
        Window { slabs, seams }
    }

    /// Returns the slabs and the change maps of one batch.
    pub fn batch(&mut self, wraps_x: bool) -> Batch<'a> {
        let layout = self.layout;
        Batch::new(&layout.strips, wraps_x, |strip| {
            let words = layout.slab_words(strip);
            let odd_words = layout.odd_words(strip);
            let slab = |_| Slab { cells: self.take(words), odd: self.take(odd_words), ..Slab::default() };
            let slabs = (0..layout.batch_slabs()).map(slab).collect();
            let map = |_| ChangeMap::new(self.take(layout.map_words(strip)));
            let mut changes: Vec<_> = (0..layout.batch_tiers()).map(map).collect();
            changes.iter_mut().for_each(ChangeMap::wipe);
            StripBatch { slabs, changes, share_of_sweep: None }
        })
    }

    fn take(&mut self, words: usize) -> &'a mut [u64] {
        self.rest.split_off_mut(..words).expect("the arena was sized for this")
    }
}
