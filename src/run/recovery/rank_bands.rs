//! The [`Store`] of an MPI job, in which each rank keeps its own band of the board. This runs on rank 0.

use super::files::WorkingFiles;
use super::machine::Recovery;
use super::pass_output::PassOutput;
use super::state::{BoardLocation, PartialPass};
use super::store::{Place, Store};
use crate::base::{Error, Result, say};
use crate::run::engine::Position;
use crate::step::pass::PassSpec;
use crate::store::board::{Board, BoardInfo};
use crate::store::format::{OutputPath, ResolvedOutput};
use crate::store::storage::check_output_space;
use std::path::Path;

pub(super) struct RankBands {
    pub ranks: u64,
}

impl Store for RankBands {
    fn open(&self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        let ranks = self.ranks;
        match recovery.location {
            BoardLocation::Input => {}
            BoardLocation::Bands { ranks: then, .. } if then == ranks => {
                recovery.board = Board::without_cells(at.info)
            }
            BoardLocation::Bands { ranks: then, .. } => {
                return Err(Error::refused(format!(
                    "the checkpoint was made by {then} ranks, and there are {ranks}"
                )));
            }
            _ => {
                return Err(Error::refused(
                    say!["the checkpoint was made by one process"; "resume it without " Mpi],
                ));
            }
        }
        // This forgets any part of a pass that one process did, which ranks cannot go on from.
        recovery.update_checkpoint(at, false)?;
        let Some(ResolvedOutput { path: OutputPath::File(path), encoding }) =
            recovery.publisher.partial_output()
        else {
            return Ok(());
        };
        // A job that is resumed writes its output afresh, and the disk may have filled since it began.
        recovery.context.storage.remove(&path)?;
        check_output_space(&path, encoding.least_bytes(at.info))
    }

    /// Saves a checkpoint after every pass, since ranks can save nothing inside one.
    fn between_passes(&mut self, recovery: &mut Recovery, at: &Position) -> Result<()> {
        recovery.update_checkpoint(at, recovery.wants_checkpoints())
    }

    /// Opens nothing, since each rank opens its own output.
    fn begin_pass(
        &mut self,
        recovery: &mut Recovery,
        from: &Position,
        spec: &mut PassSpec,
        _after: BoardInfo,
        _place: Place,
    ) -> Result<(PassOutput, PartialPass)> {
        self.between_passes(recovery, from)?;
        Ok((PassOutput::Nowhere, PartialPass { k: spec.k, ..PartialPass::default() }))
    }

    fn open_result(
        &self,
        recovery: &Recovery,
        _output: PassOutput,
        after: BoardInfo,
    ) -> Result<(Board, BoardLocation)> {
        Ok((
            Board::without_cells(after),
            BoardLocation::Bands { slot: recovery.free_slot(), ranks: self.ranks },
        ))
    }
}

impl Recovery {
    pub fn files(&self) -> &WorkingFiles {
        &self.claim.files
    }

    /// Makes an empty file, has `write` get other machines to fill it, and then renames it to `path`. Until then it
    /// has a name that was never used before, since an NFS client may open the file that a name led to a minute ago.
    pub fn write_shared<T>(&self, path: &Path, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let storage = &self.context.storage;
        // A job that was killed may have left one.
        self.claim.files.shared().iter().try_for_each(|old| storage.remove(old))?;
        let shared = self.claim.files.new_shared();
        storage.create(&shared)?;
        storage.make_durable(&shared)?;
        let result = write(&shared)?;
        storage.publish(&shared, path)?;
        storage.adopt(path).map(|()| result)
    }
}
