//! What a text format says: the spans of its cells, and what the file knows about them.

use crate::base::{Edges, Point, Region, Rule, Size};
use crate::step::sparse::Spans;
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub(crate) struct PatternInfo {
    pub rule: Rule,
    pub generation: u64,
    /// The bounded grid that the file names or is.
    pub grid: Option<(Size, Edges)>,
    /// The size that the file gives the pattern, measured from its (0, 0).
    pub size: Option<Size>,
    /// The place at which the file puts the pattern's (0, 0), in Golly's coordinates.
    pub position: Option<Point>,
    /// The state of the cells that are in no span.
    pub blank: bool,
}

pub(crate) struct Pattern {
    pub info: PatternInfo,
    pub spans: Arc<dyn Spans>,
    /// The bounding box of the spans.
    pub bounds: Region,
}

impl Pattern {
    /// Returns the rectangle that the header gives the pattern.
    pub(super) fn declared(&self) -> Option<Region> {
        self.info.size.filter(|size| !size.is_empty()).map(|size| Region::new(0, 0, size))
    }

    /// Returns the pattern's own rectangle, margins included.
    pub(super) fn frame(&self) -> Region {
        self.declared().unwrap_or_default().union(self.bounds)
    }
}
