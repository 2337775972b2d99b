//! How a pass is cut into strips, groups and batches, and the memory that takes.

use super::patches::plane::{bytes_beside_plane, bytes_of_thread, plane_words};
use super::resources::{Resources, Threads};
use super::strips::{Strip, cut_strips};
use crate::base::error::{Error, Result};
use crate::base::geometry::{Size, rows_within};
use crate::base::message::say;
use crate::step::kernel::{LINE_WORDS, STEP, Shape};
use bytesize::ByteSize;
use std::ops::Range;

/// Where strips must exchange halos, a group has a stage for this many columns of a strip. Deeper groups
/// transpose less often, but need wider halos and more of the second-level cache.
const COLUMNS_PER_STAGE: usize = 64;

/// Stages in a group where there is no halo, and only the cache limits them.
const LONE_DEPTH: usize = 512;

/// A shallower group would cost more in transposing than another thread could win.
const LEAST_DEPTH: usize = 4;

/// Shorter batches than this are much slower.
const ROOMY_BATCH_ROWS: u64 = 64;

/// The deepest pass that never skips, and that may be shared by bands. It has one group.
pub(crate) const DEEPEST_SWEPT: u64 = 64;

/// A band has this many rows for each that fills its window, if the memory allows, and never fewer than the second.
const BAND_RATIOS: [u64; 2] = [32, 8];

/// A band has at least this many bytes, so that threads seldom meet.
const LEAST_BAND_BYTES: u64 = 2 << 20;

/// The rows of a shallow lane's batch, which should be in the second-level cache as they enter and as they leave.
const LANE_BYTES: u64 = 256 << 10;

/// A group of fewer stages is always swept. So is a pass that is shallow enough for bands, since finding out what moves
/// costs as much as some twenty generations.
pub(super) const LEAST_SKIPPED: usize = 2 * STEP;

/// A strip's share of a batch. More makes scheduling cheaper; less keeps it in the cache.
const TASK_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub k: u64,
    pub threads: usize,
    /// Rows in a batch: a power of two, and a multiple of the sink's grain.
    pub batch_rows: u64,
    /// An estimate of all the memory that the pass needs.
    pub memory: u64,
    pub strips: Vec<Strip>,
    /// Stages in each group but the last.
    pub depth: usize,
    pub sharing: Sharing,
    /// Whether there is memory for patches, and whether they need it for two phases.
    has_room_to_skip: bool,
    is_measured: bool,
    /// Whether it has given up much speed to fit the memory.
    pub is_cramped: bool,
}

/// What is to be laid out.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub size: Size,
    pub wraps_x: bool,
    pub k: u64,
    /// Whether the generations inside the pass are measured.
    pub is_measured: bool,
    /// Whether groups should stay deep enough to skip, even if that leaves threads idle.
    pub may_settle: bool,
    /// How many times as deep as usual a group may be.
    pub deepening: usize,
}

/// How threads share a pass.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sharing {
    /// Each takes this many batches at a time, with a window of its own.
    Bands { batches: i64 },
    /// Each takes one strip through one group at a time, and this many batches are in flight.
    Strips { slots: usize },
}

impl Layout {
    /// Lays out a pass whose sink takes `block_rows` rows at a time.
    ///
    /// # Errors
    /// If it cannot fit the memory.
    pub fn new(outline: Outline, block_rows: u64, resources: Resources) -> Result<Self> {
        let Outline { size, k, .. } = outline;
        let too_little = |needed| too_little_memory(size, k, needed, resources);
        // Checked first, so that an absurd size or k is never laid out.
        let window = size.row_bytes().max(8).saturating_mul(k.saturating_mul(2).saturating_add(1));
        if window > resources.memory || k > Size::LONGEST_SIDE {
            return Err(too_little(window));
        }
        let shortest = block_rows.max(2);
        let in_bands = Self::in_bands(outline, shortest, resources);
        let mut layout = in_bands.unwrap_or_else(|| Self::fastest(outline, resources));
        layout.batch_rows = layout.batch_rows.max(shortest);
        let roomy_rows = layout.batch_rows.min(ROOMY_BATCH_ROWS);
        while layout.estimate_memory(size, resources) > resources.memory {
            if !layout.shrink(shortest) {
                return Err(too_little(layout.estimate_memory(size, resources)));
            }
        }
        layout.is_cramped = layout.batch_rows < roomy_rows || !layout.has_room_to_skip;
        layout.memory = layout.estimate_memory(size, resources);
        Ok(layout)
    }

    /// The layout for several threads in bands, if the pass is shallow, and there is room for bands that are tall enough.
    fn in_bands(outline: Outline, shortest: u64, resources: Resources) -> Option<Self> {
        let Outline { size, k, .. } = outline;
        let threads = resources.threads.most();
        if threads == 1 || k == 0 || k > DEEPEST_SWEPT {
            return None;
        }
        let mut layout = Self::fastest(outline, Resources { threads: Threads::Exactly(1), ..resources });
        layout.threads = threads;
        layout.batch_rows = layout.batch_rows.max(shortest).max((2 * k).next_power_of_two());
        let row_bytes = size.row_bytes();
        let wanted = (BAND_RATIOS[0] * 2 * k).max(LEAST_BAND_BYTES / row_bytes);
        // The reader must hold the bands of all the other threads, and still be ahead.
        let rows = wanted
            .min(resources.queue_bytes() / threads as u64 / row_bytes)
            .min(size.height.div_ceil(2 * threads as u64));
        let batches = rows / layout.batch_rows;
        layout.sharing = Sharing::Bands { batches: batches as i64 };
        let is_tall_enough = batches * layout.batch_rows >= BAND_RATIOS[1] * 2 * k;
        (is_tall_enough && layout.estimate_memory(size, resources) <= resources.memory).then_some(layout)
    }

    /// The layout that unlimited memory would allow, where no band needs a seam.
    fn fastest(outline: Outline, resources: Resources) -> Self {
        let Outline { size, wraps_x, k, is_measured, may_settle, deepening } = outline;
        let threads = resources.threads.most();
        let stages = k as usize;
        let widest = Shape::all(resources.kernel).map(Shape::columns).max().unwrap_or_default();
        let deepest = stages
            .next_multiple_of(if k > DEEPEST_SWEPT { STEP } else { 1 })
            .min((deepening * widest / COLUMNS_PER_STAGE).max(DEEPEST_SWEPT as usize));
        let strips = if k == 0 {
            Vec::new()
        } else {
            cut_strips(resources.kernel, size.width as usize, wraps_x, deepest)
        };
        let has_halo = strips.len() > 1 || strips.iter().any(|strip| strip.left_halo > 0);
        let deepest = if has_halo { deepest } else { deepening * LONE_DEPTH };
        // Where there are fewer strips than threads, threads take different groups of different batches.
        let groups = if threads > 1 { (2 * threads).div_ceil(strips.len().max(1)) } else { 1 };
        let shallowest = if may_settle && k > DEEPEST_SWEPT { LEAST_SKIPPED } else { LEAST_DEPTH };
        let groups = groups.min(stages / shallowest).max(stages.div_ceil(deepest.max(1))).max(1);
        let depth = stages
            .div_ceil(groups)
            .next_multiple_of(if stages >= groups * LEAST_SKIPPED && k > DEEPEST_SWEPT { STEP } else { 2 })
            .min(deepest)
            .max(1);

        let sharing = match (threads, k) {
            (1, _) => Sharing::Bands { batches: i64::MAX },
            (_, 0) => Sharing::Bands { batches: 1 },
            _ => Sharing::Strips { slots: 2 + (2 * threads - 1).div_ceil(strips.len()) },
        };
        // A task fetches its whole share of the window from main memory, so deep groups want tall batches.
        let tall = match strips.first().map(|strip| strip.shape) {
            None => rows_within(LANE_BYTES, size.row_bytes()),
            Some(shape) if k > DEEPEST_SWEPT => rows_within(TASK_BYTES, shape.words() as u64 * 8),
            Some(shape) => {
                let for_task = rows_within(TASK_BYTES / 2, shape.words() as u64 * 8);
                let for_lane =
                    rows_within(LANE_BYTES, size.row_bytes()).max(2 * k.next_power_of_two()).max(32);
                if threads == 1 { for_task.min(for_lane) } else { for_task }
            }
        };
        let short = rows_within((size.height + k) / (4 * threads as u64), 1).max(64);
        Self {
            k,
            threads,
            batch_rows: tall.min(short),
            memory: 0,
            strips,
            depth,
            sharing,
            has_room_to_skip: true,
            is_measured,
            is_cramped: false,
        }
    }

    /// Gives up some speed for some memory, and says whether it could.
    fn shrink(&mut self, shortest: u64) -> bool {
        let has_many_slots = matches!(self.sharing, Sharing::Strips { slots: 3.. });
        let may_skip = self.may_skip();
        match &mut self.sharing {
            _ if may_skip && self.batch_rows <= shortest.max(2 * STEP as u64) => {
                self.has_room_to_skip = false
            }
            _ if self.batch_rows > shortest && (self.batch_rows > 32 || !has_many_slots) => {
                self.batch_rows /= 2
            }
            Sharing::Strips { slots: slots @ 2.. } => *slots -= 1,
            Sharing::Bands { .. } if self.threads > 1 => self.threads /= 2,
            _ => return false,
        }
        true
    }

    fn estimate_memory(&self, size: Size, resources: Resources) -> u64 {
        let batches = match self.sharing {
            Sharing::Strips { .. } => 0,
            _ if self.k == 0 => 0,
            _ if self.threads == 1 => 2,
            // Each lane has a seam too.
            Sharing::Bands { .. } => 3 * self.threads as u64,
        };
        let parts = [
            self.arena_words().saturating_mul(8),
            self.batch_bytes(size).saturating_mul(batches),
            self.patch_bytes(),
            queue_bytes(size, resources),
            resources.thread_bytes(size),
            self.unwritten_bytes(size, resources),
        ];
        parts.into_iter().fold(0, u64::saturating_add)
    }

    fn batch_bytes(&self, size: Size) -> u64 {
        self.batch_rows.min(size.height + 2 * self.k).saturating_mul(size.row_bytes())
    }

    /// The most that can wait to be written: the writer's queue, and whole bands that must be appended in order.
    pub fn unwritten_bytes(&self, size: Size, resources: Resources) -> u64 {
        let batches = match self.sharing {
            Sharing::Bands { batches } if self.k > 0 && self.threads > 1 => batches * self.bands_in_flight(),
            _ => 0,
        };
        self.batch_bytes(size).saturating_mul(batches as u64).saturating_add(queue_bytes(size, resources))
    }

    /// The memory that patches take beside the window, and in each thread.
    fn patch_bytes(&self) -> u64 {
        if !self.may_skip() {
            return 0;
        }
        let bytes = |strip: &Strip| {
            let own = bytes_beside_plane(self.depth / STEP, strip.shape.words(), self.is_measured) as u64;
            (self.groups() as u64).saturating_mul(own)
        };
        let widest = self.strips.iter().map(|strip| strip.shape.words()).max().unwrap_or_default();
        let in_threads = self.threads * bytes_of_thread(self.depth / STEP, widest, self.is_measured);
        self.strips.iter().map(bytes).fold(in_threads as u64, u64::saturating_add)
    }

    /// The batches between groups, in all.
    fn batches(&self) -> usize {
        match self.sharing {
            Sharing::Bands { .. } => self.threads * self.sides(),
            Sharing::Strips { slots } => 2 * slots,
        }
    }

    /// The most bands that have been started and not yet reported.
    pub fn bands_in_flight(&self) -> i64 {
        self.threads as i64 + 1
    }

    /// The batches between groups that each lane has.
    pub fn sides(&self) -> usize {
        self.groups().saturating_sub(1).min(2)
    }

    fn windows(&self) -> u64 {
        if let Sharing::Bands { .. } = self.sharing { self.threads as u64 } else { 1 }
    }

    pub fn groups(&self) -> usize {
        (self.k as usize).div_ceil(self.depth)
    }

    pub fn stages(&self, group: usize) -> Range<usize> {
        group * self.depth..(self.k as usize).min((group + 1) * self.depth)
    }

    /// Whether patches may be stepped in place of sweeping.
    pub fn may_skip(&self) -> bool {
        self.has_room_to_skip
            && self.k > DEEPEST_SWEPT
            && self.depth >= LEAST_SKIPPED
            && self.depth.is_multiple_of(STEP)
            && self.batch_rows >= 2 * STEP as u64
    }

    /// Words that one group keeps for one strip. The planes of patches take the place of all but its last few stages.
    pub fn window_words(&self, strip: &Strip) -> usize {
        let plane = if self.may_skip() {
            let planes = if self.is_measured { 2 } else { 1 };
            planes * plane_words(self.depth / STEP, strip.shape.words()) + STEP * strip.shape.saved_words()
        } else {
            0
        };
        (self.depth * strip.shape.saved_words()).max(plane).next_multiple_of(LINE_WORDS)
    }

    /// Words in one strip of one side of a batch.
    pub fn batch_words(&self, strip: &Strip) -> usize {
        (self.batch_rows as usize * strip.shape.words()).next_multiple_of(LINE_WORDS)
    }

    /// Words in one strip of one side of a batch for the generation before, which measured patches hand on.
    pub fn odd_words(&self, strip: &Strip) -> usize {
        if self.is_measured && self.may_skip() { self.batch_words(strip) } else { 0 }
    }

    /// Words in the window and all the batches.
    pub fn arena_words(&self) -> u64 {
        let words = |strip| {
            let window =
                (self.groups() as u64 * self.windows()).saturating_mul(self.window_words(strip) as u64);
            window.saturating_add((self.batches() * (self.batch_words(strip) + self.odd_words(strip))) as u64)
        };
        self.strips.iter().map(words).fold(0, u64::saturating_add)
    }
}

fn too_little_memory(size: Size, k: u64, needed: u64, resources: Resources) -> Error {
    let pass = if k == 0 { "reading rows".into() } else { format!("a pass with k = {k}") };
    let has_too_many_threads = resources.fitted_to(size).threads.most() < resources.threads.most();
    let way_out = match (k > 1, has_too_many_threads) {
        (true, true) => say!["lower " K " or " Threads ", or raise " Memory],
        (true, false) => say!["lower " K " or raise " Memory],
        (false, true) => say!["lower " Threads " or raise " Memory],
        (false, false) => say!["raise " Memory],
    };
    let [needed, allowed] = [needed, resources.memory].map(ByteSize);
    Error::out_of_memory(say![
        "{pass} of " (size.width) " columns needs at least {needed}, more than the {allowed} allowed"; (way_out)
    ])
}

/// The most that the reader's queue can hold, and so can the writer's.
pub(super) fn queue_bytes(size: Size, resources: Resources) -> u64 {
    resources.queue_bytes().min(size.packed_bytes().saturating_mul(8))
}
