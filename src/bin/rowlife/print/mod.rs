//! What the command shows: reports, progress, tables and charts.

pub mod chart;
mod file;
mod json;
pub mod objects;
mod progress;
mod report;
pub mod sheet;
mod streams;
mod units;

pub use chart::{Bar, Curve, Panel};
pub use file::SmallOutput;
pub use json::{RunFields, json};
pub use progress::ProgressDisplay;
pub use report::Detail;
pub use streams::{complain, print, tell, write_out};
pub use units::{bytes, counted, grouped, memory, metric, seconds, table};
