//! Adding up the passes of a run, as its board settles, spreads or narrows to a region.

use super::sample::{Coding, Stretch};
use super::skipping::SkippingCosts;
use crate::base::{Edges, Size};
use crate::run::cost::{BitsPerCell, Estimate, KChooser, Machine, Skipping, Workload};
use crate::run::engine::Goal;
use crate::run::recovery::journal_rows;
use crate::step::kernel::STEP;
use crate::step::pass::DEEPEST_SWEPT;
use crate::store::board::{BoardInfo, light_cone};

/// The factor by which stepping is slower in a pass that has given up speed to fit the memory.
const CRAMPED: f64 = 1.3;

/// The activity above which a pass sweeps most of the board, so that a generation takes as long as a sweep.
const MOSTLY_SWEPT: f64 = 0.8;

/// The most cells by which a bounding box on the infinite plane is taken to widen. No disk could hold more.
const MOST_SPREAD: u64 = 1 << 28;

/// The time that a process's first pass loses to loading its code and starting its threads, which a probe that repeats
/// itself does not see.
const COLD_SECONDS: f64 = 1e-3;

/// All that is needed to predict a run with any k.
#[derive(Clone)]
pub(super) struct Forecast {
    pub machine: Machine,
    pub skipping: SkippingCosts,
    /// The whole run, if it were to choose its own k.
    pub work: Workload,
    pub goal: Goal,
    /// The stretches of the run, of which there is at least one. The last goes on to the end of the run.
    pub stretches: Vec<Stretch>,
    /// What a cell of the last board takes in the output.
    pub output: Coding,
    /// The time that one thread takes to make or read a cell of the input.
    pub reading_seconds: f64,
    /// Whether the passes overwrite the input, by way of a journal.
    pub is_overwritten: bool,
    /// Whether the last board is stored like the others, and then read for the output.
    pub stores_last: bool,
    /// Whether the last board is read for a census too.
    pub has_census: bool,
    /// Whether a run that skips may take much less time.
    pub may_skip_more: bool,
    /// Whether a run that chooses its own k may find that the board has settled, and sleep through most of its generations.
    pub may_sleep: bool,
    /// Whether the run may do less work than predicted with any k, as when it can stop early.
    pub may_do_less: bool,
    /// Notes on the input, and on how it was sampled.
    pub notes: Vec<String>,
}

/// Passes that are taken to be alike.
struct Part {
    /// The work of the passes from one stop to the next.
    work: Workload,
    /// The generations of the run that come before them.
    start: u64,
    k: u64,
    /// The number of times that the work is done, once for each snapshot.
    repeats: u64,
}

impl Forecast {
    /// Estimates the run with a number for k, so that every pass goes to storage.
    pub fn with_k(&self, k: u64) -> Estimate {
        Estimate { k, ..self.add_up(Some(k)).expect("a number for k is never refused") }
    }

    /// Estimates the run that chooses each k as the driver does, or returns `None` if no k fits the memory.
    pub fn auto(&self) -> Option<Estimate> {
        self.add_up(None)
    }

    fn add_up(&self, given_k: Option<u64>) -> Option<Estimate> {
        let work = &Workload { may_reside: self.work.may_reside && given_k.is_none(), ..self.work };
        let parts = self.parts(work, given_k)?;
        let passes = parts.iter().map(|part| self.estimate(part)).reduce(Estimate::then)?;
        let total = self.copies(work).into_iter().fold(passes, Estimate::then);
        // Fresh memory costs about as much as the page cache does.
        let window_bytes =
            work.board.size.row_bytes().saturating_mul(total.k.saturating_mul(2)).min(total.memory);
        let resident_bytes = if total.passes > 1 { work.resident_bytes(total.k) } else { 0 };
        let fresh_seconds = (window_bytes as f64 + resident_bytes as f64) * self.machine.byte_seconds;
        Some(Estimate {
            is_auto: given_k.is_none(),
            disk: self.disk(work, &total),
            seconds: total.seconds + fresh_seconds + COLD_SECONDS + self.machine.run_seconds,
            is_upper_bound: self.may_do_less
                || work.is_small()
                || self.may_sleep && given_k.is_none()
                || self.may_skip_more && total.k > DEEPEST_SWEPT,
            ..total
        })
    }

    /// Cuts the run into parts, or returns `None` if it chooses its own k and none fits the memory.
    fn parts(&self, work: &Workload, given_k: Option<u64>) -> Option<Vec<Part>> {
        let mut chooser = KChooser::default();
        let generations = work.generations;
        let mut parts: Vec<Part> = Vec::new();
        let mut done = 0;
        while done < generations || parts.is_empty() {
            let until_stop = (generations - done).min(self.goal.until_snapshot(work.board.generation + done));
            let rest = Workload {
                board: self.board_at(done),
                generations: until_stop,
                activity: Some(self.stretch_at(done).activity),
                bits: BitsPerCell { input: if done == 0 { work.bits.input } else { 1.0 }, ..work.bits },
                ..*work
            };
            let small_k = rest.is_small().then(|| rest.deepest_small_k(rest.is_watched || rest.is_counted));
            let k = given_k.or(small_k).or_else(|| chooser.choose(&rest).ok())?.clamp(1, until_stop.max(1));
            // The first pass and the last are each a part, since they read and write other files than the rest.
            let alike = if done == 0 { 0 } else { self.next_change(done).min(generations - 1) - done };
            let (length, repeats) = if Some(until_stop) == self.goal.snapshot_every && alike >= until_stop {
                (until_stop, alike / until_stop)
            } else {
                ((alike / k * k).max(k).min(until_stop), 1)
            };
            let is_told = parts.last().is_some_and(|last| last.work.hands_on_what_moves(last.k));
            let work = Workload { is_told, ..self.part(rest, done, k, length) };
            parts.push(Part { work, start: done, k, repeats });
            done += length * repeats;
        }
        Some(parts)
    }

    /// Returns the work of the first `generations` of `rest`, which starts after `start` generations of the run.
    fn part(&self, rest: Workload, start: u64, k: u64, generations: u64) -> Workload {
        let stretch = self.stretch_at(start + generations / 2);
        let stored = if rest.resident_bytes(k) > 0 { Coding::NONE } else { stretch.scratch };
        let is_delivered = start + generations == self.work.generations && !self.stores_last;
        let made = if is_delivered { self.output_of(rest.board.size) } else { stored };
        let mut part = Workload {
            generations,
            activity: Some(self.mean_over(start, generations, k, |activity| activity)),
            bits: BitsPerCell { input: stored.bits, scratch: stretch.scratch.bits, output: made.bits },
            coding_seconds: stored.seconds * (generations.div_ceil(k).max(1) - 1) as f64 + made.seconds,
            ..rest
        };
        if start == 0 {
            // A file is read in whole rows, however narrow a region is.
            let widening = self.work.board.size.width as f64 / rest.board.size.width.max(1) as f64;
            part.bits.input = self.work.bits.input * widening.max(1.0);
            // Moving the input's bytes is counted already.
            part.coding_seconds +=
                (self.reading_seconds - self.work.bits.input / 8.0 * self.machine.byte_seconds).max(0.0);
        }
        if self.is_overwritten {
            // Each row is written to the journal and to the board, and each old row is read again to check it.
            let bits = 2.0 * self.work.bits.input;
            part.bits = BitsPerCell { input: bits, scratch: bits, output: bits };
        }
        part
    }

    fn estimate(&self, part: &Part) -> Estimate {
        let Part { mut work, start, k, repeats } = *part;
        let activity = work.share_of_sweep();
        let real_share = |activity: f64| {
            if activity < MOSTLY_SWEPT { activity * self.skipping.at(activity).markup } else { 1.0 }
        };
        let costs = self.skipping.at(activity);
        let skipping = Skipping {
            markup: self.mean_over(start, work.generations, k, real_share) / activity,
            told_sweeps: if k.is_multiple_of(STEP as u64) { costs.told_sweeps } else { costs.finding_sweeps },
            ..costs
        };
        let mut machine = Machine { skipping, ..self.machine };
        let (memory, fits_memory) = work.memory(k);
        if fits_memory && !work.is_small() && !work.has_room(k) {
            work.activity = None;
            machine.skipping = Skipping::TYPICAL;
            machine.updates_per_second /= CRAMPED;
        }
        Estimate { memory, fits_memory, ..work.estimate(&machine, k) }.repeated(repeats)
    }

    /// Estimates the readings of a stored board that advance nothing: for the snapshots, the census and the output.
    fn copies(&self, work: &Workload) -> [Estimate; 2] {
        let snapshots = self.goal.snapshot_count(work.board.generation);
        let board = self.board_at(work.generations);
        let work = Workload { board, generations: 0, ..*work };
        let stored = if work.resident_bytes(1) > 0 { 0.0 } else { self.stretch_at(u64::MAX).scratch.bits };
        let copy = |to: Coding, times: u64| {
            let bits = BitsPerCell { input: stored, scratch: 0.0, output: to.bits };
            let estimate = Workload { bits, coding_seconds: to.seconds, ..work }.estimate(&self.machine, 1);
            Estimate { passes: 0, ..estimate.repeated(times) }
        };
        let output = self.output_of(board.size);
        [copy(output, snapshots + u64::from(self.stores_last)), copy(Coding::NONE, self.has_census.into())]
    }

    /// Returns the most bytes that are on the disk at once, beside the input.
    fn disk(&self, work: &Workload, total: &Estimate) -> f64 {
        let generations = work.generations;
        let last = self.board_at(generations.saturating_sub(total.k));
        let board = if last.size.cells() > work.board.size.cells() { last } else { self.board_at(0) };
        let output = self.output_of(board.size).bits;
        let snapshot_bytes = output / 8.0 * board.size.cells() as f64;
        let snapshots = self.goal.snapshot_count(work.board.generation) as f64 * snapshot_bytes;
        if self.is_overwritten {
            let row_bytes = work.bits.input / 8.0 * board.size.width as f64;
            return snapshots + journal_rows(&board, row_bytes as u64, total.k) as f64 * row_bytes;
        }
        let scratch = self.stretches.iter().map(|stretch| stretch.scratch.bits).fold(0.0, f64::max);
        // A last board that is stored is read as one more pass would read it.
        let passes = total.passes.saturating_add(self.stores_last.into());
        let k = generations.div_ceil(total.passes).max(1);
        let whole = Workload {
            board,
            generations: k.saturating_mul(passes),
            bits: BitsPerCell { scratch, output, ..work.bits },
            ..*work
        };
        snapshots + whole.estimate(&self.machine, k).disk
    }

    /// Returns what the output takes, for each cell of a board of `size` from which it is made.
    fn output_of(&self, size: Size) -> Coding {
        let Coding { bits, seconds } = self.output;
        let share =
            self.goal.region.map_or(1.0, |region| region.size.cells() as f64 / size.cells().max(1) as f64);
        Coding { bits: bits * share, seconds: seconds * share }
    }

    fn stretch_at(&self, generation: u64) -> &Stretch {
        let place = self.stretches.partition_point(|stretch| stretch.end <= generation);
        &self.stretches[place.min(self.stretches.len() - 1)]
    }

    /// Returns the generation up to which passes are taken to be alike.
    fn next_change(&self, generation: u64) -> u64 {
        let end = self.stretch_at(generation).end;
        let settling = if end > generation { end } else { u64::MAX };
        match self.work.board.edges {
            Edges::Grow if generation < 2 * MOST_SPREAD => {
                generation + self.board_at(generation).size.width / 4
            }
            Edges::Grow => settling,
            _ if self.goal.region.is_some() => {
                settling.min(generation + (self.work.generations - generation) / 8)
            }
            _ => settling,
        }
    }

    /// Returns the mean of a function of the activity, over `generations` in passes of `k`. Where the rows wrap, the
    /// early generations of a pass count for more, since they have more halo rows.
    fn mean_over(&self, start: u64, generations: u64, k: u64, of_activity: impl Fn(f64) -> f64) -> f64 {
        let end = start.saturating_add(generations.max(1));
        let board = &self.work.board;
        let halo_rows = if board.edges.wraps_y() && generations <= k { 2.0 } else { 0.0 };
        let mut sum = 0.0;
        let mut weights = 0.0;
        let mut at = start;
        while at < end {
            let stretch = self.stretch_at(at);
            let until = if stretch.end > at { stretch.end.min(end) } else { end };
            let rows = board.size.height.max(1) as f64 + halo_rows * (end - at.midpoint(until)) as f64;
            let weight = rows * (until - at) as f64;
            sum += weight * of_activity(stretch.activity);
            weights += weight;
            at = until;
        }
        if weights > 0.0 { sum / weights } else { 1.0 }
    }

    /// Returns the part of the board that matters after `done` generations. On the infinite plane, gliders move each side
    /// of the box by a quarter of a cell in each generation.
    fn board_at(&self, done: u64) -> BoardInfo {
        let board = self.work.board;
        if board.edges != Edges::Grow {
            let cone = light_cone(board, self.goal.region, self.work.generations - done);
            // A region beyond the edges depends on nothing, but a pass cannot be laid out for no cells.
            return if cone.size.is_empty() { BoardInfo { size: Size::new(1, 1), ..cone } } else { cone };
        }
        let spread = (done / 2).min(MOST_SPREAD);
        let size =
            Size::new(board.size.width.saturating_add(spread), board.size.height.saturating_add(spread));
        BoardInfo { size, ..board }
    }
}
