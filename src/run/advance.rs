//! Advancing a board on this machine, for work that has no output file and no checkpoints.

use super::local::{Destination, LocalExecutor};
use super::settings::Settings;
use crate::base::Result;
use crate::run::engine::{Advance, Goal, Population, Position, Statistics, WorkLog};
use crate::run::recovery::{Copying, Recovery};
use crate::step::pass::Workspace;
use crate::step::rows::{Cells, Collector, Delivery};
use crate::store::board::{Board, BoardInfo};

/// Advances a board to a goal, and returns a board of which only the goal's region need be right.
pub(crate) fn advance(from: &Board, goal: &Goal, settings: &Settings) -> Result<Board> {
    let position = &mut Position::first(from.info, goal.generations)?;
    advance_from(position, from, goal, settings, &mut Workspace::default(), &|_| Ok(()))
}

/// Advances a board from its `position`, which is kept up to date. `on_populations` is given what the goal counts.
pub(super) fn advance_from(
    position: &mut Position,
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    workspace: &mut Workspace,
    on_populations: &dyn Fn(&[Population]) -> Result<()>,
) -> Result<Board> {
    let last = go_to_end(Destination::Board, position, from, goal, settings, workspace, on_populations)?;
    Ok(last.expect("the destination is a board"))
}

/// Advances a board to a goal, and returns the last board unless the last pass could give its rows to `destination`.
pub(crate) fn advance_to(
    destination: Destination<'_>,
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    workspace: &mut Workspace,
) -> Result<Option<Board>> {
    let position = &mut Position::first(from.info, goal.generations)?;
    go_to_end(destination, position, from, goal, settings, workspace, &|_| Ok(()))
}

fn go_to_end(
    destination: Destination<'_>,
    position: &mut Position,
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    workspace: &mut Workspace,
    on_populations: &dyn Fn(&[Population]) -> Result<()>,
) -> Result<Option<Board>> {
    goal.check()?;
    let context = &settings.context();
    let log = &WorkLog::new(from.info.generation, goal.generations, settings.on_progress.clone());
    let statistics = Statistics { goal, first_generation: from.info.generation, on_populations };
    let advance = &Advance { goal, k: settings.k, context, statistics, log };
    let mut workload = settings.workload(from.info, goal);
    workload.bits.input = 0.0;
    workload.bits.output = 0.0;

    let recovery = &mut Recovery::transient(from.clone(), &settings.scratch, context)?;
    let store = &mut Copying;
    let executor = LocalExecutor {
        advance,
        settings,
        recovery,
        store,
        workload,
        destination,
        workspace,
        held_aside: None,
        before_last: None,
    };
    let delivered = executor.go_to_end(position)?;
    Ok(delivered.is_none().then(|| recovery.board.clone()))
}

/// Advances a board to a goal, and returns in memory the part that the goal wants.
pub(crate) fn advance_to_cells(
    from: &Board,
    goal: &Goal,
    settings: &Settings,
    workspace: &mut Workspace,
) -> Result<(BoardInfo, Cells)> {
    let mut collector = Collector::within(settings.resources.memory);
    let delivery = Delivery::to(&mut collector, goal.last_region(&from.info), settings.resources.kernel)?;
    let Some(board) = advance_to(Destination::Observer(&delivery), from, goal, settings, workspace)? else {
        return Ok((from.info.after(goal.generations), collector.cells));
    };
    let context = &settings.context();
    let board = goal.wanted_part(&board, context)?;
    board.deliver(&delivery, context, &|_| {})?;
    Ok((board.info, collector.cells))
}
