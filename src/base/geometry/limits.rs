//! The limits on distances from (0, 0). Each leaves room to add a size or a smaller limit to it.

/// The limit on a position, count or coordinate in a pattern file, and on a position that the user gives a pattern.
pub(crate) const FURTHEST_PLACEMENT: i64 = 1 << 61;

/// The limit on the corner of a region that the user asks for.
pub(crate) const FURTHEST_REGION: i64 = 1 << 62;

/// The limit on the origin of a dense board.
pub(crate) const FURTHEST_ORIGIN: i64 = 3 << 61;

/// The limit on any cell of a quadtree, so that the distance between two still fits 64 bits.
pub(crate) const FURTHEST_CELL: i64 = i64::MAX - 1024;
