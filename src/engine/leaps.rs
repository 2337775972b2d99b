//! Advancing a board by HashLife, which stops only where a count or a snapshot is due.

use super::advance::Advance;
use super::position::Position;
use super::statistics::Population;
use crate::board::Board;
use crate::error::{ErrorKind, Result};
use crate::hashlife::{Leap, Universe};
use crate::meter::Phase;

/// The board at the end of `position`, or nothing if HashLife has a budget and cannot get there within it.
pub(crate) fn leap(
    advance: &Advance<'_>,
    board: &Board,
    position: &mut Position,
    budget: Option<f64>,
    on_snapshot: &dyn Fn(&Board) -> Result<()>,
) -> Result<Option<Board>> {
    let last = match leap_to_end(advance, board, position, budget, on_snapshot) {
        // Memory is part of the budget: what is too much for a quadtree may still stream.
        Err(error) if budget.is_some() && error.kind() == ErrorKind::Refused => None,
        result => result?,
    };
    if last.is_some() {
        advance.log.used_hashlife();
    }
    Ok(last)
}

fn leap_to_end(
    advance: &Advance<'_>,
    board: &Board,
    position: &mut Position,
    budget: Option<f64>,
    on_snapshot: &dyn Fn(&Board) -> Result<()>,
) -> Result<Option<Board>> {
    let Advance { goal, context, statistics, log, .. } = advance;
    let meter = context.meter();
    let mut info = board.info;
    let load = |tree: &_| Universe::new(tree, &info.rule, context.resources.kernel, context.resources.memory);
    let mut universe = meter.time(Phase::Decode, || board.with_tree(false, info.origin, context, load))?;
    universe.set_budget(budget.unwrap_or(f64::INFINITY));
    loop {
        let generation = info.generation;
        if statistics.counts(generation) {
            statistics.record(
                &mut position.stats,
                &[Population { generation, cells: universe.population()?, changed: None }],
            )?;
        }
        let is_snapshot = generation > board.info.generation && goal.is_snapshot(generation);
        if is_snapshot || generation == position.end {
            let board = meter.time(Phase::Encode, || Board::of_tree(info, universe.to_tree()?))?;
            if is_snapshot {
                on_snapshot(&board)?;
            }
            if generation == position.end {
                return Ok(Some(board));
            }
        }
        let step = (position.end - generation)
            .min(goal.until_snapshot(generation))
            .min(goal.until_count(generation));
        let on_share = |share: f64| {
            log.tell(generation, share * step as f64, 0.0);
            meter.check()
        };
        if meter.time(Phase::Compute, || universe.advance(step, &on_share))? == Leap::OverBudget {
            return Ok(None);
        }
        info.generation += step;
    }
}
