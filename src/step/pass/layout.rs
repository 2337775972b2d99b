//! How a pass is cut into strips, groups and batches, and how threads share it.

use super::effort::DEEPEST_SWEPT;
use super::resources::Resources;
use super::spec::PassSpec;
use super::strips::{Strip, cut_strips};
use crate::base::{Error, Region, Result, Size, rows_within, say};
use crate::step::kernel::{STEP, Shape};
use bytesize::ByteSize;
use std::ops::Range;

/// A group has one stage for this many columns of the widest strip. Deeper groups hand rows on less often, but need
/// wider halos and more of the second-level cache.
const COLUMNS_PER_STAGE: usize = 64;

/// The stages in a group when the board is one strip with no halo, so that only the cache limits them.
const LONE_DEPTH: usize = 512;

/// On a calm board handing slabs on costs more than stepping halos does, so groups and halos are this many times as
/// deep.
const CALM_DEEPENING: usize = 2;

/// A list of what moves may take one part in this many of the memory, and of the size of the board.
const MOVING_SHARE: u64 = 128;

/// The fewest stages in a group. A shallower one would cost more in transposing than another thread could win.
const LEAST_DEPTH: usize = 4;

/// The fewest stages in a group that skips, and the fewest rows in a batch that does.
const LEAST_SKIPPED: usize = 2 * STEP;

/// The fewest rows in a batch that runs at nearly full speed.
const ROOMY_BATCH_ROWS: u64 = 64;

/// The rows of a band, for each of the 2k rows that fill its window: the number that is wanted, and the least.
const WANTED_BAND_RATIO: u64 = 32;
const LEAST_BAND_RATIO: u64 = 8;

/// The fewest bytes in a band, so that threads seldom meet.
const LEAST_BAND_BYTES: u64 = 2 << 20;

/// The bytes of rows that should stay in the second-level cache at once. More makes scheduling cheaper.
const CACHED_BYTES: u64 = 256 << 10;

/// The decisions that fix a pass's speed and its memory.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The size of the rows that the pass produces.
    pub size: Size,
    pub k: u64,
    pub resources: Resources,
    pub threads: usize,
    pub(super) sharing: Sharing,
    pub(super) strips: Vec<Strip>,
    /// The strips of the first group, if its few stages are faster in another order of the columns than `strips` have.
    first_strips: Option<Vec<Strip>>,
    /// The stages in the first group.
    first_depth: usize,
    /// The stages in each later group but the last.
    pub depth: usize,
    /// The rows in a batch: a power of two, and a multiple of the rows in the sink's blocks.
    pub batch_rows: u64,
    /// Whether a group may step patches and skip the quiet cells, instead of sweeping.
    pub may_skip: bool,
    /// Whether the pass is told what moves, so that even its first group may skip.
    is_told: bool,
    /// The most regions in which the pass may tell what moves. It is 0 if the pass does not tell.
    pub most_moving: usize,
    /// Whether the generations inside the pass are measured, for which patches need the odd phase too.
    pub is_measured: bool,
    /// Whether the layout has given up much speed to fit the memory.
    pub is_cramped: bool,
}

/// The way in which threads share a pass.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sharing {
    /// Each thread takes this many batches at a time, and has a window of its own.
    Bands { batches: i64 },
    /// The threads share one window, and this many batches are in flight.
    Wavefront { batches: usize },
}

impl Layout {
    /// Lays out a pass whose sink takes `block_rows` rows at a time.
    ///
    /// # Errors
    /// If the pass cannot fit its memory.
    pub fn new(spec: &PassSpec, block_rows: u64) -> Result<Self> {
        let spec = &PassSpec { resources: spec.resources_used(), ..spec.clone() };
        // The window is checked first, so that an absurd size or k is never laid out.
        let window = spec.size.row_bytes().max(8).saturating_mul(spec.k.saturating_mul(2).saturating_add(1));
        if window > spec.resources.memory || spec.k > Size::LONGEST_SIDE {
            return Err(too_little_memory(spec.band(), spec.k, window, spec.resources));
        }
        let shortest = block_rows.max(2);
        if spec.k <= DEEPEST_SWEPT {
            let together = || Self::shallow(spec, spec.resources.threads.most());
            return Self::in_bands(spec, shortest).unwrap_or_else(together).fitted(shortest);
        }
        match Self::deep(spec, if spec.is_calm() { CALM_DEEPENING } else { 1 }).fitted(shortest) {
            Ok(layout) if !layout.is_cramped => Ok(layout),
            _ => Self::deep(spec, 1).fitted(shortest),
        }
    }

    /// Lays out a shallow pass in bands, if it has several threads and the memory allows bands that are tall enough.
    fn in_bands(spec: &PassSpec, shortest: u64) -> Option<Self> {
        let threads = spec.resources.threads.most();
        if threads == 1 || spec.k == 0 {
            return None;
        }
        let mut layout = Self { threads, ..Self::shallow(spec, 1) };
        let window_rows = 2 * spec.k;
        layout.batch_rows = layout.batch_rows.max(shortest).max(window_rows.next_power_of_two());

        let row_bytes = layout.size.row_bytes();
        let wanted = (WANTED_BAND_RATIO * window_rows).max(LEAST_BAND_BYTES / row_bytes);
        // The reader must hold the bands of all the other threads, and still be ahead.
        let queued = spec.resources.queue_bytes() / threads as u64 / row_bytes;
        let two_each = layout.size.height.div_ceil(2 * threads as u64);
        let batches = wanted.min(queued).min(two_each) / layout.batch_rows;
        layout.sharing = Sharing::Bands { batches: batches as i64 };

        let is_tall_enough = batches * layout.batch_rows >= LEAST_BAND_RATIO * window_rows;
        (is_tall_enough && layout.memory() <= spec.resources.memory).then_some(layout)
    }

    /// Lays out a pass that only sweeps, as if memory were unlimited. One thread takes all its stages as one group.
    fn shallow(spec: &PassSpec, threads: usize) -> Self {
        let stages = spec.k as usize;
        let whole_rows = rows_within(CACHED_BYTES, spec.size.row_bytes());
        if stages == 0 {
            let batches = if threads == 1 { i64::MAX } else { 1 };
            return Self {
                sharing: Sharing::Bands { batches },
                ..Self::assemble(spec, threads, Vec::new(), 1, whole_rows)
            };
        }
        let strips = cut_strips(spec, stages, stages);
        let groups = groups_to_share(threads, &strips).min(stages / LEAST_DEPTH).max(1);
        let depth = stages.div_ceil(groups).next_multiple_of(2).min(stages);

        let mut batch_rows = strips[0].rows_within(CACHED_BYTES / 2);
        if threads == 1 {
            // Whole rows should stay in the cache from the time that they enter until they leave.
            batch_rows = batch_rows.min(whole_rows.max(2 * spec.k.next_power_of_two()).max(32));
        }
        Self::assemble(spec, threads, strips, depth, batch_rows)
    }

    /// Lays out a pass that may skip, as if memory were unlimited, with groups `deepening` times as deep as a sweep
    /// likes.
    fn deep(spec: &PassSpec, deepening: usize) -> Self {
        let stages = spec.k as usize;
        let threads = spec.resources.threads.most();
        let widest = Shape::all(spec.resources.kernel).map(Shape::columns).max().unwrap_or_default();
        let halo = (deepening * widest / COLUMNS_PER_STAGE).max(64).min(stages.next_multiple_of(STEP));
        let strips = cut_strips(spec, halo, halo);

        let has_halo = strips.len() > 1 || strips[0].left_halo > 0;
        let deepest = if has_halo { halo } else { deepening * LONE_DEPTH };
        // Groups that are too shallow to skip keep more threads busy. That pays only if there is nothing to skip.
        let shallowest = if spec.is_busy() { LEAST_DEPTH } else { LEAST_SKIPPED };
        let groups = groups_to_share(threads, &strips).min(stages / shallowest).max(stages.div_ceil(deepest));
        let may_skip = stages >= groups * LEAST_SKIPPED;
        let depth = stages.div_ceil(groups).next_multiple_of(if may_skip { STEP } else { 2 }).min(deepest);

        // Each batch fetches the whole window from main memory, so batches are tall.
        let batch_rows = strips[0].rows_within(CACHED_BYTES);
        let layout = Self::assemble(spec, threads, strips, depth, batch_rows);
        if !may_skip || layout.batch_rows < LEAST_SKIPPED as u64 {
            return layout;
        }
        let list_bytes = spec.resources.memory.min(layout.size.packed_bytes()) / MOVING_SHARE;
        let most_moving = if spec.tells_what_moves() { list_bytes as usize / size_of::<Region>() } else { 0 };
        let layout = Self { may_skip, most_moving, ..layout };
        if spec.moving.is_some() && !layout.is_measured && stages.is_multiple_of(STEP) {
            return Self { is_told: true, ..layout };
        }
        // The first group sweeps, and leaves a whole number of steps. It needs two stages to see what moves.
        let most = if spec.is_busy() { depth } else { STEP + 1 };
        let first_depth = stages - stages.saturating_sub(most).next_multiple_of(STEP);
        Self { first_depth, first_strips: Some(cut_strips(spec, halo, first_depth)), ..layout }
    }

    fn assemble(spec: &PassSpec, threads: usize, strips: Vec<Strip>, depth: usize, batch_rows: u64) -> Self {
        let size = spec.band();
        let sharing = match threads {
            1 => Sharing::Bands { batches: i64::MAX },
            _ => Sharing::Wavefront { batches: 1 + groups_to_share(threads, &strips) },
        };
        let four_each = rows_within((size.height + spec.k) / (4 * threads as u64), 1);
        Self {
            size,
            k: spec.k,
            resources: spec.resources,
            threads,
            sharing,
            first_strips: None,
            strips,
            first_depth: depth,
            depth,
            batch_rows: batch_rows.min(four_each.max(ROOMY_BATCH_ROWS)),
            may_skip: false,
            is_told: false,
            most_moving: 0,
            is_measured: spec.measures.sees_stages(),
            is_cramped: false,
        }
    }

    /// Gives up speed until the layout fits its memory. A batch keeps at least `shortest` rows.
    fn fitted(mut self, shortest: u64) -> Result<Self> {
        self.batch_rows = self.batch_rows.max(shortest);
        let roomy_rows = self.batch_rows.min(ROOMY_BATCH_ROWS);
        while self.memory() > self.resources.memory {
            let has_spare_batches = matches!(self.sharing, Sharing::Wavefront { batches: 3.. });
            let should_shorten = self.batch_rows > shortest && (self.batch_rows > 32 || !has_spare_batches);
            match &mut self.sharing {
                _ if self.may_skip && self.batch_rows <= shortest.max(LEAST_SKIPPED as u64) => {
                    self = self.without_skipping();
                }
                _ if should_shorten => self.batch_rows /= 2,
                Sharing::Wavefront { batches: batches @ 2.. } => *batches -= 1,
                Sharing::Bands { .. } if self.threads > 1 => self.threads /= 2,
                _ => return Err(too_little_memory(self.size, self.k, self.memory(), self.resources)),
            }
        }
        self.is_cramped |= self.batch_rows < roomy_rows;
        Ok(self)
    }

    /// Returns the layout with every group sweeping, so that the first need be no shorter than the rest.
    fn without_skipping(self) -> Self {
        let first_depth = self.depth;
        Self { may_skip: false, most_moving: 0, first_strips: None, first_depth, is_cramped: true, ..self }
    }

    pub fn groups(&self) -> usize {
        if self.k == 0 { 0 } else { self.group_of(self.k as usize - 1) + 1 }
    }

    pub fn group_of(&self, stage: usize) -> usize {
        (stage + self.depth - self.first_depth) / self.depth
    }

    pub fn stages(&self, group: usize) -> Range<usize> {
        let end = self.first_depth + group * self.depth;
        end.saturating_sub(self.depth)..end.min(self.k as usize)
    }

    /// Returns a strip as one group sees it.
    pub(super) fn strip(&self, group: usize, index: usize) -> &Strip {
        &self.first_strips.as_ref().filter(|_| group == 0).unwrap_or(&self.strips)[index]
    }

    /// Returns whether the group that starts at `stage` may step patches.
    pub fn may_skip_from(&self, stage: usize) -> bool {
        self.may_skip && (stage > 0 || self.is_told)
    }

    /// Returns whether the last group writes the sink's blocks itself, as it does in bands.
    pub fn writes_blocks(&self) -> bool {
        matches!(self.sharing, Sharing::Bands { .. })
    }

    /// Returns the most bands that have been started and not yet reported.
    pub fn bands_in_flight(&self) -> i64 {
        self.threads as i64 + 1
    }
}

/// Returns the number of groups that must be at work at once to give each thread two strips to choose from.
fn groups_to_share(threads: usize, strips: &[Strip]) -> usize {
    if threads == 1 { 1 } else { (2 * threads).div_ceil(strips.len().max(1)) }
}

fn too_little_memory(size: Size, k: u64, needed: u64, resources: Resources) -> Error {
    let pass = if k == 0 { "reading rows".into() } else { format!("a pass with k = {k}") };
    let has_too_many_threads = resources.fitted_to(size).threads.most() < resources.threads.most();
    let remedy = match (k > 1, has_too_many_threads) {
        (true, true) => say!["lower " K " or " Threads ", or raise " Memory],
        (true, false) => say!["lower " K " or raise " Memory],
        (false, true) => say!["lower " Threads " or raise " Memory],
        (false, false) => say!["raise " Memory],
    };
    let [needed, allowed] = [needed, resources.memory].map(ByteSize);
    Error::out_of_memory(say![
        "{pass} of " (size.width) " columns needs at least {needed}, more than the {allowed} allowed"; (remedy)
    ])
}
