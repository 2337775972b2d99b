//! Converting between a universe and a [`Tree`], whose leaves are a quarter the size.

use super::table::{SquareId, Table};
use super::{LEAF, Universe};
use crate::base::{Result, Rule, bits};
use crate::step::kernel::{CompiledRule, Kernel};
use crate::step::sparse::{LEAF_LEVEL, Node, NodeId, Tree, TreeBuilder};
use rustc_hash::FxHashMap;

impl Universe {
    pub fn new(tree: &Tree, rule: &Rule, kernel: Kernel, memory: u64) -> Result<Self> {
        let memory = memory as usize;
        let mut universe = Self {
            rule: CompiledRule::new(rule, kernel),
            memory,
            leaves: Table::new(Self::capacity(memory))?,
            branches: Table::new(Self::capacity(memory))?,
            root: 0,
            level: tree.level.max(LEAF + 1),
            power: 0,
            evaluations: Vec::new(),
            results_made: 0,
            most_results: u64::MAX,
        };
        universe.root = if tree.level <= LEAF { universe.load_small(tree) } else { universe.load(tree)? };
        Ok(universe)
    }

    /// Centres a tree that is no larger than a leaf on the corner that four leaves share.
    fn load_small(&mut self, tree: &Tree) -> SquareId {
        let mut leaves = [[0; 16]; 4];
        let offset = 16 - (1 << tree.level) / 2;
        let parts = if tree.level == LEAF_LEVEL { [tree.root, 0, 0, 0] } else { tree.quarters(tree.root) };
        for (y, row) in (offset..).zip(leaf_rows(tree, parts)) {
            for x in bits::ones(row.into()).map(|x| offset + x) {
                leaves[y / 16 * 2 + x / 16][y % 16] |= 1 << (x % 16);
            }
        }
        let quarters = leaves.map(|rows| self.leaf(rows));
        self.join(self.level, quarters)
    }

    fn load(&mut self, tree: &Tree) -> Result<SquareId> {
        let mut ids: Vec<SquareId> = Vec::with_capacity(tree.nodes.len());
        for node in &tree.nodes {
            if self.is_full() {
                return Err(self.too_large());
            }
            self.make_room()?;
            ids.push(match *node {
                Node::Leaf(_) => 0,
                Node::Branch(LEAF, quarters) => self.leaf(leaf_rows(tree, quarters)),
                Node::Branch(level, quarters) => self.join(level, quarters.map(|id| ids[id as usize])),
            });
        }
        Ok(ids[tree.root as usize])
    }

    /// Computes a value for the root from the bottom up. `make` is called once for each distinct square.
    fn fold<T: Copy + Default>(&self, make: &mut dyn FnMut(FoldedSquare<T>) -> Result<T>) -> Result<T> {
        self.fold_from(self.root, self.level, &mut FxHashMap::default(), make)
    }

    fn fold_from<T: Copy + Default>(
        &self,
        id: SquareId,
        level: u8,
        known: &mut FxHashMap<(SquareId, u8), T>,
        make: &mut dyn FnMut(FoldedSquare<T>) -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = if id == 0 { Some(T::default()) } else { known.get(&(id, level)).copied() } {
            return Ok(value);
        }
        let square = if level == LEAF {
            FoldedSquare::Leaf(self.leaves.get(id).0)
        } else {
            let mut values = [T::default(); 4];
            for (value, id) in values.iter_mut().zip(self.quarters(id)) {
                *value = self.fold_from(id, level - 1, known, make)?;
            }
            FoldedSquare::Branch(level, values)
        };
        let value = make(square)?;
        known.insert((id, level), value);
        Ok(value)
    }

    pub fn population(&self) -> Result<u128> {
        self.fold(&mut |square| {
            Ok(match square {
                FoldedSquare::Leaf(rows) => rows.iter().map(|row| u128::from(row.count_ones())).sum(),
                FoldedSquare::Branch(_, counts) => counts.into_iter().fold(0, u128::saturating_add),
            })
        })
    }

    pub fn to_tree(&self) -> Result<Tree> {
        let mut builder = TreeBuilder::new(self.memory as u64);
        let root = self.fold(&mut |square| match square {
            FoldedSquare::Branch(level, quarters) => builder.add(Node::Branch(level, quarters)),
            FoldedSquare::Leaf(rows) => {
                let mut quarters = [0; 4];
                for (i, id) in quarters.iter_mut().enumerate() {
                    *id = builder.add(Node::Leaf(u64::from_le_bytes(std::array::from_fn(|y| {
                        rows[i / 2 * 8 + y].to_le_bytes()[i % 2]
                    }))))?;
                }
                builder.add(Node::Branch(LEAF, quarters))
            }
        })?;
        builder.finish(root, self.level)
    }
}

enum FoldedSquare<T> {
    Leaf([u16; 16]),
    Branch(u8, [T; 4]),
}

/// Joins four of a tree's leaves into the rows of one of a universe's.
fn leaf_rows(tree: &Tree, quarters: [NodeId; 4]) -> [u16; 16] {
    let cells = quarters.map(|id| tree.cells(id).to_le_bytes());
    std::array::from_fn(|y| u16::from_le_bytes([cells[y / 8 * 2][y % 8], cells[y / 8 * 2 + 1][y % 8]]))
}
