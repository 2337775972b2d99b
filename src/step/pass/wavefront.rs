//! Sharing a deep or wide pass among threads that have one window between them.
//!
//! A few batches are in flight, and every thread can help with any of them. So the memory hardly grows with the
//! number of threads, as it would in [`bands`](super::bands). This file performs the tasks, and
//! [`schedule`](super::schedule) orders them.

use super::batch::Batch;
use super::coordinator::{Coordinator, Turn};
use super::entering::Entering;
use super::geometry::Pass;
use super::leaving::{Exit, Piece};
use super::memory::Workspace;
use super::schedule::{Task, TaskKind, WavefrontSchedule};
use super::tally::Tally;
use super::window::{ThreadBuffers, WindowPart};
use crate::base::{Phase, Result, lock, unpoison};
use crate::step::rows::{BlockRows, RowBuffer, WrappedReader};
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::sync::{Mutex, RwLock};

/// The memory of one batch in flight.
struct InFlight<'a> {
    /// The parts of the batch that have been read, in any order, and the buffers that earlier batches have left.
    entering: RwLock<Vec<Entering<'a>>>,
    spare: Mutex<Vec<RowBuffer>>,
    rows: Batch<'a>,
    /// The number of times that a strip has left a group. Whichever strip is the last to leave refills the halos.
    strips_done: AtomicUsize,
    tally: Mutex<Tally>,
}

struct Wavefront<'a, 'r> {
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'r>,
    window: Vec<Mutex<WindowPart<'a>>>,
    in_flight: Vec<InFlight<'a>>,
    coordinator: Coordinator<'a, WavefrontSchedule<'a, 'r>>,
}

/// Runs a pass with `batches` batches in flight.
pub(super) fn run<'a>(
    pass: &'a Pass<'a>,
    reader: &'a WrappedReader<'_>,
    memory: &'a mut Workspace,
    exit: Exit<'a>,
    batches: usize,
) -> Result<()> {
    let (mut arena, buffers) = memory.divide(pass.layout)?;
    let window = arena.window().into_iter().map(Mutex::new).collect();
    let new_batch = |_| InFlight {
        entering: RwLock::default(),
        spare: Mutex::default(),
        rows: arena.batch(pass.spec.edges.wraps_x()),
        strips_done: AtomicUsize::new(0),
        tally: Mutex::default(),
    };
    let in_flight = (0..batches).map(new_batch).collect();
    let coordinator = Coordinator::new(pass, WavefrontSchedule::new(pass, reader, batches), exit);
    let wavefront = Wavefront { pass, reader, window, in_flight, coordinator };
    wavefront.coordinator.run(buffers.iter_mut().collect(), |buffers, task| wavefront.perform(task, buffers))
}

impl<'a> Wavefront<'a, '_> {
    fn perform(&self, task: Task, buffers: &mut ThreadBuffers) -> Result<()> {
        let batch = &self.in_flight[task.batch.rem_euclid(self.in_flight.len() as i64) as usize];
        match task.kind {
            TaskKind::Read => self.read(task, batch)?,
            TaskKind::Advance(group) => self.advance(task, group, batch, buffers),
            TaskKind::Encode => self.encode(task, batch, buffers)?,
            TaskKind::Finish => return self.finish(task, batch),
        }
        self.coordinator.update(|schedule| schedule.end(task));
        Ok(())
    }

    fn read(&self, task: Task, batch: &InFlight<'a>) -> Result<()> {
        let buffer = lock(&batch.spare).pop().unwrap_or_default();
        let part = Entering::read(self.pass, self.reader, task.rows(self.pass), buffer)?;
        unpoison(batch.entering.write()).push(part);
        Ok(())
    }

    fn advance(&self, task: Task, group: usize, batch: &InFlight<'a>, buffers: &mut ThreadBuffers) {
        let pass = self.pass;
        let mut part = lock(&self.window[group * pass.layout.strips.len() + task.part]);
        let entering = unpoison(batch.entering.read());
        pass.meter.time(Phase::Compute, || {
            part.advance(pass, task.batch, &entering, &batch.rows, buffers);
            let is_last =
                (batch.strips_done.fetch_add(1, AcqRel) + 1).is_multiple_of(pass.layout.strips.len());
            if is_last && group + 1 < pass.layout.groups() {
                batch.rows.refill_halos();
            }
        });
        part.add_counts(pass, buffers, &mut lock(&batch.tally));
    }

    /// Puts the strips of one block together, encodes it and hands it in.
    fn encode(&self, task: Task, batch: &InFlight<'a>, buffers: &mut ThreadBuffers) -> Result<()> {
        let pass = self.pass;
        batch.release_input()?;
        let rows = task.rows(pass);
        buffers.leaving.resize_with(1, BlockRows::default);
        let block = &mut buffers.leaving[0];
        pass.meter.time(Phase::Encode, || {
            pass.start_block(&rows, block);
            let first = rows.start - pass.leaving(task.batch).start;
            batch.rows.get(first as usize, block.rows_mut());
        });
        let mut piece = Piece::default();
        piece.add_block(pass, rows.start, block)?;
        self.coordinator.hand_in(Turn { batch: task.batch, piece: task.part }, piece)
    }

    /// Hands in the counts of a batch, after all its blocks.
    fn finish(&self, task: Task, batch: &InFlight<'a>) -> Result<()> {
        batch.release_input()?;
        let turn = Turn { batch: task.batch, piece: self.pass.blocks(task.batch).count() };
        let tally = std::mem::take(&mut *lock(&batch.tally));
        self.coordinator.hand_in(turn, Piece { tally, ends_batch: true, ..Piece::default() })
    }
}

impl InFlight<'_> {
    /// Checks that the borrowed rows were sound and gives them back, unless that has been done. No result may leave
    /// before.
    fn release_input(&self) -> Result<()> {
        let mut entering = unpoison(self.entering.write());
        entering.iter().try_for_each(Entering::check)?;
        lock(&self.spare).extend(entering.drain(..).map(Entering::into_buffer));
        Ok(())
    }
}
