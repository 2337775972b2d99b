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
use super::sleep::{Sleep, short_first_pass};
use super::statistics::Absorbed;
use crate::base::{Edges, Result};
use crate::run::cost::{KChooser, Workload};
use crate::step::pass::Measures;
use crate::store::board::{BoardInfo, light_cone};

/// The most generations in the first pass of a watched board that is in memory. A busy board's passes are no deeper in
/// any case, so this holds back only one that may have settled already.
const FIRST_WATCH: u64 = 1024;

/// The generations in the first pass of a watched board that is small. Stepping them takes about as long as starting
/// the pass does.
const FIRST_SMALL_WATCH: u64 = 128;

/// Why passes have stopped.
pub(crate) enum Stop {
    /// The last pass has given its rows to the result.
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
    let mut driver = Driver { advance, executor, chooser: KChooser::default(), sleep: Sleep::new(position) };
    let mut cycles = advance.goal.longest_period.map(CycleFinder::new);
    let is_at_start =
        position.stats.measured.is_none() && position.info.generation == advance.statistics.first_generation;
    if is_at_start && driver.suits_small_engine(position, position.info) {
        // A sample of a small board would save nothing.
        position.stats.watch_all_from(0);
    }
    loop {
        advance.log.will_stop_by(position.end, advance.statistics.is_watching(&position.stats));
        let Some(pass) = driver.next_pass(position)? else { return Ok(Stop::Held) };
        advance.context.meter().check()?;
        let tally = driver.executor.run_pass(position, &pass)?;

        let mut next = position.clone();
        let populations = match advance.statistics.absorb(&mut next, &pass, &tally, cycles.as_mut()) {
            Absorbed::Populations(populations) => populations,
            Absorbed::MayRepeat { from } => {
                driver.go_back(position, from);
                continue;
            }
        };
        // A pass that went beyond the first repeat is made again, shorter.
        let has_overshot = pass.after().generation > next.end;
        if !pass.is_last() && !has_overshot {
            next.info = pass.kept(tally.summary.bounds);
            let is_snapshot = pass.k > 0 && advance.goal.is_snapshot(next.info.generation);
            let snapshot = if is_snapshot { Snapshot::Due } else { Snapshot::NotDue };
            let activity = tally.effort.activity();
            driver.executor.accept(next.info, activity, snapshot)?;
            if advance.statistics.is_watching(&next.stats) && pass.k > 0 {
                next.stats.watch = next.stats.watch.widened(
                    next.info.generation + 1,
                    next.info.size,
                    advance.context.resources.kernel,
                    [pass.activity, activity],
                );
            }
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
}

struct Driver<'a> {
    advance: &'a Advance<'a>,
    executor: &'a mut dyn Executor,
    chooser: KChooser,
    sleep: Sleep,
}

impl Driver<'_> {
    /// Starts again from the latest board that is at hand and is not after `generation`, and watches every cell.
    fn go_back(&mut self, position: &mut Position, generation: u64) {
        // A whole pass is watched alike, so its start costs no more than `generation` does.
        position.stats.watch_all_from(generation.min(position.info.generation));
        if generation < position.info.generation {
            self.executor.go_back(generation);
            position.info = self.executor.board().info;
        }
    }

    fn next_pass(&mut self, from: &Position) -> Result<Option<PlannedPass>> {
        if self.must_store_first(from) {
            return Ok(Some(self.plan(from, frame_for(from.info, 0)?, (0, 0), None)));
        }
        let Advance { goal, statistics, .. } = self.advance;
        let until_stop = from.generations_left().min(goal.until_snapshot(from.info.generation));
        if until_stop == 0 {
            return Ok(None);
        }
        let cone = light_cone(from.info, goal.region, from.generations_left());
        if cone.size.is_empty() && !goal.is_counted && !statistics.is_watching(&from.stats) {
            // Nothing but the background can change.
            return Ok(Some(self.plan(from, cone, (until_stop, 0), None)));
        }
        // A board that is too large to stream is refused as that, rather than for want of memory.
        frame_for(cone, 1)?;
        if self.suits_small_engine(from, cone) && !from.stats.has_samples() {
            return self.plan_small(from, cone, until_stop).map(Some);
        }
        let activity = self.activity(from, cone, until_stop)?;
        let (k, slept) = self.choose_k(from, cone, until_stop, activity)?;
        Ok(Some(self.plan(from, frame_for(cone, k)?, (k, slept), activity)))
    }

    /// Returns whether a pass of no generations is needed: to trim a last board, or to keep one that is in a pipe and
    /// will be read more than once.
    fn must_store_first(&self, from: &Position) -> bool {
        let board = self.executor.board();
        let has_region = self.advance.goal.region.is_some();
        let is_at_end = from.generations_left() == 0;
        let must_trim = is_at_end && from.info.edges == Edges::Grow && !board.is_trimmed && !has_region;
        let is_read_twice = if is_at_end {
            !self.executor.takes_rows()
        } else {
            from.info.edges.wraps_y() || self.advance.statistics.is_watching(&from.stats)
        };
        must_trim || board.is_one_shot() && (is_read_twice || has_region)
    }

    /// Returns the activity that the last pass measured, or else that of a sample of `cone`, if one is worth taking.
    fn activity(&self, from: &Position, cone: BoardInfo, until_stop: u64) -> Result<Option<f64>> {
        let board = self.executor.board();
        if board.activity.is_some() || !board.can_seek() {
            return Ok(board.activity);
        }
        let (k, first_row) = self.executor.unfinished_pass(from).map(|pass| (pass.k, pass.row)).unzip();
        let generations = k.or(self.advance.k).or(self.chooser.last_k()).unwrap_or(u64::MAX).min(until_stop);
        let rows = first_row.unwrap_or(0).min(cone.size.height)..cone.size.height;
        board.part(cone, self.advance.context)?.sample_activity(rows, generations, self.advance.context)
    }

    /// Returns whether the engine for small boards can take `board` on. It cannot finish a pass that was left part way.
    fn suits_small_engine(&self, from: &Position, board: BoardInfo) -> bool {
        self.executor.workload(board, from.generations_left()).is_small()
            && self.executor.unfinished_pass(from).is_none()
    }

    /// Plans a pass over a small board. Where many generations need no measuring, it takes just those, and may sleep.
    fn plan_small(&mut self, from: &Position, board: BoardInfo, until_stop: u64) -> Result<PlannedPass> {
        let Advance { statistics, context, .. } = self.advance;
        let work = self.executor.workload(board, until_stop);
        let unmeasured = until_stop.min(statistics.until_measured(from));
        let most_measured = until_stop.min(work.deepest_small_k(true));
        if unmeasured < most_measured {
            let k = most_measured.min(statistics.worth_watching(from, FIRST_SMALL_WATCH));
            return Ok(PlannedPass { is_small: true, ..self.plan(from, board, (k, 0), None) });
        }
        let deepest = work.deepest_small_k(false);
        if deepest < from.generations_left() && board == from.info {
            self.sleep.look_at_small(self.executor.board(), context)?;
        }
        let slept = self.sleep.through(unmeasured);
        let k = deepest.min(unmeasured - slept);
        Ok(PlannedPass { is_small: true, ..self.plan_unmeasured(from, board, (k, slept), None) })
    }

    /// Returns the generations that the next pass steps, and those that it sleeps through.
    fn choose_k(
        &mut self,
        from: &Position,
        board: BoardInfo,
        until_stop: u64,
        activity: Option<f64>,
    ) -> Result<(u64, u64)> {
        let Advance { goal, statistics, context, .. } = self.advance;
        if let Some(pass) = self.executor.unfinished_pass(from) {
            return Ok((pass.k, pass.slept));
        }
        if let Some(k) = self.advance.k {
            return Ok((k.min(until_stop), 0));
        }
        let work = |generations| Workload { activity, ..self.executor.workload(board, generations) };
        let mut wanted = until_stop.min(statistics.until_watched(from).unwrap_or(u64::MAX));
        // One more pass over a board in memory costs little.
        if work(wanted).resident_bytes(1) > 0 {
            wanted = wanted.min(statistics.worth_watching(from, FIRST_WATCH));
        }
        let k = self.chooser.choose(&work(wanted))?;
        if goal.is_counted || statistics.is_watching(&from.stats) {
            return Ok((k, 0));
        }
        if k < from.generations_left() {
            if let Some(generations) = short_first_pass(self.executor.board(), &work(k), context) {
                return Ok((self.chooser.choose(&work(generations))?, 0));
            }
            self.sleep.look(self.executor.board(), context)?;
        }
        match self.sleep.through(until_stop) {
            0 => Ok((k, 0)),
            slept => Ok((self.chooser.choose(&work(until_stop - slept))?, slept)),
        }
    }

    /// Plans a pass of the `generations` that are stepped and slept through, with whatever must be measured on the way.
    fn plan(
        &self,
        from: &Position,
        frame: BoardInfo,
        generations: (u64, u64),
        activity: Option<f64>,
    ) -> PlannedPass {
        let pass = self.plan_unmeasured(from, frame, generations, activity);
        let measures = self.advance.statistics.measures(from, &frame, pass.k);
        PlannedPass { measures: Measures { summary: pass.measures.summary, ..measures }, ..pass }
    }

    fn plan_unmeasured(
        &self,
        from: &Position,
        frame: BoardInfo,
        (k, slept): (u64, u64),
        activity: Option<f64>,
    ) -> PlannedPass {
        let Advance { goal, statistics, .. } = self.advance;
        let is_plane = frame.edges == Edges::Grow;
        let last_pass_delivers = self.executor.takes_rows()
            && !self.executor.unfinished_pass(from).is_some_and(|pass| pass.is_stored)
            && goal.may_deliver(&frame, from.end)
            && !statistics.is_watching(&from.stats);
        let to_step = from.generations_left() - slept;
        let stored_passes = match k {
            0 => 1,
            _ if last_pass_delivers => to_step.div_ceil(k) - 1,
            _ => to_step.div_ceil(k),
        };
        // The summary has the bounding box, by which the plane is trimmed.
        let measures = Measures { summary: is_plane, ..Measures::default() };
        let cell_updates = light_cone(from.info, goal.region, k).size.cells() as f64 * (k + slept) as f64;
        PlannedPass { k, slept, frame, is_small: false, measures, activity, stored_passes, cell_updates }
    }
}
