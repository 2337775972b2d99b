//! The memory that a pass needs.

use super::layout::{Layout, Sharing};
use super::patches::ring::{bytes_beside_ring, bytes_of_thread, ring_words};
use super::spec::PassSpec;
use super::strips::Strip;
use crate::base::Result;
use crate::step::kernel::{LINE_WORDS, STEP};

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
            self.patch_bytes(),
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
            // Each thread has a seam too, and finished bands wait for their turn to be appended.
            Sharing::Bands { batches } => 3 * self.threads as u64 + (batches * self.bands_in_flight()) as u64,
        }
    }

    /// Returns the bytes that patches take outside the window.
    fn patch_bytes(&self) -> u64 {
        if !self.may_skip {
            return 0;
        }
        let steps = self.depth / STEP;
        let in_groups = |strip: &Strip| {
            (self.groups() as u64).saturating_mul(bytes_beside_ring(
                steps,
                strip.shape.words(),
                self.is_measured,
            ) as u64)
        };
        let widest = self.strips.iter().map(|strip| strip.shape.words()).max().unwrap_or_default();
        let in_threads = self.threads * bytes_of_thread(steps, widest, self.is_measured);
        self.strips.iter().map(in_groups).fold(in_threads as u64, u64::saturating_add)
    }

    /// Returns the words in all the windows, and in all the batches between groups.
    pub(super) fn arena_words(&self) -> u64 {
        let (windows, in_flight) = match self.sharing {
            Sharing::Bands { .. } => (self.threads, self.threads),
            Sharing::Wavefront { batches } => (1, batches),
        };
        let words = |strip| {
            let window = ((windows * self.groups()) as u64).saturating_mul(self.window_words(strip) as u64);
            let batches = in_flight * self.sides() * (self.batch_words(strip) + self.odd_words(strip));
            window.saturating_add(batches as u64)
        };
        self.strips.iter().map(words).fold(0, u64::saturating_add)
    }

    /// Returns the number of buffers that a batch needs between groups. Each group writes one, and the next reads it.
    pub fn sides(&self) -> usize {
        self.groups_to_strips().min(2)
    }

    /// Returns the words that one group keeps for one strip. Under patches, the rings replace all but its last few
    /// stages.
    pub(super) fn window_words(&self, strip: &Strip) -> usize {
        let mut words = self.depth * strip.shape.saved_words();
        if self.may_skip {
            let rings = if self.is_measured { 2 } else { 1 };
            words = words.max(
                rings * ring_words(self.depth / STEP, strip.shape.words()) + STEP * strip.shape.saved_words(),
            );
        }
        words.next_multiple_of(LINE_WORDS)
    }

    /// Returns the words in one strip of a batch between groups.
    pub(super) fn batch_words(&self, strip: &Strip) -> usize {
        (self.batch_rows as usize * strip.shape.words()).next_multiple_of(LINE_WORDS)
    }

    /// Returns the further words that such a strip needs for the generation before, which measured patches hand on.
    pub(super) fn odd_words(&self, strip: &Strip) -> usize {
        if self.is_measured && self.may_skip { self.batch_words(strip) } else { 0 }
    }
}
