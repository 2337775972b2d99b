//! Running the driver's passes on every rank.

use super::comm::Comm;
use super::messages::{BandTarget, PassRequest};
use super::worker::Worker;
use crate::base::{Error, Result};
use crate::run::cost::Workload;
use crate::run::engine::{Advance, Executor, Outcome, PlannedPass, Position, Snapshot, Stop, drive};
use crate::run::recovery::{BoardLocation, PassOutput, Place, Recovery, Store};
use crate::step::pass::{Measures, Tally};
use crate::store::board::{Board, BoardInfo, OnProgress};
use crate::store::format::{MadeBy, ResolvedOutput};

pub(super) struct RankExecutor<'a, 'w> {
    pub advance: &'a Advance<'a>,
    pub recovery: &'a mut Recovery,
    pub store: &'a mut dyn Store,
    pub ranks: Ranks<'a, 'w>,
}

impl RankExecutor<'_, '_> {
    /// Takes the board to the end of `position`, and leaves the output written and synced.
    pub fn advance_to_output(mut self, position: &mut Position) -> Result<Outcome> {
        self.store.open(self.recovery, position)?;
        if let Stop::Delivered(outcome) = drive(self.advance, &mut self, position, &|_, _| false)? {
            return Ok(outcome);
        }
        self.store.between_passes(self.recovery, position)?;
        let request = self.request(position.info, 0, Measures::summary());
        let tally = self.run_to_output(request, position, &|_| {})?;
        Ok(position.outcome(position.info, tally.summary))
    }

    /// Runs a pass whose rows are the result, and go to the output if there is one.
    fn run_to_output(
        &mut self,
        request: PassRequest,
        at: &Position,
        on_progress: OnProgress<'_>,
    ) -> Result<Tally> {
        let publisher = &self.recovery.publisher;
        let Some(output) = publisher.partial_output() else { return self.ranks.run(request, on_progress) };
        self.ranks.run_to_file(
            request,
            &output,
            publisher.made_by(at.stats.period),
            self.recovery,
            on_progress,
        )
    }

    /// Describes a pass over the board whose rows go nowhere.
    fn request(&self, board: BoardInfo, k: u64, measures: Measures) -> PassRequest {
        let from =
            if let BoardLocation::Bands { slot, .. } = self.recovery.location { Some(slot) } else { None };
        PassRequest { board, k, measures, activity: None, from, to: BandTarget::Nowhere }
    }
}

impl Executor for RankExecutor<'_, '_> {
    fn board(&self) -> &Board {
        &self.recovery.board
    }

    fn workload(&self, board: BoardInfo, generations: u64) -> Workload {
        self.ranks.worker.workload(board, generations)
    }

    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally> {
        let mut spec = pass.spec(self.advance.context.resources);
        spec.measures.summary = pass.is_last();
        let place = if pass.is_last() { Place::Output } else { Place::Scratch };
        self.store.begin_pass(self.recovery, from, &mut spec, pass.after(), place)?;
        let request =
            PassRequest { activity: spec.activity, ..self.request(pass.frame, pass.k, spec.measures) };
        let log = self.advance.log;
        let rows = pass.frame.size.height as f64;
        let on_progress = &|share| log.pass_has_done(pass, 0, share, (share * rows) as u64);
        let tally = if pass.is_last() {
            self.run_to_output(request, from, on_progress)?
        } else {
            let is_synced = self.recovery.wants_checkpoints() || self.recovery.has_checkpoint();
            let to = BandTarget::Scratch { slot: self.recovery.free_slot(), is_synced };
            self.ranks.run(PassRequest { to, ..request }, on_progress)?
        };
        log.pass_has_ended(pass, 0, tally.effort);
        Ok(tally)
    }

    fn go_back(&mut self, _generation: u64) {
        self.recovery.go_back_to_input();
    }

    fn accept(&mut self, kept: BoardInfo, activity: Option<f64>, snapshot: Snapshot) -> Result<()> {
        let (board, location) = self.store.open_result(self.recovery, PassOutput::Nowhere, kept)?;
        self.recovery.move_to(location, Board { activity, ..board });
        if snapshot == Snapshot::NotDue {
            return Ok(());
        }
        let request = self.request(kept, 0, Measures::summary());
        self.recovery.publisher.snapshot(kept, self.advance.context, |file, made_by| {
            Ok(self.ranks.run_to_file(request, file, made_by, self.recovery, &|_| {})?.summary)
        })
    }
}

/// All the ranks, as rank 0 commands them.
pub(super) struct Ranks<'a, 'w> {
    pub comm: &'a Comm,
    /// Rank 0's own part.
    pub worker: &'a mut Worker<'w>,
}

impl Ranks<'_, '_> {
    fn run(&mut self, request: PassRequest, on_progress: OnProgress<'_>) -> Result<Tally> {
        let request = self.comm.share(Some(&Some(request)))?.ok_or_else(Error::interrupted)?;
        self.worker.run_band(&request, on_progress)
    }

    /// Runs a pass whose rows all the ranks write to one file.
    fn run_to_file(
        &mut self,
        request: PassRequest,
        output: &ResolvedOutput,
        made_by: Option<MadeBy>,
        recovery: &Recovery,
        on_progress: OnProgress<'_>,
    ) -> Result<Tally> {
        let Some(path) = output.file() else { return self.run(request, on_progress) };
        recovery.write_shared(path, |shared| {
            self.run(
                PassRequest { to: BandTarget::Shared { path: shared.into(), made_by }, ..request },
                on_progress,
            )
        })
    }
}
