//! Which engine to use.

use super::advance::Advance;
use super::goal::Goal;
use super::position::Position;
use crate::base::{Edges, Error, Message, Result, Size, say};
use crate::run::cost::Machine;
use crate::step::kernel::Kernel;
use crate::store::board::{Board, BoardCells, BoardInfo};

/// The shortest trial of HashLife, in seconds.
const LEAST_TRIAL: f64 = 0.05;

/// The most seconds that streaming may take, if it is to be the way out of a trial of HashLife.
const LONGEST_FALLBACK: f64 = 86400.0;

/// The method that steps the cells. Both give the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive, parse_err_ty = Error, parse_err_fn = unknown_engine)]
#[non_exhaustive]
pub enum Engine {
    /// Passes over rows, for dense boards of any size.
    Stream,
    /// A quadtree with memoised steps, for sparse or regular patterns on the infinite plane.
    HashLife,
}

fn unknown_engine(text: &str) -> Error {
    Error::usage(format!("unknown engine `{text}`; use auto, stream or hashlife"))
}

pub(crate) enum Choice {
    Stream,
    /// HashLife, with a budget in typical seconds if streaming is to take over after that.
    HashLife {
        budget: Option<f64>,
    },
}

/// Returns the engine for a board, given the one that the user asked for.
///
/// # Errors
/// If the engine that was asked for cannot do the work.
pub(crate) fn choose_engine(asked: Option<Engine>, board: &Board, advance: &Advance<'_>) -> Result<Choice> {
    let BoardInfo { edges, rule, background, .. } = board.info;
    let flashes = (0..2)
        .any(|step| rule.background_after(background, step) != rule.background_after(background, step + 1));
    if advance.goal.counts_changes && edges == Edges::Grow && flashes {
        return Err(Error::refused(say![
            "under {rule} the whole infinite plane changes, so " Activity " cannot be counted";
            "give bounded " Edges
        ]));
    }
    match (asked, advance.hashlife_obstacle(&board.info)) {
        (Some(Engine::HashLife), Some(obstacle)) => {
            Err(Error::usage(say!["hashlife " (obstacle); "set " Engine " to stream"]))
        }
        (Some(Engine::HashLife), None) => Ok(Choice::HashLife { budget: None }),
        (None, None) if suits_hashlife(board, advance.goal)? => {
            Ok(Choice::HashLife { budget: trial_budget(&board.info, advance.goal.generations, advance.goal) })
        }
        _ => Ok(Choice::Stream),
    }
}

/// Returns why HashLife cannot take a board to a goal, if it cannot.
pub(crate) fn hashlife_obstacle(info: &BoardInfo, goal: &Goal) -> Option<Message> {
    Some(if info.edges != Edges::Grow {
        say!["runs only on the infinite plane, not with " (info.edges) " edges"]
    } else if info.rule.has_b0() {
        say!["cannot run a B0 rule, which " (info.rule) " is"]
    } else if info.background {
        say!["cannot run on a live background"]
    } else if goal.longest_period.is_some() {
        say!["leaps over generations, so it cannot watch for " UntilStable]
    } else if goal.counts_changes {
        say!["never holds two generations side by side, so it cannot count " Activity]
    } else {
        return None;
    })
}

impl Advance<'_> {
    fn hashlife_obstacle(&self, info: &BoardInfo) -> Option<Message> {
        let has_k = || self.k.map(|_| say!["makes no passes, so it has no use for " K]);
        hashlife_obstacle(info, self.goal).or_else(has_k)
    }
}

fn suits_hashlife(board: &Board, goal: &Goal) -> Result<bool> {
    let size = board.info.size;
    if goal.generations == 0 || has_nothing_to_leap(size, goal) || board.is_one_shot() {
        return Ok(false);
    }
    // A small pattern is soon mostly empty space. Rows that are not small are judged when a pass has counted them.
    let is_small = size.cells() < 1 << 12;
    let BoardCells::Sparse { spans, .. } = &board.cells else {
        return Ok(is_small && is_long(size, goal.generations));
    };
    if is_small || is_long(size, goal.generations) {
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

/// Returns whether the steps between counts are short, which matters unless the box is too large to stream.
fn has_nothing_to_leap(size: Size, goal: &Goal) -> bool {
    goal.is_counted && goal.count_every < 16 && size.cells() < 1 << 30
}

/// Returns whether escaping gliders would make a pattern's box many times larger.
fn is_long(size: Size, generations: u64) -> bool {
    generations > size.width.max(size.height).saturating_mul(4).max(1 << 14)
}

/// The rule for when a run that is streaming should try HashLife.
pub(crate) struct Handover<'a> {
    advance: &'a Advance<'a>,
    /// The most generations that may be left at the next trial. It is 0 if the user chose the engine.
    most_left: u64,
}

impl<'a> Handover<'a> {
    pub fn new(asked: Option<Engine>, advance: &'a Advance<'a>) -> Self {
        Self { advance, most_left: if asked.is_none() { u64::MAX } else { 0 } }
    }

    /// Returns whether a box has become so empty that it is mostly the space between gliders, which will go on
    /// spreading.
    pub fn is_due(&self, at: &Position, population: u128) -> bool {
        let size = at.info.size;
        let left = at.generations_left();
        left <= self.most_left
            && self.advance.hashlife_obstacle(&at.info).is_none()
            && !has_nothing_to_leap(size, self.advance.goal)
            && is_long(size, left)
            && population < size.cells() / 100
    }

    /// Returns the budget of a trial from here. If that fails, the next waits until the run has come twice as far.
    pub fn start_trial(&mut self, at: &Position) -> Option<f64> {
        let left = at.generations_left();
        self.most_left = left.saturating_sub((self.advance.goal.generations - left).max(1 << 12));
        trial_budget(&at.info, left, self.advance.goal)
    }
}

/// Returns the seconds that HashLife may take before streaming takes over, if there is a limit.
///
/// Nobody can tell from a small pattern whether it will turn to chaos, which HashLife is worst at. So it gets only
/// the time that streaming would take at most, unless it will have written something by then.
fn trial_budget(info: &BoardInfo, generations: u64, goal: &Goal) -> Option<f64> {
    let updates = info.region().padded(generations / 2).size.cells() as f64 * generations as f64;
    let streaming = updates / Machine::typical(Kernel::best(), &info.rule).updates_per_second;
    let writes_on_the_way = goal.is_counted || goal.snapshot_every.is_some();
    (!writes_on_the_way && streaming < LONGEST_FALLBACK).then(|| streaming.max(LEAST_TRIAL))
}
