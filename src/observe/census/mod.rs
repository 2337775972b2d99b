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
//! - A [`sector`] has a margin, so that it sees the whole of each cluster that starts in it. It is held in
//!   [`layer`]s, and a cluster is looked at in a [`bitmap`].
//! - [`scattered`] finds the objects that are several clusters in some phases, and [`clusters`] counts the rest.
//! - [`shapes`] remembers the [`analysis`] of each, for which it must [`evolve`], and have its [`history`] separated.
//! - An [`object`] gets one apgcode for all its [`symmetries`], and perhaps one of the common [`names`]. The [`table`]
//!   adds them up.

mod analysis;
mod bitmap;
mod clusters;
mod dense;
mod evolve;
mod history;
mod layer;
mod names;
mod object;
mod scattered;
mod sector;
mod shapes;
mod sparse;
mod symmetries;
mod table;
mod taker;

pub(crate) use dense::CensusSink;
pub use object::{ObjectCount, ObjectKind};
pub(crate) use sparse::count_spans;
pub use table::Census;
pub(crate) use taker::CensusTaker;
