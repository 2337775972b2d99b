//! Sizes, regions and edges. Nothing here knows of cells.

mod edges;
mod number;
mod range;
mod region;
mod size;

pub use edges::Edges;
pub use number::parse_count;
pub(crate) use range::{cut, overlap, rows_within};
pub use region::Region;
pub use size::Size;
