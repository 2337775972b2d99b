//! Conway's Game of Life, and any two-state 3×3 rule, on boards far larger than memory.
//!
//! One pass holds a window of 2k + 1 rows, and advances k generations for each read of the board. A
//! [`Run`] takes an [`Input`] through as many passes as it needs, perhaps to an [`Output`], and returns a
//! [`Report`]. The library prints nothing.
//!
//! ```
//! use rowlife::{Edges, Input, Run, Size, Soup};
//!
//! let soup = Soup::new(Size::new(1000, 1000), 0.5, 1)?;
//! let report = Run::new(Input::soup(soup).edges(Edges::Wrap)).generations(100).execute()?;
//! println!("{} cells are alive at generation {}", report.population, report.generation);
//! # assert!((80_000..110_000).contains(&report.population));
//! # Ok::<(), rowlife::Error>(())
//! ```
//!
//! | Cells | In | Out |
//! |---|---|---|
//! | In a file | [`Input::file`] | [`Output::file`] |
//! | In memory, as [`Cells`] | [`Input::cells`] | [`Output::memory`] |
//! | From and to your own code | [`Input::rows`] and [`ReadRows`] | [`Output::sink`] and [`WriteRows`] |
//!
//! A [`Stepper`] advances one board in memory many times, and a [`codec::RowCodec`] stores rows in a form of your own.
//!
//! The default feature `cli` holds only what the command needs. `mpi` adds runs on many machines.

#[cfg(not(all(unix, target_endian = "little", target_pointer_width = "64")))]
compile_error!("rowlife needs a 64-bit little-endian Unix system");

// Each module uses only those above it.
mod error;

mod words;

mod wording;

mod sync;
mod team;

mod pages;

mod packet;

mod meter;

mod bits;

mod crc;

mod geometry;

mod rule;

mod kernel;

mod rows;

mod sparse;

mod pass;

pub mod codec;

mod storage;

mod board;

mod format;

mod hashlife;

mod picture;

mod census;

mod cost;

mod engine;

mod recovery;

mod run;

mod plan;

mod scene;

#[cfg(feature = "mpi")]
mod cluster;

#[cfg(feature = "python")]
mod python;

pub use board::PasteMode;
pub use census::{Census, ObjectCount, ObjectKind};
pub use cost::{Estimate, Machine};
pub use engine::{Engine, Progress};
pub use error::{BoxError, Error, ErrorKind, Result};
pub use format::{Format, Input, Output};
pub use geometry::{Edges, Region, Size, parse_count};
pub use kernel::Kernel;
pub use picture::{Animation, Picture};
pub use plan::{Bench, Plan, Planner, Trial};
pub use recovery::Resumed;
pub use rows::{Cells, Digest, ReadRows, Rows, RowsMut, Soup, WriteRows};
pub use rule::Rule;
pub use run::{Damage, Difference, Report, Run, Stepper, Timing};
pub use scene::Scene;
pub use storage::IoMethod;

/// What the command shares with the library. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::format::apgcode::is_apgcode;
    pub use crate::format::decode_text;
    pub use crate::run::{BoardFields, RunFields, foreign_header, verify_with_notes};
    pub use crate::storage::system::is_signal_ignored;
    pub use crate::storage::{AtomicFile, write_unless_cancelled};
    pub use crate::sync::lock;
    pub use crate::wording::{in_flags, without_settings};
    pub use crate::words::{printable, shell_word};
}

/// The README's example is run with the others.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
