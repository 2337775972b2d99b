//! Predicting what a run costs, and so choosing k. `notes/choosing-k.md` explains the model.

mod choose;
mod machine;
mod model;

pub(crate) use choose::even_k;
pub use machine::{Machine, io_seconds};
pub use model::Estimate;
pub(crate) use model::{BitsPerCell, Workload, activity};
