//! Adding up the passes of a run, as its board settles or spreads.

use super::sample::Stretch;
use crate::base::{Edges, Size};
use crate::run::cost::{BitsPerCell, Estimate, KChooser, Machine, Workload};
use crate::step::pass::DEEPEST_SWEPT;

/// The factor by which stepping is slower in a pass that has given up speed to fit the memory.
const CRAMPED: f64 = 1.3;

/// The most cells by which a bounding box on the infinite plane is taken to widen. No disk could hold more.
const MOST_SPREAD: u64 = 1 << 28;

/// All that is needed to predict a run with any k.
#[derive(Clone)]
pub(super) struct Forecast {
    pub machine: Machine,
    /// The whole run, if it were to choose its own k.
    pub work: Workload,
    /// The stretches of the run, of which there is at least one. The last goes on to the end of the run.
    pub stretches: Vec<Stretch>,
    /// The time that one thread takes to make or read a cell of the input.
    pub reading_seconds: f64,
    /// Whether the output is in the scratch codec, and so shrinks as much.
    pub is_output_like_scratch: bool,
    /// Whether a run that skips may take much less time.
    pub may_skip_more: bool,
    /// Whether the run may do less work than predicted with any k, as when it can stop early.
    pub may_do_less: bool,
}

impl Forecast {
    /// Estimates the run with a number for k, so that every pass goes to storage.
    pub fn with_k(&self, k: u64) -> Estimate {
        self.add_up(Some(k)).expect("a number for k is never refused")
    }

    /// Estimates the run that chooses each k as the driver does, or returns `None` if no k fits the memory.
    pub fn auto(&self) -> Option<Estimate> {
        self.add_up(None)
    }

    fn add_up(&self, given_k: Option<u64>) -> Option<Estimate> {
        let work = &Workload { may_reside: self.work.may_reside && given_k.is_none(), ..self.work };
        let mut chooser = KChooser::default();
        let generations = work.generations;
        let mut parts = Vec::new();
        let mut activity = Some(self.stretch_at(0).activity);
        let mut done = 0;
        while done < generations || parts.is_empty() {
            let left = generations - done;
            let mut rest = Workload { generations: left, activity, ..*work };
            rest.board.size = self.size_at(done);
            let small_k = rest.is_small().then(|| rest.deepest_small_k(rest.is_watched || rest.is_counted));
            let k = given_k.or(small_k).or_else(|| chooser.choose(&rest).ok())?.clamp(1, left.max(1));
            // The first pass and the last are each a part, since they read and write other files than the rest.
            let alike = if done == 0 { 1 } else { (self.next_change(done).min(generations - 1) - done) / k };
            let part = self.part(rest, done, k, (k * alike.max(1)).min(left));
            parts.push((part, k));
            activity = part.activity;
            done += part.generations;
        }
        let estimates = parts.iter().map(|(part, k)| self.estimate(part, *k));
        let total = estimates.reduce(Estimate::then)?;
        let mut whole = Workload { bits: self.largest_bits(), ..*work };
        whole.board.size = self.size_at(generations.saturating_sub(total.k));
        // Fresh memory costs about as much as the page cache does.
        let fresh_bytes = if total.passes > 1 { work.resident_bytes(total.k) } else { 0 };
        let fresh_seconds = fresh_bytes as f64 * self.machine.byte_seconds;
        Some(Estimate {
            is_auto: given_k.is_none(),
            disk: whole.estimate(&self.machine, generations.div_ceil(total.passes).max(1)).disk,
            seconds: total.seconds + fresh_seconds + self.machine.run_seconds,
            is_upper_bound: self.may_do_less
                || work.is_small()
                || self.may_skip_more && total.k > DEEPEST_SWEPT,
            ..total
        })
    }

    /// Returns the work of the first `generations` of `rest`, which is what is left of the run after `start`
    /// generations.
    fn part(&self, rest: Workload, start: u64, k: u64, generations: u64) -> Workload {
        let stretch = self.stretch_at(start + generations / 2);
        let stored = if rest.resident_bytes(k) > 0 { 0.0 } else { stretch.bits };
        let mut part =
            Workload { generations, activity: Some(self.mean_activity(start, generations)), ..rest };
        part.bits = BitsPerCell { input: stored, scratch: stretch.bits, output: stored };
        let mut compressed = if stored > 0.0 { generations.div_ceil(k) } else { 0 };
        if generations == rest.generations {
            part.bits.output = self.largest_bits().output;
            compressed = self.is_output_like_scratch.into();
        }
        part.coding_seconds = stretch.coding_seconds * compressed as f64;
        if start == 0 {
            part.bits.input = self.work.bits.input;
            // Moving the input's bytes is counted already.
            part.coding_seconds +=
                (self.reading_seconds - part.bits.input / 8.0 * self.machine.byte_seconds).max(0.0);
        }
        part
    }

    /// Estimates one part of a run.
    fn estimate(&self, part: &Workload, k: u64) -> Estimate {
        let mut part = *part;
        let mut machine = self.machine;
        let (memory, fits_memory) = part.memory(k);
        if fits_memory && !part.is_small() && !part.has_room(k) {
            part.activity = None;
            machine.updates_per_second /= CRAMPED;
        }
        Estimate { memory, fits_memory, ..part.estimate(&machine, k) }
    }

    fn stretch_at(&self, generation: u64) -> Stretch {
        let place = self.stretches.partition_point(|stretch| stretch.end <= generation);
        self.stretches[place.min(self.stretches.len() - 1)]
    }

    /// Returns the generation up to which passes are taken to be alike.
    fn next_change(&self, generation: u64) -> u64 {
        let end = self.stretch_at(generation).end;
        match self.work.board.edges {
            Edges::Grow if generation < 2 * MOST_SPREAD => generation + self.size_at(generation).width / 4,
            _ if end > generation => end,
            _ => u64::MAX,
        }
    }

    fn mean_activity(&self, start: u64, generations: u64) -> f64 {
        let end = start + generations.max(1);
        let mut sum = 0.0;
        let mut at = start;
        while at < end {
            let stretch = self.stretch_at(at);
            let until = if stretch.end > at { stretch.end.min(end) } else { end };
            sum += stretch.activity * (until - at) as f64;
            at = until;
        }
        sum / (end - start) as f64
    }

    /// Returns the board's size at a generation. On the infinite plane, gliders move each side of the box by
    /// a quarter of a cell in each generation.
    fn size_at(&self, generation: u64) -> Size {
        let Size { width, height } = self.work.board.size;
        let spread = if self.work.board.edges == Edges::Grow { (generation / 2).min(MOST_SPREAD) } else { 0 };
        Size::new(width.saturating_add(spread), height.saturating_add(spread))
    }

    fn largest_bits(&self) -> BitsPerCell {
        let scratch = self.stretches.iter().map(|stretch| stretch.bits).fold(0.0, f64::max);
        let last = self.stretch_at(self.work.generations).bits;
        let output = if self.is_output_like_scratch { last } else { self.work.bits.output };
        BitsPerCell { scratch, output, ..self.work.bits }
    }
}
