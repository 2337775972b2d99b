//! Separating a cluster into the parts that evolve alone just as they do together.
//!
//! The method is that of Adam Goucher's apgsearch. Cells that touch, in one generation or from one to the next, are an
//! *island*. An island is joined to those that prevent one of its births, and what has been joined is then tried in
//! every way as two halves.

use super::bitmap::Bitmap;
use super::evolve::next_generation;
use crate::base::Point;
use crate::step::kernel::CompiledRule;

/// The most islands in a group that is tried as two halves. The number of ways doubles with each island.
const MOST_SPLIT: usize = 12;

/// The cells of one island, in each phase of a history.
type Island = Vec<Bitmap>;

/// Consecutive generations of a set of cells, each centred in its bitmap.
pub(super) struct History<'a> {
    rule: &'a CompiledRule,
    pub phases: Vec<Bitmap>,
    /// The offset by which the generation after each phase was moved to centre it. In a cycle, the first
    /// phase follows the last.
    moves: Vec<Point>,
}

impl<'a> History<'a> {
    /// Returns every phase of the centred `cells`, which repeat after `period`, or `None` if a phase is too
    /// large.
    #[inline(always)]
    pub fn of_cycle(rule: &'a CompiledRule, cells: &Bitmap, period: u64) -> Option<Self> {
        let mut history = Self::of(rule, cells, period)?;
        history.phases.pop();
        Some(history)
    }

    /// Returns the centred `cells` and the next `generations` after them, or `None` if one is too large.
    #[inline(always)]
    pub fn of(rule: &'a CompiledRule, cells: &Bitmap, generations: u64) -> Option<Self> {
        let mut history =
            Self { rule, phases: Vec::with_capacity(generations as usize + 1), moves: Vec::new() };
        history.phases.push(*cells);
        for phase in 0..generations as usize {
            let (next, offset) = next_generation(rule, &history.phases[phase]).centred()?;
            history.phases.push(next);
            history.moves.push(offset);
        }
        Some(history)
    }

    /// Returns how far the cells go from start to end.
    pub fn displacement(&self) -> Point {
        self.moves.iter().fold(Point::ZERO, |sum, offset| sum.minus(*offset))
    }

    /// Returns the first phase of each part.
    #[inline(always)]
    pub fn separate(&self) -> Vec<Bitmap> {
        let mut groups = self.join(self.islands());
        let is_cycle = self.moves.len() == self.phases.len();
        if is_cycle {
            groups = groups.into_iter().flat_map(|group| self.split(group)).collect();
        }
        groups.iter().map(|group| union(group, 0)).collect()
    }

    /// Returns each phase that has one after it: their numbers, and the move between them.
    #[inline(always)]
    fn steps(&self) -> impl Iterator<Item = (usize, usize, Point)> {
        self.moves.iter().enumerate().map(|(phase, offset)| (phase, (phase + 1) % self.phases.len(), *offset))
    }

    #[inline(always)]
    fn islands(&self) -> Vec<Island> {
        let mut islands = Vec::new();
        // Every cell is born beside another, so every island has some in the first phase.
        let mut left = self.phases[0];
        while let Some(cell) = left.first() {
            let island = self.island_at(cell);
            left = left - island[0];
            islands.push(island);
        }
        islands
    }

    #[inline(always)]
    fn island_at(&self, cell: Point) -> Island {
        let mut island = vec![Bitmap::EMPTY; self.phases.len()];
        island[0] = self.phases[0].joined_to(&Bitmap::cell(cell), 1);
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (earlier, later, offset) in self.steps() {
                for (from, to, offset) in
                    [(earlier, later, offset), (later, earlier, Point::ZERO.minus(offset))]
                {
                    let touched = (island[from].grown(1).moved_by(offset) & self.phases[to]) - island[to];
                    if !touched.is_empty() {
                        island[to] = island[to] | self.phases[to].joined_to(&touched, 1);
                        has_grown = true;
                    }
                }
            }
        }
        island
    }

    /// Returns a phase after which `islands` would go another way alone, and the cells that would differ.
    #[inline(always)]
    fn first_fault(&self, islands: &[Island]) -> Option<(usize, Bitmap)> {
        for (earlier, later, offset) in self.steps() {
            let together = union(islands, later).moved_by(Point::ZERO.minus(offset));
            let wrong = next_generation(self.rule, &union(islands, earlier)) ^ together;
            if !wrong.is_empty() {
                return Some((earlier, wrong));
            }
        }
        None
    }

    /// Gathers islands into groups that each evolve alone.
    #[inline(always)]
    fn join(&self, islands: Vec<Island>) -> Vec<Vec<Island>> {
        let mut groups: Vec<Vec<Island>> = islands.into_iter().map(|island| vec![island]).collect();
        let mut checked = 0;
        while groups.len() > 1 && checked < groups.len() {
            let Some((phase, wrong)) = self.first_fault(&groups[checked]) else {
                checked += 1;
                continue;
            };
            let around = wrong.grown(1);
            let mut joined = groups.remove(checked);
            let is_involved = |group: &Vec<Island>| group.iter().any(|island| island[phase].meets(&around));
            checked -= groups[..checked].iter().filter(|group| is_involved(group)).count();
            joined.extend(groups.extract_if(.., |group| is_involved(group)).flatten());
            groups.push(joined);
        }
        groups
    }

    /// Splits a group into halves that each evolve alone, if it can. Where three islands meet, one may have
    /// been joined that is not needed.
    fn split(&self, islands: Vec<Island>) -> Vec<Vec<Island>> {
        if (3..=MOST_SPLIT).contains(&islands.len()) {
            for choice in 1..1 << (islands.len() - 1) {
                let halves = [0, 1].map(|side| {
                    let chosen =
                        islands.iter().enumerate().filter(|(number, _)| choice >> number & 1 == side);
                    chosen.map(|(_, island)| island.clone()).collect::<Vec<_>>()
                });
                if halves.iter().all(|half| self.first_fault(half).is_none()) {
                    return halves.into_iter().flat_map(|half| self.split(half)).collect();
                }
            }
        }
        vec![islands]
    }
}

#[inline(always)]
fn union(parts: &[Island], phase: usize) -> Bitmap {
    let mut all = Bitmap::EMPTY;
    for part in parts {
        all = all | part[phase];
    }
    all
}
