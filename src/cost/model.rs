//! The cost model, which predicts a run's time and so chooses k. `notes/choosing-k.md` explains it.

use crate::board::BoardInfo;
use crate::error::Result;
use crate::format::Container;
use crate::geometry::{Edges, Size};
use crate::kernel::{CompiledRule, Kernel};
use crate::pass::{Layout, Resources};
use crate::rule::Rule;
use crate::run::Run;

/// The largest board that stays in memory between passes. It can be saved within a second or two.
const MOST_RESIDENT: u64 = 128 << 20;

/// The deepest pass whose work is lost if the run is stopped or proves stable inside it. A deeper one
/// would gain less than one part in a hundred.
const DEEPEST_AT_RISK: u64 = 1024;

/// The time that a pass takes to start and stop.
const PASS_SECONDS: f64 = 60e-6;

/// The processor's time that the system takes to move a byte to or from a file, and to free it afterwards.
const SYSTEM_SECONDS: f64 = 3e-10;

/// The share of the shorter of I/O and compute that the longer does not hide.
const UNHIDDEN: f64 = 0.1;

/// The rates that predictions rest on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Machine {
    /// Cell updates a second, on one thread, deep inside a pass.
    pub updates_per_second: f64,
    /// Cells a second that one thread takes into and out of a pass: decoding, transposing and encoding.
    pub cells_per_second: f64,
    /// Bytes a second from the disk.
    pub read_rate: f64,
    /// Bytes a second to the disk, synced.
    pub write_rate: f64,
}

impl Machine {
    /// Typical rates, for choosing k without stopping to measure. The choice is not sensitive to them.
    pub(crate) fn typical(kernel: Kernel, rule: &Rule) -> Self {
        let life = kernel.typical_rate();
        Self {
            updates_per_second: life / CompiledRule::cost(rule),
            cells_per_second: (life / 12.0).max(5e9),
            read_rate: 1e9,
            write_rate: 5e8,
        }
    }
}

/// What a run would take with one k.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The generations in each pass.
    pub k: u64,
    /// The number of passes.
    pub passes: u64,
    /// Bytes of memory, on each rank.
    pub memory: u64,
    /// The most bytes on disk at once, beside the input.
    pub disk: f64,
    /// Bytes read and written, in all.
    pub io_bytes: f64,
    /// Bytes that each rank sends to its neighbours, in all.
    pub halo_bytes: f64,
    /// The cells stepped for each that is wanted.
    pub redundancy: f64,
    /// The time that computing would take alone.
    pub compute_seconds: f64,
    /// The time that reading and writing would take alone.
    pub io_seconds: f64,
    /// The time that sending halos would take.
    pub network_seconds: f64,
    /// The time that the run would take.
    pub seconds: f64,
}

/// A run, as far as its cost goes.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub size: Size,
    pub edges: Edges,
    pub generations: u64,
    pub resources: Resources,
    /// The bits that a cell takes in the input, between passes and in the output; 0 where no file is used.
    pub bits: [f64; 3],
    /// Whether the board may stay in memory between passes.
    pub may_reside: bool,
    pub is_watched: bool,
    /// The rows that the sink takes at once.
    pub block_rows: u64,
    pub io_limit: Option<u64>,
    pub ranks: u64,
    /// Bytes a second between two ranks.
    pub network: f64,
}

impl Workload {
    /// For an input and an output of one bit a cell.
    pub fn new(run: &Run, info: &BoardInfo, generations: u64) -> Self {
        let size = info.size;
        let codec = &run.scratch_codec;
        let scratch_bits = codec.row_bytes(64).map_or(1.0, |bytes| bytes as f64 / 8.0);
        Self {
            size,
            edges: info.edges,
            generations,
            resources: run.resources(),
            bits: [1.0, scratch_bits, 1.0],
            may_reside: run.k.is_none() && !run.in_place,
            is_watched: run.longest_period.is_some(),
            block_rows: Container::usual_block_rows(size, &crate::codec::Bits),
            io_limit: run.io_limit,
            ranks: 1,
            network: 1e9,
        }
    }

    /// The rows and columns that one rank's pass covers.
    fn frame(&self, k: u64) -> Size {
        let margin = if self.edges == Edges::Grow { k.saturating_mul(2) } else { 0 };
        Size::new(
            self.size.width.saturating_add(margin),
            self.size.height.div_ceil(self.ranks).saturating_add(margin),
        )
    }

    /// The memory that holds the board before and after a pass, or 0 if it goes to disk.
    pub fn resident_bytes(&self, k: u64) -> u64 {
        let bytes = self.frame(k).packed_bytes();
        if self.may_reside && bytes <= MOST_RESIDENT.min(self.resources.memory / 4) { 2 * bytes } else { 0 }
    }

    /// The memory that is not the pass's own: a resident board, or the halos that ranks send and receive.
    pub fn held_bytes(&self, k: u64) -> u64 {
        let halos =
            if self.ranks > 1 { self.size.row_bytes().saturating_mul(k).saturating_mul(4) } else { 0 };
        self.resident_bytes(k).saturating_add(halos)
    }

    pub fn pass_resources(&self, k: u64) -> Resources {
        Resources { memory: self.resources.memory.saturating_sub(self.held_bytes(k)), ..self.resources }
    }

    pub fn layout(&self, k: u64) -> Result<Layout> {
        Layout::new(self.frame(k), self.edges.wraps_x(), k, self.block_rows, self.pass_resources(k))
    }

    /// Leaves the memory at 0, since it takes far longer to work out than the rest.
    pub fn estimate(&self, machine: &Machine, k: u64) -> Estimate {
        let passes = self.generations.div_ceil(k.max(1)).max(1);
        let frame = self.frame(k);
        let width = frame.width as f64;
        let height = frame.height as f64;
        let depth = k.min(self.generations) as f64;
        // Where rows come from beyond the band, each stage works on two fewer of them than the last.
        let halo_rows = if self.edges.wraps_y() || self.ranks > 1 { depth } else { 0.0 };
        let per_generation = width * (height + halo_rows) / machine.updates_per_second;
        let per_pass = width * (height + halo_rows) / machine.cells_per_second;
        let threads = self.resources.threads as f64;
        let stepping = (per_generation * self.generations as f64 + per_pass * passes as f64) / threads;

        let [input, scratch, output] = self.bits.map(|bits| bits / 8.0 * width * height);
        let scratch = if self.resident_bytes(k) > 0 { 0.0 } else { scratch };
        let reread = if self.ranks == 1 { 1.0 + 2.0 * halo_rows / height } else { 1.0 };
        let io = |read: f64, written: f64| {
            let capped = self.io_limit.map_or(0.0, |limit| (read * reread + written) / limit as f64);
            capped.max(read * reread / machine.read_rate + written / machine.write_rate)
        };
        let between = passes.saturating_sub(2) as f64;
        let kinds = if passes == 1 {
            vec![(1.0, io(input, output))]
        } else {
            vec![(1.0, io(input, scratch)), (between, io(scratch, scratch)), (1.0, io(scratch, output))]
        };
        let staged = (passes - 1) as f64;
        let moved = (input + scratch * staged) * reread + scratch * staged + output;
        let compute_seconds = stepping + moved * SYSTEM_SECONDS / threads + PASS_SECONDS * passes as f64;
        let compute = compute_seconds / passes as f64;
        let halo_bytes = if self.ranks > 1 { width / 4.0 * self.generations as f64 } else { 0.0 };
        let network_seconds = halo_bytes / self.network;
        Estimate {
            k,
            passes,
            memory: 0,
            disk: (scratch * staged.min(2.0)).max(scratch * staged.min(1.0) + output) * self.ranks as f64,
            io_bytes: moved * self.ranks as f64,
            halo_bytes,
            redundancy: width * (height + halo_rows) * self.ranks as f64 / self.size.cells().max(1) as f64,
            compute_seconds,
            io_seconds: kinds.iter().map(|(count, io)| count * io).sum(),
            network_seconds,
            seconds: network_seconds
                + kinds
                    .iter()
                    .map(|(count, io)| count * (io.max(compute) + UNHIDDEN * io.min(compute)))
                    .sum::<f64>(),
        }
    }

    /// The fastest k that fits the memory, and that divides the generations into passes of even length.
    pub fn best_k(&self, machine: &Machine) -> Result<u64> {
        let is_at_risk = self.resident_bytes(1) > 0 || self.is_watched || self.ranks > 1;
        let deepest = self.generations.clamp(1, if is_at_risk { DEEPEST_AT_RISK } else { u64::MAX });
        let best = self.best_up_to(machine, deepest);
        if self.layout(best).is_ok() {
            return Ok(best);
        }
        self.layout(1)?;
        let mut fits = 1;
        let mut too_deep = best;
        while fits + 1 < too_deep {
            let middle = fits.midpoint(too_deep);
            *if self.layout(middle).is_ok() { &mut fits } else { &mut too_deep } = middle;
        }
        Ok(self.best_up_to(machine, fits))
    }

    fn best_up_to(&self, machine: &Machine, deepest: u64) -> u64 {
        let depths = std::iter::successors(Some(deepest), |k| (*k > 1).then(|| k - k.div_ceil(4)));
        let even = depths.map(|k| even_k(self.generations, k));
        even.map(|k| self.estimate(machine, k))
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .map_or(1, |best| best.k)
    }
}

/// The least k that takes no more passes than `deepest` does.
pub(crate) fn even_k(generations: u64, deepest: u64) -> u64 {
    generations.div_ceil(generations.div_ceil(deepest).max(1)).max(1)
}
