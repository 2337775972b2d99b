//! Measuring what a pass that skips really costs.
//!
//! A board's activity puts a fixed price on each patch. The real one differs by a factor of two and more, with the
//! processor, the kernel and the rule, and with the width, since a wide window outgrows the cache. So a sample of the
//! board is repeated to that width and timed: once when it is calmest, and once when it is half settled.

use super::probe::{LEAST_TIME, Probe, medians};
use super::sample::Stretch;
use crate::base::{Result, Size};
use crate::run::cost::{BitsPerCell, Machine, Skipping, Workload};
use crate::step::pass::{Effort, FINDING_SWEEPS, Measures, PassSpec, Workspace, run_pass};
use crate::step::rows::{MemoryBoard, MemorySink};
use crate::store::board::{Board, BoardInfo};
use crate::store::format::Input;
use std::sync::Arc;
use std::time::Instant;

/// The depths of the passes that are timed. Their difference shows the cost of a generation.
const SHORT: u64 = 128;
const LONG: u64 = 384;

/// The activity at which a soup spends most of the time that it takes to settle.
const HALF_SETTLED: f64 = 0.3;

/// The factor by which a second activity must exceed the calmest to be worth timing.
const DISTINCT: f64 = 2.5;

/// The measured costs of skipping.
#[derive(Clone, Copy)]
pub(super) struct SkippingCosts {
    /// The costs at the lowest activity that was timed, and that activity.
    calm: (Skipping, f64),
    /// The markup at a higher activity, and that activity. They are those of `calm` if no other was timed.
    lively: (f64, f64),
}

impl SkippingCosts {
    pub const TYPICAL: Self = Self { calm: (Skipping::TYPICAL, 1.0), lively: (1.0, 1.0) };

    /// Returns the costs at an activity.
    pub fn at(&self, activity: f64) -> Skipping {
        let Self { calm: (calm, low), lively: (markup, high) } = *self;
        let share =
            if high > low { ((activity / low).ln() / (high / low).ln()).clamp(0.0, 1.0) } else { 0.0 };
        Skipping { markup: calm.markup + share * (markup - calm.markup), ..calm }
    }
}

impl Probe<'_> {
    /// Times passes over the samples of those `stretches` in which much is skipped.
    pub fn time_skipping(&self, machine: &Machine, stretches: &[Stretch]) -> Result<SkippingCosts> {
        let samples = stretches.iter().filter_map(|stretch| stretch.sample.as_ref());
        let skipped = samples.filter(|sample| activity(sample) < 2.0 * HALF_SETTLED);
        let least_by = |key: &dyn Fn(f64) -> f64| {
            skipped.clone().min_by(|a, b| key(activity(a)).total_cmp(&key(activity(b))))
        };
        let Some(calmest) = least_by(&|activity| activity) else { return Ok(SkippingCosts::TYPICAL) };
        let calm @ (costs, low) = self.time_calm(machine, &self.widened(calmest, machine)?)?;
        let lively = match least_by(&|activity| (activity / HALF_SETTLED).ln().abs()) {
            Some(lively) if activity(lively) > DISTINCT * low => {
                self.time_lively(machine, &self.widened(lively, machine)?, costs)?
            }
            _ => (costs.markup, low),
        };
        Ok(SkippingCosts { calm, lively })
    }

    /// Finds all the costs from three passes: a long one, a short one, and a short one that is told what moves. It
    /// returns their activity too.
    fn time_calm(&self, machine: &Machine, board: &Board) -> Result<(Skipping, f64)> {
        let workspace = &mut Workspace::default();
        let [long, long_activity, short, short_activity, told] = medians(LEAST_TIME, || {
            let (long, _) = self.time_pass(board, LONG, workspace)?;
            let (short, next) = self.time_pass(board, SHORT, workspace)?;
            let (told, _) = self.time_pass(&next, SHORT, workspace)?;
            Ok([long.seconds, long.activity, short.seconds, short.activity, told.seconds])
        })?;
        let short_terms = self.terms(machine, board.info, SHORT, short_activity);
        let long_terms = self.terms(machine, board.info, LONG, long_activity);
        let [short_rest, long_rest] = [short - short_terms.fixed, long - long_terms.fixed];
        let markup = (long_rest * short_terms.finding - short_rest * long_terms.finding)
            / (long_terms.stepping * short_terms.finding - short_terms.stepping * long_terms.finding);
        let markup = plausible_markup(markup);
        let sweeps = |seconds: f64| {
            ((seconds - short_terms.fixed - markup * short_terms.stepping) / short_terms.finding).max(0.0)
        };
        let finding_sweeps = sweeps(short);
        Ok((
            Skipping { markup, finding_sweeps, told_sweeps: sweeps(told).min(finding_sweeps) },
            long_activity,
        ))
    }

    /// Finds the markup alone, and the activity at which it holds.
    fn time_lively(&self, machine: &Machine, board: &Board, calm: Skipping) -> Result<(f64, f64)> {
        let workspace = &mut Workspace::default();
        let [seconds, activity] = medians(LEAST_TIME, || {
            self.time_pass(board, LONG, workspace).map(|(pass, _)| [pass.seconds, pass.activity])
        })?;
        let terms = self.terms(machine, board.info, LONG, activity);
        let markup = (seconds - terms.fixed - calm.finding_sweeps * terms.finding) / terms.stepping;
        Ok((plausible_markup(markup), activity))
    }

    /// Repeats a sample until it is as wide as the board, as far as the memory allows, and takes a while to step.
    fn widened(&self, sample: &Board, machine: &Machine) -> Result<Board> {
        let tile = sample.info.size;
        let whole = self.work.board.size;
        let across = (whole.width.min(self.most_cells() / tile.height) / tile.width).max(1);
        let rows = (self.cells_to_time(machine) / (across * tile.width)).min(whole.height);
        let size = Size::new(across * tile.width, (rows / tile.height).max(1) * tile.height);
        let cells = self.cells_of(Input::cells(self.cells_in(sample)?).size(size).tile())?;
        Ok(Board {
            activity: sample.activity,
            ..Board::dense(BoardInfo { size, ..sample.info }, Arc::new(cells))
        })
    }

    /// Times a pass from memory to memory, and returns the board that it makes.
    fn time_pass(&self, board: &Board, k: u64, workspace: &mut Workspace) -> Result<(TimedPass, Board)> {
        let context = &self.settings.context();
        let info = board.info;
        // Counting every generation costs about as much as watching every cell does.
        let is_counted = |step: u64| self.work.is_watched || step.is_multiple_of(self.goal.count_every);
        let is_measured = self.work.is_watched || self.goal.is_counted;
        let measures = Measures {
            populations: if is_measured { (0..=k).map(is_counted).collect() } else { Vec::new() },
            changes: self.goal.counts_changes,
            ..Measures::default()
        };
        let moving = board.moving_in(info);
        let spec = PassSpec { activity: board.activity, measures, moving, ..info.pass(k, context.resources) };
        let start = Instant::now();
        let sink = MemorySink(Arc::new(MemoryBoard::new(info.size)));
        let source = board.view(info.region(), context)?;
        let mut effort = Effort::default();
        let moving = run_pass(&spec, &*source, Some(&sink), workspace, context.meter(), &mut |batch| {
            effort.add(batch.tally.effort);
            Ok(())
        })?;
        let seconds = start.elapsed().as_secs_f64();

        // The activity at one moment would be a rough guide to the work, since so few patches move in a sample.
        let halo = if info.edges.wraps_y() { k as f64 / info.size.height as f64 } else { 0.0 };
        let sweeps = FINDING_SWEEPS * (1.0 + 2.0 * halo);
        let activity = effort.mean_activity(k as f64 * (1.0 + halo), sweeps, context.resources.kernel);
        let next = Board { activity: board.activity, ..Board::dense(info.after(k), sink.0) };
        Ok((TimedPass { seconds, activity }, next.knowing(moving)))
    }

    /// Splits the model's time for one pass into the terms that the costs multiply.
    fn terms(&self, machine: &Machine, board: BoardInfo, k: u64, activity: f64) -> Terms {
        let work = Workload {
            board,
            generations: k,
            activity: Some(activity),
            resources: self.settings.resources,
            bits: BitsPerCell { input: 0.0, scratch: 0.0, output: 0.0 },
            may_reside: false,
            ranks: 1,
            ..*self.work
        };
        let seconds = |markup: f64, finding_sweeps: f64| {
            let skipping = Skipping { markup, finding_sweeps, told_sweeps: 0.0 };
            work.estimate(&Machine { skipping, ..*machine }, k).seconds
        };
        let fixed = seconds(0.0, 0.0);
        Terms { fixed, stepping: seconds(1.0, 0.0) - fixed, finding: seconds(0.0, 1.0) - fixed }
    }
}

struct TimedPass {
    seconds: f64,
    /// The mean activity of its generations, if it had to find out what moves.
    activity: f64,
}

/// The model's seconds for a pass: those that skipping does not change, those of stepping with no markup, and those of
/// each sweep that finding what moves takes.
struct Terms {
    fixed: f64,
    stepping: f64,
    finding: f64,
}

fn activity(sample: &Board) -> f64 {
    sample.activity.unwrap_or(1.0)
}

/// Limits a markup, which is a small difference of noisy times if next to nothing moves.
fn plausible_markup(markup: f64) -> f64 {
    if markup.is_nan() { 1.0 } else { markup.clamp(0.4, 8.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_markup_lies_between_those_that_were_timed_by_the_logarithm_of_the_activity() {
        let costs = SkippingCosts {
            calm: (Skipping { markup: 4.0, ..Skipping::TYPICAL }, 0.01),
            lively: (2.0, 0.25),
        };
        let markups =
            [0.001, 0.01, 0.05, 0.25, 0.7].map(|activity| (100.0 * costs.at(activity).markup).round());
        assert_eq!(markups, [400.0, 400.0, 300.0, 200.0, 200.0]);
    }
}
