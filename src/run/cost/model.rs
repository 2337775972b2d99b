//! The model of a run's time, memory and disk.

use super::estimate::Estimate;
use super::machine::{Machine, Skipping};
use crate::base::{Point, Result, Size};
use crate::step::ensemble::{SMALL_BYTES, is_small};
use crate::step::kernel::Packing;
use crate::step::pass::{DEEPEST_SWEPT, Layout, PassSpec, Resources, SHARING_SECONDS};
use crate::store::board::BoardInfo;
use crate::store::codec::{Bits, RowCodec};
use crate::store::format::Container;

/// The largest board that stays in memory between passes. It can be saved within a second or two.
const MOST_RESIDENT: u64 = 128 << 20;

/// The largest scratch board that need not reach the disk between two checkpoints. It can be synced within a few
/// seconds.
pub(crate) const MOST_CACHED: u64 = 600_000_000;

/// The time that a pass takes to start and stop.
const PASS_SECONDS: f64 = 60e-6;

/// The share of the shorter of I/O and compute that the longer does not hide.
const UNHIDDEN: f64 = 0.1;

/// The bytes of a board that are read before any is stepped, or written after all is, roughly.
const UNHIDDEN_BYTES: f64 = 6e6;

/// The time that it takes to find that a row has nothing to step, for each generation. It shows on narrow boards.
const QUIET_ROW_SECONDS: f64 = 0.1e-9;

/// A run, as far as its cost goes.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub board: BoardInfo,
    pub generations: u64,
    pub resources: Resources,
    pub bits: BitsPerCell,
    /// Whether the board may stay in memory or in the page cache between passes.
    pub may_reside: bool,
    /// Whether the run will stop at the first repeat.
    pub is_watched: bool,
    pub is_counted: bool,
    /// The board's activity, if it has been measured.
    pub activity: Option<f64>,
    /// Whether a pass before these has handed on what moves.
    pub is_told: bool,
    /// The time that one thread spends on a cell, in all passes together, beyond moving plain rows: in making a soup,
    /// parsing or compressing.
    pub coding_seconds: f64,
    /// Whether boards are read from the page cache, and not from the disk.
    pub is_cached: bool,
    /// The most bytes a second that may be read and written together.
    pub io_limit: Option<u64>,
    pub ranks: u64,
    /// The bytes a second between two ranks.
    pub network: f64,
}

/// The bits that a cell takes in each file, or 0 where there is no file.
#[derive(Clone, Copy)]
pub(crate) struct BitsPerCell {
    pub input: f64,
    pub scratch: f64,
    pub output: f64,
}

impl BitsPerCell {
    /// Returns the bits that a cell takes in `codec`. A compressed board is taken not to shrink.
    pub fn of(codec: &dyn RowCodec) -> f64 {
        codec.row_bytes(64).map_or(1.0, |bytes| bytes as f64 / 8.0)
    }
}

/// Returns the seconds that a pass on `threads` threads takes, whatever its size.
pub(crate) fn pass_seconds(threads: f64) -> f64 {
    if threads > 1.0 { PASS_SECONDS + SHARING_SECONDS } else { PASS_SECONDS }
}

impl Workload {
    /// Returns the time that a generation is expected to take, where a sweep takes 1.
    pub fn share_of_sweep(&self) -> f64 {
        self.activity.unwrap_or(1.0)
    }

    /// Returns whether the engine for small boards can stand in for the passes.
    pub fn is_small(&self) -> bool {
        self.may_reside && is_small(self.board.size, self.board.edges) && self.resources.memory >= SMALL_BYTES
    }

    /// Returns the time that one generation of a small board typically takes. A rate that is measured on passes of its
    /// width would say little of that.
    pub(super) fn small_generation_seconds(&self) -> f64 {
        let machine = Machine::typical(self.resources.kernel, &self.board.rule);
        let packing = Packing::fastest(self.board.size, self.resources.kernel, 1, self.generations);
        packing.equivalent_cells() / machine.updates_per_second
    }

    /// Returns the rows and columns that one rank's pass covers.
    fn frame(&self, k: u64) -> Size {
        let Size { width, height } = self.board.size;
        BoardInfo { size: Size::new(width, height.div_ceil(self.ranks)), ..self.board }.frame(k).size
    }

    /// Returns whether the run keeps the board before last, so that a repeat that starts just before a pass does not
    /// send it back to its input. A larger board is not worth the space, since it is watched whole before its sample
    /// settles.
    pub fn keeps_board_before_last(&self) -> bool {
        self.is_watched && self.board.size.packed_bytes() <= MOST_RESIDENT
    }

    /// Returns the memory that holds the boards before and after a pass, or 0 if they go to disk. Together they may
    /// take half of the run's memory.
    pub fn resident_bytes(&self, k: u64) -> u64 {
        let bytes = self.frame(k).packed_bytes();
        let boards = if self.keeps_board_before_last() { 3 } else { 2 };
        let fits = bytes <= MOST_RESIDENT.min(self.resources.memory / 2 / boards);
        if self.may_reside && fits { boards * bytes } else { 0 }
    }

    /// Returns whether scratch boards are left in the page cache, which takes files below `uncached_from` bytes.
    pub fn stays_in_cache(&self, k: u64, uncached_from: u64) -> bool {
        let bytes = self.frame(k).packed_bytes() as f64 * self.bits.scratch;
        self.may_reside && bytes < MOST_CACHED.min(uncached_from) as f64
    }

    /// Returns the memory that is not the pass's own: a resident board, or the halos that ranks send and receive.
    pub fn held_bytes(&self, k: u64) -> u64 {
        let halos =
            if self.ranks > 1 { self.board.size.row_bytes().saturating_mul(k).saturating_mul(4) } else { 0 };
        self.resident_bytes(k).saturating_add(halos)
    }

    pub fn pass_resources(&self, k: u64) -> Resources {
        Resources { memory: self.resources.memory.saturating_sub(self.held_bytes(k)), ..self.resources }
    }

    /// Returns the memory that a run would need with this k, and whether it is allowed that much.
    pub fn memory(&self, k: u64) -> (u64, bool) {
        if self.is_small() {
            return (SMALL_BYTES, true);
        }
        if let Ok(layout) = self.layout(k) {
            return (layout.memory() + self.held_bytes(k), true);
        }
        let window = self.board.size.row_bytes().saturating_mul(k.saturating_mul(2).saturating_add(1));
        // Laying out a vast window would itself take much memory, so that is refused too.
        let ample =
            Self { resources: Resources { memory: 1 << 44, ..self.resources }, may_reside: false, ..*self };
        let pass = ample.layout(k).map_or(window, |layout| layout.memory());
        (pass.saturating_add(self.held_bytes(k)), false)
    }

    /// Lays out a pass, or fails if it cannot fit the memory.
    pub fn layout(&self, k: u64) -> Result<Layout> {
        let block_rows = Container::usual_block_rows(self.board.size, &Bits);
        Layout::new(&PassSpec { resources: self.pass_resources(k), ..self.pass(k) }, block_rows)
    }

    /// Returns the threads that a pass would start.
    pub fn threads(&self, k: u64) -> f64 {
        if self.is_small() { 1.0 } else { self.pass(k).resources_used().threads.most() as f64 }
    }

    /// Returns whether each pass tells the next what moves. A rank cannot, since it knows only its own band.
    pub fn hands_on_what_moves(&self, k: u64) -> bool {
        self.ranks == 1 && self.pass(k).tells_what_moves()
    }

    fn pass(&self, k: u64) -> PassSpec {
        let frame = BoardInfo { size: self.frame(k), ..self.board };
        let mut pass = PassSpec { activity: self.activity, ..frame.pass(k, self.resources) };
        // Fingerprints and populations take the same memory.
        pass.measures.fingerprints = (self.is_watched || self.is_counted).then_some(Point::ZERO);
        pass
    }

    /// Estimates the run with one k. The memory is left out, since that takes far longer to work out than the rest.
    pub fn estimate(&self, machine: &Machine, k: u64) -> Estimate {
        let passes = self.generations.div_ceil(k.max(1)).max(1);
        let frame = self.frame(k);
        let ranks = self.ranks as f64;
        // Where rows come from beyond the band, each stage works on two fewer of them than the last.
        let has_halo = self.board.edges.wraps_y() && !self.is_small() || self.ranks > 1;
        let halo_rows = if has_halo { k.min(self.generations) } else { 0 };
        let cells_stepped = frame.width as f64 * (frame.height as f64 + halo_rows as f64);
        let traffic = self.traffic(k, halo_rows, passes);

        let threads = self.threads(k);
        let stepping_seconds = if self.is_small() {
            self.generations as f64 * self.small_generation_seconds()
        } else {
            cells_stepped * self.sweeps(machine, k, passes, halo_rows) / machine.updates_per_second / threads
        };
        let handling_seconds = cells_stepped * passes as f64 / machine.cells_per_second
            + frame.cells() as f64 * self.coding_seconds
            + traffic.bytes() * machine.byte_seconds;
        let shared_seconds = stepping_seconds + handling_seconds / threads;
        let fixed_seconds =
            pass_seconds(threads) * passes as f64 + machine.file_seconds * traffic.files_written();

        let compute = shared_seconds / passes as f64;
        let unhidden = (UNHIDDEN + UNHIDDEN_BYTES / frame.packed_bytes() as f64).min(1.0);
        let overlapped = |io: f64| io.max(compute) + unhidden * io.min(compute);
        let io = |read: f64, written: f64| self.io_seconds(machine, read, written);
        let halo_bytes =
            if self.ranks > 1 { frame.width as f64 / 4.0 * self.generations as f64 } else { 0.0 };
        let network_seconds = halo_bytes / self.network;
        Estimate {
            k,
            is_auto: false,
            passes,
            memory: 0,
            fits_memory: true,
            disk: traffic.disk(self.keeps_board_before_last()) * ranks,
            io_bytes: traffic.bytes() * ranks,
            halo_bytes,
            redundancy: cells_stepped * ranks / self.board.size.cells().max(1) as f64,
            compute_seconds: shared_seconds + fixed_seconds,
            stepping_seconds,
            io_seconds: traffic.sum(io),
            network_seconds,
            seconds: network_seconds
                + fixed_seconds
                + traffic.sum(|read, written| overlapped(io(read, written))),
            is_upper_bound: false,
        }
    }

    /// Returns the time that the generations take, in sweeps of the rows that are stepped. No pass costs more than
    /// sweeping.
    fn sweeps(&self, machine: &Machine, k: u64, passes: u64, halo_rows: u64) -> f64 {
        let all = self.generations as f64;
        if k <= DEEPEST_SWEPT {
            return all;
        }
        let frame = self.frame(k);
        let looking = QUIET_ROW_SECONDS * machine.updates_per_second / frame.width.max(1) as f64;
        // The first stage finds out what moves, and it has twice as many halo rows as an average stage.
        let entering = 1.0 + halo_rows as f64 / (frame.height as f64 + halo_rows as f64).max(1.0);
        let Skipping { markup, finding_sweeps, told_sweeps } = machine.skipping;
        let finding_passes = if self.hands_on_what_moves(k) { u64::from(!self.is_told) } else { passes };
        let starting =
            finding_sweeps * finding_passes as f64 + told_sweeps * (passes - finding_passes) as f64;
        ((markup * self.share_of_sweep() + looking) * all + starting * entering).min(all)
    }

    /// Returns the seconds that it takes to read `read` bytes and write `written` bytes, under any cap on their rate.
    pub fn io_seconds(&self, machine: &Machine, read: f64, written: f64) -> f64 {
        let capped = self.io_limit.map_or(0.0, |limit| (read + written) / limit as f64);
        capped.max(machine.disk_seconds(if self.is_cached { 0.0 } else { read }, written))
    }

    fn traffic(&self, k: u64, halo_rows: u64, passes: u64) -> Traffic {
        let frame = self.frame(k);
        let bytes = |bits: f64| bits / 8.0 * frame.cells() as f64;
        Traffic {
            passes,
            input: bytes(self.bits.input),
            scratch: if self.resident_bytes(k) > 0 { 0.0 } else { bytes(self.bits.scratch) },
            output: bytes(self.bits.output),
            reread: if self.ranks == 1 {
                1.0 + 2.0 * halo_rows as f64 / frame.height.max(1) as f64
            } else {
                1.0
            },
        }
    }
}

/// The boards that one rank reads and writes, in bytes.
struct Traffic {
    passes: u64,
    input: f64,
    scratch: f64,
    output: f64,
    /// The rows that are read for each that is stored. On a torus a pass reads those at each end twice.
    reread: f64,
}

impl Traffic {
    /// Adds up, over the passes, a function of the bytes that each reads and writes.
    fn sum(&self, cost: impl Fn(f64, f64) -> f64) -> f64 {
        let pass = |from: f64, to: f64| cost(from * self.reread, to);
        if self.passes == 1 {
            return pass(self.input, self.output);
        }
        let between = (self.passes - 2) as f64 * pass(self.scratch, self.scratch);
        pass(self.input, self.scratch) + between + pass(self.scratch, self.output)
    }

    fn bytes(&self) -> f64 {
        self.sum(|read, written| read + written)
    }

    fn files_written(&self) -> f64 {
        self.sum(|_, written| if written > 0.0 { 1.0 } else { 0.0 })
    }

    /// Returns the most that is on the disk at once, beside the input.
    fn disk(&self, keeps_board_before_last: bool) -> f64 {
        let before_last = if keeps_board_before_last { self.scratch } else { 0.0 };
        match self.passes {
            1 => self.output,
            2 => self.scratch + self.output,
            _ => self.scratch + self.scratch.max(self.output) + before_last,
        }
    }
}
