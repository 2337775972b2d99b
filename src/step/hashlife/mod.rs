//! Gosper's HashLife: the infinite plane as a quadtree whose equal squares are stored once, each with
//! its future.
//!
//! The *result* of a square of side 4s is its central half, s generations on. It is put together from the
//! results of nine overlapping squares of side 2s, and then of four that are made from those. Since a
//! result is remembered, a pattern that repeats itself in space or time costs only what is new in it.
//!
//! - [`table`] numbers the squares.
//! - [`collect`] frees those that are no longer needed.
//! - [`convert`] goes to and from the [`Tree`](crate::step::sparse::Tree) that the rest of the crate uses.

mod collect;
mod convert;
mod table;

use crate::base::{Error, Result};
use crate::step::kernel::CompiledRule;
use bytemuck::{Pod, Zeroable};
use table::{Entry, SquareId, Table, mix};

/// The level of a leaf. Below it, stepping is cheaper than remembering.
const LEAF: u8 = 4;

/// The number of results between *chores*: the checks of memory, progress and cancellation. Each result adds at most
/// fourteen squares.
const CHORES_EVERY: u64 = 32;

/// A square of 16×16 cells, with column x in bit x of each row.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Leaf([u16; 16]);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Branch {
    /// The north-west, north-east, south-west and south-east quarters.
    quarters: [SquareId; 4],
    result: SquareId,
    level: u16,
    /// One more than the power of two that the result is ahead by, or 0 if there is no result.
    ahead: u16,
}

impl Entry for Leaf {
    #[inline]
    fn hash(&self) -> u32 {
        let [a, b, c, d] = bytemuck::cast(self.0);
        mix(mix(a, b), mix(c, d)) as u32
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        self == other
    }
}

impl Entry for Branch {
    #[inline]
    fn hash(&self) -> u32 {
        let [north, south] = bytemuck::cast(self.quarters);
        mix(mix(north, south), self.level.into()) as u32
    }

    #[inline]
    fn is(&self, other: &Self) -> bool {
        self.quarters == other.quarters && self.level == other.level
    }
}

/// A result that is being worked out, and the squares that it holds on to.
#[derive(Clone, Copy, Default)]
struct Evaluation {
    square: SquareId,
    nine: [SquareId; 9],
    /// The results of the nine overlapping squares, and then of the four that are made from those.
    results: [SquareId; 13],
    done: u8,
}

/// The time that a result typically takes.
const RESULT_SECONDS: f64 = 1e-7;

/// A callback for the share of a step that is done. An error from it ends the step.
pub(crate) type OnShare<'a> = &'a dyn Fn(f64) -> Result<()>;

/// How a step ended.
#[derive(PartialEq)]
pub(crate) enum Leap {
    Arrived,
    /// The universe has done all the work that it was allowed. Its cells are as they were before the step.
    OverBudget,
}

/// Why a result was left unfinished.
enum Halt {
    OverBudget,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A pattern on a dead background, under a rule without B0.
pub(crate) struct Universe {
    rule: CompiledRule,
    memory: usize,
    leaves: Table<Leaf>,
    branches: Table<Branch>,
    /// The root, which is centred as a [`Tree`](crate::step::sparse::Tree)'s is.
    root: SquareId,
    level: u8,
    /// The base-2 logarithm of the generations in the present step.
    power: u8,
    /// The result that is being worked out at each level.
    evaluations: Vec<Evaluation>,
    results_made: u64,
    most_results: u64,
}

impl Universe {
    /// Limits the universe's work to about `seconds`. Work is counted in results, so the limit is the same on every
    /// machine.
    pub fn set_budget(&mut self, seconds: f64) {
        self.most_results = (seconds / RESULT_SECONDS) as u64;
    }

    /// Returns the work that the universe has done so far, in the typical seconds of a budget.
    pub fn seconds_worked(&self) -> f64 {
        self.results_made as f64 * RESULT_SECONDS
    }

    /// Advances by 2 to the `power` generations.
    pub fn advance(&mut self, power: u8, on_share: OnShare<'_>) -> Result<Leap> {
        self.power = power;
        // Light must not get from the pattern to the edge of the root's result.
        while self.level < (power + 2).max(LEAF + 2) || !self.has_margin() {
            self.pad()?;
        }
        self.pad()?;
        self.root = match self.result(self.root, self.level, on_share) {
            Ok(root) => root,
            Err(Halt::OverBudget) => return Ok(Leap::OverBudget),
            Err(Halt::Failed(error)) => return Err(error),
        };
        self.level -= 1;
        Ok(Leap::Arrived)
    }

    /// Returns whether all the cells are in the root's central half.
    fn has_margin(&self) -> bool {
        let sixteenths = self.quarters(self.root).map(|id| self.quarters(id));
        (0..16).all(|i| i / 4 + i % 4 == 3 || sixteenths[i / 4][i % 4] == 0)
    }

    /// Doubles the root's side.
    fn pad(&mut self) -> Result<()> {
        self.make_room()?;
        let quarters = self.quarters(self.root);
        let padded = std::array::from_fn(|i| {
            self.join(self.level, std::array::from_fn(|j| if i + j == 3 { quarters[i] } else { 0 }))
        });
        self.level += 1;
        self.root = self.join(self.level, padded);
        self.evaluations
            .resize(self.evaluations.len().max(usize::from(self.level) + 1), Evaluation::default());
        Ok(())
    }

    #[inline]
    fn quarters(&self, id: SquareId) -> [SquareId; 4] {
        self.branches.get(id).quarters
    }

    #[inline]
    fn join(&mut self, level: u8, quarters: [SquareId; 4]) -> SquareId {
        if quarters == [0; 4] {
            0
        } else {
            self.branches.find(Branch { quarters, result: 0, level: level.into(), ahead: 0 })
        }
    }

    #[inline]
    fn leaf(&mut self, rows: [u16; 16]) -> SquareId {
        if rows == [0; 16] { 0 } else { self.leaves.find(Leaf(rows)) }
    }

    /// Returns the centre of four leaves, after `generations`.
    fn step_leaves(&mut self, quarters: [SquareId; 4], generations: u32) -> SquareId {
        let leaves = quarters.map(|id| &self.leaves.get(id).0);
        let mut rows = [0; 32];
        for (half, pair) in rows.chunks_exact_mut(16).zip(leaves.chunks_exact(2)) {
            (0..16).for_each(|y| half[y] = u32::from(pair[0][y]) | u32::from(pair[1][y]) << 16);
        }
        if generations > 0 {
            self.rule.step_square(&mut rows, generations);
        }
        self.leaf(std::array::from_fn(|y| (rows[8 + y] >> 8) as u16))
    }

    /// Returns the central half of a square, as far ahead as the step or the square's size allows.
    #[inline]
    fn result(&mut self, square: SquareId, level: u8, on_share: OnShare<'_>) -> Result<SquareId, Halt> {
        let known = self.branches.get(square);
        let power = self.power.min(level - 2);
        if square == 0 || known.ahead == u16::from(power) + 1 {
            return Ok(known.result);
        }
        self.work_out(square, level, power, on_share)
    }

    fn work_out(
        &mut self,
        square: SquareId,
        level: u8,
        power: u8,
        on_share: OnShare<'_>,
    ) -> Result<SquareId, Halt> {
        let evaluation = usize::from(level);
        (self.evaluations[evaluation].square, self.evaluations[evaluation].done) = (square, 0);
        self.results_made += 1;
        if self.results_made.is_multiple_of(CHORES_EVERY) {
            self.make_room()?;
            if self.results_made.is_multiple_of(CHORES_EVERY << 10) {
                let open = &self.evaluations[evaluation..=usize::from(self.level)];
                let share =
                    open.iter().fold(0.0, |share, evaluation| (share + f64::from(evaluation.done)) / 13.0);
                on_share(share)?;
                if self.results_made > self.most_results {
                    return Err(Halt::OverBudget);
                }
            }
        }
        let corners = self.quarters(square);
        let result = if level == LEAF + 1 {
            self.step_leaves(corners, 1 << power)
        } else {
            self.combine(corners, level, power, on_share)?
        };
        let branch = self.branches.get_mut(square);
        (branch.result, branch.ahead) = (result, u16::from(power) + 1);
        Ok(result)
    }

    #[inline]
    fn combine(
        &mut self,
        corners: [SquareId; 4],
        level: u8,
        power: u8,
        on_share: OnShare<'_>,
    ) -> Result<SquareId, Halt> {
        let evaluation = usize::from(level);
        let [a, b, c, d] = corners.map(|id| self.quarters(id));
        // All are looked up before any is followed, so that their cache misses overlap.
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [n, w, middle, e, s] = between.map(|quarters| self.join(level - 1, quarters));
        let nine = [corners[0], n, corners[1], w, middle, e, corners[2], s, corners[3]];
        self.evaluations[evaluation].nine = nine;
        for (i, square) in nine.into_iter().enumerate() {
            self.evaluations[evaluation].results[i] = self.result(square, level - 1, on_share)?;
            self.evaluations[evaluation].done += 1;
        }

        let results = self.evaluations[evaluation].results;
        let four = [0, 1, 3, 4].map(|i| [results[i], results[i + 1], results[i + 3], results[i + 4]]);
        let quarters = if power == level - 2 {
            let four = four.map(|quarters| self.join(level - 1, quarters));
            self.evaluations[evaluation].nine[..4].copy_from_slice(&four);
            for (i, square) in four.into_iter().enumerate() {
                self.evaluations[evaluation].results[9 + i] = self.result(square, level - 1, on_share)?;
                self.evaluations[evaluation].done += 1;
            }
            std::array::from_fn(|i| self.evaluations[evaluation].results[9 + i])
        } else {
            // The nine have already gone the whole step.
            four.map(|quarters| match level - 2 {
                LEAF => self.step_leaves(quarters, 0),
                inner => self.join(inner, std::array::from_fn(|i| self.quarters(quarters[i])[3 - i])),
            })
        };
        Ok(self.join(level - 1, quarters))
    }
}
