//! Runs by HashLife, and when to choose it.

use super::checkpoint::Position;
use super::job::Job;
use super::stats::Stats;
use super::{Engine, Run};
use crate::error::{Error, Result};
use crate::format::{Board, Cells, State};
use crate::hashlife::Universe;
use crate::meter::{Phase, lock};
use crate::rows::Edges;

/// Why HashLife cannot make a run, if it cannot.
fn obstacle(run: &Run, state: &State) -> Option<String> {
    Some(match state {
        State { edges, .. } if *edges != Edges::Grow => {
            format!("runs only on the infinite plane, not with {edges} edges")
        }
        State { rule, .. } if rule.has_b0() => format!("cannot run a B0 rule, which {rule} is"),
        State { background: true, .. } => "cannot run on a live background".into(),
        _ if run.longest_period.is_some() => {
            "leaps over generations, so it cannot watch for --until-stable".into()
        }
        _ if run.k.is_some() => "makes no passes, so it has no use for -k".into(),
        _ => return None,
    })
}

/// Whether a run that starts from `board` is for HashLife.
pub(super) fn is_chosen(run: &Run, board: &Board, stats: &Stats<'_>) -> Result<bool> {
    match (run.engine, obstacle(run, &board.state)) {
        (Some(Engine::HashLife), Some(obstacle)) => {
            return Err(Error::usage(format!("hashlife {obstacle}; use --engine stream")));
        }
        (Some(engine), _) => return Ok(engine == Engine::HashLife),
        (None, Some(_)) => return Ok(false),
        (None, None) => {}
    }
    let (Cells::Sparse { runs, .. }, size, 1..) = (&board.cells, board.state.size, run.generations) else {
        return Ok(false);
    };
    // Short steps give it nothing to leap over, which matters unless the box is too large to stream.
    if stats.is_counting() && run.stats_every < 16 && size.cells() < 1 << 30 {
        return Ok(false);
    }
    // A small pattern is soon mostly empty space, and so is any that runs for long enough.
    if size.cells() < 1 << 12 || run.generations > size.width.max(size.height).saturating_mul(4).max(1 << 14)
    {
        return Ok(true);
    }
    // Ash has a density of 3%, and a tree of it has a node for every hundred cells or so.
    Ok(match runs.as_tree() {
        Some(tree) => size.cells() > 512 * tree.nodes.len() as u128,
        None => {
            board.sparse_summary().transpose()?.is_some_and(|summary| summary.population < size.cells() / 50)
        }
    })
}

/// Takes `board` to the position's end, stopping only where a count or a snapshot is due.
pub(super) fn advance(
    job: &Job<'_>,
    stats: &Stats<'_>,
    position: &mut Position,
    board: &Board,
) -> Result<Board> {
    let (run, meter, mut state) = (job.run, &job.storage.meter, board.state);
    lock(&job.account).used_hashlife = true;
    let plant = |tree: &_| Universe::new(tree, &state.rule, run.kernel, run.memory);
    let mut universe = meter
        .time(Phase::Decode, || board.with_tree(false, state.origin, run.memory, &job.storage, plant))?;
    loop {
        if stats.wants(state.generation) {
            stats.write(&mut position.ledger, &[(state.generation, universe.population()?)])?;
        }
        let is_kept = run.keep_every.is_some_and(|every| state.generation.is_multiple_of(every));
        if is_kept || state.generation == position.end {
            let board = meter.time(Phase::Encode, || Board::of_tree(state, universe.to_tree()?))?;
            job.keep(&board)?;
            if state.generation == position.end {
                return Ok(board);
            }
        }
        let intervals = run.keep_every.into_iter().chain(stats.is_counting().then_some(run.stats_every));
        let step = intervals
            .map(|every| every - state.generation % every)
            .fold(position.end - state.generation, u64::min);
        let watch = |share: f64| {
            job.progress(state.generation, share * step as f64, 0.0);
            meter.check()
        };
        meter.time(Phase::Compute, || universe.advance(step, &watch))?;
        state.generation += step;
    }
}
