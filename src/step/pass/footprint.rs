//! The memory that a pass needs.

use super::batch::Slab;
use super::changes::ChangeMap;
use super::layout::{Layout, Sharing};
use super::patches::{PatchBuffers, Seam, SlabTotals};
use super::spec::PassSpec;
use super::strips::Strip;
use crate::base::{Region, Result};
use crate::step::kernel::{LINE_WORDS, STEP, TIER_SLABS};

impl PassSpec {
    /// Refuses a pass that could not run with any sink, so that it fails before it has made a file.
    pub fn check(&self) -> Result<()> {
        Layout::new(self, 1).map(drop)
    }
}

impl Layout {
    /// Returns the most bytes of memory that the pass needs.
    pub fn memory(&self) -> u64 {
        let batch_bytes =
            self.batch_rows.min(self.size.height + 2 * self.k).saturating_mul(self.size.row_bytes());
        let queue_bytes = self.resources.queue_bytes().min(self.size.packed_bytes().saturating_mul(8));
        let parts = [
            self.arena_words().saturating_mul(8),
            batch_bytes.saturating_mul(self.batches_of_whole_rows()),
            self.bytes_beside_arena(),
            // There is the list that the pass is told, and the one that it tells.
            (2 * self.most_moving * size_of::<Region>()) as u64,
            // The reader has one queue, and the writer another.
            2 * queue_bytes,
            self.resources.thread_bytes(self.size),
        ];
        parts.into_iter().fold(0, u64::saturating_add)
    }

    /// Returns the most batches that are held as whole rows, as they enter the pass or leave it.
    fn batches_of_whole_rows(&self) -> u64 {
        match self.sharing {
            Sharing::Wavefront { batches } => batches as u64,
            Sharing::Bands { .. } if self.k == 0 => 0,
            Sharing::Bands { .. } if self.threads == 1 => 2,
            // Each thread shares a batch with the band above too, and finished bands wait for their turn to be
            // appended.
            Sharing::Bands { batches } => 3 * self.threads as u64 + (batches * self.bands_in_flight()) as u64,
        }
    }

    /// Returns the number of windows, and the number of batches that are in slabs at once.
    fn copies(&self) -> (u64, u64) {
        match self.sharing {
            Sharing::Bands { .. } => (self.threads as u64, self.threads as u64),
            Sharing::Wavefront { batches } => (1, batches as u64),
        }
    }

    /// Returns the bytes on the heap: the lists of slabs and seams, and each thread's buffers for patches.
    fn bytes_beside_arena(&self) -> u64 {
        let (windows, batches) = self.copies();
        let groups = self.groups() as u64;
        let steps = self.k / STEP as u64 + 2 * groups;
        // A group that steps patches has room in its list for the slabs of a batch.
        let lists = batches + if self.may_skip { groups } else { 0 };
        let in_strip = windows * steps * (size_of::<Slab<'_>>() + size_of::<Seam<'_>>()) as u64
            + lists * (self.batch_slabs() * size_of::<Slab<'_>>()) as u64;
        let widest = self.strips.iter().map(|strip| strip.shape.words()).max().unwrap_or_default();
        let in_threads = if self.may_skip { self.threads * PatchBuffers::bytes(widest) } else { 0 };
        in_strip.saturating_mul(self.strips.len() as u64).saturating_add(in_threads as u64)
    }

    /// Returns the words in all the windows, and in all the slabs of the batches.
    pub(super) fn arena_words(&self) -> u64 {
        let (windows, batches) = self.copies();
        let last = self.groups().saturating_sub(1);
        let words = |strip| {
            let of_group = |group: usize| self.window_words(strip, group) as u64;
            let window = match last {
                0 => of_group(0),
                _ => {
                    (last as u64 - 1).saturating_mul(of_group(1)).saturating_add(of_group(0) + of_group(last))
                }
            };
            let batch = self.batch_slabs() * (self.slab_words(strip) + self.odd_words(strip))
                + self.batch_tiers() * self.map_words(strip);
            windows.saturating_mul(window).saturating_add(batches * batch as u64)
        };
        self.strips.iter().map(words).fold(0, u64::saturating_add)
    }

    /// Returns the words in a change map.
    pub(super) fn map_words(&self, strip: &Strip) -> usize {
        ChangeMap::words(strip.shape.words())
    }

    /// Returns the further words that a slab needs for its odd phase and its totals, if patches are measured.
    pub(super) fn odd_words(&self, strip: &Strip) -> usize {
        let words = STEP * strip.shape.words() + size_of::<SlabTotals>() / size_of::<u64>();
        if self.is_measured && self.may_skip { words } else { 0 }
    }

    /// Returns the words that one group keeps for one strip: two rows for each stage. For patches it also has a spare
    /// slab, a change map for each step, and perhaps the odd phase of each slab.
    pub(super) fn window_words(&self, strip: &Strip, group: usize) -> usize {
        let stages = self.stages(group).len();
        let mut words = stages * strip.shape.saved_words();
        if self.may_skip_from(self.stages(group).start) {
            words += self.slab_words(strip)
                + (stages / STEP + 1) * self.odd_words(strip)
                + stages / STEP * self.map_words(strip);
        }
        words.next_multiple_of(LINE_WORDS)
    }

    /// Returns the number of slabs in one strip of a batch. A lone group that writes the sink's blocks needs none.
    pub(super) fn batch_slabs(&self) -> usize {
        let needs_none = self.groups() <= 1 && self.writes_blocks() && !self.may_skip;
        if needs_none { 0 } else { (self.batch_rows as usize).div_ceil(STEP) }
    }

    /// Returns the number of change maps in one strip of a batch.
    pub(super) fn batch_tiers(&self) -> usize {
        if self.may_skip { self.batch_slabs().div_ceil(TIER_SLABS) } else { 0 }
    }

    /// Returns the words in a slab, which can also hold what four stages of a sweep keep. It is shorter if it will only
    /// ever hold a few plain rows.
    pub(super) fn slab_words(&self, strip: &Strip) -> usize {
        let rows = if self.groups() > 1 { STEP } else { STEP.min(self.batch_rows as usize) };
        (rows * strip.shape.saved_words() / 2).next_multiple_of(LINE_WORDS)
    }
}
