//! The memory of a pass, which the next can use again.

use super::batch::Batch;
use super::layout::Layout;
use super::patches::SkippingBuffers;
use super::patches::switch::Method;
use super::ports::{StripInput, StripOutput};
use super::spec::Pass;
use super::stages::{Stages, TileBuffers};
use crate::base::error::{Result, Within};
use crate::step::pages::map_pages;
use crate::step::rows::{BlockRows, RowBuffer};
use bytesize::ByteSize;
use memmap2::{MmapMut, MmapOptions};
use std::ops::Range;
use std::sync::Mutex;

/// The most by which an arena that is used again may be too large.
const MOST_SPARE_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct PassMemory {
    arena: Option<MmapMut>,
    thread_buffers: ThreadBufferPool,
}

pub(super) type ThreadBufferPool = Mutex<Vec<ThreadBuffers>>;

/// One thread's own memory.
#[derive(Default)]
pub(super) struct ThreadBuffers {
    pub entering: RowBuffer,
    pub leaving: Vec<BlockRows>,
    pub tiles: TileBuffers,
    pub skipping: SkippingBuffers,
}

impl PassMemory {
    /// Aligned memory for a layout. Whatever it holds is harmless: no rubbish reaches a wanted cell.
    pub fn divide<'a>(&'a mut self, layout: &'a Layout) -> Result<(Arena<'a>, &'a ThreadBufferPool)> {
        let bytes = layout.arena_words() as usize * 8;
        // This pass may need the memory that the last one's arena has to spare.
        if self.arena.as_ref().is_none_or(|arena| !(bytes..=bytes + MOST_SPARE_BYTES).contains(&arena.len()))
        {
            self.arena = None;
            let place = format_args!("cannot get {} of memory for the window", ByteSize(bytes as u64));
            self.arena = Some(map_pages(MmapOptions::new().len(bytes.max(8))).within(place)?);
        }
        let rest = self.arena.as_deref_mut().map(bytemuck::cast_slice_mut).unwrap_or_default();
        Ok((Arena { layout, rest }, &self.thread_buffers))
    }
}

/// Hands out windows and batches.
pub(super) struct Arena<'a> {
    layout: &'a Layout,
    rest: &'a mut [u64],
}

impl<'a> Arena<'a> {
    /// By group, then by strip.
    pub fn window(&mut self) -> Vec<WindowPart<'a>> {
        let layout = self.layout;
        let places =
            (0..layout.groups()).flat_map(|group| (0..layout.strips.len()).map(move |strip| (group, strip)));
        places
            .map(|(group, strip)| WindowPart {
                group,
                strip,
                words: self.take(layout.window_words(&layout.strips[strip])),
                method: Method::default(),
            })
            .collect()
    }

    pub fn batch(&mut self) -> Batch<'a> {
        let layout = self.layout;
        Batch::new(&layout.strips, |strip| {
            [layout.batch_words(strip), layout.odd_words(strip)].map(|words| self.take(words))
        })
    }

    fn take(&mut self, words: usize) -> &'a mut [u64] {
        self.rest.split_off_mut(..words).expect("the arena was sized for this")
    }
}

/// What one group keeps for one strip.
pub(super) struct WindowPart<'a> {
    group: usize,
    strip: usize,
    words: &'a mut [u64],
    method: Method,
}

impl WindowPart<'_> {
    /// Takes the rows that entered the pass as `rows` through the group. What it counts is left in `buffers`.
    pub fn advance(
        &mut self,
        pass: &Pass<'_>,
        rows: Range<i64>,
        input: &StripInput<'_, '_>,
        output: &mut StripOutput<'_, '_>,
        buffers: &mut TileBuffers,
        skipping: &mut SkippingBuffers,
    ) {
        let layout = pass.layout;
        let mut stages = Stages {
            pass,
            strip: &layout.strips[self.strip],
            stages: layout.stages(self.group),
            window: self.words,
        };
        buffers.prepare(&stages);
        if let Some(known) = output.knowledge() {
            known.changes.clear();
        }
        self.method.advance(&mut stages, rows, input, output, buffers, skipping);
    }
}
