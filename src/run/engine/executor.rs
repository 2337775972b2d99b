//! What the driver needs of whoever runs its passes.

use super::planned_pass::PlannedPass;
use super::position::Position;
use crate::base::Result;
use crate::run::cost::Workload;
use crate::step::pass::Tally;
use crate::store::board::{Board, BoardInfo};

/// The holder of a board's cells, which runs passes over them on one machine or on many.
pub(crate) trait Executor {
    /// Returns the board that the next pass will read.
    fn board(&self) -> &Board;

    /// Describes the work of advancing `board`, from which k is chosen.
    fn workload(&self, board: BoardInfo, generations: u64) -> Workload;

    /// Returns the pass from this position that an earlier run left part way.
    fn unfinished_pass(&self, _from: &Position) -> Option<UnfinishedPass> {
        None
    }

    /// Returns whether the result can be taken straight from a pass, as its rows come.
    fn takes_rows(&self) -> bool {
        true
    }

    /// Runs a pass. The last pass gives its rows to the result. Any other holds them aside, and the board stays as it
    /// was.
    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally>;

    /// Makes an earlier board the board again: the latest that is at hand and is not after `generation`. The run's
    /// input always is.
    fn go_back(&mut self, generation: u64);

    /// Makes the rows that are held aside the board. `kept` is the part of them that matters, and `activity` is what
    /// their pass measured.
    fn accept(&mut self, kept: BoardInfo, activity: Option<f64>, snapshot: Snapshot) -> Result<()>;
}

/// A pass that must be finished as it was begun.
#[derive(Clone, Copy)]
pub(crate) struct UnfinishedPass {
    pub k: u64,
    pub slept: u64,
    /// The first row that it lacks.
    pub row: u64,
    /// Whether its rows have gone to a board between passes, so that they cannot be the result.
    pub is_stored: bool,
}

/// Whether a board is to be saved for the user.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Snapshot {
    Due,
    NotDue,
}
