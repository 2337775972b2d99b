//! Running the driver's passes on every rank.

use super::comm::Comm;
use super::messages::{Destination, PassRequest};
use super::worker::Worker;
use crate::board::{Board, BoardInfo, OnProgress};
use crate::cost::Workload;
use crate::engine::{Advance, Executor, Outcome, PlannedPass, Position, Snapshot, Stop, drive};
use crate::error::{Error, Result};
use crate::format::{MadeBy, OutputPath, ResolvedOutput};
use crate::pass::{Measures, Tally};
use crate::recovery::{BoardLocation, Recovery};
use crate::storage::{Storage, check_output_space};

pub(super) struct RankExecutor<'a, 'w> {
    pub advance: &'a Advance<'a>,
    pub recovery: &'a mut Recovery,
    pub comm: &'a Comm,
    /// Rank 0's own part.
    pub worker: &'a mut Worker<'w>,
}

impl RankExecutor<'_, '_> {
    /// Takes the board to the end of `position`, and leaves the output written and synced.
    pub fn advance_to_output(mut self, position: &mut Position) -> Result<Outcome> {
        self.prepare(position)?;
        if let Stop::Delivered(outcome) = drive(self.advance, &mut self, position, &|_, _| false)? {
            return Ok(outcome);
        }
        self.recovery.between_passes(position)?;
        let request = self.request(position.info, 0, Measures::summary(), self.output(position)?);
        let tally = run_on_all(self.comm, self.worker, request, &|_| {})?;
        Ok(position.outcome(position.info, tally.summary))
    }

    fn prepare(&mut self, at: &Position) -> Result<()> {
        let ranks = self.comm.ranks();
        match *self.recovery.location() {
            BoardLocation::Input => {}
            BoardLocation::Bands { ranks: then, .. } if then == ranks => {}
            BoardLocation::Bands { ranks: then, .. } => {
                return Err(Error::refused(format!(
                    "the checkpoint was made by {then} ranks, and there are {ranks}"
                )));
            }
            _ => {
                return Err(Error::refused(
                    "the checkpoint was made by one process; resume it without `Run::execute_on_ranks`",
                ));
            }
        }
        // This forgets any part of a pass that one process did, which ranks cannot go on from.
        self.recovery.between_passes(at)?;
        let Some(ResolvedOutput { path: OutputPath::File(path), encoding }) =
            self.recovery.publisher.partial_output()
        else {
            return Ok(());
        };
        self.advance.context.storage.remove(&path)?;
        check_output_space(&path, encoding.known_bytes(at.info))
    }

    /// Makes the output's file, if there is one.
    fn output(&self, at: &Position) -> Result<Destination> {
        let publisher = &self.recovery.publisher;
        let Some(output) = publisher.partial_output() else { return Ok(Destination::Nowhere) };
        create_shared(&output, publisher.made_by(at.stats.period), &self.advance.context.storage)
    }

    fn request(&self, board: BoardInfo, k: u64, measures: Measures, to: Destination) -> PassRequest {
        let from =
            if let BoardLocation::Bands { slot, .. } = *self.recovery.location() { Some(slot) } else { None };
        PassRequest { board, k, measures, from, to }
    }
}

impl Executor for RankExecutor<'_, '_> {
    fn workload(&self, board: BoardInfo, generations: u64) -> Workload {
        self.worker.workload(board, generations)
    }

    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally> {
        self.recovery.between_passes(from)?;
        let to = if pass.is_last() {
            self.output(from)?
        } else {
            let is_synced = self.recovery.wants_checkpoints() || self.recovery.has_checkpoint();
            Destination::Scratch { slot: self.recovery.free_slot(), is_synced }
        };
        let measures = Measures { summary: pass.is_last(), ..pass.measures.clone() };
        let request = self.request(pass.frame, pass.k, measures, to);
        let log = self.advance.log;
        let tally = run_on_all(self.comm, self.worker, request, &|share| log.pass_has_done(pass, 0, share))?;
        log.pass_has_ended(pass, 0);
        Ok(tally)
    }

    fn cells_stepped(&self) -> f64 {
        // The other ranks are taken to be as busy as this one.
        64.0 * self.worker.words_stepped() as f64 * self.comm.ranks() as f64
    }

    fn go_back_to_input(&mut self) -> (BoardInfo, bool) {
        self.recovery.go_back_to_input()
    }

    fn accept(&mut self, kept: BoardInfo, snapshot: Snapshot) -> Result<()> {
        let slot = self.recovery.free_slot();
        self.recovery
            .move_to(BoardLocation::Bands { slot, ranks: self.comm.ranks() }, Board::without_cells(kept));
        if snapshot == Snapshot::NotDue {
            return Ok(());
        }
        let storage = &self.advance.context.storage;
        self.recovery.publisher.snapshot(kept.generation, storage, |file| {
            let to = create_shared(file, None, storage)?;
            let request =
                PassRequest { board: kept, k: 0, measures: Measures::default(), from: Some(slot), to };
            run_on_all(self.comm, self.worker, request, &|_| {}).map(drop)
        })
    }
}

/// Makes an empty file for all the ranks to write.
fn create_shared(output: &ResolvedOutput, made_by: Option<MadeBy>, storage: &Storage) -> Result<Destination> {
    let Some(path) = output.file() else { return Ok(Destination::Nowhere) };
    storage.create(path)?;
    storage.make_durable(path)?;
    Ok(Destination::Shared { path: path.into(), made_by })
}

fn run_on_all(
    comm: &Comm,
    worker: &mut Worker<'_>,
    request: PassRequest,
    on_progress: OnProgress<'_>,
) -> Result<Tally> {
    let request = comm.share(Some(&Some(request)))?.ok_or_else(Error::interrupted)?;
    worker.run_band(&request, on_progress)
}
