//! Taking up a checkpoint, once the files that it names have been seen to be as it left them.
//!
//! Scratch boards, the partial output and the statistics are checked where they are opened.

use super::files::{adopt_saved, not_as_saved};
use super::in_place::InPlaceBoard;
use super::journal::Segments;
use super::machine::Recovery;
use super::state::{Saved, Status};
use crate::base::error::Result;
use crate::step::rows::Summary;
use crate::store::storage::{Stamp, partial};
use std::path::Path;

const UNCHECKED: &str = "the checkpoint is from an older rowlife, which kept too few checksums to show that the board has not been changed since";

impl Recovery {
    pub(super) fn take_up(&mut self, mut saved: Saved) -> Result<()> {
        self.location = saved.location.clone();
        if let Some(board) = self.in_place_board() {
            let is_unchecked = saved.evidence.old_rows.is_none()
                && board.header.is_none()
                && !matches!(saved.status, Status::Finished(_));
            adopt_saved(board.path, &self.context.storage)?;
            self.check_board(&board, &mut saved)?;
            if is_unchecked {
                self.notes.push(UNCHECKED.into());
            }
        }
        if let Status::Finished(_) = saved.status {
            self.adopt_finished_files(&saved.evidence.stamps)?;
        }
        self.evidence = saved.evidence.clone();
        self.saved = Some(saved);
        Ok(())
    }

    /// Reads a board that is being overwritten, and its journal. Evidence that the checkpoint lacks is filled in.
    fn check_board(&self, board: &InPlaceBoard<'_>, saved: &mut Saved) -> Result<()> {
        let info = saved.position.info;
        let context = &self.context;
        let old_rows = match &mut saved.status {
            Status::Finished(outcome) => {
                return board.check(outcome.info, outcome.summary.remainder, context);
            }
            Status::BetweenPasses => board.remainder(info, 0..info.size.height, context)?,
            Status::InPass(pass) => {
                let (new, old) =
                    Segments::new(board, info, pass.k, &self.claim.files, context)?.survey(board, pass)?;
                // The first release summarised only the last pass.
                let is_summarised =
                    saved.evidence.old_rows.is_some() || pass.tally.summary != Summary::default();
                if is_summarised && new != pass.tally.summary {
                    return Err(board.changed());
                }
                pass.tally.summary = new;
                old
            }
        };
        if *saved.evidence.old_rows.get_or_insert(old_rows) == old_rows {
            Ok(())
        } else {
            Err(board.changed())
        }
    }

    /// Takes charge of the files that are still to be published, and checks those that have been.
    fn adopt_finished_files(&self, stamps: &[Stamp]) -> Result<()> {
        for (number, path) in self.new_files().into_iter().enumerate() {
            let is_ours = |path: &Path| {
                Stamp::of(path).is_some_and(|found| stamps.get(number).is_none_or(|saved| *saved == found))
            };
            let finished = partial(path);
            if finished.exists() || !is_ours(path) {
                adopt_saved(&finished, &self.context.storage)?;
                if !is_ours(&finished) {
                    return Err(not_as_saved(&finished));
                }
            }
        }
        Ok(())
    }
}
