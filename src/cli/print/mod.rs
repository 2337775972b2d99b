//! What the command shows: reports, progress and tables.

mod damage;
mod file;
mod model;
pub mod objects;
mod progress;
mod report;
pub mod sheet;
mod streams;
pub mod unfinished;
mod units;

pub use file::{GrowingOutput, SmallOutput};
pub use model::{machine_in_words, predicted_time};
pub use progress::{ProgressDisplay, with_progress};
pub use report::Detail;
pub use streams::{complain, csv, json, print, tell, tell_notes, write_out};
pub use units::{bytes, counted, distinct, grouped, labelled, memory, metric, seconds, table};
