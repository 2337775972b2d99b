//! The loop over passes.
//!
//! ```text
//! board → stored → stored → … → result
//! ```
//!
//! The last pass gives its rows straight to the result, unless the board must first be trimmed, cropped, saved
//! as a snapshot, seen to be the last, or turned into text.

use super::advance::Advance;
use super::cycles::CycleFinder;
use super::executor::{Executor, Snapshot};
use super::planned_pass::{PlannedPass, frame_for};
use super::position::{Outcome, Position};
use super::statistics::Absorbed;
use crate::base::error::Result;
use crate::base::geometry::Edges;
use crate::run::cost::{Machine, even_k, likely_activity, patch_sweeps};
use crate::step::pass::{CALM, DEEPEST_SWEPT, Measures, Tally};
use crate::store::board::{BoardInfo, light_cone};

/// Why passes have stopped.
pub(crate) enum Stop {
    /// The last has given its rows to the result.
    Delivered(Outcome),
    /// The executor holds the last board.
    Held,
    /// The caller wanted a pause, and the executor holds the board so far.
    Paused,
}

/// Advances an executor's board to the end of `position`, which is kept up to date even if this fails.
///
/// `wants_pause` is given the position after each pass, and on the infinite plane its population.
pub(crate) fn drive(
    advance: &Advance<'_>,
    executor: &mut dyn Executor,
    position: &mut Position,
    wants_pause: &dyn Fn(&Position, u128) -> bool,
) -> Result<Stop> {
    let mut driver = Driver { advance, executor, activity: None, last_choice: None };
    let mut cycles = advance.goal.longest_period.map(CycleFinder::new);
    while let Some(pass) = driver.next_pass(position)? {
        advance.context.meter().check()?;
        let tally = driver.run_pass(position, &pass)?;

        let mut next = position.clone();
        let populations = match advance.statistics.absorb(&mut next, &pass, &tally, cycles.as_mut()) {
            Absorbed::Populations(populations) => populations,
            Absorbed::MayRepeat { from } => {
                position.stats = next.stats;
                driver.go_back(position, from);
                continue;
            }
        };
        // A pass that went beyond the first repeat is made again, shorter.
        let has_overshot = pass.after().generation > next.end;
        if !pass.is_last() && !has_overshot {
            next.info = pass.kept(tally.summary.bounds);
            next.is_trimmed = true;
            let is_snapshot = pass.k > 0 && advance.goal.is_snapshot(next.info.generation);
            driver.executor.accept(next.info, if is_snapshot { Snapshot::Due } else { Snapshot::NotDue })?;
        }
        advance.statistics.record(&mut next.stats, &populations)?;
        *position = next;
        if pass.is_last() {
            return Ok(Stop::Delivered(position.outcome(pass.after(), tally.summary)));
        }
        if wants_pause(position, tally.summary.population) {
            return Ok(Stop::Paused);
        }
    }
    Ok(Stop::Held)
}

struct Driver<'a> {
    advance: &'a Advance<'a>,
    executor: &'a mut dyn Executor,
    /// That of the last pass that could tell.
    activity: Option<f64>,
    last_choice: Option<ChosenK>,
}

/// The last k that the model chose, and what it was for.
#[derive(Clone, Copy)]
struct ChosenK {
    k: u64,
    board: BoardInfo,
    activity: f64,
}

impl Driver<'_> {
    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally> {
        let is_whole = self.executor.unfinished_k(from).is_none();
        let before = self.executor.cells_stepped();
        let tally = self.executor.run_pass(from, pass)?;
        if pass.k > DEEPEST_SWEPT && is_whole {
            let updates = pass.frame.size.cells() as f64 * pass.k as f64;
            let stepped_fraction = (self.executor.cells_stepped() - before) / updates.max(1.0);
            self.activity = Some(patch_sweeps(&pass.frame, pass.k, stepped_fraction).min(1.0));
        }
        Ok(tally)
    }

    /// Starts again from the latest board that is at hand and not after a generation.
    fn go_back(&mut self, position: &mut Position, generation: u64) {
        if generation < position.info.generation {
            (position.info, position.is_trimmed) = self.executor.go_back_to_input();
            self.activity = None;
        }
    }

    fn next_pass(&mut self, from: &Position) -> Result<Option<PlannedPass>> {
        if self.must_store_first(from) {
            return Ok(Some(self.plan(from, frame_for(from.info, 0)?, 0)));
        }
        let Advance { goal, statistics, .. } = self.advance;
        let until_stop = from.generations_left().min(goal.until_snapshot(from.info.generation));
        if until_stop == 0 {
            return Ok(None);
        }
        let cone = light_cone(from.info, goal.region, from.generations_left());
        if cone.size.is_empty() && !goal.is_counted && !statistics.is_watching(&from.stats) {
            // Nothing but the background can change.
            return Ok(Some(self.plan(from, cone, until_stop)));
        }
        let k = self.choose_k(from, cone, until_stop)?;
        Ok(Some(self.plan(from, frame_for(cone, k)?, k)))
    }

    /// Whether a pass of no generations is needed: to trim a last board, or to keep one that is in a pipe and
    /// will be read more than once.
    fn must_store_first(&self, from: &Position) -> bool {
        let has_region = self.advance.goal.region.is_some();
        let is_at_end = from.generations_left() == 0;
        let must_trim = is_at_end && from.info.edges == Edges::Grow && !from.is_trimmed && !has_region;
        let is_read_twice = if is_at_end {
            !self.executor.takes_rows()
        } else {
            from.info.edges.wraps_y() || self.advance.statistics.is_watching(&from.stats)
        };
        must_trim || self.executor.is_one_shot() && (is_read_twice || has_region)
    }

    fn choose_k(&mut self, from: &Position, board: BoardInfo, until_stop: u64) -> Result<u64> {
        if let Some(k) = self.executor.unfinished_k(from) {
            return Ok(k);
        }
        if let Some(k) = self.advance.k {
            return Ok(k.min(until_stop));
        }
        let until_stop = until_stop.min(self.advance.statistics.until_watched(from).unwrap_or(u64::MAX));
        let activity = self.activity_at(from);
        if let Some(ChosenK { k, board: then, activity: earlier }) = self.last_choice
            && (then.size, then.edges) == (board.size, board.edges)
            && (0.75..1.33).contains(&(activity / earlier))
            && self.advance.goal.snapshot_every.is_none()
        {
            return Ok(even_k(until_stop, k));
        }
        // A board that is too large to stream is refused as that, rather than for want of memory.
        frame_for(board, 1)?;
        let machine = Machine::typical(self.advance.context.resources.kernel, &board.rule);
        let k = self.executor.workload(board, until_stop).expecting(activity).best_k(&machine)?;
        self.last_choice = Some(ChosenK { k, board, activity });
        Ok(k)
    }

    fn plan(&self, from: &Position, frame: BoardInfo, k: u64) -> PlannedPass {
        let Advance { goal, statistics, .. } = self.advance;
        let is_plane = frame.edges == Edges::Grow;
        let last_pass_delivers = self.executor.takes_rows()
            && !is_plane
            && goal.region.is_none()
            && !goal.is_snapshot(from.end)
            && !statistics.is_watching(&from.stats);
        let stored_passes = match k {
            0 => 1,
            _ if last_pass_delivers => from.generations_left().div_ceil(k) - 1,
            _ => from.generations_left().div_ceil(k),
        };
        // The summary has the bounding box, by which the plane is trimmed.
        let measures = Measures { summary: is_plane, ..statistics.measures(from, &frame, k) };
        let cell_updates = light_cone(from.info, goal.region, k).size.cells() as f64 * k as f64;
        let is_calm = self.activity_at(from) < CALM;
        PlannedPass { k, frame, measures, is_calm, stored_passes, cell_updates }
    }

    fn activity_at(&self, position: &Position) -> f64 {
        self.activity.unwrap_or_else(|| likely_activity(position.info.generation))
    }
}
