//! Cells that are not held as rows, but as spans or as a quadtree. Nothing here knows of files.

mod builder;
mod spans;
mod tree;

pub(crate) use builder::TreeBuilder;
pub(crate) use spans::{DenseSpans, Extent, SpanList, Spans};
pub(crate) use tree::{EMPTY, LEAF_LEVEL, Node, NodeId, Tree};

use crate::base::Result;
use std::ops::Range;

/// A callback for a span, which is given its row and its columns. A span is never empty.
pub(crate) type Emit<'a> = &'a mut dyn FnMut(i64, Range<i64>) -> Result<()>;
