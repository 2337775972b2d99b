//! Running passes on this machine.

use super::settings::Settings;
use crate::base::error::{Result, is_interruption};
use crate::base::geometry::Edges;
use crate::base::meter::Phase;
use crate::run::cost::Workload;
use crate::run::engine::{Advance, BoardHolder, Executor, PlannedPass, Position, Snapshot};
use crate::run::recovery::{BoardLocation, PassOutput, Place, Recovery};
use crate::step::pass::{PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::RowSink;
use crate::store::board::{Board, BoardInfo};
use std::time::Duration;

/// What becomes of the rows of the last pass.
#[derive(Clone, Copy)]
pub(super) enum LastPass<'a> {
    /// They are stored as those of any other pass are.
    Stored,
    /// They are summarised, and go to the run's output if it has one.
    ToOutput,
    /// They are summarised, and go to the caller.
    ToCaller(&'a dyn RowSink),
    Into(&'a dyn RowSink),
}

pub(super) struct LocalExecutor<'a> {
    advance: &'a Advance<'a>,
    pub recovery: &'a mut Recovery,
    /// The costs of the whole run.
    workload: Workload,
    last_pass: LastPass<'a>,
    /// Whether every board is synced, and not only the output.
    syncs_all: bool,
    workspace: &'a mut Workspace,
    /// What the latest pass wrote, until it is accepted.
    held_aside: Option<(PassOutput, BoardInfo)>,
}

impl<'a> LocalExecutor<'a> {
    pub fn new(
        advance: &'a Advance<'a>,
        recovery: &'a mut Recovery,
        settings: &Settings,
        workload: Workload,
        last_pass: LastPass<'a>,
        workspace: &'a mut Workspace,
    ) -> Self {
        Self {
            advance,
            recovery,
            workload,
            last_pass,
            syncs_all: settings.is_cold,
            workspace,
            held_aside: None,
        }
    }

    /// Gets a board that is open ready for its next pass.
    pub fn prepare(&mut self, at: &Position) -> Result<()> {
        if !self.recovery.is_in_place() {
            return Ok(());
        }
        if !self.recovery.has_checkpoint() {
            // A pass that is too large is refused before the board is marked.
            self.workload.pass_memory(self.advance.k.unwrap_or(1).min(at.generations_left()))?;
        }
        self.recovery.begin_overwriting(at)
    }

    /// Gives back the memory that passes keep for each other.
    pub fn free_window(&mut self) {
        *self.workspace = Workspace::default();
    }

    /// Goes on from another board, once any snapshot of it is written.
    fn move_to(&mut self, location: BoardLocation, board: Board, snapshot: Snapshot) -> Result<()> {
        let Advance { goal, context, .. } = self.advance;
        if snapshot == Snapshot::Due {
            let part = goal.wanted_part(&board, context)?;
            self.recovery.publisher.snapshot(part.info, context, |to, made_by| {
                to.encoding.write(&part, made_by, &to.path, context, &|_| {})
            })?;
        }
        self.recovery.move_to(location, board);
        Ok(())
    }

    /// Decides where a pass's rows go and what it may use. One that cannot run is refused before it makes a file.
    fn specify(&self, pass: &PlannedPass) -> Result<(PassSpec, Place)> {
        // The frame has its margin already, and must not be given another.
        let workload = self.workload(BoardInfo { edges: Edges::Dead, ..pass.frame }, pass.k);
        let place = match workload.resident_bytes(pass.k) {
            _ if pass.is_last() => Place::Output,
            0 => Place::Scratch,
            _ => Place::Memory,
        };
        let mut spec = PassSpec {
            measures: pass.measures.clone(),
            is_calm: pass.is_calm,
            ..pass.frame.pass(pass.k, workload.pass_resources(pass.k))
        };
        spec.measures.summary |=
            pass.is_last() && matches!(self.last_pass, LastPass::ToOutput | LastPass::ToCaller(_));
        spec.measures.summary |= self.recovery.is_in_place();
        spec.check()?;

        let is_first = *self.recovery.location() == BoardLocation::Input && !self.recovery.has_checkpoint();
        if is_first && pass.k > 0 {
            let on_disk = if place == Place::Scratch { pass.stored_passes } else { 0 };
            self.recovery.check_room_for_passes(self.advance.goal, pass.frame, on_disk)?;
        }
        Ok((spec, place))
    }
}

impl Executor for LocalExecutor<'_> {
    fn workload(&self, board: BoardInfo, generations: u64) -> Workload {
        let mut workload = Workload { board, generations, ..self.workload };
        if *self.recovery.location() != BoardLocation::Input {
            workload.bits.input = 1.0;
        }
        workload
    }

    fn unfinished_k(&self, from: &Position) -> Option<u64> {
        self.recovery.unfinished_pass(from).map(|pass| pass.k)
    }

    fn is_one_shot(&self) -> bool {
        self.recovery.board().is_one_shot()
    }

    fn takes_rows(&self) -> bool {
        !matches!(self.last_pass, LastPass::Stored)
    }

    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally> {
        // Rows that were never accepted must be let go of before their place is used again.
        self.held_aside = None;
        if pass.frame.size.is_empty() {
            self.held_aside = Some((PassOutput::memory(pass.frame.size), pass.after()));
            return Ok(Tally::default());
        }
        let Advance { context, log, .. } = self.advance;
        let meter = context.meter();
        let (mut spec, place) = self.specify(pass)?;
        let mut partial = self.recovery.begin_pass(from, pass.k, place)?;
        let first_row = partial.row;
        spec.rows.start = first_row;
        spec.measures.is_resumed = first_row > 0;

        let source = self.recovery.board().view(pass.frame.region(), context)?;
        let output = self.recovery.open_output(from, &spec, pass.after(), place, &mut partial)?;
        let sink = match self.last_pass {
            LastPass::ToCaller(sink) | LastPass::Into(sink) if pass.is_last() => Some(sink),
            _ => output.sink(),
        };
        let recovery = &mut *self.recovery;
        let result = run_pass(&spec, &*source, sink, self.workspace, meter, &mut |batch| {
            log.pass_has_done(pass, first_row, batch.fraction);
            meter.time(Phase::WriteWait, || recovery.record_batch(from, &output, &mut partial, &batch))
        });
        let result = result.and_then(|()| meter.time(Phase::WriteWait, || output.end()));
        if is_interruption(&result) {
            recovery.suspend_pass(from, &output, &partial)?;
        }
        result?;
        if pass.is_last() || self.syncs_all {
            meter.time(Phase::WriteWait, || output.sync())?;
        }
        recovery.end_pass(&partial);
        log.pass_has_ended(pass, first_row);
        self.held_aside = Some((output, pass.after()));
        Ok(partial.tally)
    }

    fn cells_stepped(&self) -> f64 {
        64.0 * self.advance.context.meter().usage().words_stepped as f64
    }

    fn go_back_to_input(&mut self) -> (BoardInfo, bool) {
        self.recovery.go_back_to_input()
    }

    fn accept(&mut self, kept: BoardInfo, snapshot: Snapshot) -> Result<()> {
        let (output, after) = self.held_aside.take().expect("a pass has been run");
        let (whole, location) = self.recovery.open_result(output, after)?;
        self.move_to(location, whole.part(kept, self.advance.context)?, snapshot)
    }
}

impl BoardHolder for LocalExecutor<'_> {
    fn board(&self) -> &Board {
        self.recovery.board()
    }

    fn checkpoint_interval(&self) -> Option<Duration> {
        self.recovery.checkpoint_interval()
    }

    fn is_checkpoint_due(&self) -> bool {
        self.recovery.is_checkpoint_due()
    }

    fn hold(&mut self, board: Board, snapshot: Snapshot) -> Result<()> {
        self.move_to(BoardLocation::Memory, board, snapshot)
    }

    fn save_if_due(&mut self, at: &Position) -> Result<()> {
        self.recovery.between_passes(at)
    }
}
