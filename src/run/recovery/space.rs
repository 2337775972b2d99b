//! Refusing at once a run whose files the disk cannot hold.

use super::existing::MOST_SNAPSHOTS_CHECKED;
use super::machine::Recovery;
use super::publisher::OutputRole;
use super::state::Slot;
use crate::base::{Edges, Result, say};
use crate::run::engine::Goal;
use crate::store::board::BoardInfo;
use crate::store::storage::{check_output_space, check_space, folder_of, system};

impl Recovery {
    /// Checks the space for the output and the snapshots of a run from `first`, as far as their size is known.
    pub(super) fn check_room_for_outputs(&self, goal: &Goal, first: BoardInfo) -> Result<()> {
        let Some(path) = self.publisher.output_file() else { return Ok(()) };
        let (output, snapshots) = self.least_output_bytes(goal, first);
        check_output_space(path, output)?;
        let way_out = say!["free some, write elsewhere, or raise " KeepEvery];
        check_space(
            folder_of(path),
            output.saturating_add(snapshots),
            "the output and its snapshots",
            way_out,
        )
    }

    /// Checks the space for passes that store boards like `frame`, with the outputs if those share their disk.
    pub fn check_room_for_passes(&self, goal: &Goal, frame: BoardInfo, stored_passes: u64) -> Result<()> {
        let output = self.publisher.output.as_ref().zip(self.publisher.output_file());
        let outputs_bytes = match output {
            // The size of the plane is not known before the end, so the first frame stands for the output.
            Some((output, path)) if frame.edges == Edges::Grow && goal.region.is_none() => {
                let bytes = output.encoding.least_bytes(frame);
                check_output_space(path, bytes)?;
                bytes
            }
            _ => {
                let (output, snapshots) = self.least_output_bytes(goal, frame);
                output.saturating_add(snapshots)
            }
        };
        if stored_passes == 0 {
            return Ok(());
        }
        // Making a private folder removes those that dead runs have left.
        self.scratch.path(Slot::First)?;
        let folder = self.scratch.folder();
        let board = self.scratch.encoding.least_bytes(frame);
        let mut needed = board * u128::from(stored_passes.min(2));
        let mut what = "the boards between passes";
        if self.publisher.output_file().is_some_and(|path| system::is_same_disk(folder_of(path), folder)) {
            needed = needed.max(board.saturating_add(outputs_bytes));
            what = "the output and the boards between passes";
        }
        check_space(folder, needed, what, say!["raise " K ", or give another " Scratch ", or use " InPlace])
    }

    /// Returns the fewest new bytes that the output will take, and that all the snapshots will.
    fn least_output_bytes(&self, goal: &Goal, first: BoardInfo) -> (u128, u128) {
        let publisher = &self.publisher;
        let Some((output, region)) = publisher.output.as_ref().zip(goal.last_region(&first)) else {
            return (0, 0);
        };
        let each = output.encoding.least_bytes(BoardInfo { edges: Edges::Dead, ..first.covering(region) });
        let checked = publisher.snapshots(publisher.last_generation).take(MOST_SNAPSHOTS_CHECKED);
        let replaced = checked.filter(|(_, path)| path.exists()).count() as u64;
        // A run that watches for a repeat may stop before any snapshot.
        let new = if goal.longest_period.is_some() {
            0
        } else {
            goal.snapshot_count(publisher.first_generation) - replaced
        };
        (if publisher.role == OutputRole::Overwritten { 0 } else { each }, each.saturating_mul(new.into()))
    }
}
