//! The memory of a pass, which the next can use again.

use super::batch::Batch;
use super::layout::Layout;
use super::strips::Strip;
use super::window::{ThreadBuffers, WindowPart};
use crate::base::{Result, Within};
use crate::step::pages::map_pages;
use bytesize::ByteSize;
use memmap2::{MmapMut, MmapOptions};

/// The most bytes by which the last pass's arena may be too large, and still be used again.
const MOST_SPARE_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct PassMemory {
    arena: Option<MmapMut>,
    thread_buffers: Vec<ThreadBuffers>,
}

impl PassMemory {
    /// Returns aligned memory for a layout, and the buffers of each thread. The memory is not cleared, since nothing
    /// that it held can reach a wanted cell.
    pub fn divide<'a>(&'a mut self, layout: &'a Layout) -> Result<(Arena<'a>, &'a mut [ThreadBuffers])> {
        let bytes = layout.arena_words() as usize * 8;
        // This pass may need the memory that the last one's arena has to spare.
        if self.arena.as_ref().is_none_or(|arena| !(bytes..=bytes + MOST_SPARE_BYTES).contains(&arena.len()))
        {
            self.arena = None;
            let place = format_args!("cannot get {} of memory for the window", ByteSize(bytes as u64));
            self.arena = Some(map_pages(MmapOptions::new().len(bytes.max(8))).within(place)?);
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
        places
            .map(|(group, strip)| {
                WindowPart::new(group, strip, self.take(layout.window_words(&layout.strips[strip])))
            })
            .collect()
    }

    /// Returns the buffers that one batch needs between groups.
    pub fn sides(&mut self) -> Vec<Batch<'a>> {
        let layout = self.layout;
        let mut memory = |strip: &Strip| {
            [layout.batch_words(strip), layout.odd_words(strip)].map(|words| self.take(words))
        };
        (0..layout.sides()).map(|_| Batch::new(&layout.strips, &mut memory)).collect()
    }

    fn take(&mut self, words: usize) -> &'a mut [u64] {
        self.rest.split_off_mut(..words).expect("the arena was sized for this")
    }
}
