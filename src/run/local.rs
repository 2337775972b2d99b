//! Running either engine on this machine.

use super::settings::Settings;
use crate::base::{Edges, Phase, Result, is_interruption};
use crate::run::cost::Workload;
use crate::run::engine::{
    Advance, BoardHolder, Choice, Executor, Handover, Outcome, PlannedPass, Position, Snapshot, Stop,
    UnfinishedPass, choose_engine, drive, leap,
};
use crate::run::recovery::{BoardLocation, PassOutput, Place, Recovery, Store};
use crate::step::ensemble::run_small_pass;
use crate::step::hashlife::Leap;
use crate::step::pass::{Moving, PassSpec, Tally, Workspace, run_pass};
use crate::step::rows::RowSink;
use crate::store::board::{Board, BoardInfo};
use crate::store::storage::system;
use std::time::Duration;

/// Where the rows of the last pass go.
#[derive(Clone, Copy)]
pub(crate) enum Destination<'a> {
    /// A board, like those of every other pass.
    Board,
    /// The run's output, if it has one. The rows are summarised too.
    Output,
    /// The sink of the run's caller. The rows are summarised too.
    Caller(&'a dyn RowSink),
    /// A sink of the library's own, such as a census or a picture.
    Observer(&'a dyn RowSink),
}

pub(super) struct LocalExecutor<'a> {
    pub advance: &'a Advance<'a>,
    pub settings: &'a Settings,
    pub recovery: &'a mut Recovery,
    pub store: &'a mut dyn Store,
    /// The work of the whole run.
    pub workload: Workload,
    pub destination: Destination<'a>,
    pub workspace: &'a mut Workspace,
    /// The rows that the latest pass wrote and what moves in them, until they are accepted.
    pub held_aside: Option<(PassOutput, BoardInfo, Option<Moving>)>,
    /// The board before the present one, if the run may need to go back to it. Its file may have lost its name.
    pub before_last: Option<Board>,
}

impl LocalExecutor<'_> {
    /// Advances the board to the end of `position`, by whichever engines suit it. If the last pass has given its rows
    /// to the destination, it returns their outcome. Otherwise the recovery holds the last board.
    pub fn go_to_end(mut self, position: &mut Position) -> Result<Option<Outcome>> {
        let advance = self.advance;
        let asked = self.settings.engine;
        self.store.open(self.recovery, position)?;
        let mut choice = match asked {
            None if self.recovery.has_streamed() => Choice::Stream,
            _ => choose_engine(asked, &self.recovery.board, advance)?,
        };
        let mut handover = Handover::new(asked, advance);
        loop {
            if let Choice::HashLife { budget } = choice {
                // HashLife needs the scratch board of any unfinished pass, and the memory of the window.
                self.store.between_passes(self.recovery, position)?;
                *self.workspace = Workspace::default();
                if leap(advance, &mut self, position, budget)? == Leap::Arrived {
                    break;
                }
            }
            match drive(advance, &mut self, position, &|at, population| handover.is_due(at, population))? {
                Stop::Delivered(outcome) => return Ok(Some(outcome)),
                Stop::Held => break,
                Stop::Paused => choice = Choice::HashLife { budget: handover.start_trial(position) },
            }
        }
        self.store.between_passes(self.recovery, position).map(|()| None)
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

    /// Decides where a pass's rows go and what it may use. A pass that cannot run is refused before it makes a file.
    fn specify(&self, pass: &PlannedPass) -> Result<(PassSpec, Place)> {
        // The frame has its margin already, and must not be given another.
        let workload = self.workload(BoardInfo { edges: Edges::Dead, ..pass.frame }, pass.k);
        let place = if pass.is_last() {
            Place::Output
        } else if workload.resident_bytes(pass.k) > 0 {
            Place::Memory
        } else if workload.stays_in_cache(pass.k, self.advance.context.storage.uncached_from) {
            Place::Cache
        } else {
            Place::Scratch
        };
        let mut spec = pass.spec(workload.pass_resources(pass.k));
        spec.measures.summary |=
            pass.is_last() && matches!(self.destination, Destination::Output | Destination::Caller(_));
        spec.moving = self.recovery.board.moving_in(pass.frame);
        if !pass.is_small {
            spec.check()?;
        }
        let is_first = self.recovery.location == BoardLocation::Input && !self.recovery.has_checkpoint();
        if is_first && pass.k > 0 {
            let on_disk = if place.is_scratch() { pass.stored_passes } else { 0 };
            self.recovery.check_room_for_passes(self.advance.goal, pass.frame, on_disk)?;
        }
        Ok((spec, place))
    }
}

impl Executor for LocalExecutor<'_> {
    fn board(&self) -> &Board {
        &self.recovery.board
    }

    fn workload(&self, board: BoardInfo, generations: u64) -> Workload {
        let mut workload = Workload { board, generations, ..self.workload };
        if self.recovery.location != BoardLocation::Input {
            workload.bits.input = 1.0;
        }
        workload
    }

    fn unfinished_pass(&self, from: &Position) -> Option<UnfinishedPass> {
        self.recovery.unfinished_pass(from).map(|pass| UnfinishedPass {
            k: pass.k,
            slept: pass.slept,
            row: pass.row,
            is_stored: pass.scratch_codec.is_some(),
        })
    }

    fn takes_rows(&self) -> bool {
        !matches!(self.destination, Destination::Board)
    }

    fn run_pass(&mut self, from: &Position, pass: &PlannedPass) -> Result<Tally> {
        // Rows that were never accepted must be let go of before their place is used again.
        self.held_aside = None;
        if pass.frame.size.is_empty() {
            self.held_aside = Some((PassOutput::memory(pass.frame.size), pass.after(), None));
            return Ok(Tally::default());
        }
        let Advance { context, log, .. } = self.advance;
        let meter = context.meter();
        let (mut spec, place) = self.specify(pass)?;
        let Self { recovery, store, .. } = self;
        let (output, mut partial) = store.begin_pass(recovery, from, &mut spec, pass.after(), place)?;
        let source = recovery.board.view(pass.frame.region(), context)?;
        let sink = match self.destination {
            Destination::Caller(sink) | Destination::Observer(sink) if pass.is_last() => Some(sink),
            _ => output.sink(),
        };

        let result = if pass.is_small {
            log.pass_has_done(pass, 0, 0.0, 0);
            run_small_pass(&spec, &*source, sink, self.workspace, meter).map(|tally| {
                log.pass_has_done(pass, 0, 1.0, 0);
                partial.tally = tally;
                None
            })
        } else {
            run_pass(&spec, &*source, sink, self.workspace, meter, &mut |batch| {
                log.pass_has_done(pass, spec.rows.start, batch.fraction, batch.next_row);
                partial.tally.merge(batch.tally);
                partial.row = batch.next_row;
                meter.time(Phase::WriteWait, || {
                    store.record_batch(recovery, from, &output, &mut partial, batch.is_last)
                })
            })
        };
        let result = result.and_then(|moving| meter.time(Phase::WriteWait, || output.end()).map(|()| moving));
        if is_interruption(&result) {
            recovery.save_pass(from, &output, &partial)?;
        }
        let moving = result?;
        if pass.is_last() || self.settings.is_cold {
            meter.time(Phase::WriteWait, || output.sync())?;
        }
        store.end_pass(recovery, &partial);
        if place.is_scratch() && recovery.location == BoardLocation::Input {
            // Scratch boards are mapped, so the buffers into which the input was decoded would not be used again.
            system::release_freed_memory();
        }
        log.pass_has_ended(pass, spec.rows.start, partial.tally.effort);
        self.held_aside = Some((output, pass.after(), moving));
        Ok(partial.tally)
    }

    fn go_back(&mut self, generation: u64) {
        match self.before_last.take().filter(|board| board.info.generation <= generation) {
            Some(board) => self.recovery.move_to(BoardLocation::Memory, board),
            None => self.recovery.go_back_to_input(),
        }
    }

    fn accept(&mut self, kept: BoardInfo, activity: Option<f64>, snapshot: Snapshot) -> Result<()> {
        let (output, after, moving) = self.held_aside.take().expect("a pass has been run");
        let (whole, location) = self.store.open_result(self.recovery, output, after)?;
        let board = Board { is_trimmed: true, activity, ..whole.part(kept, self.advance.context)? };
        let board = board.knowing(moving.map(|moving| moving.seen_from(kept.origin.minus(after.origin))));
        let is_kept = self.workload(after, 0).keeps_board_before_last()
            && self.recovery.location != BoardLocation::Input;
        self.before_last = is_kept.then(|| self.recovery.board.clone());
        self.move_to(location, board, snapshot)
    }
}

impl BoardHolder for LocalExecutor<'_> {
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
        self.store.between_passes(self.recovery, at)
    }
}
