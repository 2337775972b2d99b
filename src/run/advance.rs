//! Advancing a board on this machine, by whichever engine suits it.

use super::builder::Run;
use super::local::{LastPass, LocalExecutor};
use super::settings::Settings;
use crate::base::error::{Result, is_interruption};
use crate::run::engine::{
    Advance, Choice, Engine, Goal, Handover, Outcome, Position, Statistics, Stop, WorkLog, choose_engine,
    drive, leap,
};
use crate::run::recovery::Recovery;
use crate::step::hashlife::Leap;
use crate::step::pass::{Measures, Workspace};
use crate::step::rows::{Cells, Collector, Delivery, RowSink, Summary, WriteRows};
use crate::store::board::{Board, BoardInfo, Context, OnProgress};

/// The board some generations on, of which only the goal's region need be right. It can be read any number of
/// times.
pub(crate) fn advance(from: &Board, goal: &Goal, settings: &Settings) -> Result<Board> {
    let last = advance_open_board(from, goal, LastPass::Stored, settings, &mut Workspace::default())?;
    Ok(last.expect("a stored pass delivers nothing"))
}

/// As [`advance`], but if the last pass can give its rows to `sink`, it does that and there is no board.
pub(crate) fn advance_into(
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    sink: &dyn RowSink,
) -> Result<Option<Board>> {
    advance_open_board(from, goal, LastPass::Into(sink), settings, &mut Workspace::default())
}

/// The part of a board that a goal wants, in memory, with what is known of it.
pub(crate) fn advance_to_cells(
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    workspace: &mut Workspace,
) -> Result<(BoardInfo, Cells)> {
    let mut collector = Collector::within(settings.resources.memory);
    let delivery = begin_delivery(&mut collector, from.info, goal, settings)?;
    let info = match advance_open_board(from, goal, LastPass::Into(&delivery), settings, workspace)? {
        None => from.info.after(goal.generations),
        Some(board) => {
            let context = &settings.context();
            let board = goal.wanted_part(&board, context)?;
            deliver(&board, &delivery, context, &|_| {})?;
            board.info
        }
    };
    Ok((info, collector.cells))
}

/// Starts a sink now if the result's region is known, so that it can refuse before any work is done.
fn begin_delivery<'a>(
    sink: &'a mut dyn WriteRows,
    from: BoardInfo,
    goal: &Goal,
    settings: &Settings,
) -> Result<Delivery<'a>> {
    let delivery = Delivery::to(sink, settings.resources.kernel);
    if let Some(region) = goal.last_region(&from) {
        delivery.start(region)?;
    }
    Ok(delivery)
}

fn deliver(
    board: &Board,
    to: &Delivery<'_>,
    context: &Context,
    on_progress: OnProgress<'_>,
) -> Result<Summary> {
    to.start(board.info.region())?;
    board.copy(Some(to), Measures::summary(), context, on_progress)
}

/// Takes a run's board to the end of `position`, and leaves its output written and synced, or given to `sink`.
pub(super) fn advance_to_output(
    run: &Run,
    advance: &Advance<'_>,
    recovery: &mut Recovery,
    position: &mut Position,
    sink: Option<&mut dyn WriteRows>,
) -> Result<Outcome> {
    let Advance { goal, context, log, .. } = advance;
    let delivery = sink.map(|sink| begin_delivery(sink, position.info, goal, &run.settings)).transpose()?;
    let output = recovery.publisher.output.as_ref();
    let last_pass = match (&delivery, output) {
        (Some(delivery), _) => LastPass::ToCaller(delivery),
        (None, Some(output)) if !output.encoding.format.is_container() => LastPass::Stored,
        (None, _) => LastPass::ToOutput,
    };
    let mut workload = run.settings.workload(position.info, goal);
    workload.may_reside &= !run.files.in_place;
    if run.input.path().is_none() {
        workload.bits.input = 0.0;
    }
    if output.is_none() {
        workload.bits.output = 0.0;
    }
    let conclude = |recovery: &Recovery, position: &Position, ending| {
        let board = match ending {
            Ending::Delivered(outcome) => return Ok(outcome),
            Ending::Held(board) => goal.wanted_part(&board, context)?,
        };
        let on_progress = &|share| log.copy_has_done(share);
        let summary = match &delivery {
            Some(delivery) => deliver(&board, delivery, context, on_progress)?,
            None => recovery.write_output(&board, position.stats.period, on_progress)?,
        };
        Ok(position.outcome(board.info, summary))
    };
    let workspace = &mut Workspace::default();
    let executor = LocalExecutor::new(advance, recovery, &run.settings, workload, last_pass, workspace);
    let outcome = advance_by_either_engine(advance, executor, run.settings.engine, position, conclude)?;
    delivery.as_ref().map_or(Ok(()), Delivery::finish)?;
    Ok(outcome)
}

/// There is no output, and there are no checkpoints.
fn advance_open_board(
    from: &Board,
    goal: &Goal,
    last_pass: LastPass<'_>,
    settings: &Settings,
    workspace: &mut Workspace,
) -> Result<Option<Board>> {
    goal.check()?;
    let first = from.info;
    let context = &settings.context();
    let log = &WorkLog::new(first.generation, goal.generations, settings.on_progress.clone());
    let statistics = Statistics { goal, first_generation: first.generation, on_populations: &|_| Ok(()) };
    let advance = Advance { goal, k: settings.k, context, statistics, log };

    let mut workload = settings.workload(first, goal);
    workload.bits.input = 0.0;
    workload.bits.output = 0.0;
    let mut recovery = Recovery::transient(from.clone(), &settings.scratch, context)?;
    let executor = LocalExecutor::new(&advance, &mut recovery, settings, workload, last_pass, workspace);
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

/// Has `conclude` deal with the ending. If the run is cancelled, even in that, its work is saved.
fn advance_by_either_engine<T>(
    advance: &Advance<'_>,
    mut executor: LocalExecutor<'_>,
    asked: Option<Engine>,
    position: &mut Position,
    conclude: impl FnOnce(&Recovery, &Position, Ending) -> Result<T>,
) -> Result<T> {
    executor.recovery.open_board(position)?;
    let ending = go_to_end(advance, &mut executor, asked, position);
    let result = ending.and_then(|ending| conclude(executor.recovery, position, ending));
    if is_interruption(&result) {
        executor.recovery.suspend(position)?;
    }
    result
}

fn go_to_end(
    advance: &Advance<'_>,
    executor: &mut LocalExecutor<'_>,
    asked: Option<Engine>,
    position: &mut Position,
) -> Result<Ending> {
    let mut choice = match asked {
        None if executor.recovery.has_streamed() => Choice::Stream,
        _ => choose_engine(asked, executor.recovery.board(), advance)?,
    };
    executor.prepare(position)?;
    let mut handover = Handover::new(asked, advance);
    loop {
        if let Choice::HashLife { budget } = choice {
            // This frees the scratch board of an unfinished pass, which HashLife's checkpoints will use.
            executor.recovery.between_passes(position)?;
            executor.free_window();
            if leap(advance, executor, position, budget)? == Leap::Arrived {
                break;
            }
        }
        match drive(advance, executor, position, &|at, population| handover.is_due(at, population))? {
            Stop::Delivered(outcome) => return Ok(Ending::Delivered(outcome)),
            Stop::Held => break,
            Stop::Paused => choice = Choice::HashLife { budget: handover.start_trial(position) },
        }
    }
    executor.recovery.between_passes(position)?;
    Ok(Ending::Held(executor.recovery.board().clone()))
}
