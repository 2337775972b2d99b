//! Runs by HashLife, and when to choose it.

use super::checkpoint::Position;
use super::job::Job;
use super::stats::Stats;
use super::{Engine, Run};
use crate::board::{Board, BoardInfo, Cells};
use crate::cost::Machine;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Edges;
use crate::hashlife::Universe;
use crate::kernel::Kernel;
use crate::meter::Phase;
use crate::sync::lock;

/// HashLife always gets this many seconds, and streaming is no way out if it would take more than these.
const LEAST_TRIAL: f64 = 0.05;
const LONGEST_FALLBACK: f64 = 86400.0;

/// Why HashLife cannot make a run, if it cannot.
fn obstacle(run: &Run, info: &BoardInfo) -> Option<String> {
    Some(match info {
        BoardInfo { edges, .. } if *edges != Edges::Grow => {
            format!("runs only on the infinite plane, not with {edges} edges")
        }
        BoardInfo { rule, .. } if rule.has_b0() => format!("cannot run a B0 rule, which {rule} is"),
        BoardInfo { background: true, .. } => "cannot run on a live background".into(),
        _ if run.longest_period.is_some() => {
            "leaps over generations, so it cannot watch for --until-stable".into()
        }
        _ if run.k.is_some() => "makes no passes, so it has no use for -k".into(),
        _ => return None,
    })
}

/// Whether a run that starts from `board` is for HashLife.
fn is_chosen(run: &Run, board: &Board, stats: &Stats<'_>) -> Result<bool> {
    match (run.engine, obstacle(run, &board.info)) {
        (Some(Engine::HashLife), Some(obstacle)) => {
            return Err(Error::usage(format!("hashlife {obstacle}; use --engine stream")));
        }
        (Some(engine), _) => return Ok(engine == Engine::HashLife),
        (None, Some(_)) => return Ok(false),
        (None, None) => {}
    }
    let (Cells::Sparse { spans, .. }, size, 1..) = (&board.cells, board.info.size, run.generations) else {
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
    Ok(match spans.as_tree() {
        Some(tree) => size.cells() > 512 * tree.nodes.len() as u128,
        None => {
            board.sparse_summary().transpose()?.is_some_and(|summary| summary.population < size.cells() / 50)
        }
    })
}

/// Takes `board` to the position's end, if this is a run for HashLife.
///
/// Nobody can tell from a small pattern whether it will turn to chaos, which HashLife is worst at. So a
/// choice of our own is given up once it has done the work that streaming would take at most.
pub(super) fn try_advance(
    job: &Job<'_>,
    stats: &Stats<'_>,
    position: &mut Position,
    board: &Board,
) -> Result<Option<Board>> {
    let run = job.run;
    let info = board.info;
    if job.resumed_from.is_some() || !is_chosen(run, board, stats)? {
        return Ok(None);
    }
    let updates = info.region().padded(run.generations / 2).size.cells() as f64 * run.generations as f64;
    let streaming = updates / Machine::typical(Kernel::best(), &info.rule).updates_per_second;
    let may_give_up = run.engine.is_none()
        && !stats.is_counting()
        && run.keep_every.is_none()
        && streaming < LONGEST_FALLBACK;
    let most_seconds = if may_give_up { streaming.max(LEAST_TRIAL) } else { f64::INFINITY };
    match advance(job, stats, position, board, most_seconds) {
        Err(error) if may_give_up && error.kind() == ErrorKind::Refused => Ok(None),
        result => {
            lock(&job.account).used_hashlife = true;
            result.map(Some)
        }
    }
}

/// It stops only where a count or a snapshot is due.
fn advance(
    job: &Job<'_>,
    stats: &Stats<'_>,
    position: &mut Position,
    board: &Board,
    most_seconds: f64,
) -> Result<Board> {
    let run = job.run;
    let meter = &job.storage.meter;
    let mut info = board.info;
    let plant = |tree: &_| Universe::new(tree, &info.rule, run.kernel, run.memory);
    let mut universe =
        meter.time(Phase::Decode, || board.with_tree(false, info.origin, run.memory, &job.storage, plant))?;
    loop {
        if stats.wants(info.generation) {
            stats.write(&mut position.ledger, &[(info.generation, universe.population()?)])?;
        }
        let is_kept = job.snapshot_at(info.generation).is_some();
        if is_kept || info.generation == position.end {
            let board = meter.time(Phase::Encode, || Board::of_tree(info, universe.to_tree()?))?;
            job.keep(&board)?;
            if info.generation == position.end {
                return Ok(board);
            }
        }
        let left = job.until_snapshot(info.generation, position.end - info.generation);
        let step = if stats.is_counting() {
            left.min(run.stats_every - info.generation % run.stats_every)
        } else {
            left
        };
        let watch = |share: f64, seconds: f64| {
            job.progress(info.generation, share * step as f64, 0.0);
            if seconds > most_seconds { Err(Error::refused("streaming is faster")) } else { meter.check() }
        };
        meter.time(Phase::Compute, || universe.advance(step, &watch))?;
        info.generation += step;
    }
}
