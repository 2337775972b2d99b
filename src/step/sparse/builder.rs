//! Building a [`Tree`], from nodes or from spans.

use super::spans::Spans;
use super::tree::{EMPTY, LEAF_LEVEL, Node, NodeId, Tree};
use crate::base::bits::low_bits;
use crate::base::{Error, Meter, Point, Region, Result, say};
use bytesize::ByteSize;
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The memory that a node takes, with its entry in a growing table and the values that are computed for it as a tree
/// is read or written.
const NODE_BYTES: u64 = 72;

/// A collection of nodes that keeps one of each.
pub(crate) struct TreeBuilder {
    nodes: Vec<Node>,
    known: HashTable<NodeId>,
    memory: u64,
}

/// The squares of one band of rows that are not empty, from left to right. Bands and squares are
/// numbered from the corner of a root of level 64.
type SquareRow = (u64, Vec<(u64, NodeId)>);

impl TreeBuilder {
    pub fn new(memory: u64) -> Self {
        Self { nodes: vec![Node::Leaf(0)], known: HashTable::new(), memory }
    }

    pub fn add(&mut self, node: Node) -> Result<NodeId> {
        if matches!(node, Node::Leaf(0) | Node::Branch(_, [EMPTY, EMPTY, EMPTY, EMPTY])) {
            return Ok(EMPTY);
        }
        self.make_room(1)?;
        let hash = |node: &Node| FxBuildHasher.hash_one(node);
        let entry = self.known.entry(
            hash(&node),
            |id| self.nodes[*id as usize] == node,
            |id| hash(&self.nodes[*id as usize]),
        );
        let id = entry.or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as NodeId - 1
        });
        Ok(*id.get())
    }

    fn make_room(&self, more: u64) -> Result<()> {
        let most = (self.memory / NODE_BYTES).min(NodeId::MAX.into());
        if self.nodes.len() as u64 + more > most {
            let memory = ByteSize(self.memory);
            return Err(Error::out_of_memory(
                say!["its quadtree needs more than the {most} nodes that fit {memory}"; "raise " Memory],
            ));
        }
        Ok(())
    }

    /// Returns the tree of a root, without the empty margin around it.
    pub fn finish(mut self, mut root: NodeId, mut level: u8) -> Result<Tree> {
        while level > LEAF_LEVEL + 1 {
            let quarters = |id: NodeId| match self.nodes[id as usize] {
                Node::Branch(_, quarters) => quarters,
                Node::Leaf(_) => [EMPTY; 4],
            };
            let sixteenths = quarters(root).map(quarters);
            if (0..16).any(|i| i / 4 + i % 4 != 3 && sixteenths[i / 4][i % 4] != EMPTY) {
                break;
            }
            level -= 1;
            root = self.add(Node::Branch(level, std::array::from_fn(|i| sixteenths[i][3 - i])))?;
        }
        Ok(Tree { nodes: self.nodes, root, level })
    }

    /// Returns the tree of the spans in `region`, moved so that its top-left cell is at `corner`.
    pub fn build(mut self, spans: &dyn Spans, region: Region, corner: Point, meter: &Meter) -> Result<Tree> {
        let unsigned = |offset: i64, start: i64| (offset as u64).wrapping_add(start as u64) ^ 1 << 63;
        // At each level, the upper band of a pair, until the lower one comes or is passed.
        let mut waiting: Vec<Option<SquareRow>> = vec![None; 65];
        let mut band = 0;
        let mut leaves = FxHashMap::<u64, u64>::default();
        spans.each_within(region, &mut |y, span| {
            meter.check()?;
            let y = unsigned(y, corner.y - 1);
            let mut x = unsigned(span.start, corner.x);
            let end = unsigned(span.end, corner.x);
            if y / 8 != band {
                self.add_leaves(&mut waiting, band, &mut leaves)?;
                band = y / 8;
            }
            // A leaf that is being gathered takes as much again as a node.
            self.make_room(2 * (leaves.len() as u64 + (end - x) / 8))?;
            while x < end {
                let count = (8 - x % 8).min(end - x);
                *leaves.entry(x / 8).or_default() |= low_bits(count as usize) << (8 * (y % 8) + x % 8);
                x += count;
            }
            Ok(())
        })?;
        self.add_leaves(&mut waiting, band, &mut leaves)?;
        for level in LEAF_LEVEL..64 {
            if let Some(band) = waiting[usize::from(level)].take() {
                self.join(&mut waiting, level, &[band])?;
            }
        }
        let root = waiting[64].take().and_then(|(_, squares)| squares.first().copied());
        self.finish(root.map_or(EMPTY, |(_, id)| id), 64)
    }

    fn add_leaves(
        &mut self,
        waiting: &mut [Option<SquareRow>],
        y: u64,
        leaves: &mut FxHashMap<u64, u64>,
    ) -> Result<()> {
        let squares =
            std::mem::take(leaves).into_iter().map(|(x, cells)| Ok((x, self.add(Node::Leaf(cells))?)));
        let squares = squares.collect::<Result<Vec<_>>>()?;
        if squares.is_empty() { Ok(()) } else { self.add_band(waiting, LEAF_LEVEL, (y, squares)) }
    }

    fn add_band(&mut self, waiting: &mut [Option<SquareRow>], level: u8, band: SquareRow) -> Result<()> {
        match waiting[usize::from(level)].take() {
            Some(upper) if upper.0 / 2 == band.0 / 2 => return self.join(waiting, level, &[upper, band]),
            Some(alone) => self.join(waiting, level, &[alone])?,
            None => {}
        }
        waiting[usize::from(level)] = Some(band);
        Ok(())
    }

    /// Makes one band of the next level from one or two of this.
    fn join(&mut self, waiting: &mut [Option<SquareRow>], level: u8, bands: &[SquareRow]) -> Result<()> {
        let mut parts: Vec<_> = bands
            .iter()
            .flat_map(|(y, squares)| squares.iter().map(move |(x, id)| (*x, y % 2, *id)))
            .collect();
        parts.sort_unstable();
        let mut squares = Vec::new();
        for family in parts.chunk_by(|a, b| a.0 / 2 == b.0 / 2) {
            let mut quarters = [EMPTY; 4];
            family.iter().for_each(|(x, y, id)| quarters[(2 * y + x % 2) as usize] = *id);
            squares.push((family[0].0 / 2, self.add(Node::Branch(level + 1, quarters))?));
        }
        self.add_band(waiting, level + 1, (bands[0].0 / 2, squares))
    }
}
