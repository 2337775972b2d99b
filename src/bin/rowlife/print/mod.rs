//! What the command shows: reports, progress, tables and charts.

pub mod chart;
mod damage;
mod file;
pub mod objects;
mod progress;
mod report;
pub mod sheet;
mod streams;
mod units;

pub use chart::{Bar, Curve, Panel};
pub use damage::DamageReport;
pub use file::SmallOutput;
pub use progress::ProgressDisplay;
pub use report::Detail;
pub use streams::{complain, json, print, tell, write_out};
pub use units::{bytes, counted, grouped, memory, metric, seconds, table};
