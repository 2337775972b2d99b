//! Charts, as SVG, from the CSV files that `--stats` and `bench` write.
//!
//! A [`table`] is read as [`statistics`] or as [`runs`]. [`curves`] draws the first, and [`depths`] and [`phases`] the
//! second. Each puts [`frame`]s on a [`page`], and draws in them with [`pen`]s.

mod axis;
pub mod curves;
pub mod depths;
mod frame;
mod numbers;
mod page;
mod pen;
pub mod phases;
mod runs;
pub mod statistics;
mod table;

pub use runs::Runs;
pub use table::Table;

/// Across and up, in the units of the axes.
type Point = [f64; 2];
