//! A pattern as a quadtree whose equal squares are stored once.

use super::Emit;
use crate::base::{Error, FURTHEST_CELL, Region, Remainder, Result, bits, say};
use crate::step::rows::Summary;
use std::ops::Range;

/// A node's place in its tree. [`EMPTY`] is the empty square of every size.
pub(crate) type NodeId = u32;
pub(crate) const EMPTY: NodeId = 0;

/// A square whose side is 2 to the power of its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// A square of 8×8 cells, with (x, y) in bit 8y + x.
    Leaf(u64),
    /// A level above the leaves', and the north-west, north-east, south-west and south-east quarters.
    Branch(u8, [NodeId; 4]),
}

pub(crate) const LEAF_LEVEL: u8 = 3;

/// A pattern as a quadtree. The root is centred as in Golly: its south-east quarter starts at (0, 1).
pub(crate) struct Tree {
    /// The nodes, with children before their parents.
    pub nodes: Vec<Node>,
    pub root: NodeId,
    pub level: u8,
}

/// The most squares across one band of rows, when a tree is taken apart.
const WIDEST_BAND: usize = 1 << 24;

impl Tree {
    /// Returns the root's top-left cell.
    pub fn corner(&self) -> [i128; 2] {
        let half = 1 << (self.level - 1);
        [-half, 1 - half]
    }

    /// Returns a value for every node, from a leaf's cells or a branch's level and children.
    pub fn fold<T: Copy>(&self, leaf: impl Fn(u64) -> T, branch: impl Fn(u8, [T; 4]) -> T) -> Vec<T> {
        let mut values = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match *node {
                Node::Leaf(cells) => leaf(cells),
                Node::Branch(level, quarters) => branch(level, quarters.map(|id| values[id as usize])),
            });
        }
        values
    }

    pub fn populations(&self) -> Vec<u128> {
        self.fold(
            |cells| cells.count_ones().into(),
            |_, counts| counts.into_iter().fold(0, u128::saturating_add),
        )
    }

    /// Returns the bounding box of the live cells.
    pub fn bounds(&self) -> Result<Region> {
        if self.root == EMPTY {
            return Ok(Region::default());
        }
        let span = |axis: usize| {
            let ends = [false, true].map(|is_far| self.corner()[axis] + self.outermost(axis, is_far));
            let [start, last] = ends.map(|end| {
                i64::try_from(end).ok().filter(|end| (-FURTHEST_CELL..=FURTHEST_CELL).contains(end))
            });
            Some(start?..last? + 1)
        };
        let too_far =
            || Error::refused("the pattern reaches more than 2^63 cells from (0, 0), which is the limit");
        Ok(Region::spanning(span(0).ok_or_else(too_far)?, span(1).ok_or_else(too_far)?))
    }

    /// Returns the offset of the first or the last live column or row. Only the squares along that side are
    /// visited, and each of them once.
    fn outermost(&self, axis: usize, is_far: bool) -> i128 {
        let mut side = vec![self.root];
        let mut offset = 0;
        for level in (LEAF_LEVEL..self.level).rev() {
            let half = |far: bool| -> Vec<NodeId> {
                let quarters = side.iter().flat_map(|id| self.quarters(*id).into_iter().enumerate());
                quarters
                    .filter(|(i, id)| *id != EMPTY && (i >> axis & 1 == 1) == far)
                    .map(|(_, id)| id)
                    .collect()
            };
            let outer = half(is_far);
            offset += i128::from(is_far != outer.is_empty()) << level;
            side = if outer.is_empty() { half(!is_far) } else { outer };
            side.sort_unstable();
            side.dedup();
        }
        let cells = side.iter().fold(0, |cells, id| cells | self.cells(*id));
        let lines = (0..64).filter(|bit| cells >> bit & 1 == 1).map(|bit| bit >> (3 * axis) & 7);
        offset + if is_far { lines.max() } else { lines.min() }.unwrap_or(0)
    }

    pub fn quarters(&self, id: NodeId) -> [NodeId; 4] {
        if let Node::Branch(_, quarters) = self.nodes[id as usize] { quarters } else { [EMPTY; 4] }
    }

    pub fn cells(&self, id: NodeId) -> u64 {
        if let Node::Leaf(cells) = self.nodes[id as usize] { cells } else { 0 }
    }

    /// Returns the population and digest of a region that holds every live cell.
    pub fn summary(&self, region: Region) -> Summary {
        // Each square's remainder is taken as if its top-left cell were the board's last bit.
        let right = Remainder::shift(1).inverse();
        let down = right.power(u128::from(region.size.row_bytes()) * 8);
        let cells: [_; 64] =
            std::array::from_fn(|bit| right.power(bit as u128 % 8).times(down.power(bit as u128 / 8)));
        let doubled = |steps: &[Remainder; 2]| Some(steps.map(|step| step.times(step)));
        let halves: Vec<_> = std::iter::successors(Some([right, down]), doubled).take(128).collect();
        let remainders = self.fold(
            |leaf| bits::ones(leaf).fold(Remainder::default(), |sum, bit| sum.plus(cells[bit])),
            |level, [nw, ne, sw, se]| {
                let [right, down] = halves[usize::from(level) - 1];
                nw.plus(right.times(ne)).plus(down.times(sw.plus(right.times(se))))
            },
        );
        let [left, top] = self.corner();
        let rows_after = i128::from(region.y) + i128::from(region.size.height) - top;
        let place = down.inverse().power(rows_after.rem_euclid(Remainder::ORDER) as u128);
        let place = place
            .times(Remainder::shift((i128::from(region.x) - left + 63).rem_euclid(Remainder::ORDER) as u128));
        Summary::new(self.populations()[self.root as usize], remainders[self.root as usize].times(place))
    }

    /// Gives the spans of a band of squares, which are listed from left to right with their columns.
    pub(super) fn band(
        &self,
        level: u8,
        top: i128,
        squares: &[(i128, NodeId)],
        wanted: Region,
        emit: Emit<'_>,
    ) -> Result<()> {
        if squares.len() > WIDEST_BAND {
            return Err(Error::refused(
                say!["the pattern is too large to list cell by cell: its rows cross more than the limit of {WIDEST_BAND} squares"; "keep it as .mc, or give " Region],
            ));
        }
        if level == LEAF_LEVEL {
            for y in 0..8 {
                for (left, id) in squares {
                    let mut row = self.cells(*id) >> (8 * y) & 0xFF;
                    while row != 0 {
                        let start = row.trailing_zeros();
                        let end = start + (row >> start).trailing_ones();
                        emit(top as i64 + y, *left as i64 + i64::from(start)..*left as i64 + i64::from(end))?;
                        row &= !bits::low_bits(end as usize);
                    }
                }
            }
            return Ok(());
        }
        let half = 1 << (level - 1);
        let meets =
            |start: i128, range: Range<i64>| start < range.end.into() && start + half > range.start.into();
        for (top, first) in
            [(top, 0), (top + half, 2)].into_iter().filter(|(top, _)| meets(*top, wanted.rows()))
        {
            let halves = |&(left, id): &(i128, NodeId)| {
                [0, 1].map(|i| (left + half * i as i128, self.quarters(id)[first + i]))
            };
            let is_wanted = |(left, id): &(i128, NodeId)| *id != EMPTY && meets(*left, wanted.columns());
            let below: Vec<_> = squares.iter().flat_map(halves).filter(is_wanted).collect();
            if !below.is_empty() {
                self.band(level - 1, top, &below, wanted, emit)?;
            }
        }
        Ok(())
    }
}
