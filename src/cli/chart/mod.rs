//! Charts, as SVG, from the CSV files that `--stats`, `ensemble` and `bench` write, and from what `plan` predicts.
//!
//! A [`table`] is read as [`statistics`] or [`ensembles`], which [`curves`] draws, or as [`runs`], which [`depths`] and
//! [`phases`] draw. Each chart puts [`frame`]s on a [`page`], draws in them with [`pen`]s, and names its lines with
//! [`labels`]. The type is large enough to read when a chart fills a slide.

mod axis;
pub mod curves;
pub mod depths;
pub mod ensembles;
mod frame;
mod labels;
mod page;
mod pen;
pub mod phases;
mod runs;
pub mod statistics;
mod table;

pub use page::document;
pub use runs::{Model, Runs, Setup, TimedRun};
pub use table::CsvTable;

/// A place across and up, in the units of the axes.
type Datum = [f64; 2];
