//! How a pass is cut into strips, groups and batches, and the memory that takes.

use super::resources::{PART_BYTES, Resources};
use super::strips::{Strip, cut_strips};
use crate::error::{Error, Result};
use crate::geometry::{Size, rows_within};
use crate::kernel::{LINE_WORDS, Shape};
use bytesize::ByteSize;
use std::ops::Range;

/// Where strips must exchange halos, a group has a stage for this many columns of a strip. Deeper groups
/// transpose less often, but need wider halos and more of the second-level cache.
const COLUMNS_PER_STAGE: usize = 64;

/// Stages in a group where there is no halo, and only the cache limits them.
const LONE_DEPTH: usize = 512;

/// A shallower group would cost more in transposing than another thread could win.
const LEAST_DEPTH: usize = 4;

/// Through fewer stages than this, stepping costs about as much as testing whether it is needed.
const LEAST_SKIPPED: usize = 16;

/// A strip's share of a batch. More makes scheduling cheaper; less keeps it in the cache.
const TASK_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub k: u64,
    pub threads: usize,
    /// Rows in a batch: a power of two, and a multiple of the sink's grain.
    pub batch_rows: u64,
    /// An estimate of all the memory that the pass needs.
    pub memory: u64,
    pub strips: Vec<Strip>,
    /// Stages in each group but the last.
    pub depth: usize,
    /// Batches in flight.
    pub slots: usize,
    /// Whether quiet rows are looked for.
    pub skips: bool,
}

impl Layout {
    /// Lays out a pass whose sink takes `block_rows` rows at a time.
    ///
    /// # Errors
    /// If it cannot fit the memory.
    pub fn new(size: Size, wraps_x: bool, k: u64, block_rows: u64, resources: Resources) -> Result<Self> {
        let too_little = |needed| too_little_memory(size, k, needed, resources.memory);
        // Checked first, so that an absurd size or k is never laid out.
        let window = size.row_bytes().max(8).saturating_mul(k.saturating_mul(2).saturating_add(1));
        if window > resources.memory || k > Size::LONGEST_SIDE {
            return Err(too_little(window));
        }
        let shortest = block_rows.max(2);
        let mut layout = Self::fastest(size, wraps_x, k, resources);
        layout.batch_rows = layout.batch_rows.max(shortest);
        loop {
            layout.memory = layout.arena_words().saturating_mul(8).saturating_add(buffers(size, resources));
            if layout.memory <= resources.memory {
                break;
            } else if layout.batch_rows > shortest && (layout.batch_rows > 32 || layout.slots <= 2) {
                layout.batch_rows /= 2;
            } else if layout.slots > 1 {
                layout.slots -= 1;
            } else {
                return Err(too_little(layout.memory));
            }
        }
        // Only quiet strips keep a history, so it is not counted as memory that the pass needs.
        let spare = resources.memory - layout.memory;
        layout.skips = layout.depth >= LEAST_SKIPPED && layout.history_bytes() <= spare;
        Ok(layout)
    }

    /// The layout that unlimited memory would allow.
    fn fastest(size: Size, wraps_x: bool, k: u64, resources: Resources) -> Self {
        let threads = resources.threads.most();
        let stages = k as usize;
        let widest = Shape::all(resources.kernel).map(Shape::columns).max().unwrap_or_default();
        let deepest = stages.min((widest / COLUMNS_PER_STAGE).max(64));
        let strips = if k == 0 {
            Vec::new()
        } else {
            cut_strips(resources.kernel, size.width as usize, wraps_x, deepest)
        };
        let has_halo = strips.len() > 1 || strips.iter().any(|strip| strip.left_halo > 0);
        let deepest = if has_halo { deepest } else { LONE_DEPTH };
        // Where there are fewer strips than threads, threads take different groups of different batches.
        let groups = if threads > 1 { (2 * threads).div_ceil(strips.len().max(1)) } else { 1 };
        let groups = groups.min(stages / LEAST_DEPTH).max(stages.div_ceil(deepest.max(1))).max(1);
        let depth = stages.div_ceil(groups).next_multiple_of(2).min(deepest).max(1);

        // A task fetches its whole share of the window from main memory, so deep groups want tall batches.
        let strip_bytes = strips.first().map_or(size.row_bytes(), |strip| strip.shape.words() as u64 * 8);
        let tall = rows_within(if k <= 64 { TASK_BYTES / 2 } else { TASK_BYTES }, strip_bytes);
        let short = rows_within((size.height + k) / (4 * threads as u64), 1).max(64);
        let slots = 2 + (2 * threads - 1).div_ceil(strips.len().max(1));
        Self { k, threads, batch_rows: tall.min(short), memory: 0, strips, depth, slots, skips: false }
    }

    pub fn groups(&self) -> usize {
        (self.k as usize).div_ceil(self.depth)
    }

    pub fn stages(&self, group: usize) -> Range<usize> {
        group * self.depth..(self.k as usize).min((group + 1) * self.depth)
    }

    /// Words that one group keeps for one strip.
    pub fn window_words(&self, strip: &Strip) -> usize {
        (self.depth * strip.shape.saved_words()).next_multiple_of(LINE_WORDS)
    }

    /// Words in one strip of one side of a batch.
    pub fn batch_words(&self, strip: &Strip) -> usize {
        (self.batch_rows as usize * strip.shape.words()).next_multiple_of(LINE_WORDS)
    }

    /// The rows that a quiet strip keeps.
    pub fn history_rows(&self) -> usize {
        2 * self.depth + self.batch_rows as usize
    }

    /// The memory of the histories, if every strip of every group were quiet.
    fn history_bytes(&self) -> u64 {
        let row: u64 = self.strips.iter().map(|strip| 8 * strip.shape.words() as u64 + 32).sum();
        row.saturating_mul((self.groups() * self.history_rows()) as u64)
    }

    /// Words in the window and all the batches.
    pub fn arena_words(&self) -> u64 {
        let words = |strip| {
            let window = (self.groups() as u64).saturating_mul(self.window_words(strip) as u64);
            window.saturating_add((2 * self.slots * self.batch_words(strip)) as u64)
        };
        self.strips.iter().map(words).fold(0, u64::saturating_add)
    }
}

fn too_little_memory(size: Size, k: u64, needed: u64, allowed: u64) -> Error {
    let pass = if k == 0 { "reading rows".into() } else { format!("a pass with k = {k}") };
    let way_out = if k > 1 { "lower -k or raise --memory" } else { "raise --memory" };
    Error::refused(format!(
        "{pass} of {} columns needs at least {}, more than the {} allowed; {way_out}",
        size.width,
        ByteSize(needed),
        ByteSize(allowed)
    ))
}

/// The memory for queues, and for the rows that each thread is decoding or encoding.
fn buffers(size: Size, resources: Resources) -> u64 {
    let part = PART_BYTES.max(size.row_bytes()).min(size.packed_bytes());
    let threads = (resources.threads.most() as u64).min(size.packed_bytes().div_ceil(part.max(1)));
    2 * resources.queue_bytes().min(size.packed_bytes().saturating_mul(8)) + 2 * threads * part
}
