//! How a pass is cut into strips, groups and batches, and the memory that takes.

use crate::error::{Error, Result};
use crate::geometry::{Size, rows_within};
use crate::kernel::{Fence, Kernel, LINE_WORDS, Selection, Shape};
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

/// The rows that one task reads or writes, and about the size of a file's block.
pub(super) const PART_BYTES: u64 = 1 << 20;

/// What a pass may use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Resources {
    pub kernel: Kernel,
    pub threads: usize,
    pub memory: u64,
}

impl Resources {
    /// The bytes that may wait to be decoded, and again to be written.
    pub fn queue_bytes(self) -> u64 {
        (self.memory / 16).min((14 + self.threads as u64) * PART_BYTES)
    }
}

/// Some columns of the board, and the halo around them that fills a tile.
#[derive(Clone, Debug)]
pub(super) struct Strip {
    pub shape: Shape,
    /// The columns that this strip answers for. They start at a multiple of 64.
    pub own: Range<usize>,
    /// The tile's columns to the left of those, also a multiple of 64.
    pub left_halo: usize,
    /// The tile's columns that hold cells, halos included. The rest may be any rubbish.
    pub columns: usize,
    pub fences: Vec<Fence>,
    /// `own`, as the tile counts it.
    pub selection: Selection,
    /// The columns that are still right after two generations.
    pub reach: Selection,
}

impl Strip {
    /// The words of a plain row of the tile that hold `own`.
    pub fn own_words(&self) -> Range<usize> {
        self.left_halo / 64..(self.left_halo + self.own.len()).div_ceil(64)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub k: u64,
    pub threads: usize,
    /// Rows in a batch: a power of two, and a multiple of the sink's grain.
    pub batch_rows: u64,
    /// An estimate of all the memory that the pass needs.
    pub memory: u64,
    pub(super) strips: Vec<Strip>,
    /// Stages in each group but the last.
    pub(super) depth: usize,
    /// Batches in flight.
    pub(super) slots: usize,
    /// Whether quiet rows are looked for.
    pub(super) skips: bool,
}

impl Layout {
    /// Lays out a pass whose sink takes `block_rows` rows at a time.
    ///
    /// # Errors
    /// If it cannot fit the memory.
    pub fn new(size: Size, wraps_x: bool, k: u64, block_rows: u64, resources: Resources) -> Result<Self> {
        let Resources { kernel, threads, memory } = resources;
        let refuse = |needed: u64| {
            let needed = ByteSize(needed);
            let memory = ByteSize(memory);
            let way_out = if k > 1 { "lower -k or raise --memory" } else { "raise --memory" };
            let pass = if k == 0 { "reading rows".into() } else { format!("a pass with k = {k}") };
            let width = size.width;
            Error::refused(format!(
                "{pass} of {width} columns needs at least {needed}, more than the {memory} allowed; {way_out}"
            ))
        };
        // Checked first, so that an absurd size or k is never laid out.
        let least = size.row_bytes().max(8).saturating_mul(k.saturating_mul(2).saturating_add(1));
        if least > memory || k > Size::LONGEST_SIDE {
            return Err(refuse(least));
        }

        let widest = Shape::all(kernel).map(Shape::columns).max().unwrap_or_default();
        let deepest = (k as usize).min((widest / COLUMNS_PER_STAGE).max(64));
        let strips =
            if k == 0 { Vec::new() } else { cut_strips(kernel, size.width as usize, wraps_x, deepest) };
        let has_halo = strips.len() > 1 || strips.iter().any(|strip| strip.left_halo > 0);
        let deepest = if has_halo { deepest } else { LONE_DEPTH };
        // Where there are fewer strips than threads, threads take different groups of different batches.
        let groups = if threads > 1 { (2 * threads).div_ceil(strips.len().max(1)) } else { 1 };
        let groups = groups.min(k as usize / LEAST_DEPTH).max((k as usize).div_ceil(deepest.max(1))).max(1);
        let depth = (k as usize).div_ceil(groups).next_multiple_of(2).min(deepest).max(1);

        // A task fetches its whole share of the window from main memory, so deep groups want tall batches.
        let widest = strips.first().map_or(size.row_bytes(), |strip| strip.shape.words() as u64 * 8);
        let tall = rows_within(if k <= 64 { TASK_BYTES / 2 } else { TASK_BYTES }, widest);
        let short = rows_within((size.height + k) / (4 * threads as u64), 1).max(64);
        let smallest = block_rows.max(2);
        let mut layout = Self {
            k,
            threads,
            batch_rows: tall.min(short).max(smallest),
            memory: 0,
            slots: 2 + (2 * threads - 1).div_ceil(strips.len().max(1)),
            strips,
            depth,
            skips: false,
        };
        loop {
            layout.memory = layout.arena_words().saturating_mul(8).saturating_add(buffers(size, resources));
            if layout.memory <= memory {
                // Only quiet strips keep a history, so it is not counted as memory that the pass needs.
                let widths: u64 = layout.strips.iter().map(|strip| 8 * strip.shape.words() as u64 + 32).sum();
                let histories = widths.saturating_mul((layout.groups() * layout.history_rows()) as u64);
                layout.skips = depth >= LEAST_SKIPPED && histories <= memory - layout.memory;
                return Ok(layout);
            } else if layout.batch_rows > smallest && (layout.batch_rows > 32 || layout.slots <= 2) {
                layout.batch_rows /= 2;
            } else if layout.slots > 1 {
                layout.slots -= 1;
            } else {
                return Err(refuse(layout.memory));
            }
        }
    }

    pub(super) fn groups(&self) -> usize {
        (self.k as usize).div_ceil(self.depth)
    }

    pub(super) fn stages(&self, group: usize) -> Range<usize> {
        group * self.depth..(self.k as usize).min((group + 1) * self.depth)
    }

    /// Words that one group keeps for one strip.
    pub(super) fn window_words(&self, strip: &Strip) -> usize {
        (self.depth * strip.shape.saved_words()).next_multiple_of(LINE_WORDS)
    }

    /// Words in one strip of one side of a batch.
    pub(super) fn batch_words(&self, strip: &Strip) -> usize {
        (self.batch_rows as usize * strip.shape.words()).next_multiple_of(LINE_WORDS)
    }

    /// The rows that a quiet strip keeps.
    pub(super) fn history_rows(&self) -> usize {
        2 * self.depth + self.batch_rows as usize
    }

    /// Words in the window and all the batches.
    pub(super) fn arena_words(&self) -> u64 {
        let words = |strip| {
            let window = (self.groups() as u64).saturating_mul(self.window_words(strip) as u64);
            window.saturating_add((2 * self.slots * self.batch_words(strip)) as u64)
        };
        self.strips.iter().map(words).fold(0, u64::saturating_add)
    }
}

/// The memory for queues, and for the rows that each thread is decoding or encoding.
fn buffers(size: Size, resources: Resources) -> u64 {
    let part = PART_BYTES.max(size.row_bytes()).min(size.packed_bytes());
    let threads = (resources.threads as u64).min(size.packed_bytes().div_ceil(part.max(1)));
    2 * resources.queue_bytes().min(size.packed_bytes().saturating_mul(8)) + 2 * threads * part
}

/// Covers `width` columns with strips that can each run `depth` generations alone.
fn cut_strips(kernel: Kernel, width: usize, wraps_x: bool, depth: usize) -> Vec<Strip> {
    let halo = depth.next_multiple_of(64);
    let strip = |shape: Shape, own: Range<usize>, left_halo: usize| {
        let mut fences = Vec::new();
        if !wraps_x && own.start == left_halo {
            fences.push(shape.left_fence());
        }
        let last_column = width - 1 + left_halo - own.start;
        if !wraps_x && last_column < shape.columns() {
            fences.push(shape.right_fence(last_column));
        }
        let own_end = left_halo + own.len();
        let columns =
            shape.columns().min(own_end + halo).min(if wraps_x { usize::MAX } else { last_column + 1 });
        // Rubbish comes in from each end of a tile, unless a fence is there or the ring is the board's.
        let is_ring = wraps_x && left_halo == 0;
        let margins = [own.start == left_halo, columns == last_column + 1]
            .map(|is_edge| if is_ring || is_edge && !wraps_x { 0 } else { 2 });
        let selection = shape.select(left_halo..own_end);
        let reach = shape.select(margins[0]..columns - margins[1]);
        Strip { shape, own, left_halo, columns, fences, selection, reach }
    };
    // A tile is a ring, so one that fits a wrapping board exactly needs no halo.
    if let Some(shape) = Shape::all(kernel).find(|shape| wraps_x && shape.columns() == width) {
        return vec![strip(shape, 0..width, 0)];
    }
    let mut strips = Vec::new();
    let mut start = 0;
    while start < width {
        let left_halo = if wraps_x { halo } else { halo.min(start) };
        let needed = left_halo + (width - start) + if wraps_x { halo } else { 0 };
        let fitting = Shape::all(kernel).find(|shape| shape.columns() >= needed);
        let filled = Shape::all(kernel).rfind(|shape| (8 * halo..needed).contains(&shape.columns()));
        // Two strips beat one that would be more than a quarter empty.
        let is_snug = fitting.is_some_and(|shape| 4 * (needed + 2 * halo) > 3 * shape.columns());
        let (shape, end) = match (fitting, filled) {
            (_, Some(filled)) if !is_snug => (filled, start + filled.columns() - left_halo - halo),
            (Some(fitting), _) => (fitting, width),
            (None, _) => unreachable!("the widest shape holds eight halos"),
        };
        strips.push(strip(shape, start..end, left_halo));
        start = end;
    }
    strips
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sixty_four_threads_all_have_a_task_on_wide_square_and_tall_boards() {
        for kernel in Kernel::available() {
            for size in [Size::new(1_000_000, 8192), Size::new(65536, 65536), Size::new(4096, 1_000_000)] {
                let layout =
                    Layout::new(size, false, 256, 2, Resources { kernel, threads: 64, memory: 1 << 30 })
                        .unwrap();
                // Each batch in flight can be in another group, with a task for each strip.
                let batches = layout.slots.min(size.height.div_ceil(layout.batch_rows) as usize);
                let at_once = layout.strips.len() * layout.groups().min(batches);
                assert!(at_once >= 64, "{size} with {kernel}: {at_once} tasks");
            }
        }
    }
}
