//! Keeping a universe within its memory, by marking and sweeping.

use super::table::SquareId;
use super::{LEAF, Universe};
use crate::base::{Error, Result, say};
use bytesize::ByteSize;

struct Marks {
    leaves: Vec<bool>,
    branches: Vec<bool>,
    keeps_results: bool,
}

impl Universe {
    /// Returns the most squares of either kind that `memory` could hold, with a margin for those that are added
    /// between chores.
    pub(super) fn capacity(memory: usize) -> usize {
        (memory / 24).min(1 << 31) + (1 << 14)
    }

    /// Returns the share of their room that the tables fill. Their room is 70% of the memory, since the marks, the
    /// free lists and the freed entries take the rest.
    fn fullness(&self) -> f64 {
        let by_bytes = (self.leaves.bytes() + self.branches.bytes()) as f64 / (0.7 * self.memory as f64);
        by_bytes.max(self.leaves.len().max(self.branches.len()) as f64 / 2e9)
    }

    /// Makes room for the squares that are added before the next chores. Only the root and the evaluations are sure to
    /// survive.
    #[inline]
    pub(super) fn make_room(&mut self) -> Result<()> {
        if self.is_full() {
            self.collect()?;
        }
        self.leaves.grow()?;
        self.branches.grow()
    }

    #[cold]
    fn collect(&mut self) -> Result<()> {
        let before = self.leaves.len() + self.branches.len();
        // Results are worth keeping, unless that would soon mean collecting again.
        for (keeps_results, most) in [(true, 0.6), (false, 0.9)] {
            let leaves = vec![false; self.leaves.span()];
            let branches = vec![false; self.branches.span()];
            let mut marks = Marks { leaves, branches, keeps_results };
            self.mark(&mut marks, self.root, self.level);
            for (level, evaluation) in (0..).zip(&self.evaluations).skip(usize::from(LEAF) + 1) {
                self.mark(&mut marks, evaluation.square, level);
                evaluation.nine.iter().for_each(|id| self.mark(&mut marks, *id, level - 1));
                evaluation.results.iter().for_each(|id| self.mark(&mut marks, *id, level - 2));
            }
            for id in 1..self.branches.span() as SquareId {
                let branch = self.branches.get_mut(id);
                let known = if branch.level == u16::from(LEAF) + 1 { &marks.leaves } else { &marks.branches };
                if branch.result != 0 && !known[branch.result as usize] {
                    (branch.result, branch.ahead) = (0, 0);
                }
            }
            self.leaves.sweep(&marks.leaves);
            self.branches.sweep(&marks.branches);
            if (self.leaves.len() + self.branches.len()) as f64 <= most * before as f64
                && self.fullness() < 1.0
            {
                return Ok(());
            }
        }
        Err(self.too_large())
    }

    pub(super) fn too_large(&self) -> Error {
        let memory = ByteSize(self.memory as u64);
        Error::out_of_memory(say![
            "the pattern's quadtree does not fit the {memory} allowed";
            "raise " Memory ", or set " Engine " to stream"
        ])
    }

    pub(super) fn is_full(&self) -> bool {
        self.fullness() > 1.0
    }

    fn mark(&self, marks: &mut Marks, id: SquareId, level: u8) {
        let known = if level == LEAF { &mut marks.leaves } else { &mut marks.branches };
        if id == 0 || std::mem::replace(&mut known[id as usize], true) || level == LEAF {
            return;
        }
        let branch = self.branches.get(id);
        let result = marks.keeps_results.then_some(branch.result);
        branch.quarters.into_iter().chain(result).for_each(|id| self.mark(marks, id, level - 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step::sparse::{SpanList, TreeBuilder};
    use crate::{Kernel, Region, Rule, Size};

    /// Returns an acorn, 5000 generations on.
    fn grown(memory: u64) -> Universe {
        let mut acorn = SpanList::default();
        for (y, span) in [(0, 1..2), (1, 3..4), (2, 0..2), (2, 4..7)] {
            acorn.push(y, span);
        }
        let region = Region::new(0, 0, Size::new(7, 3));
        let tree = TreeBuilder::new(memory)
            .build(&acorn.sorted(), region, region.corner(), &Default::default())
            .unwrap();
        let mut universe = Universe::new(&tree, &Rule::LIFE, Kernel::best(), memory).unwrap();
        for power in crate::base::bits::ones(5000) {
            universe.advance(power as u8, &|_| Ok(())).unwrap();
        }
        universe
    }

    #[test]
    fn squares_are_freed_when_memory_is_short_and_the_cells_stay_right() {
        let bytes = |universe: &Universe| universe.leaves.bytes() + universe.branches.bytes();
        let roomy = grown(1 << 30);
        let tight = grown(600 << 10);
        assert!(bytes(&roomy) > 2 * (600 << 10) && bytes(&tight) < 600 << 10);
        assert_eq!(tight.population().unwrap(), 804);
    }
}
