//! The work that has been done, for a listener as it goes and for the report at its end.

use super::planned_pass::PlannedPass;
use super::progress::{Listener, Progress, Task};
use crate::base::{Pace, lock};
use crate::step::pass::Effort;
use std::sync::Mutex;
use std::time::Instant;

#[derive(Clone, Copy, Default)]
pub(crate) struct WorkTotals {
    /// The number of passes that advanced the board.
    pub passes: u64,
    pub deepest_k: u64,
    /// The cell updates: cells times generations, without halos.
    pub cell_updates: f64,
    /// The cells that were stepped, times generations, halos included.
    pub cells_stepped: f64,
    pub used_hashlife: bool,
}

pub(crate) struct WorkLog {
    first_generation: u64,
    started: Instant,
    listener: Listener<Progress>,
    totals: Mutex<WorkTotals>,
    course: Mutex<Course>,
}

/// Where a run is going, and how fast.
#[derive(Default)]
struct Course {
    /// The most generations that the run will take.
    generations: u64,
    may_stop_early: bool,
    /// The pace in generations, and that of reading the last board in shares of it.
    advancing: Pace,
    reading: Pace,
}

impl WorkLog {
    pub fn new(first_generation: u64, generations: u64, listener: Listener<Progress>) -> Self {
        let course = Mutex::new(Course { generations, ..Course::default() });
        Self { first_generation, started: Instant::now(), listener, totals: Mutex::default(), course }
    }

    pub fn totals(&self) -> WorkTotals {
        *lock(&self.totals)
    }

    /// Records the generation at which the run will stop, and whether a repeat may still stop it sooner.
    pub(super) fn will_stop_by(&self, end: u64, may_stop_early: bool) {
        let mut course = lock(&self.course);
        course.generations = end - self.first_generation;
        course.may_stop_early = may_stop_early;
    }

    /// Tells the listener of a pass that began at `first_row`, has done `fraction` of its work from there, and has
    /// finished the rows above `row`.
    pub fn pass_has_done(&self, pass: &PlannedPass, first_row: u64, fraction: f64, row: u64) {
        let ours = share_from(pass, first_row);
        let done = 1.0 - ours + ours * fraction;
        let task = if pass.is_small {
            Task::Advancing
        } else {
            Task::Pass { to: pass.after().generation, row, rows: pass.frame.size.height }
        };
        let more_generations = (pass.k + pass.slept) as f64 * done;
        self.tell(task, pass.frame.generation, more_generations, pass.cell_updates * ours * fraction);
    }

    /// Counts a pass that began at `first_row`.
    pub fn pass_has_ended(&self, pass: &PlannedPass, first_row: u64, effort: Effort) {
        let mut totals = lock(&self.totals);
        totals.cells_stepped += 64.0 * effort.words_stepped as f64;
        if pass.k > 0 {
            totals.passes += 1;
        }
        totals.deepest_k = totals.deepest_k.max(pass.k);
        totals.cell_updates += pass.cell_updates * share_from(pass, first_row);
    }

    /// Tells the listener that `share` of the last board has been read for a `task`.
    pub fn reading_has_done(&self, task: fn(f64) -> Task, share: f64) {
        let Some(listener) = &self.listener else { return };
        let mut course = lock(&self.course);
        let pace = course.reading.per_second(self.started.elapsed().as_secs_f64(), share);
        let generations = course.generations;
        drop(course);
        let fraction = if generations == 0 { share } else { 1.0 };
        listener(Progress {
            seconds_left: pace.map(|pace| (1.0 - share) / pace),
            task: task(share),
            ..Progress::new(self.first_generation + generations, fraction, self.totals().cell_updates)
        });
    }

    pub(super) fn used_hashlife(&self) {
        lock(&self.totals).used_hashlife = true;
    }

    /// Tells the listener that the board is at `generation`, with `more_generations` and `more_updates` under way.
    pub(super) fn tell(&self, task: Task, generation: u64, more_generations: f64, more_updates: f64) {
        let Some(listener) = &self.listener else { return };
        let done = (generation - self.first_generation) as f64 + more_generations;
        let mut course = lock(&self.course);
        let pace = course.advancing.per_second(self.started.elapsed().as_secs_f64(), done);
        let Course { generations, may_stop_early, .. } = *course;
        drop(course);
        listener(Progress {
            generation,
            fraction: (done / generations.max(1) as f64).min(1.0),
            cell_updates: self.totals().cell_updates + more_updates,
            may_stop_early,
            seconds_left: pace.map(|pace| (generations as f64 - done).max(0.0) / pace),
            generations_per_second: pace,
            last_generation: self.first_generation + generations,
            task,
        });
    }
}

/// Returns the share of a pass that lies from a row on.
fn share_from(pass: &PlannedPass, row: u64) -> f64 {
    1.0 - row as f64 / pass.frame.size.height.max(1) as f64
}
