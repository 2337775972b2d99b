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
