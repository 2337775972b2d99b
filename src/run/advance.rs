//! Advancing a board on this machine, by whichever engine suits it.

use super::builder::Run;
use super::local::{LastPass, LocalExecutor};
use super::settings::Settings;
use crate::board::Board;
use crate::engine::{
    Advance, Choice, Engine, Goal, Handover, Outcome, Position, Statistics, Stop, WorkLog, choose_engine,
    drive, leap,
};
use crate::error::{Result, is_interruption};
use crate::recovery::Recovery;
use crate::rows::RowSink;

/// A board with what is known of it.
#[derive(Clone)]
pub(crate) struct OpenBoard {
    pub board: Board,
    /// Whether, on the infinite plane, it is its own bounding box.
    pub is_trimmed: bool,
}

/// The board some generations on, of which only the goal's region need be right. It can be read any number of
/// times.
pub(crate) fn advance(from: &OpenBoard, goal: &Goal, settings: &Settings) -> Result<Board> {
    let last = advance_open_board(from, goal, LastPass::Stored, settings)?;
    Ok(last.expect("a stored pass delivers nothing"))
}

/// As [`advance`], but if the last pass can give its rows to `sink`, it does that and there is no board.
pub(crate) fn advance_into(
    from: &OpenBoard,
    goal: &Goal,
    settings: &Settings,
    sink: &dyn RowSink,
) -> Result<Option<Board>> {
    advance_open_board(from, goal, LastPass::Into(sink), settings)
}

/// Takes a run's board to the end of `position`, and leaves its output written and synced.
pub(super) fn advance_to_output(
    run: &Run,
    advance: &Advance<'_>,
    recovery: &mut Recovery,
    position: &mut Position,
) -> Result<Outcome> {
    let output = recovery.publisher.output.as_ref();
    let is_text = output.is_some_and(|output| !output.encoding.format.is_container());
    let mut workload = run.settings.workload(position.info, &run.goal);
    workload.may_reside &= !run.files.in_place;
    if run.input.path().is_none() {
        workload.bits.input = 0.0;
    }
    if output.is_none() {
        workload.bits.output = 0.0;
    }
    let last_pass = if is_text { LastPass::Stored } else { LastPass::ToOutput };
    let executor = LocalExecutor::new(advance, recovery, &run.settings, workload, last_pass);
    advance_by_either_engine(
        advance,
        executor,
        run.settings.engine,
        position,
        |recovery, position, ending| match ending {
            Ending::Delivered(outcome) => Ok(outcome),
            Ending::Held(board) => {
                let board = advance.goal.wanted_part(&board, advance.context)?;
                let summary = recovery
                    .write_output(&board, position.stats.period, &|share| advance.log.copy_has_done(share))?;
                Ok(position.outcome(board.info, summary))
            }
        },
    )
}

/// There is no output, and there are no checkpoints.
fn advance_open_board(
    from: &OpenBoard,
    goal: &Goal,
    last_pass: LastPass<'_>,
    settings: &Settings,
) -> Result<Option<Board>> {
    goal.check()?;
    let first = from.board.info;
    let context = &settings.context();
    let log = &WorkLog::new(first.generation, goal.generations, settings.on_progress.clone());
    let statistics = Statistics { goal, first_generation: first.generation, on_populations: &|_| Ok(()) };
    let advance = Advance { goal, k: settings.k, context, statistics, log };

    let mut workload = settings.workload(first, goal);
    workload.bits.input = 0.0;
    workload.bits.output = 0.0;
    let mut recovery = Recovery::transient(from.board.clone(), &settings.scratch, context)?;
    let executor = LocalExecutor::new(&advance, &mut recovery, settings, workload, last_pass);
    let mut position = Position::first(first, from.is_trimmed, goal.generations)?;
    advance_by_either_engine(
        &advance,
        executor,
        settings.engine,
        &mut position,
        |_, _, ending| match ending {
            Ending::Delivered(_) => Ok(None),
            Ending::Held(board) => Ok(Some(board)),
        },
    )
}

/// What an engine leaves at the end.
enum Ending {
    /// The last pass has given its rows to the result.
    Delivered(Outcome),
    Held(Board),
}

/// Has `conclude` deal with the ending. If passes are cancelled, even in that, their work is saved.
fn advance_by_either_engine<T>(
    advance: &Advance<'_>,
    mut executor: LocalExecutor<'_>,
    asked: Option<Engine>,
    position: &mut Position,
    conclude: impl FnOnce(&Recovery, &Position, Ending) -> Result<T>,
) -> Result<T> {
    let try_hashlife = |executor: &LocalExecutor<'_>, position: &mut Position, budget| {
        leap(advance, executor.recovery.board(), position, budget, &|board| executor.write_snapshot(board))
    };
    // HashLife makes no checkpoints, so a run that has one was streaming.
    if !executor.recovery.has_checkpoint()
        && let Choice::HashLife { budget } = choose_engine(asked, executor.recovery.board(), advance)?
        && let Some(board) = try_hashlife(&executor, position, budget)?
    {
        return conclude(executor.recovery, position, Ending::Held(board));
    }

    executor.prepare(position)?;
    let mut handover = Handover::new(asked, advance);
    let ending = loop {
        match drive(advance, &mut executor, position, &|at, population| handover.is_due(at, population)) {
            Ok(Stop::Delivered(outcome)) => break Ok(Ending::Delivered(outcome)),
            Ok(Stop::Held) => {
                break executor
                    .recovery
                    .between_passes(position)
                    .map(|()| Ending::Held(executor.recovery.board().clone()));
            }
            Ok(Stop::Paused) => {}
            Err(error) => break Err(error),
        }
        // The passes are saved now, since what HashLife records on its way could not be resumed.
        executor.recovery.suspend(position)?;
        let budget = handover.start_trial(position);
        if let Some(board) = try_hashlife(&executor, position, budget)? {
            return conclude(executor.recovery, position, Ending::Held(board));
        }
    };
    let result = ending.and_then(|ending| conclude(executor.recovery, position, ending));
    if is_interruption(&result) {
        executor.recovery.suspend(position)?;
    }
    result
}
