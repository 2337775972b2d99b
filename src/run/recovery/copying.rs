//! The usual [`Store`]: each pass writes a new board, and the input is never changed.

use super::files::open_rows;
use super::machine::Recovery;
use super::pass_output::PassOutput;
use super::state::{BoardLocation, PartialPass};
use super::store::{Place, Store};
use crate::base::{Error, Result, say};
use crate::run::engine::Position;
use crate::step::pass::PassSpec;
use crate::step::rows::MemorySink;
use crate::store::board::{Board, BoardInfo, Context};
use crate::store::format::{OutputPath, ResolvedOutput};
use crate::store::storage::Storage;

pub(crate) struct Copying;

impl Store for Copying {
    fn open(&self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        let Recovery { scratch, context, .. } = recovery;
        let board = match recovery.location {
            BoardLocation::Scratch(slot) => {
                scratch.open(slot, at.info.generation, context)?.part(at.info, context)?
            }
            BoardLocation::Tree { slot, checksum } => scratch.open_tree(slot, checksum, at.info, context)?,
            BoardLocation::Bands { ranks, .. } => {
                return Err(Error::refused(
                    say!["the checkpoint was made by {ranks} ranks"; "resume it with " Mpi],
                ));
            }
            _ => return Ok(()),
        };
        // A pass trims the board that it makes, and so does HashLife.
        recovery.board = Board { is_trimmed: true, ..board };
        Ok(())
    }

    fn between_passes(&mut self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        recovery.update_checkpoint(at, recovery.is_checkpoint_due())
    }

    fn begin_pass(
        &mut self,
        recovery: &mut Recovery,
        from: &Position,
        spec: &mut PassSpec,
        after: BoardInfo,
        place: Place,
    ) -> Result<(PassOutput, PartialPass)> {
        let place = if is_begun_in_output(recovery, from) { Place::Output } else { place };
        let scratch_codec =
            (place != Place::Output).then(|| recovery.scratch.encoding.codec.name().to_owned());
        let pass = recovery.take_up_pass(from, spec, after, scratch_codec)?;
        let Recovery { publisher, scratch, context, .. } = &*recovery;
        let output = match (place, publisher.partial_output()) {
            (Place::Output, None) => PassOutput::Nowhere,
            (Place::Output, Some(output)) => {
                // A run that is resumed checks the finished rows against their summary.
                spec.measures.summary = true;
                let made_by = match from.stats.period {
                    None => publisher.made_by_run_to(after.generation),
                    period => publisher.made_by(period),
                };
                PassOutput::container(&output, after, made_by, &pass, context)?
            }
            (Place::Memory, _) if pass.row == 0 => PassOutput::memory(after.size),
            (Place::Memory | Place::Cache | Place::Scratch, _) => {
                let path = OutputPath::File(scratch.path(recovery.free_slot())?);
                let board = ResolvedOutput { path, encoding: scratch.encoding.clone() };
                let storage = Storage { pushes_writes: place != Place::Cache, ..context.storage.clone() };
                let context = Context { storage, ..*context };
                PassOutput::container(&board, after, scratch.made_by.clone(), &pass, &context)?
            }
        };
        Ok((output, pass))
    }

    fn record_batch(
        &self,
        recovery: &mut Recovery,
        from: &Position,
        output: &PassOutput,
        pass: &mut PartialPass,
        is_last: bool,
    ) -> Result<()> {
        if recovery.is_checkpoint_due() && !is_last { recovery.save_pass(from, output, pass) } else { Ok(()) }
    }

    fn open_result(
        &self,
        recovery: &Recovery,
        output: PassOutput,
        after: BoardInfo,
    ) -> Result<(Board, BoardLocation)> {
        let Recovery { publisher, scratch, context, .. } = recovery;
        let slot = recovery.free_slot();
        match (output, publisher.partial_output()) {
            (PassOutput::Memory(MemorySink(cells)), _) => {
                return Ok((Board::dense(after, cells), BoardLocation::Memory));
            }
            (PassOutput::File(_, path), Some(output)) if output.file() == Some(&path) => {
                let layout = output.encoding.container(after, publisher.made_by(None))?.layout;
                scratch.store(slot, &open_rows(&path, layout, after, &context.storage)?, context)?;
            }
            _ => {}
        }
        Ok((scratch.open(slot, after.generation, context)?, BoardLocation::Scratch(slot)))
    }

    fn suspend(&self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        if recovery.wants_checkpoints() && recovery.saved_at(at).is_none() {
            recovery.save_between_passes(at)
        } else {
            Ok(())
        }
    }
}

/// Returns whether the checkpoint has part of the pass from this position in the partial output. If the run has been made
/// longer since, that pass is finished there all the same, and its board is then copied to a scratch board.
fn is_begun_in_output(recovery: &Recovery, from: &Position) -> bool {
    recovery.unfinished_pass(from).is_some_and(|pass| pass.scratch_codec.is_none())
        && recovery.publisher.output.is_some()
}
