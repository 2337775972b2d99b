//! Continuing a checkpoint with another number of generations.
//!
//! The saved board and statistics hold for a run of any length that reaches them. So does an unfinished pass, unless it
//! goes past the new end. If that pass was the last, and wrote the output, [`copying`](super::copying) finishes it
//! there and goes on from a copy.

use super::state::{BoardLocation, Checkpoint, Saved, Status, to_restart};
use crate::base::{Message, say};
use crate::run::engine::Goal;

impl Checkpoint {
    /// Makes this the checkpoint of a run to `goal`, which differs from its own only in its generations. It returns
    /// a note for the user.
    ///
    /// # Errors
    /// If what is saved cannot be part of such a run. The message goes on from the checkpoint's name.
    pub fn change_length(&mut self, goal: &Goal) -> Result<String, Message> {
        let first = self.request.start.generation;
        let old_length = self.request.generations;
        let end = first + goal.generations;
        let saved = &mut self.saved;

        if saved.has_last_statistics(goal) {
            return Err(say![
                "is of a run that has only its files to finish";
                "resume it with " Generations " {old_length}, and make its output the input of the next run"
            ]);
        }
        if goal.region.is_some() && goal.generations > old_length && saved.location != BoardLocation::Input {
            return Err(say![
                "has only the cells that can reach " Region " in {old_length} generations"; (to_restart())
            ]);
        }
        let least_end = saved.least_end(goal);
        if end < least_end {
            let too_far = say![
                "has come too far to stop at generation {end}"; "give " Generations " " (least_end - first) " or more"
            ];
            let is_overwritten = matches!(saved.location, BoardLocation::InPlace(_));
            return Err(if is_overwritten { too_far } else { say![(too_far); (to_restart())] });
        }

        let mut note =
            format!("the run was begun for {old_length} generations, and now has {}", goal.generations);
        if saved.pass_end().is_some() && !saved.can_keep_pass(goal, end) {
            saved.status = Status::BetweenPasses;
            note += ", for which its unfinished pass was of no use";
        }
        // A repeat that has been found is the end, whatever the length.
        if saved.position.stats.period.is_none() {
            saved.position.end = end;
        }
        self.request.first_length.get_or_insert(old_length);
        self.request.generations = goal.generations;
        Ok(note)
    }
}

impl Saved {
    /// Returns whether the statistics may end with a line that only a run of the old length has.
    fn has_last_statistics(&self, goal: &Goal) -> bool {
        let end = self.position.end;
        matches!(self.status, Status::Finished(_))
            || self.position.stats.recorded == Some(end) && self.lacks_changes(goal, end)
    }

    /// Returns whether the cells that change in `generation` are wanted only if it is the last, so that the run of
    /// another length has not counted them.
    fn lacks_changes(&self, goal: &Goal, generation: u64) -> bool {
        goal.counts_changes
            && !generation.is_multiple_of(goal.count_every)
            && self.position.stats.period.is_none()
    }

    /// Returns the earliest generation at which a run that goes on from here can stop.
    fn least_end(&self, goal: &Goal) -> u64 {
        let position = &self.position;
        if position.stats.period.is_some() {
            return position.end;
        }
        // A pass in place has overwritten the rows that it started from.
        let overwritten = self.pass_end().filter(|_| matches!(self.location, BoardLocation::InPlace(_)));
        let reached = [overwritten, position.stats.measured, position.stats.recorded]
            .into_iter()
            .flatten()
            .fold(position.info.generation, u64::max);
        if self.lacks_changes(goal, reached) { reached + 1 } else { reached }
    }

    /// Returns whether the rows and the counts of the unfinished pass are those of a run that ends at `end`.
    fn can_keep_pass(&self, goal: &Goal, end: u64) -> bool {
        let (Status::InPass(pass), Some(pass_end)) = (&self.status, self.pass_end()) else { return false };
        let is_short_enough = pass_end < end || pass_end == end && !self.lacks_changes(goal, end);
        // The output's header names the run by its old length, which is not the pass's end once a repeat is found.
        let has_old_header = pass.scratch_codec.is_none() && self.position.stats.period.is_some();
        // The rows of a region's pass are cut to its light cone, which depends on the length.
        is_short_enough && !has_old_header && goal.region.is_none()
    }
}
