//! What the threads of a pass share: the tasks that are left, the order of the results, and whether one has failed.
//!
//! A [`Schedule`] decides which task can start next. Tasks end in any order, and hand in [`Piece`]s of the result. Each
//! piece waits for its [`Turn`], and is then appended to the sink by whichever thread finds that the turn has come.

use super::geometry::Pass;
use super::leaving::{Exit, Piece};
use crate::base::{Error, Phase, Result, lock, on_threads, unpoison};
use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

/// The place of a [`Piece`] in the result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    pub batch: i64,
    pub piece: usize,
}

/// A way to cut a pass into tasks.
pub(super) trait Schedule: Send {
    type Task;

    /// Hands out a task that can start now, if there is one. Every piece before `turn` has been appended.
    fn take(&mut self, turn: Turn) -> Option<Self::Task>;

    /// Returns what a thread with no task is waiting for, when nothing is being appended.
    fn bottleneck(&self) -> Phase {
        Phase::Compute
    }
}

pub(super) struct Coordinator<'a, S> {
    pass: &'a Pass<'a>,
    state: Mutex<SharedState<'a, S>>,
    wake: Condvar,
}

struct SharedState<'a, S> {
    schedule: S,
    /// The next piece to be appended, and the later ones that have been handed in.
    turn: Turn,
    waiting: BTreeMap<Turn, Piece>,
    /// The way out of the pass. The one thread that is appending has taken it.
    exit: Option<Exit<'a>>,
    sleepers: usize,
    has_failed: bool,
}

impl<'a, S: Schedule> Coordinator<'a, S> {
    pub fn new(pass: &'a Pass<'a>, schedule: S, exit: Exit<'a>) -> Self {
        let turn = Turn { batch: pass.batches().start, piece: 0 };
        let state = SharedState {
            schedule,
            turn,
            waiting: BTreeMap::new(),
            exit: Some(exit),
            sleepers: 0,
            has_failed: false,
        };
        Self { pass, state: Mutex::new(state), wake: Condvar::new() }
    }

    /// Runs the pass, with a thread for each of the `workers`. The first failure stops them all.
    pub fn run<W: Send>(
        &self,
        workers: Vec<W>,
        perform: impl Fn(&mut W, S::Task) -> Result<()> + Sync,
    ) -> Result<()> {
        let stop_all = || {
            lock(&self.state).has_failed = true;
            self.wake.notify_all();
        };
        on_threads(workers, stop_all, |mut worker| {
            while let Some(task) = self.next_task() {
                self.pass.meter.check()?;
                perform(&mut worker, task)?;
            }
            Ok(())
        })
    }

    /// Waits for a task. There is none once the pass has ended or failed.
    fn next_task(&self) -> Option<S::Task> {
        let mut state = lock(&self.state);
        while !state.has_failed && state.turn.batch < self.pass.batches().end {
            let turn = state.turn;
            if let Some(task) = state.schedule.take(turn) {
                // There may be more tasks, so each thread that finds one wakes one other.
                self.wake_one(&state);
                return Some(task);
            }
            let phase = if state.exit.is_none() { Phase::WriteWait } else { state.schedule.bottleneck() };
            state.sleepers += 1;
            state = self.pass.meter.time(phase, || unpoison(self.wake.wait(state)));
            state.sleepers -= 1;
        }
        self.wake_one(&state);
        None
    }

    fn wake_one(&self, state: &SharedState<'a, S>) {
        if state.sleepers > 0 {
            self.wake.notify_one();
        }
    }

    /// Changes the schedule, as when a task has ended.
    pub fn update(&self, change: impl FnOnce(&mut S)) {
        change(&mut lock(&self.state).schedule);
    }

    /// Takes a piece of the result. Then it appends every piece whose turn has come, unless another thread is doing
    /// that.
    pub fn hand_in(&self, turn: Turn, piece: Piece) -> Result<()> {
        let mut state = lock(&self.state);
        if state.has_failed {
            return Err(Error::interrupted());
        }
        state.waiting.insert(turn, piece);
        let Some(mut exit) = state.exit.take() else { return Ok(()) };
        loop {
            let turn = state.turn;
            let Some(piece) = state.waiting.remove(&turn) else { break };
            let next = match piece.ends_batch {
                true => Turn { batch: turn.batch + 1, piece: 0 },
                false => Turn { piece: turn.piece + 1, ..turn },
            };
            drop(state);
            exit.append(turn.batch, piece)?;
            state = lock(&self.state);
            state.turn = next;
            self.wake_one(&state);
        }
        state.exit = Some(exit);
        Ok(())
    }
}
