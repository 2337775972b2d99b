//! Sizes, points, regions, edges and their limits. Nothing here knows of cells.

mod edges;
mod limits;
mod number;
mod point;
mod range;
mod region;
mod size;

pub use edges::Edges;
pub(crate) use limits::{FURTHEST_CELL, FURTHEST_ORIGIN, FURTHEST_PLACEMENT, FURTHEST_REGION};
pub(crate) use number::least_common_multiple;
#[cfg(feature = "cli")]
pub(crate) use number::parse_bytes;
#[cfg(feature = "cli")]
pub(crate) use number::parse_coordinate;
pub use number::parse_count;
pub(crate) use point::Point;
pub(crate) use range::{cut, offsets_in, overlap, rows_within};
pub use region::Region;
pub use size::Size;
