//! How far from (0, 0) things may be. Each limit leaves room to add a size or a smaller limit to it.

/// A position, count or coordinate in a pattern file, and a position that the user gives a pattern.
pub(crate) const FURTHEST_PLACEMENT: i64 = 1 << 61;

/// The corner of a region that the user asks for.
pub(crate) const FURTHEST_REGION: i64 = 1 << 62;

/// The origin of a dense board.
pub(crate) const FURTHEST_ORIGIN: i64 = 3 << 61;

/// Any cell of a quadtree, so that the distance between two still fits 64 bits.
pub(crate) const FURTHEST_CELL: i64 = i64::MAX - 1024;
