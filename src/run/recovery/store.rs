//! The three ways in which a run keeps its board from one pass to the next.

use super::machine::Recovery;
use super::pass_output::PassOutput;
use super::state::{BoardLocation, PartialPass, Saved, to_restart};
use crate::base::{Message, Result, say};
use crate::run::engine::{Outcome, Position};
use crate::step::pass::PassSpec;
use crate::store::board::{Board, BoardInfo};

/// Where the rows of a pass are wanted. A board that is advanced in place gets them in any case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    /// The run's output, if it has one.
    Output,
    Memory,
    /// A scratch board that need not reach the disk until a checkpoint names it.
    Cache,
    Scratch,
}

impl Place {
    pub fn is_scratch(self) -> bool {
        matches!(self, Self::Cache | Self::Scratch)
    }
}

/// A way to keep a run's board. [`start`](super::start()) chooses one, and nothing else asks which it is.
///
/// | Store | A pass reads | and writes |
/// |---|---|---|
/// | [`Copying`](super::copying::Copying) | the input, a scratch board or memory | another of those, or the partial output |
/// | [`InPlace`](super::in_place::InPlace) | the input | a journal, which is copied over the input |
/// | `RankBands`, under MPI | the input, or each rank's band | each rank's other band, or a file that they share |
///
/// The methods are listed in the order in which a run calls them.
pub(crate) trait Store: Send + Sync {
    /// Checks any files that only this store knows against the checkpoint that is being continued.
    fn check_saved(&self, _recovery: &mut Recovery, _saved: &mut Saved) -> Result<()> {
        Ok(())
    }

    /// Opens the board at the recovery's location, or refuses a location that another store has left.
    fn open(&self, recovery: &mut Recovery, at: &Position) -> Result<()>;

    /// Brings the checkpoint up to date, as far as that is needed before another pass can start.
    fn between_passes(&mut self, recovery: &mut Recovery, at: &Position) -> Result<()>;

    /// Starts a pass that will make the board `after`, or takes up the one that the checkpoint has part of. It
    /// narrows `spec` to the rows that are left.
    fn begin_pass(
        &mut self,
        recovery: &mut Recovery,
        from: &Position,
        spec: &mut PassSpec,
        after: BoardInfo,
        place: Place,
    ) -> Result<(PassOutput, PartialPass)>;

    /// Saves the progress of a pass after a batch, if that is due and possible.
    fn record_batch(
        &self,
        _recovery: &mut Recovery,
        _from: &Position,
        _output: &PassOutput,
        _pass: &mut PartialPass,
        _is_last: bool,
    ) -> Result<()> {
        Ok(())
    }

    /// Records that a pass has written all its rows.
    fn end_pass(&self, _recovery: &mut Recovery, _pass: &PartialPass) {}

    /// Opens the board `after` that a pass has written, and says where it is.
    fn open_result(
        &self,
        recovery: &Recovery,
        output: PassOutput,
        after: BoardInfo,
    ) -> Result<(Board, BoardLocation)>;

    /// Saves what there is to save of a run that has been cancelled.
    fn suspend(&self, _recovery: &mut Recovery, _at: &Position) -> Result<()> {
        Ok(())
    }

    /// Checks the last board, before a checkpoint says that the run is finished.
    fn check_result(&self, _recovery: &Recovery, _outcome: &Outcome) -> Result<()> {
        Ok(())
    }

    /// Makes the last board readable by others, if it is not a new file that has just been given its name.
    fn seal(&self, _recovery: &Recovery, _outcome: &Outcome) -> Result<()> {
        Ok(())
    }

    /// Returns what the user can do when a file that the checkpoint needs is damaged.
    fn remedy_for_damage(&self) -> Message {
        say!["\nThe checkpoint is kept, in case the file can be put back as it was"; (to_restart()) "."]
    }
}
