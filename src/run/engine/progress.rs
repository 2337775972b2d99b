//! What a run tells its listeners as it goes.

use serde::{Deserialize, Serialize};
use std::sync::Arc;

pub(crate) type Listener<T> = Option<Arc<dyn Fn(T) + Send + Sync>>;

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
    /// Whether the run is watching for a repeat, and so may stop at any generation. `fraction` is then only a lower
    /// bound, and `seconds_left` an upper one.
    pub may_stop_early: bool,
    /// The time that the generations still to come would take at the recent pace. While the last board is being counted
    /// or written, it is the time that the rest of that would take.
    pub seconds_left: Option<f64>,
    pub(crate) generations_per_second: Option<f64>,
    /// The generation that the run is to reach, unless it stops early.
    pub(crate) last_generation: u64,
    pub(crate) task: Task,
}

/// What a run is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Task {
    /// Any work that does not go down the board row by row, such as a leap of HashLife.
    Advancing,
    /// A pass that makes generation `to`, and has finished the rows above `row`.
    Pass { to: u64, row: u64, rows: u64 },
    /// Counting the objects of the last board, of which this share is done.
    Counting(f64),
    /// Reading the last board for the output or the report, of which this share is done.
    Copying(f64),
}

impl Progress {
    /// Creates the progress of work whose pace is not known.
    pub(crate) fn new(generation: u64, fraction: f64, cell_updates: f64) -> Self {
        Self {
            generation,
            fraction,
            cell_updates,
            may_stop_early: false,
            seconds_left: None,
            generations_per_second: None,
            last_generation: generation,
            task: Task::Advancing,
        }
    }
}
