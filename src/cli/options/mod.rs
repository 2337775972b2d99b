//! The options that several subcommands share.

mod board;
mod frames;
mod output;
mod paste;
mod region;
mod resources;
mod run;
mod values;

pub use board::{BoardOptions, CellOptions, InputOptions, SourceOptions};
pub use frames::FrameOptions;
pub use output::{OutputOptions, ReportOptions};
pub use region::RegionOptions;
pub use resources::{MethodOptions, ResourceOptions, new_run};
pub use run::RunOptions;
pub use values::{Optional, or_word, parse_rate, parse_rule};

use std::path::Path;

/// Returns whether a path stands for standard input or output.
pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Returns a copy of each way to run for each of `values`, or the ways unchanged if there are no values.
pub fn with_each<W: Clone, T: Clone>(ways: Vec<W>, values: &[T], set: impl Fn(W, T) -> W) -> Vec<W> {
    if values.is_empty() {
        return ways;
    }
    ways.iter().flat_map(|way| values.iter().map(|value| set(way.clone(), value.clone()))).collect()
}

pub trait With: Sized {
    /// Calls a builder's method if there is a value for it.
    fn with<T>(self, value: Option<T>, method: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => method(self, value),
            None => self,
        }
    }
}

impl<T> With for T {}
