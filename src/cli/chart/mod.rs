//! Charts, as SVG, from the CSV files that `--stats`, `ensemble` and `bench` write.
//!
//! A [`table`] is read as [`statistics`] or [`ensembles`], which [`curves`] draws, or as [`runs`], which [`depths`] and
//! [`phases`] draw. Each chart puts [`frame`]s on a [`page`], and draws in them with [`pen`]s.

mod axis;
pub mod curves;
pub mod depths;
pub mod ensembles;
mod frame;
mod page;
mod pen;
pub mod phases;
mod runs;
pub mod statistics;
mod table;

pub use page::document;
pub use runs::Runs;
pub use table::CsvTable;

/// A place across and up, in the units of the axes.
type Datum = [f64; 2];
