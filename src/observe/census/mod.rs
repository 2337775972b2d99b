//! Counting the objects on a board, as its rows go by. Nothing here knows of runs.
//!
//! An *object* is what repeats, perhaps moved, when it is run alone. Cells that are within two of each other, now or
//! a generation on, are one *cluster*. Nearly every cluster in ash is one of a few thousand *shapes*, so each shape
//! is analysed once, and then only counted.
//!
//! ```text
//! rows or spans → sectors → clusters → shapes → objects → the table
//! ```
//!
//! - [`dense`] cuts rows into sectors, and shares them among threads. [`sparse`] makes only those that have cells.
//! - A [`sector`] has a margin, so that it sees the whole of each object that reaches into it. It is held in
//!   [`layer`]s, from which a [`flood`] picks out one cluster.
//! - [`scattered`] has a [`search`] run the sector's [`parcels`], to find the objects that are several clusters in some phases.
//!   [`clusters`] counts the rest, most of which are [`tiny`].
//! - [`shapes`] remembers the [`analysis`] of each [`shape`], for which it is run [`alone`], and may [`separate`] into parts.
//! - An [`object`] gets one apgcode for all its [`symmetries`], and perhaps one of the common [`names`]. The [`table`]
//!   adds them up, and notes the [`limits`] that were met. [`to_csv`] writes it out.

mod alone;
mod analysis;
mod clusters;
mod dense;
mod flood;
mod layer;
mod limits;
mod names;
mod object;
mod parcels;
mod scattered;
mod search;
mod sector;
mod separate;
mod shape;
mod shapes;
mod sparse;
mod symmetries;
mod table;
mod taker;
mod tiny;
mod to_csv;

pub(crate) use dense::CensusSink;
pub use object::{ObjectCount, ObjectKind};
pub(crate) use sparse::count_spans;
pub use table::Census;
pub(crate) use taker::{CensusTaker, USUAL_PERIOD};
pub(crate) use to_csv::CSV_HEADING;
