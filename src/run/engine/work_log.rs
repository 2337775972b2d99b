//! The work that has been done, for a listener as it goes and for the report at its end.

use super::planned_pass::PlannedPass;
use crate::base::lock;
use crate::step::pass::Effort;
use std::sync::{Arc, Mutex};

/// How far a run has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The generation that the whole board has reached.
    pub generation: u64,
    /// The share of the work that is done, from 0 to 1, counting that of runs that were resumed.
    pub fraction: f64,
    /// The cell updates that this run has done: cells times generations.
    pub cell_updates: f64,
}

pub(crate) type Listener<T> = Option<Arc<dyn Fn(T) + Send + Sync>>;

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
    generations: u64,
    listener: Listener<Progress>,
    totals: Mutex<WorkTotals>,
}

impl WorkLog {
    pub fn new(first_generation: u64, generations: u64, listener: Listener<Progress>) -> Self {
        Self { first_generation, generations, listener, totals: Mutex::default() }
    }

    pub fn totals(&self) -> WorkTotals {
        *lock(&self.totals)
    }

    /// Tells the listener of a pass that began at `first_row`, and has done `fraction` of the rows from there.
    pub fn pass_has_done(&self, pass: &PlannedPass, first_row: u64, fraction: f64) {
        let ours = share_from(pass, first_row);
        let done = 1.0 - ours + ours * fraction;
        self.tell(
            pass.frame.generation,
            (pass.k + pass.slept) as f64 * done,
            pass.cell_updates * ours * fraction,
        );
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

    /// Tells the listener that `fraction` of the board has been read, if reading it is all that the run does.
    pub fn copy_has_done(&self, fraction: f64) {
        if let (Some(listener), 0) = (&self.listener, self.generations) {
            listener(Progress { generation: self.first_generation, fraction, cell_updates: 0.0 });
        }
    }

    pub(super) fn used_hashlife(&self) {
        lock(&self.totals).used_hashlife = true;
    }

    /// Tells the listener that the board is at `generation`, with `more_generations` and `more_updates` under way.
    pub(super) fn tell(&self, generation: u64, more_generations: f64, more_updates: f64) {
        let Some(listener) = &self.listener else { return };
        let done = (generation - self.first_generation) as f64 + more_generations;
        let fraction = (done / self.generations.max(1) as f64).min(1.0);
        listener(Progress { generation, fraction, cell_updates: self.totals().cell_updates + more_updates });
    }
}

/// Returns the share of a pass that lies from a row on.
fn share_from(pass: &PlannedPass, row: u64) -> f64 {
    1.0 - row as f64 / pass.frame.size.height.max(1) as f64
}
