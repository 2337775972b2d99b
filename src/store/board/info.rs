//! What is known of a board without reading its cells.

use crate::base::{Edges, Point, Region, Rule, Size, as_bit, as_text};
use crate::step::pass::{Measures, PassSpec, Resources};
use crate::step::rows::Boundary;
use serde::{Deserialize, Serialize};

/// Everything about a board but its cells. Headers and checkpoints store these fields, so their names are fixed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BoardInfo {
    #[serde(flatten)]
    pub size: Size,
    pub generation: u64,
    #[serde(with = "as_text")]
    pub rule: Rule,
    #[serde(with = "as_text")]
    pub edges: Edges,
    /// The place of the top-left cell.
    pub origin: Point,
    /// Whether the cells outside the board are alive, which they can be only on the infinite plane.
    #[serde(with = "as_bit")]
    pub background: bool,
}

impl BoardInfo {
    pub fn region(&self) -> Region {
        Region::at(self.origin, self.size)
    }

    pub fn covering(self, region: Region) -> Self {
        Self { size: region.size, origin: region.corner(), ..self }
    }

    /// Returns the rectangle that holds the board for `k` generations. On the infinite plane it has a margin to grow into.
    pub fn frame(&self, k: u64) -> Region {
        if self.edges != Edges::Grow {
            return self.region();
        }
        // Whole words keep their columns, which fingerprints need and copying likes.
        let grown = self.region().padded(k);
        Region::spanning(grown.x & !63..grown.columns().end, grown.rows())
    }

    /// Returns the facts of the same rectangle, after `generations`.
    pub fn after(self, generations: u64) -> Self {
        let background =
            self.edges == Edges::Grow && self.rule.background_after(self.background, generations);
        Self { generation: self.generation + generations, background, ..self }
    }

    /// Returns a pass over the whole board, which measures nothing.
    pub fn pass(&self, k: u64, resources: Resources) -> PassSpec {
        let Self { size, rule, edges, background, .. } = *self;
        let rows = 0..size.height;
        PassSpec {
            size,
            rows,
            k,
            rule,
            edges,
            background,
            activity: None,
            moving: None,
            measures: Measures::default(),
            resources,
        }
    }

    pub fn boundary(&self) -> Boundary {
        let alive = self.background || self.edges == Edges::Alive;
        Boundary { wraps_x: self.edges.wraps_x(), wraps_y: self.edges.wraps_y(), alive }
    }
}
