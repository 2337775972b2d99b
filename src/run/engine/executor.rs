//! What the driver needs of whoever runs its passes.

use super::planned_pass::PlannedPass;
use super::position::Position;
use crate::base::error::Result;
use crate::run::cost::Workload;
use crate::step::pass::Tally;
use crate::store::board::BoardInfo;

/// Holds a board's cells, and runs passes over them.
pub(crate) trait Executor {
    /// What it would cost to advance a board, from which k is chosen.
    fn workload(&self, board: BoardInfo, generations: u64) -> Workload;

    /// The k of a pass from this position that an earlier run left part way.
    fn unfinished_k(&self, _from: &Position) -> Option<u64> {
        None
    }

    /// Whether the board can be read only once, like a pipe.
    fn is_one_shot(&self) -> bool {
        false
    }

    /// Whether the result can be taken straight from a pass, as its rows come.
    fn takes_rows(&self) -> bool {
        true
    }

    /// Runs a pass. The last gives its rows to the result. Any other holds them aside, and the board stays as it
    /// was.
    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally>;

    /// The cells that all passes so far have stepped, halos included.
    fn cells_stepped(&self) -> f64;

    /// Makes the run's input the board again. It returns that, and whether it is its own bounding box.
    fn go_back_to_input(&mut self) -> (BoardInfo, bool);

    /// Makes the rows that are held aside the board, of which `kept` is the part that matters.
    fn accept(&mut self, kept: BoardInfo, snapshot: Snapshot) -> Result<()>;
}

/// Whether a board is to be saved for the user.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Snapshot {
    Due,
    NotDue,
}
